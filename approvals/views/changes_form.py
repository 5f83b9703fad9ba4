"""A form that changes JSON values: a field for each plain value, a group for a structure, and lines for a list."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from access.refusals import Refusal
from access.templatetags.access import words
from approvals.views.fields import Schema, field_for, in_words, simplified, type_of, types_of
from dmn import jsontext, key_of

# A list or a structure with more values than this is edited as JSON.
MAX_FIELDS = 500
# Nobody needs empty fields for deeper parts, and a type may contain itself.
_BLANK_DEPTH = 3


@dataclass
class Part:
    """A value and its fields. Their names are numbered, since a fact may have any name."""

    form: ChangesForm
    key: str
    label: str
    value: Any
    schema: Schema
    optional: bool
    # Those of a structure, by name.
    members: dict[str, Part] = field(default_factory=dict)
    # Those of a list. The last is empty, and adds a line.
    lines: list[Part] = field(default_factory=list)

    @property
    def inner(self) -> list[Part]:
        return self.lines or list(self.members.values())

    @property
    def alone(self) -> list[Part]:
        return [self]

    @property
    def control(self) -> forms.BoundField | None:
        return None if self.inner else self.form[self.key]

    @property
    def removal(self) -> forms.BoundField | None:
        key = f"{self.key}-remove"
        return self.form[key] if key in self.form.fields else None

    @property
    def is_removed(self) -> bool:
        return bool(self.removal and self.removal.value())

    @property
    def is_changed(self) -> bool:
        if not self.inner:
            return self.key in self.form.changed_data
        return any(each.is_removed or each.is_changed for each in self.inner)

    def read(self) -> Any:
        """What nobody touched comes back exactly as it was, whatever a browser's control made of it."""
        if not self.is_changed:
            return self.value
        if self.lines:
            *present, new = self.lines
            return [line.read() for line in present if not line.is_removed] + ([new.read()] if new.is_changed else [])
        if self.members:
            changed = {name: each.read() for name, each in self.members.items() if each.is_changed}
            nullable = {name for name, each in self.members.items() if "null" in types_of(each.schema)}
            emptied = {name for name, value in changed.items() if value is None} - nullable
            return {name: value for name, value in ((self.value or {}) | changed).items() if name not in emptied}
        value = self.form.cleaned_data.get(self.key)
        if value is None and not self.optional and self.key not in self.form.errors:
            self.form.add_error(self.key, "Fill this in.")
        return value

    def at(self, path: list[str]) -> Part:
        """The innermost part on the way to a place in the value that was read."""
        kept = [line for line in self.lines if not line.is_removed]
        inner = _by_key(self.members) | {str(index): line for index, line in enumerate(kept)}
        return inner[path[0]].at(path[1:]) if path and path[0] in inner else self


class ChangesForm(forms.Form):
    """The facts' fields come before the form's own. `schemas` may also name facts that are absent."""

    template_name = "approvals/changes.html"

    def __init__(
        self,
        data: QueryDict | None,
        facts: Mapping[str, object],
        schemas: Mapping[str, Schema] | None = None,
        **initial: object,
    ) -> None:
        super().__init__(data, initial=initial)
        self._own, self.fields = self.fields, {}
        self.changes: dict[str, Any] = {}
        self.named_parts: dict[str, Part] = {}
        for number, name in enumerate({**facts, **(schemas or {})}):
            schema, value = simplified((schemas or {}).get(name)), facts.get(name)
            optional = value is None or not types_of(schema) or "null" in types_of(schema)
            self.named_parts[name] = self._part(f"fact{number}", self.label_of(name), value, schema, optional=optional)
        self.fields |= self._own

    @cached_property
    def changed_data(self) -> list[str]:
        """A field that was not sent at all is untouched, and not emptied."""
        return [
            each.name
            for each in self
            if not each.field.widget.value_omitted_from_data(self.data, self.files, each.html_name)
            and each.field.has_changed(each.initial, each.data)
        ]

    def label_of(self, name: str) -> str:
        return words(name)

    @property
    def parts(self) -> list[Part]:
        return list(self.named_parts.values())

    @property
    def own_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._own if not self[name].is_hidden]

    def _part(self, key: str, label: str, value: Any, schema: Schema, *, optional: bool, blanks: int = 0) -> Part:
        part = Part(self, key, label, value, schema, optional)
        blanks += value is None
        fits = "enum" not in schema and blanks <= _BLANK_DEPTH and len(self.fields) + _size(value) <= MAX_FIELDS
        if fits and type_of(schema, value) == "object":
            part.members = self._members(key, value or {}, schema, blanks)
        elif fits and type_of(schema, value) == "array":
            part.lines = self._lines(key, label, value or [], simplified(schema.get("items")), blanks)
        if not part.inner:
            self.fields[key] = field_for(schema, value, label=label, optional=optional)
        return part

    def _members(self, key: str, value: Mapping[str, Any], schema: Schema, blanks: int) -> dict[str, Part]:
        members, required = {}, schema.get("required", ())
        for number, (name, inner) in enumerate(_properties(schema, value).items()):
            optional = not (name in required or key_of(name) in required) or "null" in types_of(inner)
            members[name] = self._part(
                f"{key}-{number}", words(name), value.get(name), inner, optional=optional, blanks=blanks
            )
        return members

    def _lines(self, key: str, label: str, values: list[Any], schema: Schema, blanks: int) -> list[Part]:
        lines = []
        for index, value in enumerate(values):
            name = f"{label} {index + 1}"
            lines.append(self._part(f"{key}-{index}", name, value, schema, optional=value is None, blanks=blanks))
            box = forms.CheckboxInput({"aria-label": f"Remove {name}"})
            self.fields[f"{key}-{index}-remove"] = forms.BooleanField(required=False, widget=box)
        like = _shape(schema, values[0] if values else None)
        new = self._part(f"{key}-new", f"{label} {len(values) + 1}", None, like, optional=True, blanks=blanks)
        return [*lines, new]

    def clean(self) -> None:
        # A value that nobody touched stands, even where today's rules would not take it: the action says so then.
        for key in [key for key in self.errors if key not in self._own and key not in self.changed_data]:
            del self.errors[key]
        self.changes = {name: part.read() for name, part in self.named_parts.items() if part.is_changed}

    def add_error(self, field: str | None, error: Any) -> None:
        """The browser goes to the first field that is marked, which a phone would not have in sight."""
        if field and not set(self.errors) & set(self.fields):
            self.fields[field].widget.attrs["autofocus"] = True
        super().add_error(field, error)

    def add_refusal(self, refusal: Refusal) -> None:
        """Put each fault beside its field, or else above the form, without the wording that is meant for programs."""
        for error in refusal.errors or [{"detail": refusal.detail}]:
            if (part := self._located(error.get("pointer", ""))) is None:
                self.add_error(None, refusal.detail)
                return
            detail = str(error["detail"])
            named, _, rest = detail.partition("` ")
            if named.startswith("`") and rest:
                self.add_error(part.key if part.control else None, _worded(part, rest))
            elif part.control:
                self.add_error(part.key, detail.replace("`", ""))
            else:
                self.add_error(None, detail)

    def _located(self, pointer: str) -> Part | None:
        """Pointers lead through the members of a request's body, such as `changes`, before they name a fact."""
        path = jsontext.steps(pointer)
        parts = _by_key(self.named_parts)
        for start, step in enumerate(path[:3]):
            for name, rest in ((".".join(path[start : start + 2]), path[start + 2 :]), (step, path[start + 1 :])):
                if part := parts.get(name):
                    return part.at(rest)
        return None


def _worded(part: Part, predicate: str) -> str:
    if re.match(r"is (required|missing)", predicate):
        return "Fill this in." if part.control else f"{part.label} is not complete."
    if limited := re.search(r"that satisfies `([^`]+)`", predicate):
        return f"{part.label} is only allowed if {in_words(limited[1])}."
    return f"{part.label} {predicate.replace('`', '')}"


def _by_key(parts: Mapping[str, Part]) -> dict[str, Part]:
    return {key_of(name): part for name, part in parts.items()} | dict(parts)


def _properties(schema: Schema, value: Mapping[str, Any]) -> dict[str, Schema]:
    """The schema of each member, present or not. A schema may spell `Unit Price` as `unit_price`."""
    known = {name: simplified(each) for name, each in schema.get("properties", {}).items()}
    keys = {name: name if name in known or key_of(name) in value else key_of(name) for name in value}
    absent = {name: each for name, each in known.items() if name not in keys.values()}
    return {name: known.get(key, {}) for name, key in keys.items()} | absent


def _size(value: object) -> int:
    if isinstance(value, dict | list):
        return 1 + sum(map(_size, value.values() if isinstance(value, dict) else value))
    return 1


def _shape(schema: Schema, example: object) -> Schema:
    """The schema of a new line. What it leaves open is taken from a line that is there."""
    shape = {**schema, "type": type_of(schema, example) or types_of(schema) or "string"}
    if isinstance(example, dict):
        members = _properties(schema, example).items()
        shape["properties"] = {name: _shape(each, example.get(name)) for name, each in members}
    return shape
