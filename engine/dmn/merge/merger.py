"""Merges three models whose parts bear the same ids, field by field."""

from collections.abc import Hashable
from typing import Any

from msgspec import Struct, structs

from dmn import document as doc
from dmn.compare.settings import say_policy
from dmn.merge.conflicts import MergeConflict, Resolver
from dmn.merge.lists import in_order, keyed
from dmn.merge.tables import TableMerger, is_addressable

# Where the field's own name would say nothing to an author. An empty label adds nothing to the place.
_LABELS = {"allowed": "allowed values", "text": "formula", "zone": "time zone", "entry": "decision that answers"}
_LABELS |= {"logic": "", "expression": "heading", "approvals": "people who must approve"}
_PARTS: dict[type, str] = {doc.Fact: "fact", doc.Hold: "hold", doc.Guarantee: "guarantee", doc.Case: "test case"}
_PARTS |= {doc.Input: "column", doc.Output: "column", doc.Decision: "decision", doc.KnowledgeModel: "function"}
# These say nothing about what a model does, so nobody is asked about them.
_UNSEEN = ("id", "kept", "retyped", "foreign", "namespace")


class Merger:
    def __init__(self, resolve: Resolver) -> None:
        self.resolve = resolve

    def model(self, base: doc.Definitions, mine: doc.Definitions, theirs: doc.Definitions) -> doc.Definitions:
        merged = self.fields(base, mine, theirs, "")
        # One side may have removed a fact with its last column, while the other went on to test it.
        tested = {one.expression for table in doc.all_tables(merged) for one in table.inputs}
        wanted = tested - {part.name for parts in (merged.facts, merged.decisions) for part in parts}
        kept = {fact.id for fact in merged.facts}
        back = {fact.id: fact for fact in (*mine.facts, *theirs.facts) if fact.name in wanted and fact.id not in kept}
        ids = back.keys() | {part.id for part in doc.all_parts(merged)}
        gone = {part.id for parts in (base.facts, base.decisions) for part in parts} - ids
        decisions = [
            structs.replace(one, requires=[id for id in one.requires if id not in gone]) for one in merged.decisions
        ]
        entry = "" if merged.entry in gone else merged.entry
        return structs.replace(merged, facts=[*merged.facts, *back.values()], decisions=decisions, entry=entry)

    def mine_wins(self, place: str, base: object, mine: object, theirs: object) -> bool:
        return self.resolve(MergeConflict.of(place[:1].upper() + place[1:], base, mine, theirs)) == "mine"

    def value(self, base: Any, mine: Any, theirs: Any, place: str) -> Any:
        """None stands for what is not there."""
        if _same(mine, base) or _same(mine, theirs):
            return theirs
        if _same(theirs, base):
            return mine
        if base is None and type(mine) is type(theirs) and isinstance(mine, doc.Fact | doc.Input | doc.Output):
            # Both have added it, so each side's settings count as changes.
            base = doc.Fact(id=mine.id, name=mine.name) if isinstance(mine, doc.Fact) else type(mine)(id=mine.id)
        if type(base) is type(mine) is type(theirs):
            if isinstance(base, doc.Table):
                if all(map(is_addressable, (base, mine, theirs))):
                    return self._table(base, mine, theirs, place)
            elif isinstance(base, Struct):
                return self.fields(base, mine, theirs, place)
            elif isinstance(base, dict):
                found = {
                    key: self.value(base.get(key), mine.get(key), theirs.get(key), _below(place, key))
                    for key in theirs | mine
                }
                return {key: value for key, value in found.items() if value is not None}
            elif isinstance(base, list) and (sides := keyed(base, mine, theirs)):
                return self._items(sides, place)
        return mine if self.mine_wins(place, base, mine, theirs) else theirs

    def fields[T: Struct](self, base: T, mine: T, theirs: T, place: str, **settled: object) -> T:
        for field in base.__struct_fields__:
            if field not in settled:
                sides = [getattr(side, field) for side in (base, mine, theirs)]
                has_parts = any(isinstance(side, list) and side and isinstance(side[0], Struct) for side in sides)
                label = "" if has_parts else _LABELS.get(field, field.replace("_", " "))
                merge = _unasked if field in _UNSEEN else self.value
                settled[field] = merge(sides[0], sides[1], sides[2], _below(place, label))
        return type(base)(**settled)

    def part(self, base: Any, mine: Any, theirs: Any, place: str) -> Any:
        """An item of a list."""
        return self.value(base, mine, theirs, _below(place, title(theirs or mine or base)))

    def _items(self, sides: list[dict[Hashable, Any]], place: str) -> list[Any]:
        base, mine, theirs = sides
        # The order of facts, holds and the like changes no answer.
        keys = in_order(base, mine, theirs)
        merged = (self.part(base.get(key), mine.get(key), theirs.get(key), place) for key in keys)
        return [item for item in merged if item is not None]

    def _table(self, base: doc.Table, mine: doc.Table, theirs: doc.Table, place: str) -> doc.Table:
        policies = {say_policy(side): side for side in (base, mine, theirs)}
        said = self.value(say_policy(base), say_policy(mine), say_policy(theirs), _below(place, "hit policy"))
        parts = TableMerger(self, base, mine, theirs, place).parts()
        parts |= {"hit_policy": policies[said].hit_policy, "aggregation": policies[said].aggregation}
        return self.fields(base, mine, theirs, place, **parts)


def title(part: Any) -> str:
    name = next(filter(None, (getattr(part, field, "") for field in ("name", "expression", "reason", "when"))), "")
    return f"{_PARTS.get(type(part), '')} {f'“{name}”' if name else ''}".strip()


def _below(place: str, label: str) -> str:
    return ", ".join(filter(None, (place, label)))


def _same(one: object, other: object) -> bool:
    """A file drops the spaces around a text."""
    return one == other or (isinstance(one, str) and isinstance(other, str) and one.strip() == other.strip())


def _unasked(base: Any, mine: Any, theirs: Any, place: str) -> Any:
    if mine == base or theirs == base:
        return theirs if mine == base else mine
    if isinstance(mine, dict) and isinstance(theirs, dict):
        old = base if isinstance(base, dict) else {}
        found = {key: _unasked(old.get(key), mine.get(key), theirs.get(key), place) for key in theirs | mine}
        return {key: value for key, value in found.items() if value is not None}
    return mine
