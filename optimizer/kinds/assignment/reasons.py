"""Saying which resources some tasks are confined to, and why."""

import numpy as np

from optimizer.kinds.assignment.matrix import CostMatrix
from optimizer.kinds.common.wording import Reason, cited, listed


def only_on(matrix: CostMatrix, tasks: list[int]) -> list[Reason]:
    free = [task for task in tasks if task not in matrix.pins]
    return [*([_confined(matrix, free)] if free else []), *(_pinned(matrix, t) for t in tasks if t in matrix.pins)]


def _pinned(matrix: CostMatrix, task: int) -> Reason:
    problem, row = matrix.problem, matrix.pins[task]
    who, what = problem.resources[row], problem.tasks[task]
    text, rules = f"{what} is pinned to {who}", problem.banning_rules(who, what)
    if not matrix.allowed[row, task]:
        text += f", where it is not allowed{cited(rules)}"
    elif not matrix.usable[row, task]:
        text += f", where it takes {problem.demand(row, task)} of a capacity of {problem.capacity(row)}"
    return Reason(text + ".", [what, who], rules)


def _confined(matrix: CostMatrix, tasks: list[int]) -> Reason:
    problem = matrix.problem
    able, allowed = matrix.usable[:, tasks].any(axis=1), matrix.allowed[:, tasks].any(axis=1)
    whats = [problem.tasks[task] for task in tasks]
    whos = [problem.resources[row] for row in np.flatnonzero(able)]
    others, asked = set(problem.resources) - set(whos), set(whats)
    rules = [r for (who, what), ids in problem.bans.items() if who in others and what in asked for r in ids]
    if not others:
        text = f"{listed(whats)} must be assigned."
    elif not whos:
        text = f"No resource is allowed on {listed(whats)}" + (" and has room for it" if allowed.any() else "")
        text += f"{cited(rules)}."
    else:
        only = "is the only one" if len(whos) == 1 else "are the only ones"
        room = " with enough capacity" if (allowed != able).any() else ""
        text = f"{listed(whos)} {only}{room} allowed on {listed(whats)}{cited(rules)}."
    return Reason(text, whos + whats, rules)
