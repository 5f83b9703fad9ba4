"""One task for each resource, by OR-Tools' linear sum assignment.

A best plan nearly always lies among the few cheapest pairs of each resource and each task, so those are tried first.
The result stands only with a proof: prices for the tasks at which no resource would rather have another one.
"""

import numpy as np
from ortools.graph.python import linear_sum_assignment

from optimizer.kinds.assignment.matrix import CostMatrix
from optimizer.kinds.common.arrays import IntArray, Mask

_SHORTLIST = 12
_ROUNDS = 3
_FORBIDDEN = 2**60


def one_to_one(matrix: CostMatrix) -> bool:
    return matrix.shape[0] == matrix.shape[1] and not matrix.optional.any() and bool((matrix.slots() == 1).all())


def match(matrix: CostMatrix, known: list[int] | None) -> list[int] | None:
    """The best choice, or None if the costs are too large for this method. `known` is any valid choice."""
    size = matrix.shape[0]
    if known and size > 4 * _SHORTLIST:
        costs = np.where(matrix.usable, matrix.costs, _FORBIDDEN)
        pairs = _shortlist(costs) & matrix.usable
        pairs[known, np.arange(size)] = True  # so that there is a plan among them
        for _ in range(_ROUNDS):
            if pairs.sum() > pairs.size // 4 or (tasks := _best(matrix, pairs)) is None:
                break
            if not (improving := _improving_pairs(costs, pairs, tasks)).any():
                return matrix.choice(np.arange(size), tasks)
            pairs |= improving
    tasks = _best(matrix, matrix.usable)
    return None if tasks is None else matrix.choice(np.arange(size), tasks)


def _shortlist(costs: IntArray) -> Mask:
    extra = costs - costs.min(axis=0)
    extra -= extra.min(axis=1, keepdims=True)
    by_resource = np.partition(extra, _SHORTLIST, axis=1)[:, _SHORTLIST, None].copy()
    by_task = np.partition(extra, _SHORTLIST, axis=0)[_SHORTLIST]
    cheap: Mask = (extra <= by_resource) | (extra <= by_task)
    return cheap


def _best(matrix: CostMatrix, pairs: Mask) -> IntArray | None:
    """The task of each resource, using only these pairs."""
    cells = np.flatnonzero(pairs)
    rows, tasks = np.divmod(cells.astype(np.int32), matrix.shape[1])
    solver = linear_sum_assignment.SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(rows, tasks, matrix.costs.ravel()[cells])
    if solver.solve() != solver.OPTIMAL:
        return None
    return np.array([solver.right_mate(row) for row in range(matrix.shape[0])])


def _improving_pairs(costs: IntArray, pairs: Mask, held: IntArray) -> Mask:
    """The pairs that beat the plan at prices that suit all of `pairs`. None at all proves that it is the best."""
    size = len(held)
    rows, tasks = np.divmod(np.flatnonzero(pairs), size)
    paid = costs[np.arange(size), held]
    sources, steps, prices = held[rows], costs[rows, tasks] - paid[rows], np.zeros(size, np.int64)
    for _ in range(size):  # Bellman-Ford
        before = prices.copy()
        np.minimum.at(prices, tasks, prices[sources] + steps)
        if (prices == before).all():
            break
    return costs - prices < (paid - prices[held])[:, None]
