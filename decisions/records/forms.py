"""A search as a query spells it, for the pages and the API alike."""

from html import escape
from typing import Any

from django import forms
from django.db.models import Q
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from access.authorization import Permission, is_allowed
from access.models import Account
from access.pages.timezones import MomentField, ZonedForm
from access.text import fold
from decisions.models import Record, RuleSet, Version
from decisions.records.search import Search
from decisions.records.signatures import check_fact
from decisions.records.values import SearchTerm


def _text(label: str, help_text: str, example: str = "") -> forms.CharField:
    widget = forms.TextInput({"placeholder": example} if example else {})
    return forms.CharField(required=False, max_length=500, label=label, help_text=help_text, widget=widget)


def _readable(typed: str) -> str:
    if fault := SearchTerm.read(typed).fault:
        raise forms.ValidationError(fault)
    return typed


class RuleSetSelect(forms.Select):
    """Django would make a model and render a template for each of a thousand options."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices: Any = self.choices
        options = "".join(
            f'<option value="{escape(slug)}"{" selected" if slug == value else ""}>{escape(label)}</option>'
            for slug, label in [("", "All"), *choices.queryset.values_list("slug", "name")]
        )
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), SafeString(options))


class SearchForm(ZonedForm):
    ruleset = forms.ModelChoiceField(
        RuleSet.objects.order_by("name"),
        to_field_name="slug",
        required=False,
        label="Rule set",
        widget=RuleSetSelect,
        help_text="A rule set's slug.",
        error_messages={"invalid_choice": "There is no such rule set."},
    )
    status = forms.ChoiceField(
        choices=[("", "All"), *Record.Status.choices], required=False, help_text=", ".join(Record.Status.values)
    )
    reference = _text(
        "Reference",
        "Any part of the call's reference, in any case, or in quotes the whole of it. A record's id finds that record.",
        "Or decision no.",
    )
    outcome = _text("Outcome", "A value of the final result, alone or as `payout: > 100`.", "approve")
    fact = _text("Fact", "A fact's name, with a dot before a field of it.", "amount")
    value = _text("Its value", "The fact's value, or a comparison such as `> 100`.", "240, or > 100")
    rule = _text("Rule", "The id or the reason of a rule that fired.", "Its id or reason")
    caller = _text("Caller", "An account's name.")
    since = MomentField(required=False, help_text="An ISO 8601 date or time. With no offset it is in `zone`, or UTC.")
    before = MomentField(required=False, help_text="The same. This moment itself is left out.")
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1, help_text="A version's number.")
    after = forms.UUIDField(required=False, help_text="The `next` of the page before.")

    def __init__(self, query: Any, viewer: Account) -> None:
        super().__init__(query)
        self.viewer = viewer
        field: Any = self.fields["ruleset"]
        field.queryset = field.queryset.visible_to(viewer)

    def clean_caller(self) -> Account | None:
        if not (name := self.cleaned_data["caller"]):
            return None
        known = Q() if is_allowed(self.viewer, Permission.READ_ALL_CALLS) else Q(pk=self.viewer.pk)
        accounts = Account.objects.filter(known)
        if caller := accounts.filter(username=name).first():
            return caller
        names = [each for each in accounts.values_list("username", flat=True) if fold(each) == fold(name)]
        if len(names) > 1:
            raise forms.ValidationError(f"This could be {' or '.join(sorted(names))}. Write the name in its own case.")
        if not names:
            raise forms.ValidationError("No caller whose records you may see has this name.")
        return accounts.get(username=names[0])

    def clean_outcome(self) -> str:
        outcome: str = self.cleaned_data["outcome"]
        _readable(outcome.partition(": ")[2].strip() or outcome)
        return outcome

    def clean_value(self) -> str:
        return _readable(self.cleaned_data["value"])

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("fact") and "ruleset" in data:
            versions = Version.objects.filter(ruleset__in=RuleSet.objects.visible_to(self.viewer))
            versions = versions.filter(ruleset=data["ruleset"]) if data["ruleset"] else versions
            check_fact(versions, data["fact"], data.get("value", ""))

    def search(self) -> Search:
        terms = {name: value for name, value in self.cleaned_data.items() if name not in ("after", "zone")}
        return Search(viewer=self.viewer, **terms)
