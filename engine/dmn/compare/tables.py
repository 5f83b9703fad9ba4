"""Two tables: their columns, and then their rules."""

from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from dmn.compare.changes import Cell, ChangeKind, ColumnChange, Comparison, PartChange, RuleChange, TableChange
from dmn.compare.pairing import Pairing
from dmn.compare.settings import differences, normalize_cell, settings
from dmn.document import Input, Output, Rule, Table

type Row = tuple[str, ...]

# Stands on the side that lacks a table.
NO_TABLE = Table(id="")


class Slot(NamedTuple):
    """A column, with its position on each side."""

    column: ColumnChange
    old: int | None
    new: int | None


def compare_tables(name: str, old: Table, new: Table, comparison: Comparison) -> None:
    """Adds what differs to the comparison."""
    slots = _slots(name, old, new, comparison)
    aligned = all(slot.old == slot.new for slot in slots)
    pairing, rules, unchanged = _pair_rules(old.rules, new.rules, slots), [], 0
    for before, after, moved in pairing.in_order():
        was, now = pairing.items(before, after)
        cells = [] if aligned and was == now and not moved else [_cell(slot, was, now) for slot in slots]
        changed = any(cell.changed for cell in cells)
        if was and now and was.id != now.id:
            comparison.old_ids[now.id] = was.id
        if was and now and not changed and not moved:
            unchanged += 1
        elif rule := now or was:
            kind: ChangeKind = "added" if not was else "removed" if not now else "changed" if changed else "moved"
            rules.append(RuleChange(rule.id, kind, _number(before), _number(after), moved, cells))
    if rules:
        comparison.tables.append(TableChange(name, [slot.column for slot in slots], rules, unchanged))


def same_ids(old: Table, new: Table) -> dict[str, str]:
    """The id in `new` of each rule of `old` that is still there."""
    pairing = _pair_rules(old.rules, new.rules, _slots("", old, new, Comparison([], [])))
    return {old.rules[before].id: new.rules[after].id for after, before in pairing.old_of.items()}


def _slots(name: str, old: Table, new: Table, comparison: Comparison) -> list[Slot]:
    """Adds what changed about the columns to the comparison."""
    reason = Slot(ColumnChange("Reason given", "reason", "same", "Reason given"), 0, 0)
    return [*_columns(name, "input", old, new, comparison), *_columns(name, "output", old, new, comparison), reason]


def _number(position: int | None) -> int | None:
    return None if position is None else position + 1


def _text(rule: Rule, role: str, position: int) -> str:
    cells = rule.when if role == "input" else rule.then if role == "output" else [rule.reason]
    return cells[position] if position < len(cells) else ""


def _cell(slot: Slot, old: Rule | None, new: Rule | None) -> Cell:
    role = slot.column.role
    before = None if old is None or slot.old is None else _text(old, role, slot.old)
    after = None if new is None or slot.new is None else _text(new, role, slot.new)
    return Cell(before, after, bool(old and new) and normalize_cell(before or "") != normalize_cell(after or ""))


def name_of(part: Any) -> str:
    return str(part.expression if isinstance(part, Input) else part.name).strip()


def _heading(column: Input | Output) -> str:
    return (column.label or name_of(column)).casefold().replace("_", " ")


def _columns(name: str, role: Literal["input", "output"], old: Table, new: Table, comparison: Comparison) -> list[Slot]:
    def cells(table: Table, at: int) -> Row | str:
        return tuple(normalize_cell(_text(rule, role, at)) for rule in table.rules) or ""

    olds, news = (old.inputs, new.inputs) if role == "input" else (old.outputs, new.outputs)
    pairing = Pairing(olds, news, [lambda one: (one.id, name_of(one)), name_of, _heading, attrgetter("id")])
    pairing.by(partial(cells, old), partial(cells, new))
    if role == "output" and len(olds) == len(news) == 1 and not pairing.old_of:
        pairing.join(0, 0)  # The only result may have any name.
    slots = []
    for before, after, moved in pairing.in_order():
        was, now = pairing.items(before, after)
        title = (now or was).label or name_of(now or was) or ("Condition" if role == "input" else "Result")
        found = differences(settings(was, {}), settings(now, {}))
        kind: ChangeKind = (
            "added" if not was else "removed" if not now else "changed" if found else "moved" if moved else "same"
        )
        # A whole table that comes or goes needs no word on each of its columns.
        if kind != "same" and old is not NO_TABLE and new is not NO_TABLE:
            comparison.parts.append(PartChange("column", f"{title} of {name}", kind, found))
        if was and now and was.id != now.id:
            comparison.old_ids[now.id] = was.id
        slots.append(Slot(ColumnChange(title, role, kind, now.id if now else f"{title} (removed)"), before, after))
    return slots


def _pair_rules(old: list[Rule], new: list[Rule], slots: list[Slot]) -> Pairing:
    pairing = Pairing(old, new)
    if all(slot.old == slot.new for slot in slots):
        positions = {rule.id: at for at, rule in enumerate(old)}
        for at, rule in enumerate(new):
            if (was := positions.get(rule.id, -1)) in pairing.old_left and old[was] == rule:
                pairing.join(was, at)
    shared = [(slot.column.role, slot.old, slot.new) for slot in slots if slot.old is not None and slot.new is not None]
    inputs = sum(role == "input" for role, _, _ in shared)
    before = cache(lambda at: tuple(normalize_cell(_text(old[at], role, column)) for role, column, _ in shared))
    after = cache(lambda at: tuple(normalize_cell(_text(new[at], role, column)) for role, _, column in shared))

    def by(key: Callable[[Row], Row | str]) -> None:
        pairing.by(lambda at: key(before(at)), lambda at: key(after(at)))

    pairing.by(lambda at: (old[at].id, before(at)), lambda at: (new[at].id, after(at)))
    by(lambda row: row if len(row) > 1 else "")
    old_ids = {rule.id for rule in old}
    renumbered = any(old[was].id != new[at].id and new[at].id in old_ids for at, was in pairing.old_of.items())
    if not renumbered:
        pairing.by(lambda at: old[at].id, lambda at: new[at].id)
        if any(old[was].id == new[at].id for at, was in pairing.old_of.items()):
            # The ids have lasted, so a rule with a new one is new, unless its tests or reason are a removed one's.
            by(lambda row: row[:inputs] or "")
            by(lambda row: row[-1])
            return pairing
    by(lambda row: row[:-1] or "")
    by(lambda row: row[:inputs] or "")
    _pair_neighbours(pairing, before, after)
    by(lambda row: row[-1])
    return pairing


def _pair_neighbours(pairing: Pairing, before: Callable[[int], Row], after: Callable[[int], Row]) -> None:
    """Pairs a rule with the likest of the few that stood in its place, if half of what they say is the same."""
    last = -1
    for new in list(pairing.new_left):
        last = pairing.old_of.get(new - 1, last)
        near = [old for old in range(last + 1, last + 9) if old in pairing.old_left]
        similarity, old = max(((_similarity(before(old), after(new)), -old) for old in near), default=(0, 0))
        following = new + 1 in pairing.new_left and near and _similarity(before(-old), after(new + 1)) > similarity
        if similarity >= 0.5 and not following:
            pairing.join(-old, new)


def _similarity(old: Row, new: Row) -> float:
    said = [was == now for was, now in zip(old, new, strict=True) if was or now]
    return sum(said) / len(said) if said else 0
