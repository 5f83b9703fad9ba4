"""The result of a comparison."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dmn.measures import NO_MEASURE, Measure

type ChangeKind = Literal["added", "removed", "changed", "moved", "same"]


class Difference(Struct, frozen=True):
    """One setting of a part. An empty text means that it is not set."""

    label: str
    before: str
    after: str


class CellDifference(Difference, frozen=True):
    """A difference in a rule. `within` is its column's `id` or, for a whole rule, `added`, `removed` or `moved`."""

    rule: str
    within: str


class PartChange(Struct, frozen=True):
    """A change to anything but a rule. `part` is such a word as `fact`, `column`, `hold` or `test case`."""

    part: str
    name: str
    kind: ChangeKind
    differences: list[Difference]


class ColumnChange(Struct, frozen=True):
    """`id` is the column's own in the new table. The reason, and a column that was removed, go by their titles."""

    title: str
    role: Literal["input", "output", "reason"]
    kind: ChangeKind
    id: str
    # What its numbers measured before, and what they measure after.
    measures: tuple[Measure, Measure] = (NO_MEASURE, NO_MEASURE)


class Cell(Struct, frozen=True, gc=False):
    """A side is None where it lacks the rule or the column."""

    before: str | None
    after: str | None
    changed: bool = False


class RuleChange(Struct, frozen=True, gc=False):
    """`before` and `after` are the rule's numbers, from 1. A rule that is `changed` may have `moved` as well."""

    id: str
    kind: ChangeKind
    before: int | None
    after: int | None
    moved: bool
    cells: list[Cell]


class TableChange(Struct, frozen=True):
    """`rules` holds those that differ, in the new order, each with one cell for each of `columns`."""

    name: str
    columns: list[ColumnChange]
    rules: list[RuleChange]
    unchanged: int


class Comparison(Struct, frozen=True):
    """`old_ids` has the former id of each rule and column whose id has changed, which is itself no difference."""

    parts: list[PartChange]
    tables: list[TableChange]
    old_ids: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self.parts or self.tables)

    @property
    def counts(self) -> list[tuple[ChangeKind, str]]:
        """Each kind of change, with such words as "2 rules changed"."""
        counts = Counter(("rule", rule.kind) for table in self.tables for rule in table.rules)
        counts.update((change.part, change.kind) for change in self.parts)
        return [(kind, f"{count:,} {part}{'s' * (count > 1)} {kind}") for (part, kind), count in counts.items()]

    @property
    def summary(self) -> str:
        return ", ".join(words for _, words in self.counts)

    def differences(self) -> Iterator[Difference]:
        """All of it as one flat list, each labelled with its place."""
        for change in self.parts:
            yield from part_differences(change)
        for table in self.tables:
            for rule in table.rules:
                yield from rule_differences(table, rule)


def part_differences(change: PartChange) -> Iterator[Difference]:
    place = f"{change.part.capitalize()} {change.name}".strip()
    for each in change.differences or [Difference("", "", change.kind)]:
        yield Difference(f"{place}, {each.label}".removesuffix(", "), each.before, each.after)


def rule_differences(table: TableChange, rule: RuleChange) -> Iterator[CellDifference]:
    place = f"{table.name}, rule {rule.after or rule.before}"
    if rule.kind == "added":
        cells = " | ".join(cell.after for cell in rule.cells if cell.after is not None)
        yield CellDifference(f"{place} (added)", "", cells, rule.id, "added")
    if rule.kind == "removed":
        cells = " | ".join(cell.before for cell in rule.cells if cell.before is not None)
        yield CellDifference(f"{place} (removed)", cells, "", rule.id, "removed")
    if rule.moved:
        yield CellDifference(f"{place}, position", str(rule.before), str(rule.after), rule.id, "moved")
    for column, cell in zip(table.columns, rule.cells, strict=True):
        if cell.changed:
            yield CellDifference(f"{place}, {column.title}", cell.before or "", cell.after or "", rule.id, column.id)
