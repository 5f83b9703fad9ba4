"""How drf-spectacular describes a view."""

import inspect
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiParameter

from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM


class AutoSchema(openapi.AutoSchema):
    """A handler's docstring is public: its first line is the summary, and the rest is the description."""

    view: Any

    def _docstring(self) -> tuple[str, str, str]:
        return (inspect.getdoc(getattr(self.view, self.method.lower())) or "").partition("\n")

    def get_summary(self) -> str:
        return self._docstring()[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return " ".join(self._docstring()[2].split())

    def get_override_parameters(self) -> list[Any]:
        return [
            OpenApiParameter(name, description=str(field.help_text), required=field.required, **field.schema)
            for name, field in self.view.get_query_serializer(self.method).fields.items()
        ]

    def get_request_serializer(self) -> Any:
        return self.view.serializer_class and self.view.get_serializer()

    def get_auth(self) -> list[Any]:
        """The document names the bearer token once, for all operations."""
        return []

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"]["default"] = PROBLEM
            if self.method == "POST":
                operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
        return operation
