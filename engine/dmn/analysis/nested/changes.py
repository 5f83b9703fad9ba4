"""Whom a change to the rules of a table inside other logic affects."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial

from msgspec.structs import replace

from dmn import document as doc
from dmn.analysis.deadline import Deadline, Inconclusive
from dmn.analysis.impact.versions import change_of
from dmn.analysis.nested.tables import NestedTable, extract_table, find_call, nested_tables
from dmn.analysis.proofs.claims import Differs
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Change, Example, Impact
from dmn.analysis.search import Evaluation, Search, SearchResult, why_cannot_run
from dmn.analysis.wording import say_rules
from dmn.model import Model
from dmn.tables.policies import gives_list

type Diff = Callable[[Model, Model], Impact]

_UNTRACED = 5
_PROVER_SECONDS = 10


class NestedChanges:
    """`rest` is the old version with those of the new tables that fit into it. Every call that ends differently in the
    old version and in `rest` reaches one of the tables with values for which that table answers differently.

    A table that does not fit, as when it reads a new fact, is compared too. That finds changes, but proves nothing.
    """

    def __init__(self, old: Model, new: Model) -> None:
        self._models = old, new
        later = {(one.name, one.table.id): one for one in nested_tables(new)}
        by_place = dict(zip(((one.name, one.table.id) for one in nested_tables(old)), later.values(), strict=False))
        self._pairs: list[tuple[NestedTable, NestedTable]] = []
        for before in nested_tables(old):
            after = later.get(key := (before.name, before.table.id)) or by_place.get(key)
            if after and after.name == before.name and after.table != before.table:
                self._pairs.append((before, after))
        fitting = {id(before.table): after.table for before, after in self._pairs if _fits(after.table, before.table)}
        # What a deep copy finds in its memo, it takes in place of the original.
        self.rest = Model(deepcopy(old.definitions, dict(fitting))) if fitting else old
        self._swapped = set(fitting)
        if why_cannot_run(self.rest):
            self.rest, self._swapped = old, set()

    def changes(self, search: Search, diff: Diff, caveats: list[str]) -> Iterator[Change]:
        untraced, traced = list[str](), False
        for before, after in self._pairs:
            try:
                tables = self._extracted(before, after)
            except Inconclusive as cause:
                caveats.append(f"There may be changes in the table of {after.name}: {cause}.")
                continue
            impact = diff(*tables)
            caveats += [] if impact.complete else [f"There may be more changes in the table of {after.name}."]
            rows = {rule.id: row for row, rule in enumerate(after.table.rules)}
            for local in impact.changes:
                fired = [{id for _, id in Evaluation.of(one, local.example, local.now).rules} for one in tables]
                rules = sorted(rows[id] for id in fired[1] if id in rows)
                where = f"{local.where} ({after.name}{f', {say_rules(rules)}' if rules else ''})"
                said = f"{where}: {local.effect} in that table"
                if (example := find_call(search, local.example, partial(self._shows, fired))) is not None:
                    traced = True
                    yield replace(change_of(self._models, where, example), message=said)
                else:
                    untraced.append(f"{said}. It is not proved which calls lead there.")
        if untraced and not traced:
            found = self._any_call(search)
            if found.example is not None:
                yield change_of(self._models, "some facts", found.example, scope=", for the example")
            elif not found.why_unknown:
                return
        caveats += untraced[:_UNTRACED]
        if len(untraced) > _UNTRACED:
            caveats.append(f"There are {len(untraced) - _UNTRACED:,} more such changes.")

    def _extracted(self, before: NestedTable, after: NestedTable) -> tuple[Model, Model]:
        old, new = self._models
        if id(before.table) in self._swapped:
            return extract_table(old, before), extract_table(old, before._replace(table=after.table))
        return extract_table(old, before), extract_table(new, after)

    def _any_call(self, search: Search) -> SearchResult:
        """The prover can follow a table that is not in a loop, whatever calculation gives it its values."""
        deadline = Deadline(min(search.deadline.left, _PROVER_SECONDS))
        with Prover(*self._models, seconds=deadline.left) as prover:
            return Search(search.space, deadline, prover).prove(Differs(), partial(self._shows, [set(), set()]))

    def _shows(self, fired: list[set[str]], example: Example) -> bool:
        runs = before, after = [Evaluation.of(model, example) for model in self._models]
        reached = all(run.error or ids <= {id for _, id in run.rules} for ids, run in zip(fired, runs, strict=True))
        return reached and before.outcome != after.outcome

    def against_the_old(self, changes: Iterator[Change], caveats: list[str]) -> Iterator[Change]:
        """Changes from `rest` to the new version. Where a nested table has a part in an example, it is told afresh."""
        for change in changes:
            before, after = (Evaluation.of(one, change.example, change.now) for one in self._models)
            if before.outcome == Evaluation.of(self.rest, change.example, change.now).outcome:
                yield change
            elif before.outcome != after.outcome:
                yield change_of(self._models, change.where, change.example, scope=", for the example")
            else:
                caveats.append(f"It is not proved that nothing changes for {change.where}.")


def _fits(new: doc.Table, old: doc.Table) -> bool:
    """Whether the logic around them makes the same of their results."""

    def frame(table: doc.Table) -> object:
        return table.each, table.type, gives_list(table), [(one.name, one.type, one.allowed) for one in table.outputs]

    return frame(new) == frame(old)
