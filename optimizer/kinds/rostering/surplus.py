"""Taking out shifts that nothing calls for. A solver hands them out freely where they cost nothing."""

from collections import defaultdict

from optimizer.kinds.rostering.check import Line, granted, line_violations
from optimizer.kinds.rostering.problem import Duty, Person, Roster, Rostering


def trim(problem: Rostering, lines: dict[str, Line]) -> Roster:
    trimmer = _Trimmer(problem, lines)
    for person in problem.people:
        while trimmer.shorten(person):
            pass
    return Roster([Duty(name, day, shift.name) for name, line in lines.items() for day, shift in line.items()])


class _Trimmer:
    def __init__(self, problem: Rostering, lines: dict[str, Line]) -> None:
        self._problem, self._lines = problem, lines
        self._spare: dict[tuple[str, str], dict[str | None, int]] = defaultdict(dict)  # by day and shift, then skill
        for day, cover in problem.daily_cover():
            self._spare[day, cover.shift][cover.skill] = -cover.required
        for person in problem.people:
            for day, shift in lines[person.name].items():
                self._count(person, day, shift.name, 1)
        self._wanted = {(pin.person, pin.day) for pin in problem.pins}
        self._wanted |= {(w.person, w.day) for w in problem.wishes if w.work and granted(w, lines[w.person])}

    def _skills(self, person: Person, day: str, shift: str) -> list[str | None]:
        return [skill for skill in self._spare[day, shift] if skill is None or skill in person.skills]

    def _count(self, person: Person, day: str, shift: str, change: int) -> None:
        for skill in self._skills(person, day, shift):
            self._spare[day, shift][skill] += change

    def _needless(self, person: Person, day: str, shift: str) -> bool:
        if (person.name, day) in self._wanted or self._problem.rule_cost(person.name, shift) < 0:
            return False
        return all(self._spare[day, shift][skill] > 0 for skill in self._skills(person, day, shift))

    def shorten(self, person: Person) -> bool:
        """Drop what the person's own rules allow: first all needless shifts at once, else one after another."""
        line = self._lines[person.name]
        needless = [day for day, shift in line.items() if self._needless(person, day, shift.name)]
        return bool(needless) and (self._drop(person, needless) or sum(self._drop(person, [d]) for d in needless) > 0)

    def _drop(self, person: Person, days: list[str]) -> bool:
        line = self._lines[person.name]
        rest = {day: shift for day, shift in line.items() if day not in days}
        if any(line_violations(self._problem, person, rest)):
            return False
        for day in days:
            self._count(person, day, line.pop(day).name, -1)
        return True
