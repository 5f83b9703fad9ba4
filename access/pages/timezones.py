"""Days and times typed into a page, which mean the typist's own zone."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.conf import settings
from django.utils import timezone

_known_zones = cache(available_timezones)


class MomentField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        try:
            if value:
                value.astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError("In UTC, this is before the year 1 or after the year 9999.") from None


class ZonedForm(forms.Form):
    """The browser fills in `zone`: see frontend/site.ts. Without it, times are in the server's zone."""

    zone = forms.CharField(required=False, widget=forms.HiddenInput, help_text="A time zone, such as Europe/Paris.")

    @property
    def tzinfo(self) -> ZoneInfo:
        zone = self.data.get("zone")
        return ZoneInfo(zone if zone in _known_zones() else settings.TIME_ZONE)

    def full_clean(self) -> None:
        with timezone.override(self.tzinfo):
            super().full_clean()

    def clean_zone(self) -> str:
        zone: str = self.cleaned_data["zone"]
        dated = [name for name, field in self.fields.items() if isinstance(field, MomentField | forms.DateField)]
        if any(map(self.data.get, dated)) and zone and zone not in _known_zones():
            raise forms.ValidationError(f"The server does not know the time zone {zone}.")
        return zone
