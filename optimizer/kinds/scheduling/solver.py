"""Scheduling for CP-SAT."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import IntervalVar, IntVar, LinearExpr, LinearExprT

from optimizer.kinds.common import sat
from optimizer.kinds.common.numbers import Scale
from optimizer.kinds.common.search import Search
from optimizer.kinds.common.wording import cited, listed
from optimizer.kinds.scheduling.compaction import compact
from optimizer.kinds.scheduling.dispatch import dispatch
from optimizer.kinds.scheduling.problem import Pin, Schedule, Scheduling, Task

_MANY_TASKS = 400


def solve(problem: Scheduling, search: Search[Schedule]) -> None:
    if first := dispatch(problem):
        search.report(plan=first)
    sat.optimize(_ScheduleModel(problem, first), search)


class _Mode(NamedTuple):
    """One way to run a task. It has no flags if it is the only one."""

    machine: str | None
    length: int
    flags: list[sat.Flag]


class _Activity(NamedTuple):
    task: Task
    start: IntVar
    end: LinearExprT
    modes: list[_Mode]


class _ScheduleModel(sat.Model[Schedule]):
    # The linear relaxation says little about machines.
    subsolvers = ("no_lp", "quick_restart_no_lp", "default_lp", "max_lp")

    def __init__(self, problem: Scheduling, first: Schedule | None) -> None:
        super().__init__(Scale(*problem.time_rows()))
        self.problem, self.first = problem, first
        self.horizon = self.scale.to_int(problem.horizon())
        self.tasks: dict[str, _Activity] = {}

    def constrain(self) -> None:
        self.tasks = {task.name: self._task(task) for task in self.problem.tasks}
        for activity in self.tasks.values():
            self._times(activity)
        for pin in self.problem.pins:
            self._pin(pin, self.tasks[pin.task])
        self._machines()
        self._resources()
        for slot in self.first.tasks if self.first else []:
            self.sat.add_hint(self.tasks[slot.task].start, self.scale.to_int(slot.start))
            for mode in self.tasks[slot.task].modes:
                for flag in mode.flags:
                    self.sat.add_hint(flag, mode.machine == slot.machine)

    def _task(self, task: Task) -> _Activity:
        allowed = [machine for machine in task.machines if self.problem.allows(machine, task.name)]
        if task.machines and not allowed:
            rules = self._rules(task)
            reason = self.because(f"No machine is allowed on {task.name}{cited(rules)}.", [task.name], rules)
            self.sat.add_bool_or([]).only_enforce_if(reason)
        machines: Sequence[str | None] = allowed or [None]
        modes = [
            _Mode(each, self.scale.to_int(task.duration_on(each)), [self.sat.new_bool_var("")] if allowed[1:] else [])
            for each in machines
        ]
        start = self.sat.new_int_var(0, self.horizon, "")
        if len(modes) > 1:
            self.sat.add_exactly_one(mode.flags[0] for mode in modes)
        if len({mode.length for mode in modes}) == 1:
            return _Activity(task, start, start + modes[0].length, modes)
        end = self.sat.new_int_var(0, self.horizon, "")
        self.sat.add(end == start + sum(mode.length * mode.flags[0] for mode in modes))
        return _Activity(task, start, end, modes)

    def _rules(self, task: Task) -> list[str]:
        return [rule for machine in task.machines for rule in self.problem.banning_rules(machine, task.name)]

    def _duration_rules(self, task: Task) -> list[str]:
        """A rule can lengthen a task by forbidding the fast machine."""
        return self._rules(task) if task.durations else []

    def _takes(self, activity: _Activity) -> str:
        """Such as "Paint takes 30"."""
        least, *others = sorted({mode.length for mode in activity.modes})
        rules = self._duration_rules(activity.task)
        return f"{activity.task.name} takes {'at least ' if others else ''}{self.scale.from_int(least)}{cited(rules)}"

    def _times(self, activity: _Activity) -> None:
        task, name = activity.task, activity.task.name
        if task.release:
            reason = self.because(f"{name} cannot start before {task.release}.", [name])
            self.sat.add(activity.start >= self.scale.to_int(task.release)).only_enforce_if(reason)
        if task.deadline is not None:
            reason = self._about(activity, f"{self._takes(activity)} and must end by {task.deadline}.")
            self.sat.add(activity.end <= self.scale.to_int(task.deadline)).only_enforce_if(reason)
        for earlier in map(self.tasks.__getitem__, task.after):
            reason = self._about(earlier, f"{self._takes(earlier)} and must end before {name} starts.", name)
            self.sat.add(activity.start >= earlier.end).only_enforce_if(reason)

    def _about(self, activity: _Activity, text: str, *names: str) -> list[sat.Flag]:
        """A reason that rests on a task's duration."""
        return self.because(text, [activity.task.name, *names], self._duration_rules(activity.task))

    def _pin(self, pin: Pin, activity: _Activity) -> None:
        for what, variable, pinned in (("start", activity.start, pin.start), ("end", activity.end, pin.end)):
            if pinned is not None:
                reason = self._about(activity, f"{self._takes(activity)} and is pinned to {what} at {pinned}.")
                self.sat.add(variable == self.scale.to_int(pinned)).only_enforce_if(reason)
        if pin.machine is not None:
            mode = next((mode for mode in activity.modes if mode.machine == pin.machine), None)
            rules = self.problem.banning_rules(pin.machine, pin.task)
            banned = "" if mode else f", where it may not run{cited(rules)}"
            text = f"{pin.task} is pinned to {pin.machine}{banned}."
            constraint = self.sat.add_bool_and(mode.flags) if mode else self.sat.add_bool_or([])
            constraint.only_enforce_if(self.because(text, [pin.task, pin.machine], rules))

    def _interval(self, activity: _Activity, mode: _Mode, reason: list[sat.Flag]) -> IntervalVar:
        """It is present if the task runs this way and the reason is switched on."""
        conditions = mode.flags + reason
        if not conditions:
            return self.sat.new_fixed_size_interval_var(activity.start, mode.length, "")
        present = conditions[0]
        if len(conditions) > 1:
            present = self.sat.new_bool_var("")
            self.sat.add_bool_and([present]).only_enforce_if(conditions)
        return self.sat.new_optional_fixed_size_interval_var(activity.start, mode.length, present, "")

    def _machines(self) -> None:
        intervals = defaultdict(list)
        for name, activity in self.tasks.items():
            if machines := [mode.machine for mode in activity.modes if mode.machine]:
                rules = self._rules(activity.task)
                text = f"{self._takes(activity)} and needs {listed(machines, 'or')} to itself{cited(rules)}."
                reason = self.because(text, [name, *machines], rules)
                for mode in activity.modes:
                    if mode.length:
                        intervals[mode.machine].append(self._interval(activity, mode, reason))
        for on_one in intervals.values():
            self.sat.add_no_overlap(on_one)

    def _resources(self) -> None:
        scale = Scale(*self.problem.amount_rows())
        capacities = {resource.name: resource.capacity for resource in self.problem.resources}
        intervals, amounts = defaultdict(list), defaultdict(list)
        for activity in self.tasks.values():
            alike = len({mode.length for mode in activity.modes}) == 1
            for use in activity.task.uses:
                text = f"{self._takes(activity)} and uses {use.amount} of {use.resource}, which has "
                reason = self._about(activity, f"{text}{capacities[use.resource]}.", use.resource)
                for mode in [activity.modes[0]._replace(flags=[])] if alike else activity.modes:
                    if mode.length:
                        intervals[use.resource].append(self._interval(activity, mode, reason))
                        amounts[use.resource].append(scale.to_int(use.amount))
        for name in intervals:
            self.sat.add_cumulative(intervals[name], amounts[name], scale.to_int(capacities[name]))

    def objective(self) -> LinearExpr:
        terms: list[LinearExprT] = [
            self.scale.to_int(cost) * (mode.flags[0] if mode.flags else 1)
            for name, activity in self.tasks.items()
            for mode in activity.modes
            if mode.machine and (cost := self.problem.rule_cost(mode.machine, name))
        ]
        if self.problem.objective == "makespan":
            followed = {name for task in self.problem.tasks for name in task.after}
            terms.append(self._largest([activity.end for name, activity in self.tasks.items() if name not in followed]))
        else:
            for task, _, end, _ in self.tasks.values():
                if task.due is not None:
                    terms.append(task.weight * self._largest([end - self.scale.to_int(task.due)]))
        return LinearExpr.sum(terms)

    def _largest(self, times: list[LinearExprT]) -> IntVar:
        """At least 0 and each of the times, which minimizing makes exact."""
        largest = self.sat.new_int_var(0, self.horizon, "")
        for time in times:
            self.sat.add(largest >= time)
        return largest

    def plan(self, values: Sequence[int]) -> Schedule:
        starts, machines = {}, {}
        for name, activity in self.tasks.items():
            starts[name] = self.scale.from_int(values[activity.start.index])
            chosen = next(mode for mode in activity.modes if all(values[flag.index] for flag in mode.flags))
            machines[name] = chosen.machine
        return compact(self.problem, starts, machines)

    def tune(self, parameters: Any, cores: int) -> None:
        super().tune(parameters, cores)
        # Branching on the order of two tasks proves sooner.
        parameters.use_dynamic_precedence_in_disjunctive = True
        if len(self.tasks) > _MANY_TASKS:
            # Probing a flag for each two tasks on a machine would take all the time.
            parameters.cp_model_probing_level = 0
            parameters.max_size_to_create_precedence_literals_in_disjunctive = 0
