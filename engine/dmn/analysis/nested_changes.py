"""Whom a change to the rules of a table inside other logic affects."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial

from msgspec.structs import replace

from dmn import document as doc
from dmn.analysis.clock import Clock, OutOfReach
from dmn.analysis.nested import Nested, alone, call_with, nested_tables
from dmn.analysis.proofs.claims import Differs
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Change, Example, Impact
from dmn.analysis.search import Found, Run, Search, obstacle
from dmn.analysis.versions import change_of
from dmn.analysis.words import say_rules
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
        self._pairs: list[tuple[Nested, Nested]] = []
        for before in nested_tables(old):
            after = later.get(key := (before.name, before.table.id)) or by_place.get(key)
            if after and after.name == before.name and after.table != before.table:
                self._pairs.append((before, after))
        fitting = {id(before.table): after.table for before, after in self._pairs if _fits(after.table, before.table)}
        # What a deep copy finds in its memo, it takes in place of the original.
        self.rest = Model(deepcopy(old.definitions, dict(fitting))) if fitting else old
        self._swapped = set(fitting)
        if obstacle(self.rest):
            self.rest, self._swapped = old, set()

    def __bool__(self) -> bool:
        return bool(self._swapped)

    def changes(self, search: Search, diff: Diff, doubts: list[str]) -> Iterator[Change]:
        untraced, traced = list[str](), False
        for before, after in self._pairs:
            try:
                tables = self._alone(before, after)
            except OutOfReach as cause:
                doubts.append(f"There may be changes in the table of {after.name}: {cause}.")
                continue
            impact = diff(*tables)
            doubts += [] if impact.complete else [f"There may be more changes in the table of {after.name}."]
            rows = {rule.id: row for row, rule in enumerate(after.table.rules)}
            for local in impact.changes:
                fired = [{id for _, id in Run.of(one, local.example, local.now).rules} for one in tables]
                rules = sorted(rows[id] for id in fired[1] if id in rows)
                where = f"{local.where} ({after.name}{f', {say_rules(rules)}' if rules else ''})"
                said = f"{where}: {local.effect} in that table"
                if (example := call_with(search, local.example, partial(self._shows, fired))) is not None:
                    traced = True
                    yield replace(change_of(self._models, where, example), message=said)
                else:
                    untraced.append(f"{said}. It is not proved which calls lead there.")
        if untraced and not traced:
            found = self._any_call(search)
            if found.example is not None:
                yield change_of(self._models, "some facts", found.example, scope=", for the example")
            elif not found.doubt:
                return
        doubts += untraced[:_UNTRACED]
        if len(untraced) > _UNTRACED:
            doubts.append(f"There are {len(untraced) - _UNTRACED:,} more such changes.")

    def _alone(self, before: Nested, after: Nested) -> tuple[Model, Model]:
        old, new = self._models
        if id(before.table) in self._swapped:
            return alone(old, before), alone(old, before._replace(table=after.table))
        return alone(old, before), alone(new, after)

    def _any_call(self, search: Search) -> Found:
        """The prover can follow a table that is not in a loop, whatever calculation gives it its values."""
        clock = Clock(min(search.clock.left, _PROVER_SECONDS))
        with Prover(*self._models, seconds=clock.left) as prover:
            return Search(search.space, clock, prover).prove(Differs(), partial(self._shows, [set(), set()]))

    def _shows(self, fired: list[set[str]], example: Example) -> bool:
        runs = before, after = [Run.of(model, example) for model in self._models]
        reached = all(run.error or ids <= {id for _, id in run.rules} for ids, run in zip(fired, runs, strict=True))
        return reached and before.outcome != after.outcome

    def against_the_old(self, changes: Iterator[Change], doubts: list[str]) -> Iterator[Change]:
        """Changes from `rest` to the new version. Where a nested table has a part in an example, it is told afresh."""
        for change in changes:
            before, between, after = (Run.of(one, change.example, change.now) for one in self._stages)
            if before.outcome == between.outcome:
                yield change
            elif before.outcome != after.outcome:
                yield change_of(self._models, change.where, change.example, scope=", for the example")
            else:
                doubts.append(f"It is not proved that nothing changes for {change.where}.")

    @property
    def _stages(self) -> tuple[Model, Model, Model]:
        return self._models[0], self.rest, self._models[1]


def _fits(new: doc.Table, old: doc.Table) -> bool:
    """Whether the logic around them makes the same of their results."""

    def frame(table: doc.Table) -> object:
        return table.each, table.type, gives_list(table), [(one.name, one.type, one.allowed) for one in table.outputs]

    return frame(new) == frame(old)
