"""Putting a price on capacity in place of its limit (Lagrangian relaxation), which shows the pairs that matter."""

import numpy as np

from optimizer.kinds.assignment.matrix import CostMatrix
from optimizer.kinds.common.arrays import IntArray

_STEPS = 600
_DECAY = 0.985
_UNIT = 2**60  # Prices are whole multiples of one over this, so that the bounds are exact.
_HIGHEST = 2**62


def lower_bounds(matrix: CostMatrix) -> IntArray:
    """For each pair, a cost that no plan with that pair can beat. The last row is for leaving a task out."""
    usable = np.vstack([matrix.usable, matrix.optional])
    costs = np.vstack([matrix.costs, matrix.penalties])
    demands = np.vstack([matrix.demands, np.zeros_like(matrix.penalties)])
    capacities = np.append(matrix.capacities, 0)
    prices = np.array([int(price * _UNIT) for price in _prices(costs, demands, capacities, usable)], object)
    priced = costs.astype(object) * _UNIT + prices[:, None] * demands.astype(object)
    cheapest = np.where(usable, priced, priced.max()).min(axis=0)
    least = cheapest.sum() - (prices * capacities.astype(object)).sum()
    rounded_up = -((cheapest - priced - least) // _UNIT)
    result: IntArray = rounded_up.clip(-_HIGHEST, _HIGHEST).astype(np.int64)
    return result


def _prices(costs: IntArray, demands: IntArray, capacities: IntArray, usable: np.ndarray) -> list[float]:
    """Raise the price of what is overbooked and lower the others, in ever smaller steps. Any prices are sound."""
    plain, tasks = np.where(usable, costs, np.inf), np.arange(costs.shape[1])
    sizes = np.maximum(1.0, (demands * usable).sum(axis=1) / np.maximum(1, usable.sum(axis=1)))
    step = float(costs[usable].std()) + 1
    prices = best = np.zeros(len(capacities))
    highest = -np.inf
    for _ in range(_STEPS):
        priced = plain + prices[:, None] * demands
        rows = priced.argmin(axis=0)
        if (value := priced[rows, tasks].sum() - prices @ capacities) > highest:
            best, highest = prices, value
        excess = (np.bincount(rows, demands[rows, tasks], len(prices)) - capacities) / sizes
        excess[(prices == 0) & (excess < 0)] = 0
        if not excess.any():
            break
        prices = np.maximum(0, prices + step * excess / np.linalg.norm(excess) / sizes)
        step *= _DECAY
    return list(map(float, best))
