"""Scheduling for CP-SAT."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import IntervalVar, IntVar, LinearExpr, LinearExprT

from optimizer.kinds.common import sat
from optimizer.kinds.common.numbers import Scale
from optimizer.kinds.common.search import Search
from optimizer.kinds.common.shapes import Number
from optimizer.kinds.common.terms import Rulings
from optimizer.kinds.common.words import cited, listed
from optimizer.kinds.scheduling.compacting import compact
from optimizer.kinds.scheduling.dispatching import dispatch
from optimizer.kinds.scheduling.problem import Pin, Schedule, Scheduling, Task

_MANY_TASKS = 400


def solve(problem: Scheduling, search: Search[Schedule]) -> None:
    if first := dispatch(problem):
        search.found(first)
    sat.optimize(_Shop(problem, first), search)


class _Way(NamedTuple):
    """One way to run a task. It has no flags if it is the only one."""

    machine: str | None
    length: int
    flags: list[sat.Flag]


class _Timed(NamedTuple):
    task: Task
    start: IntVar
    end: LinearExprT
    ways: list[_Way]


class _Shop(sat.Model[Schedule]):
    def __init__(self, problem: Scheduling, first: Schedule | None) -> None:
        super().__init__()
        self.problem, self.rulings, self.first = problem, Rulings(problem), first
        self.time = Scale(*problem.time_rows())
        self.horizon = self.time.whole(problem.horizon())
        self.tasks: dict[str, _Timed] = {}

    def constrain(self) -> None:
        self.tasks = {task.name: self._task(task) for task in self.problem.tasks}
        for timed in self.tasks.values():
            self._times(timed)
        for pin in self.problem.pins:
            self._pin(pin, self.tasks[pin.task])
        self._machines()
        self._resources()
        for slot in self.first.tasks if self.first else []:
            self.sat.add_hint(self.tasks[slot.task].start, self.time.whole(slot.start))
            for way in self.tasks[slot.task].ways:
                for flag in way.flags:
                    self.sat.add_hint(flag, way.machine == slot.machine)

    def _task(self, task: Task) -> _Timed:
        allowed = [machine for machine in task.machines if self.rulings.allows(machine, task.name)]
        if task.machines and not allowed:
            rules = self._rules(task)
            reason = self.because(f"No machine is allowed on {task.name}{cited(rules)}.", [task.name], rules)
            self.sat.add_bool_or([]).only_enforce_if(reason)
        machines: Sequence[str | None] = allowed or [None]
        ways = [
            _Way(
                machine, self.time.whole(task.duration_on(machine)), [self.sat.new_bool_var("")] if allowed[1:] else []
            )
            for machine in machines
        ]
        start = self.sat.new_int_var(0, self.horizon, "")
        if len(ways) > 1:
            self.sat.add_exactly_one(way.flags[0] for way in ways)
        if len({way.length for way in ways}) == 1:
            return _Timed(task, start, start + ways[0].length, ways)
        end = self.sat.new_int_var(0, self.horizon, "")
        self.sat.add(end == start + sum(way.length * way.flags[0] for way in ways))
        return _Timed(task, start, end, ways)

    def _rules(self, task: Task) -> list[str]:
        return [rule for machine in task.machines for rule in self.rulings.rules(machine, task.name)]

    def _lasting(self, timed: _Timed) -> str:
        """Such as "Paint takes 30"."""
        least, *others = sorted({way.length for way in timed.ways})
        rules = self._rules(timed.task) if timed.task.durations else []
        return f"{timed.task.name} takes {'at least ' if others else ''}{self.time.exact(least)}{cited(rules)}"

    def _times(self, timed: _Timed) -> None:
        task, name = timed.task, timed.task.name
        if task.release:
            reason = self.because(f"{name} cannot start before {task.release}.", [name])
            self.sat.add(timed.start >= self.time.whole(task.release)).only_enforce_if(reason)
        if task.deadline is not None:
            reason = self._about(timed, f"{self._lasting(timed)} and must end by {task.deadline}.")
            self.sat.add(timed.end <= self.time.whole(task.deadline)).only_enforce_if(reason)
        for earlier in map(self.tasks.__getitem__, task.after):
            reason = self._about(earlier, f"{self._lasting(earlier)} and must end before {name} starts.", name)
            self.sat.add(timed.start >= earlier.end).only_enforce_if(reason)

    def _about(self, timed: _Timed, text: str, *names: str) -> list[sat.Flag]:
        """A reason that rests on a task's duration, which a rule can lengthen by forbidding the fast machine."""
        return self.because(text, [timed.task.name, *names], self._rules(timed.task) if timed.task.durations else [])

    def _pin(self, pin: Pin, timed: _Timed) -> None:
        for what, variable, pinned in (("start", timed.start, pin.start), ("end", timed.end, pin.end)):
            if pinned is not None:
                reason = self._about(timed, f"{self._lasting(timed)} and is pinned to {what} at {pinned}.")
                self.sat.add(variable == self.time.whole(pinned)).only_enforce_if(reason)
        if pin.machine is not None:
            way = next((way for way in timed.ways if way.machine == pin.machine), None)
            rules = self.rulings.rules(pin.machine, pin.task)
            text = f"{pin.task} is pinned to {pin.machine}" + ("." if way else f", where it may not run{cited(rules)}.")
            constraint = self.sat.add_bool_and(way.flags) if way else self.sat.add_bool_or([])
            constraint.only_enforce_if(self.because(text, [pin.task, pin.machine], rules))

    def _interval(self, timed: _Timed, way: _Way, reason: list[sat.Flag]) -> IntervalVar:
        """It is present if the task runs this way and the reason is switched on."""
        conditions = way.flags + reason
        if not conditions:
            return self.sat.new_fixed_size_interval_var(timed.start, way.length, "")
        present = conditions[0]
        if len(conditions) > 1:
            present = self.sat.new_bool_var("")
            self.sat.add_bool_and([present]).only_enforce_if(conditions)
        return self.sat.new_optional_fixed_size_interval_var(timed.start, way.length, present, "")

    def _machines(self) -> None:
        intervals = defaultdict(list)
        for name, timed in self.tasks.items():
            if machines := [way.machine for way in timed.ways if way.machine]:
                rules = self._rules(timed.task)
                text = f"{self._lasting(timed)} and needs {listed(machines, 'or')} to itself{cited(rules)}."
                reason = self.because(text, [name, *machines], rules)
                for way in timed.ways:
                    if way.length:
                        intervals[way.machine].append(self._interval(timed, way, reason))
        for on_one in intervals.values():
            self.sat.add_no_overlap(on_one)

    def _resources(self) -> None:
        scale = Scale(*self.problem.amount_rows())
        capacities = {resource.name: resource.capacity for resource in self.problem.resources}
        intervals, amounts = defaultdict(list), defaultdict(list)
        for timed in self.tasks.values():
            alike = len({way.length for way in timed.ways}) == 1
            for use in timed.task.uses:
                text = f"{self._lasting(timed)} and uses {use.amount} of {use.resource}, which has "
                reason = self._about(timed, f"{text}{capacities[use.resource]}.", use.resource)
                for way in [timed.ways[0]._replace(flags=[])] if alike else timed.ways:
                    if way.length:
                        intervals[use.resource].append(self._interval(timed, way, reason))
                        amounts[use.resource].append(scale.whole(use.amount))
        for name in intervals:
            self.sat.add_cumulative(intervals[name], amounts[name], scale.whole(capacities[name]))

    def objective(self) -> LinearExpr:
        terms: list[LinearExprT] = [
            self.time.whole(cost) * (way.flags[0] if way.flags else 1)
            for name, timed in self.tasks.items()
            for way in timed.ways
            if way.machine and (cost := self.rulings.cost(way.machine, name))
        ]
        if self.problem.objective == "makespan":
            followed = {name for task in self.problem.tasks for name in task.after}
            terms.append(self._largest([timed.end for name, timed in self.tasks.items() if name not in followed]))
        else:
            for task, _, end, _ in self.tasks.values():
                if task.due is not None:
                    terms.append(task.weight * self._largest([end - self.time.whole(task.due)]))
        return LinearExpr.sum(terms)

    def _largest(self, times: list[LinearExprT]) -> IntVar:
        """At least 0 and each of the times, which minimizing makes exact."""
        largest = self.sat.new_int_var(0, self.horizon, "")
        for time in times:
            self.sat.add(largest >= time)
        return largest

    def bound(self, least: int) -> Number:
        return self.time.exact(least)

    def plan(self, values: Sequence[int]) -> Schedule:
        starts, machines = {}, {}
        for name, timed in self.tasks.items():
            starts[name] = self.time.exact(values[timed.start.index])
            machines[name] = next(way.machine for way in timed.ways if all(values[flag.index] for flag in way.flags))
        return compact(self.problem, starts, machines)

    def tune(self, parameters: Any, cores: int) -> None:
        parameters.num_workers = max(cores, 2)
        # The linear relaxation says little about machines, and branching on the order of two tasks proves sooner.
        parameters.subsolvers.extend(["no_lp", "quick_restart_no_lp", "default_lp", "max_lp"][: max(1, cores // 2)])
        parameters.use_dynamic_precedence_in_disjunctive = True
        if len(self.tasks) > _MANY_TASKS:
            # Probing a flag for each two tasks on a machine would take all the time.
            parameters.cp_model_probing_level = 0
            parameters.max_size_to_create_precedence_literals_in_disjunctive = 0
