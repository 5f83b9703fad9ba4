"""The exact methods, for when a resource's capacity comes down to a number of tasks."""

import numpy as np
from ortools.graph.python import max_flow, min_cost_flow

from optimizer.kinds.assignment.matrix import NOBODY, CostMatrix
from optimizer.kinds.assignment.reasons import only_on
from optimizer.kinds.common.arrays import IntArray
from optimizer.kinds.common.wording import Conflict, Reason, conflict, counted, listed

_TRIED = 20  # unplaced tasks whose conflicts are compared, or tasks without any resource that are listed


def cheapest(matrix: CostMatrix) -> list[int]:
    """One unit flows from each task, through a resource or past them all at its penalty, to the sink."""
    height, width = matrix.shape
    sink = width + height
    rows, tasks = np.nonzero(matrix.usable)
    optional = np.flatnonzero(matrix.optional)
    flow = min_cost_flow.SimpleMinCostFlow()
    add = flow.add_arcs_with_capacity_and_unit_cost
    arcs = add(tasks, width + rows, np.ones_like(rows), matrix.costs[matrix.usable])
    add(optional, np.full_like(optional, sink), np.ones_like(optional), matrix.penalties[optional])
    add(np.arange(width, sink), np.full(height, sink), matrix.slots(), np.zeros(height, np.int64))
    flow.set_nodes_supplies(np.arange(sink + 1), np.array([1] * width + [0] * height + [-width]))
    if (status := flow.solve()) != flow.OPTIMAL:
        raise ArithmeticError(status)
    used = flow.flows(arcs) > 0
    return matrix.choice(rows[used], tasks[used])


def shortage(matrix: CostMatrix) -> Conflict | None:
    """Tasks that outnumber the places open to them. Without sizes, every problem that has no plan has such a set."""
    if len(hopeless := np.flatnonzero(~matrix.optional & ~matrix.usable.any(axis=0))):
        return conflict([reason for task in hopeless[:_TRIED] for reason in only_on(matrix, [int(task)])])
    choice = _max_matching(matrix)
    unplaced = np.flatnonzero((choice == NOBODY) & ~matrix.optional)
    if not len(unplaced):
        return None
    tasks = min((_competing_tasks(matrix, choice, int(task)) for task in unplaced[:_TRIED]), key=len)
    names = [matrix.problem.resources[row] for row in np.flatnonzero(matrix.usable[:, tasks].any(axis=1))]
    room = f"{listed(names)} can take only {len(tasks) - 1:,} of these {counted(len(tasks), 'task')}."
    return conflict([*only_on(matrix, tasks), Reason(room, names)])


def _max_matching(matrix: CostMatrix) -> IntArray:
    """A choice that places as many of the required tasks as possible."""
    height, width = matrix.shape
    source, sink = width + height, width + height + 1
    rows, tasks = np.nonzero(matrix.usable & ~matrix.optional)
    flow = max_flow.SimpleMaxFlow()
    arcs = flow.add_arcs_with_capacity(tasks, width + rows, np.ones_like(rows))
    flow.add_arcs_with_capacity(np.full(width, source), np.arange(width), np.ones(width, np.int64))
    flow.add_arcs_with_capacity(np.arange(width, source), np.full(height, sink), matrix.slots())
    if (status := flow.solve(source, sink)) != flow.OPTIMAL:
        raise ArithmeticError(status)
    used = flow.flows(arcs) > 0
    return np.array(matrix.choice(rows[used], tasks[used]))


def _competing_tasks(matrix: CostMatrix, choice: IntArray, unplaced: int) -> list[int]:
    """The task, those that hold its places, those that hold theirs, and so on. Any one less, and all would fit."""
    found, reached = [unplaced], np.zeros(matrix.shape[0], bool)
    for task in found:
        for row in np.flatnonzero(matrix.usable[:, task] & ~reached):
            reached[row] = True
            found.extend(map(int, np.flatnonzero(choice == row)))
    return sorted(found)
