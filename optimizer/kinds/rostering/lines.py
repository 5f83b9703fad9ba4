"""One person's line of the roster, and the rules that concern them alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import LinearExpr

from optimizer.kinds.common import sat
from optimizer.kinds.common.wording import cited, counted, listed
from optimizer.kinds.rostering.problem import DAY, Person, Rostering, Shift

_FURTHEST_CLASH = 6  # in days: a late start, the longest shift and the longest rest


class Clash(NamedTuple):
    """Who works any of `first` may work none of `then`, `days` later."""

    first: list[str]
    then: tuple[str, ...]
    days: int


def clashes(problem: Rostering) -> list[Clash]:
    def too_soon(shift: Shift, other: Shift, days: int) -> bool:
        if days == 1 and other.name in shift.not_followed_by:
            return True
        start, next_start = shift.start_minute(), other.start_minute()
        if start is None or next_start is None:
            return False
        return days * DAY + next_start < start + shift.minutes + problem.min_rest_minutes

    grouped = defaultdict(list)
    for days in range(1, _FURTHEST_CLASH + 1):
        for shift in problem.shifts:
            if then := tuple(other.name for other in problem.shifts if too_soon(shift, other, days)):
                grouped[then, days].append(shift.name)
    return [Clash(first, then, days) for (then, days), first in grouped.items()]


class LineModel:
    def __init__(self, model: sat.Model[Any], problem: Rostering, person: Person) -> None:
        self._model, self._sat, self._problem, self.person = model, model.sat, problem, person
        self._on = {day: {shift.name: self._sat.new_bool_var("") for shift in problem.shifts} for day in problem.days}
        self._works = {day: self._sat.new_bool_var("") for day in problem.days}
        for day, flags in self._on.items():
            self._sat.add_exactly_one([*flags.values(), ~self._works[day]])

    def flag(self, day: str, shift: str | None) -> sat.Flag:
        """Whether they work that shift or, for None, any."""
        return self._works[day] if shift is None else self._on[day][shift]

    def worked(self, values: Sequence[int]) -> dict[str, Shift]:
        shifts = self._problem.shifts
        return {
            day: next(shift for shift in shifts if values[self._on[day][shift.name].index])
            for day, works in self._works.items()
            if values[works.index]
        }

    def constrain(self, forbidden: list[Clash]) -> None:
        self._availability()
        self._totals()
        self._runs()
        for clash in forbidden:
            self._rest(clash)

    def _because(self, text: str, *names: str, rules: Sequence[str] = ()) -> list[sat.Flag]:
        return self._model.because(f"{self.person.name} {text}.", [self.person.name, *names], rules)

    def _availability(self) -> None:
        for day in self.person.days_off:
            self._sat.add(self._works[day] == 0).only_enforce_if(self._because(f"has {day} off", day))
        for shift in self._problem.shifts:
            if lacking := self.person.lacks(shift):
                reason = self._because(f"lacks the skill {listed(lacking)} for {shift.name}", shift.name)
            elif not self._problem.allows(self.person.name, shift.name):
                rules = self._problem.banning_rules(self.person.name, shift.name)
                reason = self._because(f"may not work {shift.name}{cited(rules)}", shift.name, rules=rules)
            else:
                continue
            self._sat.add_bool_and([~flags[shift.name] for flags in self._on.values()]).only_enforce_if(reason)

    def _totals(self) -> None:
        person, shifts = self.person, self._problem.shifts
        days_worked = LinearExpr.sum(list(self._works.values()))
        self._between("shift", days_worked, person.min_shifts, person.max_shifts)
        # Counting the shortest shift by the day gives shorter constraints, and far shorter where all are alike.
        shortest = min(shift.minutes for shift in shifts)
        longer = [shift for shift in shifts if shift.minutes > shortest]
        extra = [(shift.minutes - shortest) * on[shift.name] for shift in longer for on in self._on.values()]
        self._between("minute", shortest * days_worked + LinearExpr.sum(extra), person.min_minutes, person.max_minutes)
        for limit in person.shift_limits:
            times = LinearExpr.sum([flags[limit.shift] for flags in self._on.values()])
            self._between(f"{limit.shift} shift", times, 0, limit.max)
        if person.max_weekends is not None:
            worked = [self._sat.new_bool_var("") for _ in self._problem.weekends]
            for flag, days in zip(worked, self._problem.weekends, strict=True):
                self._sat.add_max_equality(flag, [self._works[day] for day in days])
            self._between("weekend", LinearExpr.sum(worked), 0, person.max_weekends)

    def _between(self, unit: str, total: LinearExpr, least: int, most: int | None) -> None:
        if least:
            self._sat.add(total >= least).only_enforce_if(self._because(f"must work at least {counted(least, unit)}"))
        if most is not None:
            self._sat.add(total <= most).only_enforce_if(self._because(f"may work at most {counted(most, unit)}"))

    def _runs(self) -> None:
        person, works = self.person, list(self._works.values())
        free = [~flag for flag in works]
        if (most := person.max_consecutive_days) is not None:
            reason = self._because(f"may work at most {counted(most, 'day')} in a row")
            for first in range(len(works) - most):
                self._sat.add_bool_or(free[first : first + most + 1]).only_enforce_if(reason)
        self._no_short_runs(works, person.min_consecutive_days, "work")
        self._no_short_runs(free, person.min_consecutive_days_off, "be free")

    def _no_short_runs(self, flags: Sequence[Any], least: int, verb: str) -> None:
        """A run that starts after the first day goes on for `least` days, or to the last day."""
        if least > 1:
            reason = self._because(f"must {verb} at least {least} days in a row")
            for first in range(1, len(flags)):
                for later in flags[first + 1 : first + least]:
                    self._sat.add_bool_or([flags[first - 1], ~flags[first], later]).only_enforce_if(reason)

    def _rest(self, clash: Clash) -> None:
        when = "the day" if clash.days == 1 else f"{clash.days} days"
        text = f"cannot work {listed(clash.then, 'or')} {when} after {listed(clash.first, 'or')}"
        reason, days = self._because(text, *clash.first, *clash.then), list(self._on.values())
        for today, later in zip(days, days[clash.days :], strict=False):
            flags = [today[shift] for shift in clash.first] + [later[shift] for shift in clash.then]
            self._sat.add(LinearExpr.sum(flags) <= 1).only_enforce_if(reason)
