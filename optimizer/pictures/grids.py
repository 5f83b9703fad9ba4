"""The two pictures that are tables: a cost matrix with the chosen pairs, and a roster."""

from collections import Counter
from typing import Any

from optimizer.kinds.assignment.problem import Assignment, AssignmentPlan
from optimizer.kinds.rostering.problem import Roster, Rostering
from optimizer.pictures.scales import hue

MAX_SIDE = 40
MAX_PEOPLE = 100
MAX_DAYS = 62


def matrix(problem: Assignment, plan: AssignmentPlan) -> dict[str, Any] | None:
    if max(len(problem.resources), len(problem.tasks)) > MAX_SIDE:
        return None
    chosen = {(each.resource, each.task) for each in plan.assignments}

    def cell(row: int, column: int) -> dict[str, Any]:
        pair = problem.resources[row], problem.tasks[column]
        cost = problem.rule_costs.get(pair, problem.cost(row, column)) if problem.allows(*pair) else None
        return {"cost": cost, "chosen": pair in chosen, "rules": problem.banning_rules(*pair)}

    columns = range(len(problem.tasks))
    lines = [(name, [cell(row, column) for column in columns]) for row, name in enumerate(problem.resources)]
    return {"tasks": problem.tasks, "lines": lines, "unassigned": plan.unassigned}


def roster(problem: Rostering, plan: Roster) -> dict[str, Any]:
    days, people = problem.days[:MAX_DAYS], problem.people[:MAX_PEOPLE]
    hues = {shift.name: hue(index) for index, shift in enumerate(problem.shifts)}
    duties = {(duty.person, duty.day): duty.shift for duty in plan.assignments}
    loads = Counter(duty.person for duty in plan.assignments)
    staffed = Counter((duty.shift, duty.day) for duty in plan.assignments)
    lines = []
    for person in people:
        shifts = [(duties.get((person.name, day), ""), day in person.days_off) for day in days]
        lines.append((person.name, [(shift, hues.get(shift), off) for shift, off in shifts], loads[person.name]))
    return {
        "days": days,
        "lines": lines,
        "cover": [(shift, [staffed[shift, day] for day in days]) for shift in hues],
        "is_cut": len(days) < len(problem.days) or len(people) < len(problem.people),
    }
