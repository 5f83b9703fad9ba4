"""What an amendment changed, in the words of a page."""

from collections.abc import Iterator
from typing import NamedTuple

from access.templatetags.access import words
from approvals.models import Amendment
from dmn.measures import CallMeasures


class Difference(NamedTuple):
    label: str
    before: object
    after: object


def label_of(name: str) -> str:
    """A part of the outcome is amended under the name `result.NAME`."""
    return "Outcome" if name == "result" else words(name.removeprefix("result."))


def differences(amendment: Amendment, measures: CallMeasures) -> list[Difference]:
    """Down to the single values that differ, so that one changed price is not lost in a list of lines."""

    def within(label: str, before: object, after: object) -> Iterator[Difference]:
        if isinstance(before, dict) and isinstance(after, dict):
            for name in before | after:
                yield from within(f"{label}, {words(name).lower()}", before.get(name), after.get(name))
        elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
            for number, pair in enumerate(zip(before, after, strict=True), 1):
                yield from within(f"{label} {number}", *pair)
        elif before != after:
            yield Difference(label, before, after)

    found: list[Difference] = []
    for name, change in amendment.changes.items():
        whole, _, part = name.partition(".")
        own = measures.result.at(*filter(None, [part])) if whole == "result" else measures.facts.at(name)
        label = label_of(name) + " (outcome)" * name.startswith("result.")
        found += within(label, own.label(change["from"]), own.label(change["to"]))
    return found
