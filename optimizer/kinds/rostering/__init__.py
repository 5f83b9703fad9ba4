"""Who works which shift on which day."""

from collections.abc import Iterator

from optimizer.kinds.common.kind import Kind, Pair, Row, attributes
from optimizer.kinds.rostering import check
from optimizer.kinds.rostering.problem import Roster, Rostering, find_faults


class RosteringKind(Kind[Rostering, Roster]):
    name = "rostering"
    description = (
        "Decide who works which shift on each day. The roster covers the shifts, respects skills, days off, rest and "
        "limits on hours and on runs of days, and grants as many weighted wishes as it can."
    )
    who, what = "person", "shift"
    problem_type, plan_type = Rostering, Roster
    example_file = "ward.json"
    faults = staticmethod(find_faults)
    find_violations = staticmethod(check.find_violations)

    def pairs(self, problem: Rostering) -> Iterator[Pair]:
        shifts = [(shift, attributes(shift)) for shift in problem.shifts]
        for person in problem.people:
            facts = attributes(person)
            for shift, shift_facts in shifts:
                if not person.lacks(shift):
                    yield Pair(person.name, shift.name, facts, shift_facts)

    def rows(self, problem: Rostering, plan: Roster) -> list[Row]:
        shifts = {(duty.person, duty.day): duty.shift for duty in plan.assignments}
        rows: list[Row] = [["person", *problem.days]]
        for person in problem.people:
            rows.append([person.name, *(shifts.get((person.name, day)) for day in problem.days)])
        return rows
