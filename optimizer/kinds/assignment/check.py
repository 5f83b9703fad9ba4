"""Checking an assignment plan."""

from collections import Counter

from optimizer.kinds.assignment.problem import Assignment, AssignmentPlan
from optimizer.kinds.common.kind import Violations
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.wording import cited


def find_violations(problem: Assignment, plan: AssignmentPlan) -> Violations:
    total = yield from _pairs(problem, plan)
    penalties = yield from _tasks(problem, plan)
    made = {(entry.resource, entry.task) for entry in plan.assignments}
    for pin in problem.pins:
        if (pin.resource, pin.task) not in made:
            yield f"{pin.task} is pinned to {pin.resource}, but is not assigned there."
    return total - penalties if problem.objective == "maximize" else total + penalties


def _pairs(problem: Assignment, plan: AssignmentPlan) -> Violations:
    rows = {name: index for index, name in enumerate(problem.resources)}
    columns = {name: index for index, name in enumerate(problem.tasks)}
    loads: list[Number] = [0] * len(rows)
    total: Number = 0
    for entry in plan.assignments:
        who, what = entry.resource, entry.task
        if who not in rows or what not in columns:
            yield f"There is no resource named {who}." if who not in rows else f"There is no task named {what}."
            continue
        loads[rows[who]] += problem.demand(rows[who], columns[what])
        cost = problem.cost(rows[who], columns[what])
        if cost is None or not problem.allows(who, what):
            yield f"{who} is not allowed on {what}{cited(problem.banning_rules(who, what))}."
            continue
        cost = problem.rule_costs.get((who, what), cost)
        if entry.cost not in (None, cost):
            yield f"{who} on {what} costs {cost}, not {entry.cost}."
        total += cost
    for who, row in rows.items():
        if loads[row] > problem.capacity(row):
            yield f"{who} is given {loads[row]}, over a capacity of {problem.capacity(row)}."
    return total


def _tasks(problem: Assignment, plan: AssignmentPlan) -> Violations:
    times = Counter(entry.task for entry in plan.assignments)
    penalties: Number = 0
    for task, penalty in zip(problem.tasks, problem.unassigned_costs or [None] * len(problem.tasks), strict=True):
        if times[task] > 1:
            yield f"{task} is assigned {times[task]} times."
        elif not times[task] and penalty is None:
            yield f"{task} is not assigned."
        elif not times[task]:
            penalties += penalty or 0
    left_out = {task for task in problem.tasks if not times[task]}
    for task in plan.unassigned:
        if task not in left_out:
            yield f"{task} is listed as unassigned, but is no task that the plan leaves out."
    return penalties
