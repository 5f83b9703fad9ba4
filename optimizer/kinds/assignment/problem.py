"""An assignment problem and its plan."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from optimizer.kinds.common import faults
from optimizer.kinds.common.limits import MAX_CHOICES, MAX_ENTRIES, MAX_NAMES, MAX_PAIRS
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.schemas import Amount, Cost, Meta, Name, Part, PlanningProblem
from optimizer.kinds.common.validation import Fault, pointer_step


class Assigned(Part, frozen=True):
    resource: Name
    task: Name
    cost: Cost | None = None


class AssignmentPlan(Part, frozen=True):
    assignments: Annotated[list[Assigned], Meta(maxItems=MAX_ENTRIES)]
    unassigned: Annotated[list[Name], Meta("The tasks that are left out.", maxItems=MAX_ENTRIES)] = []


class Assignment(PlanningProblem, frozen=True, kw_only=True):
    resources: Annotated[list[Name], Meta("Who or what does the work.", minItems=1, maxItems=MAX_NAMES)]
    tasks: Annotated[list[Name], Meta("Each goes to exactly one resource.", minItems=1, maxItems=MAX_NAMES)]
    costs: Annotated[
        list[Annotated[list[Cost | None], Meta(maxItems=MAX_NAMES)]] | None,
        Meta(
            "A row per resource, with a value per task; null forbids the pair. Required unless a rule set gives them.",
            maxItems=MAX_NAMES,
        ),
    ] = None
    capacities: Annotated[
        list[Amount] | None, Meta("How much each resource can take. By default 1 each.", maxItems=MAX_NAMES)
    ] = None
    demands: Annotated[
        list[Annotated[list[Amount], Meta(maxItems=MAX_NAMES)]] | None,
        Meta("A row per resource: how much of its capacity each task takes. By default 1.", maxItems=MAX_NAMES),
    ] = None
    objective: Annotated[Literal["minimize", "maximize"], Meta("With maximize, the costs are gains.")] = "minimize"
    unassigned_costs: Annotated[
        list[Amount | None] | None,
        Meta(
            "For each task, the penalty for leaving it out, or null if it must be assigned. By default all must be.",
            maxItems=MAX_NAMES,
        ),
    ] = None
    pins: Annotated[list[Assigned], Meta("Assignments to keep, as in a plan.", maxItems=MAX_NAMES)] = []
    resource_attributes: Annotated[dict[str, dict[str, Any]], Meta("Facts for a rule set, by resource name.")] = {}
    task_attributes: Annotated[dict[str, dict[str, Any]], Meta("Facts for a rule set, by task name.")] = {}

    def capacity(self, resource: int) -> Number:
        return self.capacities[resource] if self.capacities else 1

    def demand(self, resource: int, task: int) -> Number:
        return self.demands[resource][task] if self.demands else 1

    def cost(self, resource: int, task: int) -> Number | None:
        """As the caller gave it, whatever a rule set says."""
        return self.costs[resource][task] if self.costs else 0

    def has_sizes(self) -> bool:
        """Whether tasks differ in what they take of some resource."""
        return any(len(set(row)) > 1 for row in self.demands or [])

    def cost_rows(self) -> list[list[Any]]:
        """Every number that can be part of the objective."""
        return [*(self.costs or []), self.unassigned_costs or [], [constraint.cost for constraint in self.constraints]]


def find_faults(problem: Assignment, *, ruled: bool) -> Iterator[Fault]:
    rows, columns = (len(problem.resources), "resource"), (len(problem.tasks), "task")
    if problem.costs is None and not ruled:
        yield Fault("/costs", "`costs` is required, unless a rule set gives them.")
    yield from faults.repeated(problem.resources, "/resources/{}")
    yield from faults.repeated(problem.tasks, "/tasks/{}")
    yield from faults.ragged(problem.costs, rows, columns, "/costs")
    yield from faults.ragged(problem.demands, rows, columns, "/demands")
    yield from faults.length(problem.capacities, *rows, "/capacities")
    yield from faults.length(problem.unassigned_costs, *columns, "/unassigned_costs")
    yield from _name_faults(problem)
    if problem.has_sizes():
        yield from faults.too_many(rows[0] * columns[0], MAX_CHOICES, "pairs, with demands that differ", "/demands")
    else:
        yield from faults.too_many(rows[0] * columns[0], MAX_PAIRS, "pairs of a resource and a task", "/costs")
    yield from faults.too_fine(problem.cost_rows(), "costs", "/costs")
    yield from faults.too_fine([*(problem.demands or []), problem.capacities or []], "sizes", "/capacities")


def _name_faults(problem: Assignment) -> Iterator[Fault]:
    resources, tasks = set(problem.resources), set(problem.tasks)
    yield from faults.repeated((pin.task for pin in problem.pins), "/pins/{}/task")
    for index, pin in enumerate(problem.pins):
        yield from faults.unknown(pin.resource, resources, "resource", f"/pins/{index}/resource")
        yield from faults.unknown(pin.task, tasks, "task", f"/pins/{index}/task")
    for name in problem.resource_attributes:
        yield from faults.unknown(name, resources, "resource", "/resource_attributes" + pointer_step(name))
    for name in problem.task_attributes:
        yield from faults.unknown(name, tasks, "task", "/task_attributes" + pointer_step(name))
