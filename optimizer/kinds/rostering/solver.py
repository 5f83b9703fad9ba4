"""Rostering for CP-SAT: a flag for each person, day and shift."""

from collections.abc import Sequence

from ortools.sat.python.cp_model import LinearExpr, LinearExprT

from optimizer.kinds.common import sat
from optimizer.kinds.common.numbers import Scale
from optimizer.kinds.common.search import Search
from optimizer.kinds.common.wording import counted
from optimizer.kinds.rostering.lines import LineModel, clashes
from optimizer.kinds.rostering.problem import Cover, Roster, Rostering
from optimizer.kinds.rostering.surplus import trim


def solve(problem: Rostering, search: Search[Roster]) -> None:
    sat.optimize(_RosterModel(problem), search)


class _RosterModel(sat.Model[Roster]):
    # The full linear relaxation of a roster is nearly exact, and by default few cores would not get to it.
    subsolvers = ("max_lp", "core", "quick_restart", "reduced_costs")

    def __init__(self, problem: Rostering) -> None:
        super().__init__(Scale(*problem.cost_rows()))
        self.problem = problem
        self.lines: dict[str, LineModel] = {}

    def constrain(self) -> None:
        problem, forbidden = self.problem, clashes(self.problem)
        self.lines = {person.name: LineModel(self, problem, person) for person in problem.people}
        for day, cover in problem.daily_cover():
            self._cover(day, cover)
        for line in self.lines.values():
            line.constrain(forbidden)
        for pin in problem.pins:
            text = f"{pin.person} is pinned to {pin.shift or 'a free day'} on {pin.day}."
            flag = self.lines[pin.person].flag(pin.day, pin.shift)
            reason = self.because(text, [pin.person, pin.day, *([pin.shift] if pin.shift else [])])
            self.sat.add(flag == int(pin.shift is not None)).only_enforce_if(reason)

    def _present(self, day: str, cover: Cover) -> LinearExpr:
        lines = [line for line in self.lines.values() if cover.skill is None or cover.skill in line.person.skills]
        return LinearExpr.sum([line.flag(day, cover.shift) for line in lines])

    def _cover(self, day: str, cover: Cover) -> None:
        names, skill = [cover.shift, day], f" with the skill {cover.skill}" if cover.skill else ""
        if cover.under_cost is None and cover.required:
            able = sum(cover.skill is None or cover.skill in person.skills for person in self.problem.people)
            needed = counted(cover.required, "person", "people")
            text = f"{cover.shift} on {day} needs {needed}{skill}, of {able} in all."
            self.sat.add(self._present(day, cover) >= cover.required).only_enforce_if(self.because(text, names))
        if cover.max is not None:
            text = f"{cover.shift} on {day} may have at most {counted(cover.max, 'person', 'people')}{skill}."
            self.sat.add(self._present(day, cover) <= cover.max).only_enforce_if(self.because(text, names))

    def objective(self) -> LinearExpr:
        problem, to_int = self.problem, self.scale.to_int
        terms: list[LinearExprT] = []
        for day, cover in problem.daily_cover():
            if cover.under_cost or cover.over_cost:
                under = self.sat.new_int_var(0, 0 if cover.under_cost is None else cover.required, "")
                over = self.sat.new_int_var(0, max(0, len(problem.people) - cover.required), "")
                self.sat.add(self._present(day, cover) + under - over == cover.required)
                terms += [to_int(cover.under_cost or 0) * under, to_int(cover.over_cost) * over]
        for wish in problem.wishes:
            flag = self.lines[wish.person].flag(wish.day, wish.shift)
            terms.append(to_int(wish.weight) * (1 - flag if wish.work else flag))
        for (person, shift), cost in problem.rule_costs.items():
            terms += [to_int(cost) * self.lines[person].flag(day, shift) for day in problem.days]
        return LinearExpr.sum(terms)

    def plan(self, values: Sequence[int]) -> Roster:
        return trim(self.problem, {name: line.worked(values) for name, line in self.lines.items()})
