"""The exact methods, for when a resource's capacity comes down to a number of tasks."""

import numpy as np
from ortools.graph.python import max_flow, min_cost_flow

from optimizer.kinds.assignment.reasons import only_on
from optimizer.kinds.assignment.table import NOBODY, Table
from optimizer.kinds.common.arrays import Whole
from optimizer.kinds.common.terms import Conflict
from optimizer.kinds.common.words import Reason, conflict, counted, listed

_TRIED = 20  # unplaced tasks whose conflicts are compared, or tasks without any resource that are listed


def cheapest(table: Table) -> list[int]:
    """One unit flows from each task, through a resource or past them all at its penalty, to the sink."""
    height, width = table.shape
    sink = width + height
    rows, tasks = np.nonzero(table.usable)
    optional = np.flatnonzero(table.optional)
    flow = min_cost_flow.SimpleMinCostFlow()
    add = flow.add_arcs_with_capacity_and_unit_cost
    arcs = add(tasks, width + rows, np.ones_like(rows), table.costs[table.usable])
    add(optional, np.full_like(optional, sink), np.ones_like(optional), table.penalties[optional])
    add(np.arange(width, sink), np.full(height, sink), table.slots(), np.zeros(height, np.int64))
    flow.set_nodes_supplies(np.arange(sink + 1), np.array([1] * width + [0] * height + [-width]))
    if (status := flow.solve()) != flow.OPTIMAL:
        raise ArithmeticError(status)
    used = flow.flows(arcs) > 0
    choice = np.full(width, NOBODY)
    choice[tasks[used]] = rows[used]
    return list(map(int, choice))


def shortage(table: Table) -> Conflict | None:
    """Tasks that outnumber the places open to them. Without sizes, every problem that has no plan has such a set."""
    if len(hopeless := np.flatnonzero(~table.optional & ~table.usable.any(axis=0))):
        return conflict([reason for task in hopeless[:_TRIED] for reason in only_on(table, [int(task)])])
    choice = _most(table)
    unplaced = np.flatnonzero((choice == NOBODY) & ~table.optional)
    if not len(unplaced):
        return None
    tasks = min((_rivals(table, choice, int(task)) for task in unplaced[:_TRIED]), key=len)
    names = [table.problem.resources[row] for row in np.flatnonzero(table.usable[:, tasks].any(axis=1))]
    room = f"{listed(names)} can take only {len(tasks) - 1:,} of these {counted(len(tasks), 'task')}."
    return conflict([*only_on(table, tasks), Reason(room, names)])


def _most(table: Table) -> Whole:
    """A choice that places as many of the required tasks as possible."""
    height, width = table.shape
    source, sink = width + height, width + height + 1
    rows, tasks = np.nonzero(table.usable & ~table.optional)
    flow = max_flow.SimpleMaxFlow()
    arcs = flow.add_arcs_with_capacity(tasks, width + rows, np.ones_like(rows))
    flow.add_arcs_with_capacity(np.full(width, source), np.arange(width), np.ones(width, np.int64))
    flow.add_arcs_with_capacity(np.arange(width, source), np.full(height, sink), table.slots())
    if (status := flow.solve(source, sink)) != flow.OPTIMAL:
        raise ArithmeticError(status)
    used = flow.flows(arcs) > 0
    choice = np.full(width, NOBODY)
    choice[tasks[used]] = rows[used]
    return choice


def _rivals(table: Table, choice: Whole, unplaced: int) -> list[int]:
    """The task, those that hold its places, those that hold theirs, and so on. Any one less, and all would fit."""
    found, reached = [unplaced], np.zeros(table.shape[0], bool)
    for task in found:
        for row in np.flatnonzero(table.usable[:, task] & ~reached):
            reached[row] = True
            found.extend(map(int, np.flatnonzero(choice == row)))
    return sorted(found)
