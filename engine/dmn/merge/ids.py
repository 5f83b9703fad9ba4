"""Gives a model's parts the ids that the same parts have in another. A file may number them afresh."""

from collections.abc import Collection, Hashable, Sequence
from functools import partial
from string import digits
from typing import Any

import msgspec

from dmn import document as doc
from dmn.compare.pairing import Key, Pairing
from dmn.compare.settings import normalize_cell
from dmn.compare.tables import name_of, same_ids
from dmn.naming import UniqueNames

_LISTS = ("facts", "decisions", "knowledge", "services", "types")


def with_ids_of(
    other: doc.Definitions, model: doc.Definitions, *, taken: Collection[str] = (), lasting: bool = True
) -> doc.Definitions:
    """A copy of the model. A part that `other` lacks gets an id that is neither in `other` nor `taken`.

    Unless the model's ids are `lasting`, they say nothing about which part is which.
    """
    model = msgspec.json.decode(msgspec.json.encode(model), type=doc.Definitions)
    matcher = _Matcher({*doc.all_ids(other), *taken}, doc.all_ids(model), lasting=lasting)
    for field in _LISTS:
        matcher.named(getattr(other, field), getattr(model, field))
    _follow(model, matcher.changed)
    return model


def with_shared_additions(other: doc.Definitions, model: doc.Definitions, *, known: Collection[str]) -> doc.Definitions:
    """Where both have added a part of one name, or a rule with the same conditions, it gets the id that `other` gave.

    The model is changed in place. `known` are the ids that are not new.
    """
    changed: dict[str, str] = {}

    def join(theirs: Sequence[Any], mine: Sequence[Any], their_key: Key, my_key: Key) -> None:
        added = {their_key(part): part.id for part in theirs if part.id not in known}
        for part in mine:
            if part.id not in known and (id := added.pop(my_key(part), None)):
                changed[part.id], part.id = id, id

    for field in _LISTS:
        join(getattr(other, field), getattr(model, field), name_of, name_of)
    types = {item.id: item for item in doc.all_types(other)}
    for item in doc.all_types(model):
        if item.id in types:
            join(types[item.id].fields, item.fields, name_of, name_of)
    tables = {table.id: table for table in doc.all_tables(other)}
    for table in doc.all_tables(model):
        if twin := tables.get(table.id):
            join(twin.inputs, table.inputs, name_of, name_of)
            join(twin.outputs, table.outputs, name_of, name_of)
            join(twin.rules, table.rules, partial(_identity, twin), partial(_identity, table))
    _follow(model, changed)
    return model


def _identity(table: doc.Table, rule: doc.Rule) -> Hashable:
    """Where all matches count, two rules with the same conditions are both meant, unless they are alike."""
    tests = frozenset(
        (one.id, test) for one, text in zip(table.inputs, rule.when, strict=False) if (test := normalize_cell(text))
    )
    all_count = "ORDER" in table.hit_policy or table.hit_policy == "COLLECT"
    return tests, tuple(map(normalize_cell, rule.then)) if all_count else ()


def _results(part: Any) -> Hashable:
    table = getattr(part, "logic", None)
    return tuple(map(name_of, table.outputs)) if isinstance(table, doc.Table) else None


class _Matcher:
    """Changes ids in place."""

    def __init__(self, taken: set[str], own: set[str], *, lasting: bool) -> None:
        self.taken, self.lasting = taken, lasting
        self.spare = UniqueNames(taken | own)
        self.changed: dict[str, str] = {}

    def named(self, old: Sequence[Any], new: Sequence[Any]) -> None:
        for was, part in self._by_name(old, new, [] if self.lasting else [_results]):
            if isinstance(part, doc.ItemDefinition):
                self.named(was.fields if was else [], part.fields)
            elif isinstance(part, doc.Decision | doc.KnowledgeModel):
                self._logic(list(doc.boxes(was and was.logic)), list(doc.boxes(part.logic)))

    def _by_name(self, old: Sequence[Any], new: Sequence[Any], more: Sequence[Key]) -> list[tuple[Any, Any]]:
        keys: list[Key] = [lambda part: (part.id, name_of(part)), name_of, lambda part: part.id]
        pairing = Pairing(old, new, [*(keys if self.lasting else [name_of]), *more])
        # A file's one table, and a table's one result, may have any name.
        only = [
            [at for at, part in enumerate(side) if _results(part) or isinstance(part, doc.Output)]
            for side in (old, new)
        ]
        if len(only[0]) == len(only[1]) == 1 and only[0][0] in pairing.old_left and only[1][0] in pairing.new_left:
            pairing.join(only[0][0], only[1][0])
        return self._give(new, pairing)

    def _give(self, new: Sequence[Any], pairing: Pairing) -> list[tuple[Any, Any]]:
        found = [pairing.items(pairing.old_of.get(at), at) for at in range(len(new))]
        for was, part in found:
            self._set(part, was.id if was else None)
        return found

    def _set(self, part: Any, id: str | None) -> None:
        if id is None:
            id = self.spare.numbered(part.id.rstrip(digits)) if part.id in self.taken else part.id
        if id != part.id:
            self.changed[part.id], part.id = id, id

    def _logic(self, old: list[doc.Logic], new: list[doc.Logic]) -> None:
        keys: list[Key] = [lambda box: (type(box), box.id), type]
        for was, box in self._give(new, Pairing(old, new, keys if self.lasting else [type])):
            if isinstance(box, doc.Table):
                self._table(was or doc.Table(id=""), box)

    def _table(self, old: doc.Table, new: doc.Table) -> None:
        self._by_name(old.inputs, new.inputs, [])
        self._by_name(old.outputs, new.outputs, [])
        # The comparison pairs rules by their ids too, so ids that do not last are put out of its sight.
        shown = [rule.id if self.lasting else f"\0{at}" for at, rule in enumerate(new.rules)]
        rules = [msgspec.structs.replace(rule, id=id) for rule, id in zip(new.rules, shown, strict=True)]
        was = {now: id for id, now in same_ids(old, msgspec.structs.replace(new, rules=rules)).items()}
        for rule, id in zip(new.rules, shown, strict=True):
            self._set(rule, was.pop(id, None))


def _follow(model: doc.Definitions, changed: dict[str, str]) -> None:
    """Brings up to date whatever refers to a part by its id."""
    if not changed:
        return

    def now(id: str) -> str:
        return changed.get(id, id)

    def rekeyed(by_place: dict[str, Any]) -> dict[str, Any]:
        return {"/".join(map(now, place.split("/"))): value for place, value in by_place.items()}

    model.entry = now(model.entry)
    for decision in model.decisions:
        decision.requires = [*map(now, decision.requires)]
        decision.aliases = {name: now(id) for name, id in decision.aliases.items()}
    for function in model.knowledge:
        function.requires = [*map(now, function.requires)]
    for service in model.services:
        for field in ("outputs", "encapsulated", "input_decisions", "input_facts"):
            setattr(service, field, [*map(now, getattr(service, field))])
    model.foreign, model.retyped = rekeyed(model.foreign), rekeyed(model.retyped)
    if isinstance(model.kept.get("parts"), dict):
        model.kept["parts"] = rekeyed(model.kept["parts"])
