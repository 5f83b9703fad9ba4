"""What a save changed, as its audit entry tells it. decisions/authorship.py reads it back."""

from typing import Any, NamedTuple

import dmn
from dmn.compare import CellDifference, Difference, compare

CREATED, SAVED = "ruleset.created", "draft.saved"


class Edit(NamedTuple):
    """`before` and `after` have `changes`, which are texts by their place.

    `after` also names each changed rule by ids, which last when rules move: `rules` has what changed within each, and
    `old_ids` is the comparison's.
    """

    summary: str
    before: dict[str, Any]
    after: dict[str, Any]


def describe(old: str, new: dmn.Definitions) -> Edit:
    """`old` is stored content."""
    comparison = compare(dmn.decode(old), new)
    before, after, rules = dict[str, str](), dict[str, str](), dict[str, list[str]]()
    for number, each in enumerate(map(as_logged, comparison.differences()), 1):
        place = f"{each.label} ({number})" if each.label in after else each.label
        before[place], after[place] = each.before, each.after
        if isinstance(each, CellDifference):
            rules.setdefault(each.rule, []).append(each.within)
    summary = comparison.summary or "only its layout or ids changed"
    return Edit(summary, {"changes": before}, {"changes": after, "rules": rules, "old_ids": comparison.old_ids})


def as_logged(difference: Difference) -> Difference:
    """A test case may be a copy of a real call, whose facts must not enter a log that cannot be erased."""
    if isinstance(difference, CellDifference) or not difference.label.startswith("Test case"):
        return difference
    return Difference(difference.label, difference.before and "(hidden)", difference.after and "(hidden)")
