from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
from django import forms
from django.conf import settings
from django.http import QueryDict

from access.models import Account
from approvals.models import Queue
from approvals.outbox import addresses
from approvals.outbox.models import Endpoint, Event


def check_address(text: str) -> None:
    """What can be told without a look-up. The check that counts is made on each connection."""
    try:
        urlsplit(text)
        url = httpx.URL(text)
        host = url.raw_host.decode().encode("idna").decode()
    except (httpx.InvalidURL, ValueError):
        raise forms.ValidationError("This is not a web address.") from None
    if url.scheme not in ("http", "https") or not host or any(map(str.isspace, text)):
        raise forms.ValidationError("Give a whole address that starts with https:// or http://, with no spaces.")
    if url.port is not None and not 0 < url.port < 65536:
        raise forms.ValidationError("The port must be from 1 to 65535.")
    if url.userinfo:
        raise forms.ValidationError("An address cannot hold a name and password. Put a token in its path or query.")
    with suppress(ValueError):
        known = ["127.0.0.1", "::1"] if host == "localhost" else [host]
        if not any(addresses.is_permitted(each, settings.WEBHOOK_NETWORKS) for each in known):
            raise forms.ValidationError(addresses.refusal(host))


class EndpointForm(forms.ModelForm[Endpoint]):
    address = forms.CharField(
        max_length=2000,
        validators=[check_address],
        widget=forms.URLInput({"autocomplete": "off", "placeholder": "https://"}),
        help_text="It may hold a secret, so from now on only its host is shown.",
    )
    events = forms.MultipleChoiceField(
        choices=Event.choices, required=False, widget=forms.CheckboxSelectMultiple, help_text="Tick none to get all."
    )
    queues = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Only requests in these queues. Tick none to get all.",
    )

    class Meta:
        model = Endpoint
        fields = ["name", "style", "address", "events", "queues", "is_active"]

    def __init__(self, data: QueryDict | None, viewer: Account, instance: Endpoint | None) -> None:
        super().__init__(data, instance=instance)
        queues: Any = self.fields["queues"]
        queues.choices = Queue.objects.visible_to(viewer).order_by("name").values_list("name", "name")
        if not self.instance.pk:
            del self.fields["is_active"]
            return
        self.fields["address"].required = False
        self.fields["address"].help_text = f"Leave it empty to keep the present one, at {self.instance.host}."
        # A chat endpoint's secret was never shown, so it cannot become a signed one.
        if self.instance.is_signed:
            del self.fields["style"]
        else:
            chats = [each for each in Endpoint.Style.choices if each[0] != Endpoint.Style.STANDARD]
            self.fields["style"] = forms.ChoiceField(choices=chats, required=False)
            self.initial["style"] = self.instance.service

    def clean_style(self) -> str:
        return str(self.cleaned_data["style"] or self.instance.style)

    def clean_address(self) -> str:
        self.instance.url = self.cleaned_data["address"] or self.instance.url
        return self.instance.url
