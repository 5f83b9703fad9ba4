"""Searching the audit log, in any letter case and by the reader's own days."""

from datetime import UTC, datetime, time, timedelta

from django import forms
from django.db.models import QuerySet

from access.authorization import subject_filter
from access.db.pagination import distinct_values
from access.models import Account
from access.pages.timezones import ZonedForm
from audit.models import Entry

# How far the clocks of two machines that write entries may differ.
_CLOCK_SKEW = timedelta(hours=1)
_EARLIEST, _LATEST = datetime(2000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


def visible_to(principal: Account) -> QuerySet[Entry]:
    """It is no method of the log's, since `audit` lies below accounts."""
    return Entry.objects.filter(subject_filter(principal, "subject"))


class SearchForm(ZonedForm):
    actor = forms.CharField(required=False, label="Who")
    action = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "approval, or approval.voted"}))
    subject = forms.CharField(
        required=False, label="About", widget=forms.TextInput({"placeholder": "refund, or ruleset:refund"})
    )
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    def clean_actor(self) -> list[str]:
        return self._known("actor", "Nobody of this name is in the log.")

    def clean_action(self) -> list[str]:
        return self._known("action", "The log has no such action. To look for a name, use About.")

    def _known(self, column: str, otherwise: str) -> list[str]:
        """The column's values that are the typed text, or else start with it, or else hold it."""
        if not (text := self.cleaned_data[column].casefold()):
            return []
        known = distinct_values(Entry, column)
        for fits in (str.__eq__, str.startswith, str.__contains__):
            if found := [each for each in known if fits(each.casefold(), text)]:
                return found
        raise forms.ValidationError(otherwise)

    def candidates(self, viewer: Account) -> QuerySet[Entry]:
        """All that the indexes can tell. `matches` does the rest."""
        data = self.cleaned_data
        rows = visible_to(viewer).filter(**{f"{name}__in": data[name] for name in ("actor", "action") if data[name]})
        if data["subject"] and Entry.objects.filter(subject=data["subject"]).exists():
            rows = rows.filter(subject=data["subject"])
        # Entries are numbered in the order of their times, so a bound on the number spares reading all the others.
        numbers = Entry.objects.values_list("id", flat=True)
        if data["since"]:
            since = min(max(datetime.combine(data["since"], time.min, self.tzinfo), _EARLIEST), _LATEST)
            before = numbers.filter(at__lt=since - _CLOCK_SKEW).order_by("at").last()
            rows = rows.filter(at__gte=since, id__gt=before or 0)
        if data["until"]:
            until = min(max(datetime.combine(data["until"], time.max, self.tzinfo), _EARLIEST), _LATEST)
            after = numbers.filter(at__gt=until + _CLOCK_SKEW).order_by("at").first()
            rows = rows.filter(at__lte=until, id__lt=after or 2**63 - 1)
        return rows

    def matches(self, entry: Entry) -> bool:
        """Here and not in the database, since SQLite knows the letter case of ASCII alone."""
        return self.cleaned_data["subject"].casefold() in f"{entry.subject}\n{entry.summary}".casefold()
