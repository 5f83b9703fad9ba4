"""Choosing the method: exact matching or flow where all tasks are of one size, and CP-SAT where they are not."""

import numpy as np

from optimizer.kinds.assignment import flows, matching
from optimizer.kinds.assignment.problem import Assignment, AssignmentPlan
from optimizer.kinds.assignment.table import NOBODY, Table
from optimizer.kinds.common.search import Search

_NEVER = np.iinfo(np.int64).max


def solve(problem: Assignment, search: Search[AssignmentPlan]) -> None:
    table = Table(problem)
    if (first := greedy(table)) is not None:
        search.compared(table.exact(table.cost(first)))
        search.found(table.plan(first))
    elif shortage := flows.shortage(table):
        search.blocked(shortage)
        return
    if problem.has_sizes():
        from optimizer.kinds.assignment.sized import solve_sized  # Loading CP-SAT takes longer than most plain cases.

        solve_sized(table, search, first)
    else:
        best = (matching.match(table, first) if matching.one_to_one(table) else None) or flows.cheapest(table)
        search.found(table.plan(best), bound=table.exact(table.cost(best)))


def greedy(table: Table) -> list[int] | None:
    """What one would do by hand, after the pins. None if that gets stuck.

    Where there is one task for each resource, each resource in turn takes its cheapest free task. Otherwise each
    task in turn goes to the cheapest resource that has room.
    """
    choice, room = np.full(table.shape[1], NOBODY), table.capacities.copy()
    for task, row in table.pins.items():
        choice[task] = row
        room[row] -= table.demands[row, task]
        if room[row] < 0 or not table.usable[row, task]:
            return None
    if not table.problem.has_sizes() and matching.one_to_one(table):
        for row in sorted(set(range(table.shape[0])) - set(table.pins.values())):
            prices = np.where(table.usable[row] & (choice == NOBODY), table.costs[row], _NEVER)
            if prices[task := int(prices.argmin())] == _NEVER:
                return None
            choice[task] = row
        return list(map(int, choice))
    for task in map(int, np.flatnonzero(choice == NOBODY)):
        prices = np.where(table.usable[:, task] & (table.demands[:, task] <= room), table.costs[:, task], _NEVER)
        row = int(prices.argmin())
        if table.optional[task] and table.penalties[task] < prices[row]:
            continue
        if prices[row] == _NEVER:
            return None
        choice[task] = row
        room[row] -= table.demands[row, task]
    return list(map(int, choice))
