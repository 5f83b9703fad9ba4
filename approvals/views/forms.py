from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from access.templatetags.access import words
from approvals.actions.voting import MAX_COMMENT
from dmn import Error, jsontext


class VoteForm(forms.Form):
    verdict = forms.ChoiceField(choices=[("approve", "Approve"), ("reject", "Reject")])
    comment = forms.CharField(max_length=MAX_COMMENT, required=False, widget=forms.Textarea({"rows": 1}))
    revision = forms.IntegerField(required=False)


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return str(value or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class JsonField(TextField):
    def clean(self, value: Any) -> Any:
        try:
            return jsontext.read((super().clean(value) or "null").encode())
        except Error as error:
            raise forms.ValidationError(str(error)) from None


def _field(name: str, value: object) -> forms.Field:
    options: dict[str, Any] = {"label": words(name), "initial": value, "required": False}
    match value:
        case bool():
            return forms.BooleanField(**options)
        case int() | Decimal():
            return forms.DecimalField(widget=forms.NumberInput({"step": "any"}), **options)
        case str():
            return TextField(widget=forms.Textarea({"rows": 3}) if "\n" in value else None, **options)
    options["initial"] = "" if value is None else jsontext.write(value).decode()
    return JsonField(help_text='As JSON, such as 12, "some text" or true.', **options)


class ChangesForm(forms.Form):
    """One field for each fact, before the form's own. They are numbered, since a fact may have any name."""

    def __init__(self, data: QueryDict | None, facts: Mapping[str, object], **initial: object) -> None:
        super().__init__(data, initial=initial)
        self._names = {f"fact{number}": name for number, name in enumerate(facts)}
        self.fields = {key: _field(name, facts[name]) for key, name in self._names.items()} | self.fields

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[key] for key, name in self._names.items() if key in self.changed_data}


class AmendForm(ChangesForm):
    comment = forms.CharField(max_length=MAX_COMMENT, required=False, label="Why", help_text="The requester gets this.")
    revision = forms.IntegerField(widget=forms.HiddenInput)
