"""How drf-spectacular describes a view."""

import inspect
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import OpenApiParameter
from msgspec import StructMeta

from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, schema_of


class AutoSchema(openapi.AutoSchema):
    """A handler's docstring is public: its first line is the summary, and the rest is the description."""

    view: Any

    def _docstring(self) -> tuple[str, str, str]:
        handler = getattr(self.view, getattr(self.view, "action", self.method.lower()))
        return (inspect.getdoc(handler) or "").partition("\n")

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

    def _get_response_for_code(self, serializer: Any, *args: Any, **kwargs: Any) -> Any:
        """`responses` takes a Struct wherever it takes a serializer."""
        shape = schema_of(serializer) if isinstance(serializer, StructMeta) else serializer
        return super()._get_response_for_code(shape, *args, **kwargs)  # type: ignore[no-untyped-call]

    def _is_list_view(self, serializer: Any = None) -> bool:
        """A `list` gives the schema of its whole page, which must not be wrapped in an array."""
        return False

    def get_auth(self) -> list[Any]:
        """The document names the bearer token once, for all operations."""
        return []

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"]["default"] = PROBLEM
            if self.method == "POST":
                operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
        return operation
