"""A schedule as a Gantt chart: a lane for each machine, and one for each task that needs none."""

from typing import Any

from optimizer.kinds.scheduling.problem import Schedule, Scheduling
from optimizer.pictures.scales import hue, share, ticks

MAX_LANES = 100


def chart(problem: Scheduling, plan: Schedule) -> dict[str, Any]:
    marks, hues = ticks(max(slot.end or 0 for slot in plan.tasks)), _chains(problem)
    lanes: dict[tuple[str, str], list[dict[str, Any]]] = {("machine", each.name): [] for each in problem.machines}
    for slot in sorted(plan.tasks, key=lambda slot: slot.start):
        length = (slot.end or slot.start) - slot.start
        bar = {"slot": slot, "x": share(slot.start, marks[-1]), "width": share(length, marks[-1])}
        lane = ("machine", slot.machine) if slot.machine else ("task", slot.task)
        lanes.setdefault(lane, []).append(bar | {"hue": hues[slot.task]})
    return {
        "lanes": [(name, bars) for (_, name), bars in lanes.items()][:MAX_LANES],
        "lane_count": len(lanes),
        "ticks": marks,
        "grid": [share(mark, marks[-1]) for mark in marks],
    }


def _chains(problem: Scheduling) -> dict[str, str]:
    """Tasks that are linked by their order share a colour."""
    linked = {task.name: list(task.after) for task in problem.tasks}
    for task in problem.tasks:
        for earlier in task.after:
            linked[earlier].append(task.name)
    hues: dict[str, str] = {}
    for index, first in enumerate(name for name in linked if name not in hues):
        todo = [first]
        while todo:
            if (name := todo.pop()) not in hues:
                hues[name] = hue(index)
                todo += linked[name]
    return hues
