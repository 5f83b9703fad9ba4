"""Which item of one side's list is which of another's, and the order that keeps both sides' moves and additions."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import Any

from dmn import document as doc
from dmn.compare.pairing import Pairing

type Keyed = dict[Hashable, Any]

# What has no id is known again by these fields, the surest first.
_KNOWN_BY: dict[type, tuple[str, ...]] = {
    doc.Hold: ("when", "reason"),
    doc.Guarantee: ("name", "when", "then"),
    doc.Case: ("name",),
    doc.Entry: ("name",),
    doc.Variable: ("name",),
    doc.Import: ("namespace", "name"),
}


def keyed(base: Sequence[Any], mine: Sequence[Any], theirs: Sequence[Any]) -> list[Keyed] | None:
    """Each list by keys that are the same for the same item. None if the items cannot be told apart."""
    sides = (base, mine, theirs)
    fields = _KNOWN_BY.get(type(next((item for side in sides for item in side), None)))
    if fields:
        return [dict(enumerate(base)), *(_by_fields(base, side, fields) for side in (mine, theirs))]
    found: list[Keyed] = [{item if isinstance(item, str) else item.id: item for item in side} for side in sides]
    return found if all(len(one) == len(side) for one, side in zip(found, sides, strict=True)) else None


def _by_fields(base: Sequence[Any], side: Sequence[Any], fields: Sequence[str]) -> Keyed:
    pairing = Pairing(base, side, [repr, *map(attrgetter, fields)])
    # One that is gone, and one that has come in its place, are the same one reworded.
    for at in list(pairing.new_left):
        if (was := pairing.old_of.get(at - 1, -2 if at else -1) + 1) in pairing.old_left:
            pairing.join(was, at)
    found: Keyed = {}
    seen: Counter[str] = Counter()
    for at, item in enumerate(side):
        name = getattr(item, fields[0]) or repr(item)
        seen[name] += 1
        found[pairing.old_of.get(at, (name, seen[name]))] = item
    return found


def in_order(base: Keyed, mine: Keyed, theirs: Keyed, wins: Callable[..., bool] | None = None) -> list[Hashable]:
    """The keys of both sides. Where both have moved items differently, my order leads if it `wins` against theirs.

    Without `wins`, it always does.
    """
    old, my_order, their_order = (
        [key for key in side if key in base and key in mine and key in theirs] for side in (base, mine, theirs)
    )
    mine_leads = my_order != old
    if wins and mine_leads and their_order not in (old, my_order):
        mine_leads = wins(my_order, their_order)
    leading, other = (mine, theirs) if mine_leads else (theirs, mine)
    first: list[Hashable] = []
    followers: dict[Hashable, list[Hashable]] = {key: [] for key in leading}
    run = first
    for key in other:
        if key in followers:
            run = followers[key]
        else:
            run.append(key)
    return first + [each for key in leading for each in (key, *followers[key])]
