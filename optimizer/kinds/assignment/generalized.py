"""The generalized assignment problem, where tasks differ in size, for CP-SAT.

Given all pairs, CP-SAT spends its time on those that no good plan has. So it gets the most promising ones first, and
more in each round. The last round has all that could still improve on the best plan, so proofs stay whole.
"""

from collections.abc import Sequence

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from optimizer.kinds.assignment import lagrangian
from optimizer.kinds.assignment.matrix import NOBODY, CostMatrix
from optimizer.kinds.assignment.problem import AssignmentPlan
from optimizer.kinds.assignment.reasons import only_on
from optimizer.kinds.common import sat
from optimizer.kinds.common.arrays import Mask
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.search import Search

_PAIRS_PER_TASK = (1.6, 2.1, 3)
_SHARE = 0.5  # of the time that is left, for each round but the last


def solve_generalized(matrix: CostMatrix, search: Search[AssignmentPlan], known: list[int] | None) -> None:
    usable = np.vstack([matrix.usable, matrix.optional])  # NOBODY indexes the last row.
    lower_bounds = lagrangian.lower_bounds(matrix)
    ranked, tasks = np.sort(lower_bounds[usable]), np.arange(matrix.shape[1])
    search.report(bound=matrix.from_int(int(ranked[0])))
    counts = [count for share in _PAIRS_PER_TASK if (count := int(share * len(tasks))) < len(ranked)]
    for highest in [*sorted(set(ranked[counts].tolist())), None]:
        useful = usable & (lower_bounds < matrix.cost(known)) if known else usable
        pairs = useful.copy() if highest is None else useful & (lower_bounds <= highest)
        last = (pairs == useful).all()
        if known:
            pairs[known, tasks] = True
        left_out = lower_bounds[usable & ~pairs]
        model = _GeneralizedModel(matrix, pairs, int(left_out.min()) if len(left_out) else None, known)
        if last:
            sat.optimize(model, search)
            return
        sat.run(model, search, search.seconds_left * _SHARE)
        known = model.best


class _GeneralizedModel(sat.Model[AssignmentPlan]):
    """The problem with only some `pairs`. No plan with another pair costs less than `beyond`."""

    subsolvers = ("max_lp", "default_lp", "reduced_costs", "pseudo_costs")

    def __init__(self, matrix: CostMatrix, pairs: Mask, beyond: int | None, known: list[int] | None) -> None:
        super().__init__(matrix.scale)
        self.matrix, self.pairs, self.beyond, self.best = matrix, pairs, beyond, known
        self.options: list[dict[int, sat.Flag]] = []  # for each task, by resource

    def constrain(self) -> None:
        matrix, problem = self.matrix, self.matrix.problem
        self.options = [self._task(task) for task in range(matrix.shape[1])]
        for row, name in enumerate(problem.resources):
            tasks = np.flatnonzero(self.pairs[row])
            flags = [self.options[task][row] for task in tasks]
            load = LinearExpr.weighted_sum(flags, matrix.demands[row, tasks].tolist())
            reason = self.because(f"{name} has a capacity of {problem.capacity(row)}.", [name])
            self.sat.add(load <= int(matrix.capacities[row])).only_enforce_if(reason)
        for chosen, options in zip(self.best or [], self.options, strict=False):
            for row, flag in options.items():
                self.sat.add_hint(flag, row == chosen)

    def _task(self, task: int) -> dict[int, sat.Flag]:
        rows = np.flatnonzero(self.pairs[:NOBODY, task]).tolist()
        flags = {row: self.sat.new_bool_var("") for row in rows + [NOBODY] * int(self.pairs[NOBODY, task])}
        if not self.explaining:
            self.sat.add_exactly_one(flags.values())
        elif NOBODY not in flags:
            [reason] = only_on(self.matrix, [task])
            least, *others = sorted({self.matrix.problem.demand(row, task) for row in rows})
            text = f"{reason.text} It takes {'at least ' if others else ''}{least}."
            self.sat.add_bool_or(flags.values()).only_enforce_if(self.because(text, reason.names, reason.rules))
        return flags

    def objective(self) -> LinearExpr:
        costs = np.vstack([self.matrix.costs, self.matrix.penalties])
        return LinearExpr.weighted_sum(
            [flag for flags in self.options for flag in flags.values()],
            [int(costs[row, task]) for task, flags in enumerate(self.options) for row in flags],
        )

    def bound(self, least: int) -> Number:
        return self.matrix.from_int(least if self.beyond is None else min(least, self.beyond))

    def plan(self, values: Sequence[int]) -> AssignmentPlan:
        choice = [next(row for row, flag in flags.items() if values[flag.index]) for flags in self.options]
        self.best = min(choice, self.best or choice, key=self.matrix.cost)
        return self.matrix.plan(choice)
