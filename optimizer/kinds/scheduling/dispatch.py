"""A first schedule, by a dispatching rule. On a large problem CP-SAT takes long to find one as good."""

import heapq
from bisect import insort
from collections import defaultdict

from optimizer.kinds.common.numbers import Number
from optimizer.kinds.scheduling.check import find_violations
from optimizer.kinds.scheduling.compaction import compact
from optimizer.kinds.scheduling.problem import Schedule, Scheduling, Task


def dispatch(problem: Scheduling) -> Schedule | None:
    """Whenever something comes free, start the most urgent task that can. None if that misses a deadline or a pin."""
    floor, urgency = _ShopFloor(problem), _latest_starts(problem)
    tasks = {task.name: task for task in problem.tasks}
    order = problem.precedence()
    order.prepare()
    events = sorted((time, "") for time in {0, *floor.releases.values()})  # a time, and the task that ends then
    waiting: list[str] = []
    while events:
        now = events[0][0]
        while events and events[0][0] == now:
            if ended := heapq.heappop(events)[1]:
                floor.finish(tasks[ended])
                order.done(ended)
        for name in order.get_ready():
            insort(waiting, name, key=urgency.__getitem__)
        for name in list(waiting):
            if (end := floor.start(tasks[name], now)) is not None:
                waiting.remove(name)
                heapq.heappush(events, (end, name))
    if len(floor.starts) < len(tasks):
        return None
    plan = compact(problem, floor.starts, floor.machines)
    return None if any(find_violations(problem, plan)) else plan


def _latest_starts(problem: Scheduling) -> dict[str, Number]:
    """When each task must start, if it and all that wait for it are to end on time."""
    tasks, horizon = {task.name: task for task in problem.tasks}, problem.horizon()
    pinned = {pin.task: pin.start for pin in problem.pins if pin.start is not None}
    ends: dict[str, Number] = defaultdict(lambda: horizon)
    starts = {}
    for name in reversed(list(problem.precedence().static_order())):
        task = tasks[name]
        limits = [ends[name], task.deadline, task.due if problem.objective == "lateness" else None]
        starts[name] = pinned.get(name, min(limit for limit in limits if limit is not None) - task.duration)
        for earlier in task.after:
            ends[earlier] = min(ends[earlier], starts[name])
    return starts


class _ShopFloor:
    """What is in use at the moment, and what has been started."""

    def __init__(self, problem: Scheduling) -> None:
        pinned = {pin.task: pin.machine for pin in problem.pins}
        self.releases = {task.name: task.release for task in problem.tasks}
        self.releases |= {pin.task: pin.start for pin in problem.pins if pin.start is not None}
        self.starts: dict[str, Number] = {}
        self.machines: dict[str, str | None] = {}
        self._busy: set[str | None] = set()
        self._spare = {resource.name: resource.capacity for resource in problem.resources}
        self._choices: dict[str, list[str]] = {}
        for task in problem.tasks:
            allowed = [m for m in task.machines if pinned.get(task.name) in (None, m) and problem.allows(m, task.name)]
            self._choices[task.name] = sorted(allowed, key=task.duration_on)

    def start(self, task: Task, now: Number) -> Number | None:
        """Its end, or None if it cannot start now."""
        machine = next((machine for machine in self._choices[task.name] if machine not in self._busy), None)
        if (task.machines and machine is None) or now < self.releases[task.name]:
            return None
        if any(use.amount > self._spare[use.resource] for use in task.uses):
            return None
        for use in task.uses:
            self._spare[use.resource] -= use.amount
        self._busy.add(machine)
        self.starts[task.name], self.machines[task.name] = now, machine
        return now + task.duration_on(machine)

    def finish(self, task: Task) -> None:
        self._busy.discard(self.machines[task.name])
        for use in task.uses:
            self._spare[use.resource] += use.amount
