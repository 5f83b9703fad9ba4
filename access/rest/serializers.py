"""The bases of the serializers that read a body and a query. A reply is a msgspec Struct."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, cast

from rest_framework import serializers
from rest_framework.fields import empty

from access.api.requests import MAX_FAULTS, too_long
from access.refusals import Invalid
from dmn import jsontext


class QueryParameter(serializers.Field[str, str, str, Any]):
    """Text, as it was sent. `schema` only describes it: a `validate_` method checks it, and names its own code."""

    def __init__(self, help_text: str = "", *, required: bool = False, **schema: Any) -> None:
        super().__init__(help_text=help_text, required=required, default=schema.get("default", empty))
        self.schema = schema

    def to_internal_value(self, data: str) -> str:
        return data


class QuerySerializer(serializers.Serializer[Any]):
    """Its fields are all the parameters that a method takes."""


class PageQuery(QuerySerializer):
    after = QueryParameter("The `next` of the page before.")


# Refuses a field that it does not know, which is usually a misspelling, and a value of another JSON type. Null for an
# optional field leaves it out, as it does for a fact. A docstring here would show in the OpenAPI document.
class StrictSerializer(serializers.Serializer[Any]):
    _TYPES = {
        serializers.BooleanField: (bool, "true or false"),
        serializers.CharField: (str, "text"),
        serializers.IntegerField: (int, "a whole number"),
    }

    def to_internal_value(self, data: Any) -> Any:
        found: list[tuple[str, str]] = cast("dict[str, Any]", self.context).setdefault("faults", [])
        if len(found) >= MAX_FAULTS:
            # The body is refused already, and no more would be said of it.
            return {}
        try:
            return self._read(data)
        except serializers.ValidationError as error:
            found += islice(_faults(error.detail, ""), MAX_FAULTS)
            raise

    def _check_lengths(self, data: dict[str, Any]) -> None:
        """A list field would first read every item."""
        for name, field in self.fields.items():
            most = field.max_length if isinstance(field, serializers.ListField) else None
            if most and isinstance(data.get(name), list) and len(data[name]) > most:
                raise serializers.ValidationError({name: [too_long(name, most)]})

    def _read(self, data: Any) -> Any:
        errors: dict[str, Any] = {}
        if isinstance(data, dict):
            self._check_lengths(data)
            optional = {name for name, field in self.fields.items() if not field.required}
            data = {name: value for name, value in data.items() if value is not None or name not in optional}
        try:
            values = super().to_internal_value(data)
        except serializers.ValidationError as error:
            errors = serializers.as_serializer_error(error)
        for name, value in islice(data.items(), len(self.fields) + MAX_FAULTS) if isinstance(data, dict) else ():
            if name not in self.fields:
                errors[name] = [f"There is no such field. The fields are {', '.join(self.fields)}."]
            elif (expected := self._TYPES.get(type(field := self.fields[name]))) and type(value) is not expected[0]:
                errors[name] = [f"Send {expected[1]}."]
            elif name in errors and isinstance(field, serializers.ChoiceField):
                errors[name] = [f"Send one of {', '.join(map(str, field.choices))}."]
        if errors:
            raise serializers.ValidationError(errors)
        return values


def _faults(errors: Any, at: str) -> Iterator[tuple[str, str]]:
    if isinstance(errors, str):
        yield at, str(errors)
        return
    for key, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        whole = isinstance(inner, str) or key == "non_field_errors"
        yield from _faults(inner, at if whole else at + jsontext.pointer(key))


def validated(serializer: serializers.BaseSerializer[Any]) -> Any:
    if not serializer.is_valid():
        raise refusal_for(serializer.errors)
    return serializer.validated_data


def refusal_for(errors: Any) -> Invalid:
    """A serializer's errors, each with its pointer."""
    faults = [{"pointer": at, "detail": why} for at, why in islice(_faults(errors, ""), MAX_FAULTS)]
    detail = " ".join(f"{each['pointer']}: {each['detail']}".lstrip(": ") for each in faults)
    return Invalid("bad_values", detail, errors=faults)
