"""Merges a table's columns, and then its rules cell by cell."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from dmn import document as doc
from dmn.compare.settings import normalize_cell, say_cell
from dmn.merge.conflicts import REMOVED
from dmn.merge.lists import in_order

if TYPE_CHECKING:
    from dmn.merge.merger import Merger

type Column = doc.Input | doc.Output
# A rule's cells under the merged columns, and then its reason.
type Row = tuple[str, ...]

_NAMED = 12


def is_addressable(table: doc.Table) -> bool:
    """Whether each cell can be found by its rule's id and its column's."""
    has_ids = all(len({part.id for part in parts}) == len(parts) for parts in (table.columns, table.rules))
    return has_ids and table.is_rectangular


class _Cells:
    """One side's table, by ids."""

    def __init__(self, table: doc.Table) -> None:
        self.rules: dict[Hashable, list[str]] = {rule.id: [*rule.when, *rule.then, rule.reason] for rule in table.rules}
        self.numbers = {id: number for number, id in enumerate(self.rules, 1)}
        self.positions = {column.id: at for at, column in enumerate(table.columns)}

    def text(self, rule: Hashable, column: str) -> str | None:
        return self.rules[rule][self.positions[column]] if rule in self.rules and column in self.positions else None


class TableMerger:
    def __init__(self, merger: Merger, base: doc.Table, mine: doc.Table, theirs: doc.Table, place: str) -> None:
        self.merger, self.place, self.tables = merger, place, (base, mine, theirs)
        self.base, self.mine, self.theirs = map(_Cells, self.tables)
        self.inputs, self.outputs = self._columns("inputs"), self._columns("outputs")
        self.columns: list[Column] = [*self.inputs, *self.outputs]

    def parts(self) -> dict[str, object]:
        count, rules = len(self.inputs), []
        for id in in_order(self.base.rules, self.mine.rules, self.theirs.rules, self._my_order_wins):
            if row := self._rule(id):
                rules.append(doc.Rule(id=str(id), when=[*row[:count]], then=[*row[count:-1]], reason=row[-1]))
        return {"inputs": self.inputs, "outputs": self.outputs, "rules": rules}

    def _columns(self, field: str) -> list[Any]:
        base, mine, theirs = ({column.id: column for column in getattr(table, field)} for table in self.tables)
        merged = (self._column(base.get(id), mine.get(id), theirs.get(id)) for id in in_order(base, mine, theirs))
        return [column for column in merged if column]

    def _column(self, base: Column | None, mine: Column | None, theirs: Column | None) -> Any:
        """A column that one side removed while the other changed its cells is one conflict, not one for each cell."""
        kept, keeper = (mine, self.mine) if mine else (theirs, self.theirs)
        if base and kept and not (mine and theirs):
            changed = [
                keeper.numbers[rule]
                for rule in keeper.rules
                if normalize_cell(keeper.text(rule, kept.id) or "")
                != normalize_cell(self.base.text(rule, kept.id) or "")
            ]
            if changed:
                words = f"kept, with changes in rule{'s' * (len(changed) > 1)} {_listed(changed)}"
                said = [words if side else REMOVED for side in (mine, theirs)]
                wins = self.merger.mine_wins(f"{self.place}, column “{_title(kept)}”", None, *said)
                return mine if wins else theirs
        return self.merger.part(base, mine, theirs, self.place)

    def _my_order_wins(self, mine: list[Hashable], theirs: list[Hashable]) -> bool:
        start = next(at for at, (one, other) in enumerate(zip(mine, theirs, strict=True)) if one != other)
        said = [f"{'…, ' * bool(start)}{_listed(side[start:])}" for side in (mine, theirs)]
        return self.merger.mine_wins(f"{self.place}, order of the rules", None, *said)

    def _row(self, side: _Cells, rule: Hashable) -> Row | None:
        """Under a column that the side lacks, it has what the base has."""
        if rule not in side.rules:
            return None
        texts = [(side if one.id in side.positions else self.base).text(rule, one.id) for one in self.columns]
        filled = [("-" if at < len(self.inputs) else "") if text is None else text for at, text in enumerate(texts)]
        return (*filled, side.rules[rule][-1])

    def _rule(self, id: Hashable) -> Row | None:
        base, mine, theirs = (self._row(side, id) for side in (self.base, self.mine, self.theirs))
        if self._same(mine, base) or self._same(mine, theirs):
            return theirs
        if self._same(theirs, base):
            return mine
        row = theirs or mine or ()
        tests = [at for at in range(len(self.inputs)) if normalize_cell(row[at])]
        conditions = self._say(row, tests[:3]) or "for every case"
        place = f"{self.place}, rule {(self.theirs if theirs else self.mine).numbers[id]} ({conditions})"
        if mine is None or theirs is None:
            said = [f"kept, with {self._changes(base, row)}" if side else REMOVED for side in (mine, theirs)]
            return mine if self.merger.mine_wins(place, None, *said) else theirs
        olds = base or ("",) * len(row)
        return tuple(
            self._cell(at, *texts, place, is_new=base is None)
            for at, texts in enumerate(zip(olds, mine, theirs, strict=True))
        )

    def _cell(self, at: int, base: str, mine: str, theirs: str, place: str, *, is_new: bool) -> str:
        if self._alike(at, mine, base) or self._alike(at, mine, theirs):
            return theirs
        if self._alike(at, theirs, base):
            return mine
        was, *said = (self._words(at, text) for text in (base, mine, theirs))
        return mine if self.merger.mine_wins(f"{place}, {self._label(at)}", None if is_new else was, *said) else theirs

    def _same(self, one: Row | None, other: Row | None) -> bool:
        if one == other or one is None or other is None:
            return one == other
        return all(self._alike(at, *texts) for at, texts in enumerate(zip(one, other, strict=True)))

    def _alike(self, at: int, one: str, other: str) -> bool:
        """In a result, a dash says that empty is meant, and a blank does not."""
        if one.strip() == other.strip() or at == len(self.columns):
            return one.strip() == other.strip()
        return normalize_cell(one) == normalize_cell(other) and (at < len(self.inputs) or bool(normalize_cell(one)))

    def _label(self, at: int) -> str:
        return _title(self.columns[at]) if at < len(self.columns) else "reason"

    def _words(self, at: int, text: str) -> str:
        return say_cell(text, test=at < len(self.inputs)) if at < len(self.columns) else text

    def _say(self, row: Row, positions: Sequence[int]) -> str:
        return "; ".join(f"{self._label(at)}: {self._words(at, row[at])}" for at in positions)

    def _changes(self, base: Row | None, row: Row) -> str:
        changed = [at for at, text in enumerate(row) if not base or not self._alike(at, text, base[at])]
        return self._say(row, changed[:_NAMED])


def _title(column: Column) -> str:
    return column.label or (column.expression if isinstance(column, doc.Input) else column.name) or "result"


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:_NAMED])) + ", …" * (len(items) > _NAMED)
