"""A scheduling problem and its plan. Times are numbers from 0, in any one unit."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal

from optimizer.kinds.common import faults
from optimizer.kinds.common.limits import MAX_CHOICES, MAX_MACHINES, MAX_NUMBER, MAX_TASKS
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.schemas import Amount, Attributes, Meta, Name, Part, PlanningProblem, Total
from optimizer.kinds.common.validation import Fault
from optimizer.kinds.common.wording import listed


class Machine(Part, frozen=True):
    name: Name
    attributes: Attributes = {}


class Resource(Part, frozen=True):
    name: Name
    capacity: Annotated[Amount, Meta("How much of it can be in use at once.")]


class Use(Part, frozen=True):
    resource: Name
    amount: Amount = 1


class MachineDuration(Part, frozen=True):
    machine: Name
    duration: Amount


class Task(Part, frozen=True):
    name: Name
    duration: Annotated[Amount, Meta("In the same unit as all other times. A task runs without a break.")]
    machines: Annotated[
        list[Name], Meta("It runs on one of these. Leave this out if it needs no machine.", maxItems=MAX_MACHINES)
    ] = []
    durations: Annotated[
        list[MachineDuration], Meta("For those of its machines on which it takes another time.", maxItems=MAX_MACHINES)
    ] = []
    uses: Annotated[list[Use], Meta("Shared resources that it holds while it runs.", maxItems=MAX_MACHINES)] = []
    after: Annotated[list[Name], Meta("Tasks that must end before it starts.", maxItems=MAX_TASKS)] = []
    release: Annotated[Amount, Meta("The earliest start.")] = 0
    deadline: Annotated[Amount | None, Meta("It must end by then.")] = None
    due: Annotated[Amount | None, Meta("It should end by then. Counts when the objective is lateness.")] = None
    weight: Annotated[int, Meta("What each unit of its lateness counts.", minimum=0, maximum=1_000)] = 1
    attributes: Attributes = {}

    def duration_on(self, machine: str | None) -> Number:
        return next((entry.duration for entry in self.durations if entry.machine == machine), self.duration)


class Pin(Part, frozen=True):
    task: Name
    start: Amount | None = None
    end: Amount | None = None
    machine: Name | None = None


class Slot(Part, frozen=True):
    task: Name
    start: Total
    end: Total | None = None
    machine: Name | None = None


class Schedule(Part, frozen=True):
    tasks: Annotated[list[Slot], Meta(maxItems=2 * MAX_TASKS)]


class Scheduling(PlanningProblem, frozen=True, kw_only=True):
    tasks: Annotated[list[Task], Meta("The work. Time starts at 0.", minItems=1, maxItems=MAX_TASKS)]
    machines: Annotated[
        list[Machine], Meta("Machines, rooms or people: each does one task at a time.", maxItems=MAX_MACHINES)
    ] = []
    resources: Annotated[
        list[Resource], Meta("What tasks share up to a capacity, such as a crew or power.", maxItems=MAX_MACHINES)
    ] = []
    objective: Annotated[
        Literal["makespan", "lateness"],
        Meta("What to minimize: the end of the last task, or the weighted sum of the time past each `due`."),
    ] = "makespan"
    pins: Annotated[list[Pin], Meta("Starts, ends or machines to keep, as in a plan.", maxItems=MAX_TASKS)] = []

    def precedence(self) -> TopologicalSorter[str]:
        return TopologicalSorter({task.name: task.after for task in self.tasks})

    def horizon(self) -> Number:
        """A time by which some best plan has ended: all tasks in a row, after the last fixed moment."""
        fixed = [task.release for task in self.tasks] + [max(pin.start or 0, pin.end or 0) for pin in self.pins]
        return max(fixed) + sum(max([task.duration, *(p.duration for p in task.durations)]) for task in self.tasks)

    def time_rows(self) -> list[list[Number | None]]:
        """The times, and the rule set's costs, which are added to a time."""
        return [
            *([t.duration, t.release, t.deadline, t.due, *(p.duration for p in t.durations)] for t in self.tasks),
            *([pin.start, pin.end] for pin in self.pins),
            [self.horizon(), *(constraint.cost for constraint in self.constraints)],
        ]

    def amount_rows(self) -> list[list[Number]]:
        return [[r.capacity for r in self.resources], [use.amount for task in self.tasks for use in task.uses]]


def find_faults(problem: Scheduling, *, ruled: bool) -> Iterator[Fault]:
    yield from _name_faults(problem)
    try:
        problem.precedence().prepare()
    except CycleError as error:
        circle = error.args[1][1:]
        index = [task.name for task in problem.tasks].index(circle[0])
        yield Fault(f"/tasks/{index}/after", f"The order goes round in a circle, through {listed(circle)}.")
    if problem.objective == "lateness" and all(task.due is None for task in problem.tasks):
        yield Fault("/objective", "No task has a `due` time, so none can be late.")
    links = sum(len(task.machines) + len(task.uses) + len(task.after) for task in problem.tasks)
    yield from faults.too_many(links, MAX_CHOICES, "entries in `machines`, `uses` and `after`", "/tasks")
    if problem.horizon() > MAX_NUMBER:
        yield Fault("/tasks", f"The times add up to more than the limit of {MAX_NUMBER:,}. Use a larger unit.")
    yield from faults.too_fine(problem.time_rows(), "times, added up,", "/tasks")
    yield from faults.too_fine(problem.amount_rows(), "amounts", "/resources")


def _name_faults(problem: Scheduling) -> Iterator[Fault]:
    tasks = {task.name for task in problem.tasks}
    machines = {machine.name for machine in problem.machines}
    resources = {resource.name for resource in problem.resources}
    yield from faults.repeated((task.name for task in problem.tasks), "/tasks/{}/name")
    yield from faults.repeated((machine.name for machine in problem.machines), "/machines/{}/name")
    yield from faults.repeated((resource.name for resource in problem.resources), "/resources/{}/name")
    yield from faults.repeated((pin.task for pin in problem.pins), "/pins/{}/task")
    for index, task in enumerate(problem.tasks):
        at = f"/tasks/{index}"
        yield from faults.references(task.machines, machines, "machine", f"{at}/machines")
        yield from faults.references(task.after, tasks, "task", f"{at}/after")
        yield from faults.repeated((use.resource for use in task.uses), at + "/uses/{}/resource")
        yield from faults.repeated((entry.machine for entry in task.durations), at + "/durations/{}/machine")
        for place, use in enumerate(task.uses):
            yield from faults.unknown(use.resource, resources, "resource", f"{at}/uses/{place}/resource")
        for place, entry in enumerate(task.durations):
            where = f"{at}/durations/{place}/machine"
            yield from faults.unknown(entry.machine, task.machines, "machine of this task", where)
    for index, pin in enumerate(problem.pins):
        yield from faults.unknown(pin.task, tasks, "task", f"/pins/{index}/task")
        yield from faults.unknown(pin.machine, machines, "machine", f"/pins/{index}/machine")
