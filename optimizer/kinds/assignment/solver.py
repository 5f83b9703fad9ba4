"""Choosing the method: exact matching or flow where all tasks are of one size, and CP-SAT where they are not."""

import numpy as np

from optimizer.kinds.assignment import flows, matching
from optimizer.kinds.assignment.matrix import NOBODY, CostMatrix
from optimizer.kinds.assignment.problem import Assignment, AssignmentPlan
from optimizer.kinds.common.search import Search

_NEVER = np.iinfo(np.int64).max


def solve(problem: Assignment, search: Search[AssignmentPlan]) -> None:
    matrix = CostMatrix(problem)
    if (first := greedy(matrix)) is not None:
        search.report(greedy=matrix.from_int(matrix.cost(first)))
        search.report(plan=matrix.plan(first))
    elif shortage := flows.shortage(matrix):
        search.report(conflict=shortage)
        return
    if problem.has_sizes():
        # Loading CP-SAT takes longer than most plain cases.
        from optimizer.kinds.assignment.generalized import solve_generalized

        solve_generalized(matrix, search, first)
    else:
        best = (matching.match(matrix, first) if matching.one_to_one(matrix) else None) or flows.cheapest(matrix)
        search.report(plan=matrix.plan(best), bound=matrix.from_int(matrix.cost(best)))


def greedy(matrix: CostMatrix) -> list[int] | None:
    """What one would do by hand, after the pins. None if that gets stuck.

    Where there is one task for each resource, each resource in turn takes its cheapest free task. Otherwise each
    task in turn goes to the cheapest resource that has room.
    """
    choice, room = np.full(matrix.shape[1], NOBODY), matrix.capacities.copy()
    for task, row in matrix.pins.items():
        choice[task] = row
        room[row] -= matrix.demands[row, task]
        if room[row] < 0 or not matrix.usable[row, task]:
            return None
    if not matrix.problem.has_sizes() and matching.one_to_one(matrix):
        for row in sorted(set(range(matrix.shape[0])) - set(matrix.pins.values())):
            prices = np.where(matrix.usable[row] & (choice == NOBODY), matrix.costs[row], _NEVER)
            if prices[task := int(prices.argmin())] == _NEVER:
                return None
            choice[task] = row
        return list(map(int, choice))
    for task in map(int, np.flatnonzero(choice == NOBODY)):
        prices = np.where(matrix.usable[:, task] & (matrix.demands[:, task] <= room), matrix.costs[:, task], _NEVER)
        row = int(prices.argmin())
        if matrix.optional[task] and matrix.penalties[task] < prices[row]:
            continue
        if prices[row] == _NEVER:
            return None
        choice[task] = row
        room[row] -= matrix.demands[row, task]
    return list(map(int, choice))
