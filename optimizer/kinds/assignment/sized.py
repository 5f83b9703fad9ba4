"""Assignment where tasks differ in size, for CP-SAT."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from optimizer.kinds.assignment.problem import AssignmentPlan
from optimizer.kinds.assignment.reasons import only_on
from optimizer.kinds.assignment.table import NOBODY, Table
from optimizer.kinds.common import sat
from optimizer.kinds.common.search import Search
from optimizer.kinds.common.shapes import Number


def solve_sized(table: Table, search: Search[AssignmentPlan]) -> None:
    sat.optimize(_Sized(table), search)


class _Sized(sat.Model[AssignmentPlan]):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
        self.options: list[dict[int, sat.Flag]] = []  # for each task, by resource

    def constrain(self) -> None:
        table, problem = self.table, self.table.problem
        self.options = [self._task(task) for task in range(table.shape[1])]
        for row, name in enumerate(problem.resources):
            tasks = np.flatnonzero(table.usable[row])
            flags = [self.options[task][row] for task in tasks]
            load = LinearExpr.weighted_sum(flags, table.demands[row, tasks].tolist())
            reason = self.because(f"{name} has a capacity of {problem.capacity(row)}.", [name])
            self.sat.add(load <= int(table.capacities[row])).only_enforce_if(reason)

    def _task(self, task: int) -> dict[int, sat.Flag]:
        rows = np.flatnonzero(self.table.usable[:, task]).tolist()
        flags = {row: self.sat.new_bool_var("") for row in rows + [NOBODY] * int(self.table.optional[task])}
        if not self.explaining:
            self.sat.add_exactly_one(flags.values())
        elif NOBODY not in flags:
            [reason] = only_on(self.table, [task])
            least, *others = sorted({self.table.problem.demand(row, task) for row in rows})
            text = f"{reason.text} It takes {'at least ' if others else ''}{least}."
            self.sat.add_bool_or(flags.values()).only_enforce_if(self.because(text, reason.names, reason.rules))
        return flags

    def objective(self) -> LinearExpr:
        costs = np.vstack([self.table.costs, self.table.penalties])  # NOBODY indexes the last row.
        return LinearExpr.weighted_sum(
            [flag for flags in self.options for flag in flags.values()],
            [int(costs[row, task]) for task, flags in enumerate(self.options) for row in flags],
        )

    def exact(self, objective: int) -> Number:
        return self.table.exact(objective)

    def plan(self, values: Sequence[int]) -> AssignmentPlan:
        return self.table.plan([next(r for r, flag in flags.items() if values[flag.index]) for flags in self.options])

    def tune(self, parameters: Any, cores: int) -> None:
        parameters.num_workers = max(cores, 2)
