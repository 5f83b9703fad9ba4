"""Starting every task as early as its place in the order allows. A solver leaves gaps wherever they cost nothing."""

import heapq

from optimizer.kinds.common.numbers import Number, normalize
from optimizer.kinds.scheduling.problem import Schedule, Scheduling, Slot

type Held = list[tuple[str, str]]  # the machine and the resources of a task


def compact(problem: Scheduling, starts: dict[str, Number], machines: dict[str, str | None]) -> Schedule:
    """A task stays behind all that ended before its start and held something it needs. So no new overlap arises."""
    tasks = {task.name: task for task in problem.tasks}
    pinned = {pin.task for pin in problem.pins if pin.start is not None or pin.end is not None}
    ends: dict[str, Number] = {}
    free: dict[tuple[str, str], Number] = {}
    running: list[tuple[Number, Number, Held]] = []  # the old end, the new end, and what is held
    slots = []
    for name in sorted(problem.precedence().static_order(), key=starts.__getitem__):
        task, machine = tasks[name], machines[name]
        while running and running[0][0] <= starts[name]:
            _, end, released = heapq.heappop(running)
            free.update({key: max(end, free.get(key, 0)) for key in released})
        held = [("resource", use.resource) for use in task.uses] + ([("machine", machine)] if machine else [])
        earliest = max([task.release, *(ends[other] for other in task.after), *(free.get(key, 0) for key in held)])
        start, duration = starts[name] if name in pinned else earliest, task.duration_on(machine)
        ends[name] = normalize(start + duration)
        heapq.heappush(running, (starts[name] + duration, ends[name], held))
        slots.append(Slot(name, start, ends[name], machine))
    return Schedule(sorted(slots, key=lambda slot: slot.start))
