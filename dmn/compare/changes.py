"""The result of a comparison."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

type Kind = Literal["added", "removed", "changed", "moved", "same"]


class Difference(Struct, frozen=True):
    """One setting of a part. An empty text means that it is not set."""

    label: str
    before: str
    after: str


class PartChange(Struct, frozen=True):
    """A change to anything but a rule. `part` is such a word as `fact`, `column`, `hold` or `test case`."""

    part: str
    name: str
    kind: Kind
    differences: list[Difference]


class ColumnChange(Struct, frozen=True):
    title: str
    role: Literal["input", "output", "reason"]
    kind: Kind


class Cell(Struct, frozen=True, gc=False):
    """A side is None where it lacks the rule or the column."""

    before: str | None
    after: str | None
    changed: bool = False


class RuleChange(Struct, frozen=True, gc=False):
    """`before` and `after` are the rule's numbers, from 1. A rule that is `changed` may have `moved` as well."""

    id: str
    kind: Kind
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
    parts: list[PartChange]
    tables: list[TableChange]

    def __bool__(self) -> bool:
        return bool(self.parts or self.tables)

    @property
    def counts(self) -> list[tuple[Kind, str]]:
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
            place = f"{change.part.capitalize()} {change.name}".strip()
            for each in change.differences or [Difference("", "", change.kind)]:
                yield Difference(f"{place}, {each.label}".removesuffix(", "), each.before, each.after)
        for table in self.tables:
            for rule in table.rules:
                yield from _of_rule(table, rule)


def _of_rule(table: TableChange, rule: RuleChange) -> Iterator[Difference]:
    place = f"{table.name}, rule {rule.after or rule.before}"
    if rule.kind == "added":
        yield Difference(f"{place} (added)", "", " | ".join(c.after for c in rule.cells if c.after is not None))
    if rule.kind == "removed":
        yield Difference(f"{place} (removed)", " | ".join(c.before for c in rule.cells if c.before is not None), "")
    if rule.moved:
        yield Difference(f"{place}, position", str(rule.before), str(rule.after))
    for column, cell in zip(table.columns, rule.cells, strict=True):
        if cell.changed:
            yield Difference(f"{place}, {column.title}", cell.before or "", cell.after or "")
