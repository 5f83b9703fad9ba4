"""Who does which task."""

from collections.abc import Iterator

from optimizer.kinds.assignment import check
from optimizer.kinds.assignment.problem import Assignment, AssignmentPlan, find_faults
from optimizer.kinds.common.kind import Kind, Pair, Row


class AssignmentKind(Kind[Assignment, AssignmentPlan]):
    name = "assignment"
    description = (
        "Give each task to one resource, such as a person, a vehicle or a room, at the least total cost or the "
        "greatest gain. Pairs can be forbidden, and resources can have capacities that tasks use up."
    )
    who, what = "resource", "task"
    problem_type, plan_type = Assignment, AssignmentPlan
    example_file = "shuttles.json"
    faults = staticmethod(find_faults)
    find_violations = staticmethod(check.find_violations)

    def maximizes(self, problem: Assignment) -> bool:
        return problem.objective == "maximize"

    def pairs(self, problem: Assignment) -> Iterator[Pair]:
        tasks = [{"name": task} | problem.task_attributes.get(task, {}) for task in problem.tasks]
        for row, who in enumerate(problem.resources):
            resource = {"name": who, "capacity": problem.capacity(row)} | problem.resource_attributes.get(who, {})
            for column, what in enumerate(problem.tasks):
                if (cost := problem.cost(row, column)) is not None:
                    yield Pair(who, what, resource, tasks[column], cost if problem.costs else None)

    def rows(self, problem: Assignment, plan: AssignmentPlan) -> list[Row]:
        penalties = dict(zip(problem.tasks, problem.unassigned_costs or [], strict=False))
        sign = -1 if self.maximizes(problem) else 1
        return [
            ["resource", "task", "cost"],
            *([entry.resource, entry.task, entry.cost] for entry in plan.assignments),
            *([None, task, sign * (penalties[task] or 0)] for task in plan.unassigned),
        ]
