from typing import Any

import msgspec
from django import forms
from django.db.models import Q
from django.http import QueryDict

from access.models import Account
from access.pages.forms import refusal_to_form
from decisions.models import MAX_SLUG, RuleSet, validate_slug
from decisions.templatetags.tables import coded
from dmn import Error, jsontext
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.models import MAX_NAME, Risk, Tool
from toolbox.toolsets import importer
from toolbox.toolsets.changes import checks

_BY_RULES = "rules:"
_BLANK = {"type": "object", "properties": {}, "required": []}


def indented(value: object) -> str:
    return msgspec.json.format(jsontext.write(value)).decode()


def _code(rows: int, **attrs: str) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "class": "code", "spellcheck": "false", **attrs})


def _slug(help_text: str) -> forms.CharField:
    return forms.CharField(max_length=MAX_SLUG, validators=[validate_slug], label="Name", help_text=help_text)


class ImportForm(forms.Form):
    file = forms.FileField(
        required=False, label="An OpenAPI document or an MCP tool list", help_text="As JSON or YAML."
    )
    text = forms.CharField(required=False, strip=False, label="Or paste it", widget=_code(8))

    may_be_empty = False

    def clean(self) -> None:
        file, text = self.cleaned_data.get("file"), self.cleaned_data.get("text", "")
        self.found = importer.ImportResult()
        if self.errors or (self.may_be_empty and not file and not text.strip()):
            return
        if bool(file) == bool(text.strip()):
            raise forms.ValidationError("Either choose a file or paste its text.")
        with refusal_to_form(self, "file" if file else "text"):
            self.found = importer.read(file.read(checks.MAX_BYTES + 1) if file else text.encode())


class NewToolsetForm(ImportForm):
    slug = _slug("Agents use it in the address, such as shop. To add tools one by one, leave the rest empty.")

    field_order = ["slug"]
    may_be_empty = True


class RenameForm(forms.Form):
    slug = _slug("The old address stops answering, so agents must be given the new one.")


def _deciders(viewer: Account, ruleset: str = "") -> list[Any]:
    """The choices of who decides: a fixed risk, a published rule set, or this one."""
    published = RuleSet.objects.visible_to(viewer).filter(~Q(live=None) | Q(slug=ruleset))
    rules = [(_BY_RULES + slug, name) for slug, name in published.order_by("name").values_list("slug", "name")]
    return [*((each.value, each.label) for each in (Risk.HIGH, Risk.LOW)), (Risk.RULES.label, rules)]


def _decider(choice: str) -> dict[str, str]:
    risk, _, ruleset = choice.partition(":")
    return {"risk": risk, "ruleset": ruleset}


class RisksForm(forms.Form):
    """Who decides, for the ticked tools."""

    risk = forms.TypedChoiceField(coerce=_decider, label="Who decides")
    revision = forms.IntegerField()

    def __init__(self, data: QueryDict | None, viewer: Account) -> None:
        super().__init__(data)
        self.fields["risk"].choices = _deciders(viewer)  # type: ignore[attr-defined]


class ToolForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, help_text="As the model calls it.")
    description = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 2}), help_text="What it does. Approvers see this too."
    )
    risk = forms.TypedChoiceField(
        coerce=_decider,
        label="Who decides",
        help_text='A rule set gets the arguments as its facts, and answers "allow", "deny" or "hold".',
    )
    parameters = forms.CharField(
        label="Arguments", widget=_code(14), help_text="A JSON Schema. An argument that it does not list is denied."
    )
    absent_facts = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 1}),
        help_text="Optional facts of the rule set that this tool has no argument for, one to a line.",
    )
    examples = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="Requests for which it is right, one to a line."
    )
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, old: Tool, revision: int, viewer: Account) -> None:
        self.old = old
        initial = old.definition | {
            "risk": _BY_RULES + old.ruleset if old.ruleset else old.risk,
            "parameters": indented(old.parameters or _BLANK),
            "examples": "\n".join(old.examples),
            "absent_facts": "\n".join(old.absent_facts),
            "revision": revision,
        }
        super().__init__(data, initial=initial)
        self.fields["risk"].choices = _deciders(viewer, old.ruleset)  # type: ignore[attr-defined]

    def clean_parameters(self) -> Any:
        try:
            return jsontext.read(self.cleaned_data["parameters"].encode())
        except Error as error:
            raise forms.ValidationError(error.message) from None

    def clean_examples(self) -> list[str]:
        lines = self.cleaned_data["examples"].splitlines()
        # An example that came through the API may have several lines.
        if lines == "\n".join(self.old.examples).splitlines():
            return list(self.old.examples)
        return [line.strip() for line in lines if line.strip()]

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.tool = Tool(
            name=data["name"],
            description=data["description"].replace("\r\n", "\n"),
            examples=data["examples"],
            parameters=data["parameters"],
            absent_facts=[line.strip() for line in data["absent_facts"].splitlines() if line.strip()],
            **data["risk"],
        )
        faults = list(checks.faults(self.tool))
        for at, detail in faults or (checks.unfed(self.tool) if self.tool.is_rewired(self.old) else ()):
            name, _, inner = at[1:].partition("/")
            text = f"At {inner}: {detail}" if inner else detail
            self.add_error("risk" if name == "ruleset" else name, coded(text))


class TrialForm(forms.Form):
    call = forms.CharField(
        max_length=MAX_MESSAGE, label="What the model proposed", widget=_code(6), help_text="As JSON, or its raw text."
    )
    message = forms.CharField(
        max_length=MAX_MESSAGE, required=False, label="The user's message", widget=forms.Textarea({"rows": 2})
    )
