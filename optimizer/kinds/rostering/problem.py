"""A rostering problem and its plan. A person works at most one shift a day."""

from collections.abc import Iterator
from typing import Annotated

from optimizer.kinds.common import faults
from optimizer.kinds.common.limits import MAX_CHOICES, MAX_DAYS, MAX_ENTRIES, MAX_PEOPLE, MAX_SHIFTS
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.schemas import Amount, Attributes, Count, Meta, Name, Part, PlanningProblem
from optimizer.kinds.common.validation import Fault

DAY = 24 * 60
Clock = Annotated[str, Meta(pattern="^([01]?[0-9]|2[0-3]):[0-5][0-9]$", examples=["07:30"])]
Skills = Annotated[list[Name], Meta(maxItems=100)]


class Shift(Part, frozen=True):
    name: Name
    minutes: Annotated[int, Meta("Its length.", minimum=1, maximum=2 * DAY)] = 480
    start: Annotated[Clock | None, Meta("The time of day, as HH:MM. Needed for `min_rest_minutes`.")] = None
    skills: Annotated[Skills, Meta("Everyone on it must have all of these.")] = []
    not_followed_by: Annotated[
        list[Name], Meta("Shifts that nobody may work on the day after this one.", maxItems=MAX_SHIFTS)
    ] = []
    attributes: Attributes = {}

    def start_minute(self) -> int | None:
        return None if self.start is None else int(self.start[:-3]) * 60 + int(self.start[-2:])


class ShiftLimit(Part, frozen=True):
    shift: Name
    max: Count


class Person(Part, frozen=True):
    name: Name
    skills: Skills = []
    days_off: Annotated[list[Name], Meta("Days on which they cannot work.", maxItems=MAX_DAYS)] = []
    min_shifts: Annotated[Count, Meta("Over all the days.")] = 0
    max_shifts: Annotated[Count | None, Meta("Over all the days.")] = None
    min_minutes: Annotated[Count, Meta("Over all the days.")] = 0
    max_minutes: Annotated[Count | None, Meta("Over all the days.")] = None
    shift_limits: Annotated[list[ShiftLimit], Meta("How often they may work a shift.", maxItems=MAX_SHIFTS)] = []
    max_consecutive_days: Annotated[Count | None, Meta("The longest run of working days.")] = None
    min_consecutive_days: Annotated[
        Count, Meta("The shortest run of working days. A run that touches the first or last day may be shorter.")
    ] = 0
    min_consecutive_days_off: Annotated[Count, Meta("The shortest run of free days, with the same exception.")] = 0
    max_weekends: Annotated[Count | None, Meta("How many of the `weekends` they may work in.")] = None
    attributes: Attributes = {}

    def lacks(self, shift: Shift) -> list[str]:
        return [skill for skill in shift.skills if skill not in self.skills]


class Cover(Part, frozen=True):
    shift: Name
    required: Annotated[Count, Meta("How many people are needed.")]
    day: Annotated[Name | None, Meta("If left out: every day that has no entry for this shift and skill.")] = None
    skill: Annotated[Name | None, Meta("Count only people with this skill.")] = None
    max: Annotated[Count | None, Meta("The most people allowed.")] = None
    under_cost: Annotated[Amount | None, Meta("For each person too few. If left out, too few is not allowed.")] = None
    over_cost: Annotated[Amount, Meta("For each person more than required.")] = 0


class Wish(Part, frozen=True):
    person: Name
    day: Name
    work: Annotated[bool, Meta("True for a wish to work, false for a wish not to.")]
    shift: Annotated[Name | None, Meta("If left out, the wish is about any shift.")] = None
    weight: Annotated[Amount, Meta("The cost of not granting it.")] = 1


class Pin(Part, frozen=True):
    person: Name
    day: Name
    shift: Annotated[Name | None, Meta("If left out, the day is kept free.")] = None


class Duty(Part, frozen=True):
    person: Name
    day: Name
    shift: Name


class Roster(Part, frozen=True):
    assignments: Annotated[list[Duty], Meta(maxItems=MAX_CHOICES)]


class Rostering(PlanningProblem, frozen=True, kw_only=True):
    days: Annotated[list[Name], Meta("Consecutive days, by any names, such as dates.", minItems=1, maxItems=MAX_DAYS)]
    shifts: Annotated[list[Shift], Meta("The shifts of a day.", minItems=1, maxItems=MAX_SHIFTS)]
    people: Annotated[list[Person], Meta("Each works at most one shift a day.", minItems=1, maxItems=MAX_PEOPLE)]
    cover: Annotated[list[Cover], Meta("How many people the shifts need.", maxItems=MAX_ENTRIES)]
    wishes: Annotated[list[Wish], Meta("What people would like.", maxItems=MAX_ENTRIES)] = []
    weekends: Annotated[
        list[Annotated[list[Name], Meta(minItems=1, maxItems=7)]],
        Meta("The days of each weekend. Needed for `max_weekends`.", maxItems=MAX_DAYS),
    ] = []
    min_rest_minutes: Annotated[
        int, Meta("The least time between the end of a person's shift and their next.", minimum=0, maximum=3 * DAY)
    ] = 0
    pins: Annotated[list[Pin], Meta("Shifts or free days to keep, as in a plan.", maxItems=MAX_ENTRIES)] = []

    def daily_cover(self) -> Iterator[tuple[str, Cover]]:
        special = {(cover.day, cover.shift, cover.skill) for cover in self.cover}
        for cover in self.cover:
            if cover.day is not None:
                yield cover.day, cover
            else:
                yield from ((day, cover) for day in self.days if (day, cover.shift, cover.skill) not in special)

    def cost_rows(self) -> list[list[Number | None]]:
        return [
            [cost for cover in self.cover for cost in (cover.under_cost, cover.over_cost)],
            [wish.weight for wish in self.wishes],
            [constraint.cost for constraint in self.constraints],
        ]


def find_faults(problem: Rostering, *, ruled: bool) -> Iterator[Fault]:
    yield from faults.repeated(problem.days, "/days/{}")
    yield from faults.repeated((shift.name for shift in problem.shifts), "/shifts/{}/name")
    yield from faults.repeated((person.name for person in problem.people), "/people/{}/name")
    yield from faults.repeated((f"{pin.person} on {pin.day}" for pin in problem.pins), "/pins/{}")
    covered = (f"{c.shift} on {c.day or 'every day'}" + (f" with {c.skill}" if c.skill else "") for c in problem.cover)
    yield from faults.repeated(covered, "/cover/{}")
    yield from _name_faults(problem)
    for index, shift in enumerate(problem.shifts):
        if problem.min_rest_minutes and shift.start is None:
            yield Fault(f"/shifts/{index}/start", "`min_rest_minutes` needs the `start` of every shift.")
    if not problem.weekends and any(person.max_weekends is not None for person in problem.people):
        yield Fault("/weekends", "`max_weekends` needs `weekends`, to say which days those are.")
    people = len(problem.people)
    yield from faults.too_many(
        people * len(problem.days) * len(problem.shifts), MAX_CHOICES, "combinations of person, day and shift"
    )
    entries = sum(1 if cover.day else len(problem.days) for cover in problem.cover)
    yield from faults.too_many(people * entries, 10 * MAX_CHOICES, "combinations of person and daily cover", "/cover")
    worst = [len(problem.days) ** (not c.day) * c.required * (c.under_cost or 0) for c in problem.cover]
    yield from faults.too_many(int(max(worst, default=0)), 10**12, "as the cost of one cover left empty", "/cover")
    yield from faults.too_fine([*problem.cost_rows(), worst], "costs and weights", "/cover")


def _name_faults(problem: Rostering) -> Iterator[Fault]:
    days, shifts = set(problem.days), {shift.name for shift in problem.shifts}
    known = {"day": days, "shift": shifts, "person": {person.name for person in problem.people}}
    for index, shift in enumerate(problem.shifts):
        yield from faults.references(shift.not_followed_by, shifts, "shift", f"/shifts/{index}/not_followed_by")
    for index, weekend in enumerate(problem.weekends):
        yield from faults.references(weekend, days, "day", f"/weekends/{index}")
    for index, person in enumerate(problem.people):
        yield from faults.references(person.days_off, days, "day", f"/people/{index}/days_off")
        for place, limit in enumerate(person.shift_limits):
            yield from faults.unknown(limit.shift, shifts, "shift", f"/people/{index}/shift_limits/{place}/shift")
    for field in ("cover", "wishes", "pins"):
        for index, entry in enumerate(getattr(problem, field)):
            for noun, names in known.items():
                yield from faults.unknown(getattr(entry, noun, None), names, noun, f"/{field}/{index}/{noun}")
