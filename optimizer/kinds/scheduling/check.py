"""Checking a schedule."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from optimizer.kinds.common.kind import Violations
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.wording import cited, listed
from optimizer.kinds.scheduling.problem import Schedule, Scheduling, Task


class _Run(NamedTuple):
    task: Task
    machine: str | None
    start: Number
    end: Number


def find_violations(problem: Scheduling, plan: Schedule) -> Violations:
    tasks = {task.name: task for task in problem.tasks}
    runs: dict[str, _Run] = {}
    for slot in plan.tasks:
        if (task := tasks.get(slot.task)) is None:
            yield f"There is no task named {slot.task}."
            continue
        machine = slot.machine or (task.machines[0] if len(task.machines) == 1 else None)
        runs[task.name] = run = _Run(task, machine, slot.start, slot.start + task.duration_on(machine))
        if slot.end not in (None, run.end):
            yield f"{task.name} starts at {run.start}, so it ends at {run.end}, not {slot.end}."
    times = Counter(slot.task for slot in plan.tasks)
    for name in tasks:
        if times[name] != 1:
            yield f"{name} is scheduled {times[name]} times." if times[name] else f"{name} is not scheduled."
    for run in runs.values():
        yield from _machine(problem, run)
        yield from _times(run, runs)
    yield from _loads(problem, list(runs.values()))
    yield from _pins(problem, runs)
    costs = sum(problem.rule_cost(run.machine, name) for name, run in runs.items() if run.machine)
    if problem.objective == "makespan":
        return costs + max((run.end for run in runs.values()), default=0)
    return costs + sum(r.task.weight * max(0, r.end - r.task.due) for r in runs.values() if r.task.due is not None)


def _machine(problem: Scheduling, run: _Run) -> Iterator[str]:
    name = run.task.name
    if run.machine is None:
        if run.task.machines:
            yield f"{name} needs a machine: {listed(run.task.machines, 'or')}."
    elif run.machine not in run.task.machines or not problem.allows(run.machine, name):
        yield f"{name} may not run on {run.machine}{cited(problem.banning_rules(run.machine, name))}."


def _times(run: _Run, runs: dict[str, _Run]) -> Iterator[str]:
    task = run.task
    if run.start < task.release:
        yield f"{task.name} starts at {run.start}, before its release at {task.release}."
    if task.deadline is not None and run.end > task.deadline:
        yield f"{task.name} ends at {run.end}, after its deadline of {task.deadline}."
    for name in task.after:
        if name in runs and runs[name].end > run.start:
            yield f"{task.name} starts at {run.start}, before {name} ends at {runs[name].end}."


def _loads(problem: Scheduling, runs: list[_Run]) -> Iterator[str]:
    on_machine, on_resource = defaultdict(list), defaultdict(list)
    for run in runs:
        on_machine[run.machine].append((run, 1))
        for use in run.task.uses:
            on_resource[use.resource].append((run, use.amount))
    for machine in problem.machines:
        for time, _, names in _overloads(on_machine[machine.name], 1):
            yield f"{listed(names)} overlap on {machine.name} at {time}."
    for resource in problem.resources:
        for time, load, names in _overloads(on_resource[resource.name], resource.capacity):
            yield f"At {time}, {resource.name} has {load} in use by {listed(names)}, over its {resource.capacity}."


def _overloads(uses: Sequence[tuple[_Run, Number]], capacity: Number) -> Iterator[tuple[Number, Number, list[str]]]:
    """Each start that takes the load past the capacity. A task of no duration occupies nothing."""
    lasting = [(run, amount) for run, amount in uses if amount and run.end > run.start]
    changes = [(run.start, amount, run.task.name) for run, amount in lasting]
    changes += [(run.end, -amount, run.task.name) for run, amount in lasting]
    load: Number = 0
    running: dict[str, None] = {}
    for time, change, name in sorted(changes):
        load += change
        if change < 0:
            del running[name]
            continue
        running[name] = None
        if load > capacity:
            yield time, load, list(running)


def _pins(problem: Scheduling, runs: dict[str, _Run]) -> Iterator[str]:
    for pin in problem.pins:
        if run := runs.get(pin.task):
            for what in ("start", "end", "machine"):
                if (pinned := getattr(pin, what)) not in (None, getattr(run, what)):
                    yield f"The {what} of {pin.task} is pinned to {pinned}, which the plan does not keep."
