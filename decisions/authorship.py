"""Who made each change between two contents, and when. It is read from the saves in the audit log."""

import re
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Left

from audit.models import Entry
from audit.paging import scan
from decisions.edits import CREATED, SAVED, as_logged
from decisions.models import RuleSet, Version
from dmn.compare import CellDifference, Difference, RuleChange, TableChange, rule_differences

# An entry's `before` starts with the revision and the digest.
_DIGEST_WITHIN = 120


class Save(NamedTuple):
    by: str
    at: datetime


def frozen_at(version: Version) -> datetime:
    """When its content left the draft."""
    while version.restores:
        version = version.ruleset.version(version.restores)
    submitted = version.ruleset.submissions.filter(version=version.number).values_list("submitted_at", flat=True)
    return submitted.order_by("id").first() or version.published_at


def saves_between(ruleset: RuleSet, base: Version | None, until: datetime | None) -> QuerySet[Entry]:
    """The entries of the saves that led from the base to the draft as it was at a time, or as it is."""
    rows = Entry.objects.filter(subject=ruleset.subject, action__in=[CREATED, SAVED]).order_by("-id")
    rows = rows.filter(at__lte=until) if until else rows
    if base is None:
        # A rule set that was deleted may have had the same address.
        return rows.filter(id__gte=rows.filter(action=CREATED).values_list("id", flat=True).first() or 0)
    rows = rows.filter(at__gt=frozen_at(base))
    # The draft may have come back to the base since, which undid all before that.
    starts = rows.alias(start=Left("before", _DIGEST_WITHIN, output_field=TextField()))
    first = starts.filter(start__contains=base.digest).values_list("id", flat=True).first()
    return rows.filter(id__gte=first) if first else rows


def editors_of(saves: QuerySet[Entry]) -> list[str]:
    return sorted(saves.order_by().values_list("actor", flat=True).distinct())


def version_editors(version: Version) -> list[str]:
    """Who edited the draft between the version before and this one."""
    base = version.ruleset.version_before(version.number)
    return editors_of(saves_between(version.ruleset, base, frozen_at(version)))


class Authorship:
    """The last of some saves that made each difference. They are read once, from the newest back."""

    def __init__(self, saves: QuerySet[Entry]) -> None:
        self._by_ids: dict[tuple[str, str], Save] = {}
        self._by_text: dict[tuple[str, str], Save] = {}
        # What each id of the draft, as it was before the saves read so far, has become in the end.
        self._final_ids: dict[str, str] = {}
        self._creation: Save | None = None
        complete = True
        # An entry can be as large as a draft, so few are read at a time.
        for entry in scan(saves.defer("before"), 20, descending=True):
            save = Save(entry.actor, entry.at)
            if entry.action == CREATED:
                self._creation = save if complete else None
            else:
                # The entries of release 0.1 name no ids, and may list only some changes.
                complete &= "rules" in entry.after
                self._read(entry, save)

    def of(self, difference: Difference) -> Save | None:
        if not isinstance(difference, CellDifference):
            logged = as_logged(difference)
            found = [self._by_text.get((place, logged.after)) for place in _places(logged.label)]
            return next(filter(None, found), self._creation)
        if difference.within == "removed":
            found = [self._by_ids.get((self._final(difference.rule), "removed"))]
        else:
            found = [self._by_ids.get((difference.rule, within)) for within in (difference.within, "added")]
        otherwise = self._by_text.get((difference.label, difference.after), self._creation)
        return max(filter(None, found), key=lambda save: save.at, default=otherwise)

    def within(self, table: TableChange, rule: RuleChange) -> list[tuple[str, Save | None]]:
        """For each change in a rule, its column's title or else what befell the rule, and its save."""
        titles = {column.id: column.title for column in table.columns}
        differences = list(rule_differences(table, rule))
        if rule.kind == "added":
            # Others may have changed its cells since.
            later = [id for id in titles if (rule.id, id) in self._by_ids]
            differences += [CellDifference("", "", "", rule.id, id) for id in later]
        return [(titles.get(each.within, each.within), self.of(each)) for each in differences]

    def _final(self, id: str) -> str:
        return self._final_ids.get(id, id)

    def _read(self, entry: Entry, save: Save) -> None:
        for label, text in entry.after["changes"].items():
            for place in _places(re.sub(r" \(\d+\)$", "", label)):
                self._by_text.setdefault((place, text), save)
        rules: dict[str, list[str]] = entry.after.get("rules", {})
        for rule, changed in rules.items():
            for within in set(changed) - {"removed"}:
                self._by_ids.setdefault((self._final(rule), self._final(within)), save)
        old_ids: dict[str, str] = entry.after.get("old_ids", {})
        removed = [rule for rule, changed in rules.items() if "removed" in changed]
        # An id may have been used again, so what bore it before gets one that nothing else has.
        ended = {id: f"{id} until entry {entry.id}" for id in (*old_ids, *removed)}
        self._final_ids |= ended | {old: self._final(new) for new, old in old_ids.items()}
        self._by_ids |= {(ended[rule], "removed"): save for rule in removed}


def _places(label: str) -> list[str]:
    """The place, and the same without the name of its part, which a later save may have changed."""
    return [label, re.sub(r" .*,", ",", label, flags=re.DOTALL)]
