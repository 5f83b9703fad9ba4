"""When each task runs, and on which machine."""

from collections.abc import Iterator

from optimizer.kinds.common.kind import Kind, Pair, Row, attributes
from optimizer.kinds.scheduling import check
from optimizer.kinds.scheduling.problem import Schedule, Scheduling, find_faults


class SchedulingKind(Kind[Scheduling, Schedule]):
    name = "scheduling"
    description = (
        "Decide when each task runs, and on which machine, so that all is done as early or as little late as can be. "
        "Tasks have durations, an order, release times and deadlines, and can share resources of limited capacity."
    )
    who, what = "machine", "task"
    problem_type, plan_type = Scheduling, Schedule
    example_file = "print-shop.json"
    faults = staticmethod(find_faults)
    find_violations = staticmethod(check.find_violations)

    def pairs(self, problem: Scheduling) -> Iterator[Pair]:
        machines = {machine.name: attributes(machine) for machine in problem.machines}
        for task in problem.tasks:
            facts = attributes(task)
            for machine in task.machines:
                yield Pair(machine, task.name, machines[machine], facts)

    def rows(self, problem: Scheduling, plan: Schedule) -> list[Row]:
        return [["task", "machine", "start", "end"], *([s.task, s.machine, s.start, s.end] for s in plan.tasks)]
