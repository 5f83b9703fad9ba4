import re
from typing import Any

import httpx
from django import forms

from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.selection import remote
from toolbox.selection.actions import DEFAULT_K
from toolbox.selection.models import Backend
from toolbox.toolsets.changes.checks import MAX_TOOLS


class RequestForm(forms.Form):
    request = forms.CharField(
        max_length=MAX_MESSAGE, label="A request, in a user's words", widget=forms.Textarea({"rows": 3})
    )


class CorrectionForm(RequestForm):
    tool = forms.CharField(max_length=100)


class ReportForm(forms.Form):
    file = forms.FileField(
        label="Labelled requests",
        widget=forms.FileInput({"accept": ".xlsx,.csv"}),
        help_text="Excel or CSV, with the columns “request” and “tool”. Where no tool fits, write ask_human.",
    )
    k = forms.IntegerField(label="Tools offered to the agent", min_value=1, max_value=MAX_TOOLS, initial=DEFAULT_K)


class BackendForm(forms.Form):
    kind = forms.ChoiceField(label="Back end", choices=Backend.Kind.choices)
    url = forms.CharField(
        label="Address",
        max_length=500,
        required=False,
        help_text="Empty for OpenAI's or Jev's own. For a Strands Decider, something like http://127.0.0.1:8001.",
    )
    model = forms.CharField(max_length=100, required=False, help_text="Empty for the service's usual one.")
    key = forms.RegexField(
        r"^[!-~]+\Z",
        max_length=500,
        required=False,
        strip=True,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        error_messages={"invalid": "A key has no spaces or accents."},
        help_text="It is never shown again. A Strands Decider needs none.",
    )
    max_choices = forms.IntegerField(
        label="Most choices in one question",
        min_value=2,
        max_value=255,
        help_text="For a larger toolset, the local model draws up a shortlist first.",
    )
    seconds = forms.IntegerField(label="Seconds to wait", min_value=1, max_value=20)

    def __init__(self, data: Any, old: Backend) -> None:
        self.old = old
        # The usual values show as empty, so that they do not follow a change of service.
        defaults = remote.DEFAULTS.get(old.kind, ())
        super().__init__(data, initial={name: value for name, value in old.public.items() if value not in defaults})
        if old.key:
            self.fields["key"].help_text = "Leave it empty to keep the present one. A new address drops it."

    def clean_url(self) -> str:
        text = re.sub(r"(/v1(/decisions|/systemone)?)?/*$", "", self.cleaned_data["url"])
        try:
            url = httpx.URL(text)
        except httpx.InvalidURL:
            raise forms.ValidationError("This is not a web address.") from None
        is_whole = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 65536
        if text and (not is_whole or re.search(r"[\s@?#]", text)):
            raise forms.ValidationError("Give an address that starts with https:// or http://, with no key in it.")
        return text

    def clean(self) -> None:
        if self.errors:
            return
        self.backend = new = Backend(**self.cleaned_data)
        if new.is_local:
            self.backend = Backend()
            return
        url, model = remote.DEFAULTS[new.kind]
        new.url, new.model = new.url or url, new.model or model
        # A key goes only to the address that it was typed for.
        new.key = new.key or (self.old.key if new.url == self.old.url else "")
        if new.url == url and not new.key:
            self.add_error("key", "This service needs a key.")
