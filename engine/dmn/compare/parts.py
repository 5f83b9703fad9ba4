"""Two whole models, part by part."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from dmn.compare.changes import ChangeKind, Comparison, PartChange
from dmn.compare.pairing import Key, Pairing
from dmn.compare.settings import differences, settings
from dmn.compare.tables import NO_TABLE, compare_tables, same_ids
from dmn.compiler.checks import tables_in
from dmn.compiler.measures import of_columns
from dmn.compiler.parts import modules_of
from dmn.document import Decision, Definitions, Table, all_parts
from dmn.measures import NO_MEASURES

# For each list of a model: what one item is called, and the fields by which it is known again, the surest first.
_LISTS = {
    "holds": ("hold", ("when", "reason")),
    "guarantees": ("guarantee", ("name", "when", "then")),
    "facts": ("fact", ("name", "id")),
    "decisions": ("decision", ("name", "id")),
    "knowledge": ("function", ("name", "id")),
    "services": ("service", ("name", "id")),
    "types": ("type", ("name", "id")),
    "imports": ("import", ("namespace", "name")),
    "imported": ("imported model", ("namespace", "name")),
    "cases": ("test case", ("name",)),
}


def compare(old: Definitions | None, new: Definitions) -> Comparison:
    old = old or Definitions(name=new.name, description=new.description)
    comparison = Comparison([], [])
    old_names, new_names = _names(old), _names(new)
    for each in differences(_own(old, old_names), _own(new, new_names)):
        comparison.parts.append(PartChange("setting", "", "changed", [each]))
    for field, (part, keys) in _LISTS.items():
        for was, now in _pairs(getattr(old, field), getattr(new, field), keys):
            if was == now and field not in ("decisions", "knowledge", "services"):
                continue
            if field == "imported":
                _add_imported(comparison, was, now)
                continue
            name = _title(now or was)
            found = differences(settings(was, old_names), settings(now, new_names))
            kind: ChangeKind = "added" if was is None else "removed" if now is None else "changed"
            if found or kind != "changed":
                found = [each for each in found if kind == "changed" or each.label != "name"]
                comparison.parts.append(PartChange(part, name, kind, found))
            _add_tables(comparison, name, _tables(was), _tables(now))
    if comparison.tables:
        _add_measures(comparison, old, new)
    return comparison


def _add_measures(comparison: Comparison, old: Definitions, new: Definitions) -> None:
    before, after = (of_columns(modules_of(model)[0].parts) for model in (old, new))
    for table in comparison.tables:
        for at, column in enumerate(table.columns):
            was, now = before.get(comparison.old_ids.get(column.id, column.id)), after.get(column.id)
            if was or now:
                table.columns[at] = replace(column, measures=((was or NO_MEASURES).own, (now or NO_MEASURES).own))


def _add_imported(comparison: Comparison, old: Definitions | None, new: Definitions | None) -> None:
    name = _title(new or old)
    if old is None or new is None:
        comparison.parts.append(PartChange("imported model", name, "added" if new else "removed", []))
    if new is not None:
        inner = compare(old, new)
        comparison.parts.extend(replace(part, name=f"{part.name} in {name}".strip()) for part in inner.parts)
        comparison.tables.extend(replace(table, name=f"{table.name} in {name}") for table in inner.tables)
        comparison.old_ids.update(inner.old_ids)


def same_rules(old: Definitions, new: Definitions) -> dict[tuple[str, str], tuple[str, str]]:
    """What has become of each rule in a decision's own table, as the ids of the decision and the rule."""
    return {
        (was.id, before): (now.id, after)
        for was, now in _pairs(old.decisions, new.decisions, ("name", "id"))
        if was and now and isinstance(was.logic, Table) and isinstance(now.logic, Table)
        for before, after in same_ids(was.logic, now.logic).items()
    }


def _names(model: Definitions) -> dict[str, str]:
    names = {"": ""} | {part.id: part.name for part in all_parts(model)}
    outputs = [column for decision in model.decisions for table in _tables(decision) for column in table.outputs]
    return {column.id: column.name for column in outputs} | names


def _own(model: Definitions, names: dict[str, str]) -> dict[str, str]:
    only = model.decisions[0].id if len(model.decisions) == 1 else None
    return {
        "name": model.name,
        "description": model.description,
        "time zone": model.zone or "UTC",
        "decision that answers": "" if model.entry == only else names.get(model.entry, model.entry),
    }


def _title(part: Any) -> str:
    return str(getattr(part, "name", "") or getattr(part, "reason", "") or getattr(part, "namespace", ""))


def _pairs(old: Sequence[Any], new: Sequence[Any], fields: Sequence[str]) -> Iterator[tuple[Any, Any]]:
    keys: list[Key] = [*[repr] * ("id" not in fields), *map(attrgetter, fields)]
    # A spreadsheet's one table may have any name.
    if len(old) == len(new) == 1 and isinstance(new[0], Decision):
        keys.append(type)
    pairing = Pairing(old, new, keys)
    return (pairing.items(before, after) for before, after, _ in pairing.in_order())


def _tables(part: object) -> list[Table]:
    return list(tables_in(getattr(part, "logic", None)))


def _add_tables(comparison: Comparison, name: str, old: list[Table], new: list[Table]) -> None:
    for number, (was, now) in enumerate(zip_longest(old, new, fillvalue=NO_TABLE), 1):
        if was != now:
            compare_tables(f"{name}, table {number}" if old[1:] or new[1:] else name, was, now, comparison)
