"""Checking a roster."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from optimizer.kinds.common.kind import Violations
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.wording import cited, counted, listed
from optimizer.kinds.rostering.problem import DAY, Person, Roster, Rostering, Shift, Wish

type Line = dict[str, Shift]  # one person's shifts, by day


def find_violations(problem: Rostering, plan: Roster) -> Violations:
    days, shifts = set(problem.days), {shift.name: shift for shift in problem.shifts}
    lines: dict[str, Line] = {person.name: {} for person in problem.people}
    for duty in plan.assignments:
        named = [("person", duty.person, lines), ("day", duty.day, days), ("shift", duty.shift, shifts)]
        if unknown := [f"There is no {noun} named {name}." for noun, name, known in named if name not in known]:
            yield from unknown
        elif duty.day in lines[duty.person]:
            yield f"{duty.person} has more than one shift on {duty.day}."
        else:
            lines[duty.person][duty.day] = shifts[duty.shift]
    for person in problem.people:
        yield from line_violations(problem, person, lines[person.name])
    for pin in problem.pins:
        if shifts.get(pin.shift or "") is not lines[pin.person].get(pin.day):
            yield f"{pin.person} is pinned to {pin.shift or 'a free day'} on {pin.day}."
    cost = yield from _cover(problem, lines)
    cost += sum(wish.weight for wish in problem.wishes if not granted(wish, lines[wish.person]))
    return cost + sum(problem.rule_cost(name, shift.name) for name, line in lines.items() for shift in line.values())


def granted(wish: Wish, line: Line) -> bool:
    return wish.work == (wish.day in line and wish.shift in (None, line[wish.day].name))


def line_violations(problem: Rostering, person: Person, line: Line) -> Iterator[str]:
    """The rules that concern one person alone."""
    name = person.name
    for day, shift in line.items():
        if day in person.days_off:
            yield f"{name} works on {day}, which is a day off."
        if lacking := person.lacks(shift):
            yield f"{name} works {shift.name} on {day} without the skill {listed(lacking)}."
        if not problem.allows(name, shift.name):
            yield f"{name} may not work {shift.name} on {day}{cited(problem.banning_rules(name, shift.name))}."
    yield from _totals(problem, person, line)
    yield from _runs(problem, person, line)
    yield from _rests(problem, person, line)


def _totals(problem: Rostering, person: Person, line: Line) -> Iterator[str]:
    times = Counter(shift.name for shift in line.values())
    totals = [
        ("shift", len(line), person.min_shifts, person.max_shifts),
        ("minute", sum(shift.minutes for shift in line.values()), person.min_minutes, person.max_minutes),
        ("weekend", sum(any(day in line for day in days) for days in problem.weekends), 0, person.max_weekends),
        *((f"{limit.shift} shift", times[limit.shift], 0, limit.max) for limit in person.shift_limits),
    ]
    for unit, total, least, most in totals:
        if total < least:
            yield f"{person.name} works {counted(total, unit)}, under the minimum of {least:,}."
        if most is not None and total > most:
            yield f"{person.name} works {counted(total, unit)}, over the maximum of {most:,}."


def _runs(problem: Rostering, person: Person, line: Line) -> Iterator[str]:
    for working, group in groupby(problem.days, key=line.__contains__):
        run = list(group)
        said = f"{person.name} {'works' if working else 'is free'} {counted(len(run), 'day')} in a row from {run[0]}"
        least = person.min_consecutive_days if working else person.min_consecutive_days_off
        if len(run) < least and run[0] != problem.days[0] and run[-1] != problem.days[-1]:
            yield f"{said}, under the minimum of {least}."
        if working and person.max_consecutive_days is not None and len(run) > person.max_consecutive_days:
            yield f"{said}, over the maximum of {person.max_consecutive_days}."


def _rests(problem: Rostering, person: Person, line: Line) -> Iterator[str]:
    worked = [(index, day, line[day]) for index, day in enumerate(problem.days) if day in line]
    for (index, day, shift), (next_index, _, following) in pairwise(worked):
        if next_index == index + 1 and following.name in shift.not_followed_by:
            yield f"{person.name} works {following.name} the day after {shift.name} on {day}, which may not follow it."
    free_from, last = None, ""
    for index, day, shift in worked:
        if (start := shift.start_minute()) is not None:
            start += index * DAY
            if free_from is not None and start - free_from < problem.min_rest_minutes:
                rest = f"{start - free_from} minutes of rest" if start >= free_from else "no rest"
                yield f"{person.name} has {rest} between {last} and {shift.name} on {day}, which is too little."
            free_from, last = start + shift.minutes, f"{shift.name} on {day}"


def _cover(problem: Rostering, lines: dict[str, Line]) -> Violations:
    present = defaultdict(list)
    for person in problem.people:
        for day, shift in lines[person.name].items():
            present[day, shift.name].append(person)
    cost: Number = 0
    for day, cover in problem.daily_cover():
        count = sum(cover.skill is None or cover.skill in person.skills for person in present[day, cover.shift])
        said = f"{cover.shift} on {day} has {counted(count, 'person', 'people')}"
        said += f" with the skill {cover.skill}" if cover.skill else ""
        if count < cover.required and cover.under_cost is None:
            yield f"{said}, but needs {cover.required}."
        if cover.max is not None and count > cover.max:
            yield f"{said}, over the maximum of {cover.max}."
        cost += max(0, cover.required - count) * (cover.under_cost or 0)
        cost += max(0, count - cover.required) * cover.over_cost
    return cost
