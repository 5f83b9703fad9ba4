"""An assignment problem as arrays of whole numbers, to be minimized, with its constraints and pins applied."""

from collections.abc import Sequence

import numpy as np

from optimizer.kinds.assignment.problem import Assigned, Assignment, AssignmentPlan
from optimizer.kinds.common.arrays import IntArray, Mask, int_matrix
from optimizer.kinds.common.numbers import Number, Scale

NOBODY = -1  # A choice is a resource for each task, or this.


class CostMatrix:
    def __init__(self, problem: Assignment) -> None:
        self.problem = problem
        self._sign = -1 if problem.objective == "maximize" else 1
        self.scale = Scale(*problem.cost_rows())
        self.shape = shape = len(problem.resources), len(problem.tasks)
        self.costs, self.allowed = int_matrix(problem.costs or [[0] * shape[1]] * shape[0], self.scale)
        penalties, optional = int_matrix([problem.unassigned_costs or [None] * shape[1]], self.scale)
        self.penalties: IntArray = penalties[0]
        self.optional: Mask = optional[0]
        sizes = Scale(*(problem.demands or []), problem.capacities or [])
        self.capacities: IntArray = np.array([sizes.to_int(problem.capacity(row)) for row in range(shape[0])])
        self.demands: IntArray = (
            int_matrix(problem.demands, sizes)[0] if problem.demands else np.broadcast_to(sizes.factor, shape)
        )
        self._apply_constraints()
        self.costs *= self._sign
        self.usable = self.allowed & (self.demands <= self.capacities[:, None])
        for task, resource in self.pins.items():
            self.usable[:, task] &= np.arange(shape[0]) == resource
            self.optional[task] = False

    def _apply_constraints(self) -> None:
        rows = {name: index for index, name in enumerate(self.problem.resources)}
        columns = {name: index for index, name in enumerate(self.problem.tasks)}
        for who, what in self.problem.bans:
            self.allowed[rows[who], columns[what]] = False
        for (who, what), cost in self.problem.rule_costs.items():
            self.costs[rows[who], columns[what]] = self.scale.to_int(cost)
        self.pins = {columns[pin.task]: rows[pin.resource] for pin in self.problem.pins}

    def slots(self) -> IntArray:
        """The most tasks that each resource could take: exact without sizes, and with them an upper bound."""
        if not self.problem.demands:
            return (self.capacities // int(self.demands[0, 0])).clip(max=self.shape[1])
        smallest_first = np.sort(np.where(self.usable, self.demands, self.capacities[:, None] + 1), axis=1)
        fitting: IntArray = (smallest_first.cumsum(axis=1) <= self.capacities[:, None]).sum(axis=1)
        return fitting

    def from_int(self, whole: int) -> Number:
        return self.scale.from_int(self._sign * whole)

    def choice(self, rows: IntArray, tasks: IntArray) -> list[int]:
        choice = np.full(self.shape[1], NOBODY)
        choice[tasks] = rows
        return list(map(int, choice))

    def cost(self, choice: Sequence[int]) -> int:
        paid = (self.penalties[task] if row == NOBODY else self.costs[row, task] for task, row in enumerate(choice))
        return sum(map(int, paid))

    def plan(self, choice: Sequence[int]) -> AssignmentPlan:
        resources, tasks = self.problem.resources, self.problem.tasks
        made = sorted((row, task) for task, row in enumerate(choice) if row != NOBODY)
        return AssignmentPlan(
            [Assigned(resources[row], tasks[task], self.from_int(int(self.costs[row, task]))) for row, task in made],
            [tasks[task] for task, row in enumerate(choice) if row == NOBODY],
        )
