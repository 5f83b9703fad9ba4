"""A form field for one JSON value, chosen by its JSON Schema. Each cleans to a JSON value, or None if it is empty."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator, MinLengthValidator
from django.utils.html import format_html
from django.utils.safestring import SafeString

from access.templatetags.access import as_json, brief
from approvals.kinds import UNIT
from dmn import Error, jsontext
from dmn.plain import read_number, read_quantity, say_test

type Schema = Mapping[str, Any]

_TYPES = {bool: "boolean", int: "number", Decimal: "number", str: "string", list: "array", dict: "object"}
_DATE = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d:\d\d(?::\d\d)?"
_ZONE = r"(?:\.\d+)?(?P<zone>(?:Z|[+-]\d\d:\d\d)?(?:@.+)?)"
_MOMENTS = {"date-time": re.compile(f"({_DATE}T{_CLOCK}){_ZONE}"), "time": re.compile(f"({_CLOCK}){_ZONE}")}
_THOUSANDS_OR_DECIMALS = re.compile(r"^\D*[1-9]\d{0,2},\d{3}[^\d.,]*$")
_UNITS = {"PT{}S": "seconds", "PT{}M": "minutes", "PT{}H": "hours", "P{}D": "days", "P{}M": "months", "P{}Y": "years"}
_BOUNDS = [
    ("minimum", Decimal.__ge__, "Enter {} or more."),
    ("maximum", Decimal.__le__, "Enter {} or less."),
    ("exclusiveMinimum", Decimal.__gt__, "Enter more than {}."),
    ("exclusiveMaximum", Decimal.__lt__, "Enter less than {}."),
]


def types_of(schema: Schema) -> list[str]:
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def type_of(schema: Schema, value: object) -> str:
    """The schema's one type. Where it allows several, a value keeps the type that it has."""
    named, actual = [each for each in types_of(schema) if each != "null"], _TYPES.get(type(value), "")
    if len(named) == 1 and (value is None or actual == named[0].replace("integer", "number")):
        return named[0]
    return actual


def simplified(schema: object) -> Schema:
    """Reads "this or null", which many generators write with `anyOf`, as one schema."""
    if not isinstance(schema, Mapping):
        return {}
    options = [simplified(each) for each in schema.get("anyOf") or schema.get("oneOf") or ()]
    if len(others := [each for each in options if types_of(each) != ["null"]]) != 1:
        return schema
    nullable = {"type": [*types_of(others[0]), "null"]} if len(options) > 1 and types_of(others[0]) else {}
    return {**schema, **others[0], **nullable}


class TextField(forms.CharField):
    def __init__(self, schema: Schema, **options: Any) -> None:
        lines = len(re.findall("[\r\n]", options["initial"] or ""))
        super().__init__(widget=forms.Textarea({"rows": min(lines + 2, 8)}) if lines else None, **options)
        if isinstance(least := schema.get("minLength"), int):
            self.validators.append(MinLengthValidator(least, "Write at least %(limit_value)d characters."))
        if isinstance(most := schema.get("maxLength"), int):
            self.validators.append(MaxLengthValidator(most, "Write at most %(limit_value)d characters."))

    def to_python(self, value: Any) -> str | None:
        return re.sub("\r\n?", "\n", value or "") or None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class JsonField(TextField):
    def __init__(self, value: object, **options: Any) -> None:
        options["help_text"] = 'As JSON, such as 12, "some text" or true.'
        super().__init__({}, initial="" if value is None else as_json(value), **options)
        if isinstance(value, list | dict):
            self.widget = forms.Textarea({"rows": 6, "class": "code"})

    def clean(self, value: Any) -> Any:
        try:
            return jsontext.read((super().clean(value) or "null").encode())
        except Error as error:
            raise forms.ValidationError(str(error)) from None


class NumberField(forms.DecimalField):
    """Typed as text: a browser's own number field may drop a decimal comma, and so turn 120,50 into 12050."""

    def __init__(self, schema: Schema, **options: Any) -> None:
        messages = {"invalid": "Enter a number, such as 12.50."}
        super().__init__(widget=forms.TextInput({"inputmode": "decimal"}), error_messages=messages, **options)
        self.schema = schema

    def to_python(self, value: Any) -> Decimal | None:  # type: ignore[override]
        text = " ".join(str("" if value is None else value).split())
        if _THOUSANDS_OR_DECIMALS.search(text):
            raise forms.ValidationError(f"Write {text.replace(',', '')} or {text.replace(',', '.')}, to say which.")
        unit = str(self.schema.get(UNIT, ""))
        try:
            typed = read_quantity(unit, text) if unit else read_number(text)
        except Error:
            raise forms.ValidationError(f"Enter it in {unit}.") from None
        return super().to_python(text) if typed is None else typed

    def validate(self, value: Decimal | None) -> None:
        if value is None:
            return
        super().validate(value)
        if type_of(self.schema, value) == "integer" and value != value.to_integral_value():
            raise forms.ValidationError("Enter a whole number.")
        for keyword, keeps, message in _BOUNDS:
            if type(self.schema.get(keyword)) in (int, float, Decimal):
                bound = Decimal(str(self.schema[keyword]))
                if not keeps(value, bound):
                    raise forms.ValidationError(message.format(brief(bound)))


class ChoiceField(forms.ChoiceField):
    def __init__(self, values: Sequence[object], value: object, *, optional: bool, **options: Any) -> None:
        listed = [each for each in [*values, *([] if value in values else [value])] if each is not None]
        texts = all(isinstance(each, str) and each.isprintable() and each for each in listed)
        self.values = {str(each) if texts else as_json(each): each for each in listed}
        blank = [("", "(none)")] if optional or value is None else []
        initial = next((key for key, each in self.values.items() if each == value), "")
        choices = [*blank, *((key, brief(each)) for key, each in self.values.items())]
        messages = {"invalid_choice": "Choose one from the list."}
        super().__init__(choices=choices, initial=initial, error_messages=messages, **options)

    def clean(self, value: Any) -> Any:
        return self.values.get(super().clean(value))


class DateField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]
    default_error_messages = {"invalid": "Enter a day that exists, such as 2026-03-31."}

    def clean(self, value: Any) -> str | None:
        day = super().clean(value)
        return day.isoformat() if day else None


class MomentField(TextField):
    """A time, with or without a day. It stays in the zone that it came in, and a new one is in UTC."""

    def __init__(self, format: str, found: re.Match[str] | None, **options: Any) -> None:
        self.pattern, self.zone = _MOMENTS[format], found["zone"] if found else "Z"
        if self.zone:
            name = self.zone.partition("@")[2] or f"UTC{self.zone.strip('Z')}"
            options["help_text"] = f"In {name}. {options['help_text']}".strip()
        super().__init__({}, initial=found[1] if found else "", **options)
        self.widget = forms.TextInput({"type": "time" if format == "time" else "datetime-local", "step": 1})

    def to_python(self, value: Any) -> str | None:
        text = str(value or "")
        # A browser leaves out seconds that are zero.
        return f"{text}:00" if text.count(":") == 1 else text or None

    def clean(self, value: Any) -> str | None:
        if (text := super().clean(value)) is None:
            return None
        if not (found := self.pattern.fullmatch(text)) or found["zone"]:
            raise forms.ValidationError("Enter a whole time, with its hours and minutes.")
        return f"{text}{self.zone}"


class _DurationWidget(forms.MultiWidget):
    def render(self, *args: Any, **options: Any) -> SafeString:
        return format_html('<div class="duration">{}</div>', super().render(*args, **options))

    def decompress(self, value: Any) -> list[str]:
        return [re.sub(r"\D", "", value), re.sub(r"\d+", "{}", value)] if value else ["", "P{}D"]


class DurationField(forms.Field):
    """A number and a unit."""

    def __init__(self, **options: Any) -> None:
        count = forms.TextInput({"inputmode": "decimal", "aria-label": options["label"]})
        unit = forms.Select({"aria-label": f"{options['label']}: unit"}, choices=list(_UNITS.items()))
        super().__init__(widget=_DurationWidget([count, unit]), **options)

    def to_python(self, value: Any) -> str | None:
        count, unit = value
        if count and not (re.fullmatch("[0-9]+", count) and unit in _UNITS):
            raise forms.ValidationError("Enter a whole number, and choose its unit.")
        return unit.format(count) if count else None


def in_words(test: str) -> str:
    """A FEEL test in words, such as "it is more than 500"."""
    with suppress(Error):
        return say_test(test, "it")
    return f"it is {test}"


def _help(schema: Schema) -> str:
    description, _, test = str(schema.get("description", "")).partition("Allowed values, in FEEL: ")
    return f"{description}Allowed if {in_words(test)}." if test else description


def field_for(schema: Schema, value: object, *, label: str, optional: bool) -> forms.Field:
    kind = type_of(schema, value)
    options: dict[str, Any] = {"label": label, "required": False, "help_text": _help(schema)}
    if isinstance(listed := schema.get("enum"), list):
        return ChoiceField(listed, value, optional=optional, **options)
    if kind == "boolean":
        return ChoiceField([True, False], value, optional=optional, **options)
    if kind in ("number", "integer"):
        return NumberField(schema, initial=value, **options)
    if kind == "string":
        return _text_field(schema, str(value or ""), options)
    return JsonField(value, **options)


def _text_field(schema: Schema, text: str, options: dict[str, Any]) -> forms.Field:
    """A value that a browser's own control could not show, such as a year before 1, stays text."""
    format = schema.get("format")
    if format == "date" and not text:
        return DateField(**options)
    if format in ("date", None) and re.fullmatch(_DATE, text):
        with suppress(ValueError):
            return DateField(initial=date.fromisoformat(text), **options)
    for name, pattern in _MOMENTS.items():
        if format == name and ((found := pattern.fullmatch(text)) or not text):
            return MomentField(name, found, **options)
    if format == "duration" and (not text or re.sub(r"\d+", "{}", text) in _UNITS):
        return DurationField(initial=text or None, **options)
    return TextField(schema, initial=text, **options)
