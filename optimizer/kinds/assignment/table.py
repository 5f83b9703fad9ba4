"""An assignment problem as arrays of whole numbers, to be minimized, with its verdicts and pins applied."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from optimizer.kinds.assignment.problem import Assigned, Assignment, AssignmentPlan
from optimizer.kinds.common.arrays import Whole, whole_matrix
from optimizer.kinds.common.numbers import Scale
from optimizer.kinds.common.shapes import Number
from optimizer.kinds.common.terms import Rulings

NOBODY = -1  # A choice is a resource for each task, or this.


class Table:
    def __init__(self, problem: Assignment) -> None:
        self.problem, self.rulings = problem, Rulings(problem)
        self._sign = -1 if problem.objective == "maximize" else 1
        self._scale = Scale(*problem.cost_rows())
        self.shape = shape = len(problem.resources), len(problem.tasks)
        self.costs, given = whole_matrix(problem.costs or [[0] * shape[1]] * shape[0], self._scale)
        self.allowed: NDArray[np.bool_] = given
        penalties, optional = whole_matrix([problem.unassigned_costs or [None] * shape[1]], self._scale)
        self.penalties: Whole = penalties[0]
        self.optional: NDArray[np.bool_] = optional[0]
        sizes = Scale(*(problem.demands or []), problem.capacities or [])
        self.capacities: Whole = np.array([sizes.whole(problem.capacity(row)) for row in range(shape[0])])
        self.demands: Whole = (
            whole_matrix(problem.demands, sizes)[0] if problem.demands else np.broadcast_to(sizes.factor, shape)
        )
        self.pins: dict[int, int] = {}
        self._rule()
        self.costs *= self._sign
        self.usable = self.allowed & (self.demands <= self.capacities[:, None])
        for task, resource in self.pins.items():
            self.usable[:, task] &= np.arange(shape[0]) == resource
            self.optional[task] = False

    def _rule(self) -> None:
        rows = {name: index for index, name in enumerate(self.problem.resources)}
        columns = {name: index for index, name in enumerate(self.problem.tasks)}
        for who, what in self.rulings.bans:
            self.allowed[rows[who], columns[what]] = False
        for (who, what), cost in self.rulings.costs.items():
            self.costs[rows[who], columns[what]] = self._scale.whole(cost)
        self.pins = {columns[pin.task]: rows[pin.resource] for pin in self.problem.pins}

    def slots(self) -> Whole:
        """The most tasks that each resource could take: exact without sizes, and with them an upper bound."""
        if not self.problem.demands:
            return (self.capacities // int(self.demands[0, 0])).clip(max=self.shape[1])
        smallest_first = np.sort(np.where(self.usable, self.demands, self.capacities[:, None] + 1), axis=1)
        fitting: Whole = (smallest_first.cumsum(axis=1) <= self.capacities[:, None]).sum(axis=1)
        return fitting

    def exact(self, whole: int) -> Number:
        return self._scale.exact(self._sign * whole)

    def cost(self, choice: Sequence[int]) -> int:
        paid = (self.penalties[task] if row == NOBODY else self.costs[row, task] for task, row in enumerate(choice))
        return sum(map(int, paid))

    def plan(self, choice: Sequence[int]) -> AssignmentPlan:
        resources, tasks = self.problem.resources, self.problem.tasks
        made = sorted((row, task) for task, row in enumerate(choice) if row != NOBODY)
        return AssignmentPlan(
            [Assigned(resources[row], tasks[task], self.exact(int(self.costs[row, task]))) for row, task in made],
            [tasks[task] for task, row in enumerate(choice) if row == NOBODY],
        )
