"""On small random problems, the solver must find the best of all plans that the check accepts, or there is none.

The model and the check are written apart, so this tests each against the other.
"""

import random
from decimal import Decimal
from itertools import permutations, product

import pytest

from optimizer.kinds import KINDS
from optimizer.kinds.assignment.problem import Assigned, AssignmentPlan
from optimizer.kinds.common.schemas import PairConstraint
from optimizer.kinds.rostering.problem import Duty, Roster
from optimizer.kinds.routing import exact
from optimizer.kinds.routing.problem import Route, Routes
from optimizer.kinds.scheduling.problem import Schedule, Slot
from tests.optimizer.kinds.in_process import solved

CASES = 60


class Dice(random.Random):
    def maybe(self, value, chance=0.3):
        return value if self.random() < chance else None

    def money(self, low=0, high=9):
        return self.choice([self.randint(low, high), Decimal(self.randint(low * 100, high * 100)) / 100])

    def some(self, items, chance=0.3):
        return [item for item in items if self.random() < chance]

    def matrix(self, rows, columns, cell):
        return [[cell() for _ in columns] for _ in rows]


def assignment(dice):
    resources = list("ABCD"[: dice.randint(1, 4)])
    tasks = list("wxyz"[: dice.choice([len(resources), dice.randint(1, 4)])])
    data = {
        "resources": resources,
        "tasks": tasks,
        "costs": dice.matrix(resources, tasks, lambda: dice.maybe(dice.money(-5), 0.85)),
        "capacities": dice.maybe([dice.money(0, 5) for _ in resources], 0.6),
        "objective": dice.choice(["minimize", "maximize"]),
        "unassigned_costs": dice.maybe([dice.maybe(dice.money(), 0.6) for _ in tasks]),
        "pins": [{"task": task, "resource": dice.choice(resources)} for task in dice.some(tasks, 0.1)],
    }
    if data["capacities"]:
        alike = [[dice.randint(0, 2)] * len(tasks) for _ in resources]
        data["demands"] = dice.choice([None, alike, *[dice.matrix(resources, tasks, lambda: dice.money(0, 3))] * 2])
    choices = product([None, *resources], repeat=len(tasks))
    return data, (AssignmentPlan([Assigned(*p) for p in zip(c, tasks, strict=True) if p[0]]) for c in choices)


def scheduling(dice):
    unit, names, tasks = dice.choice([1, Decimal("0.25")]), ["a", "b", "c"], []
    for index, name in enumerate(names):
        machines = dice.choice([[], ["M"], ["M"], ["N"], ["M", "N"]])
        tasks.append(
            {
                "name": name,
                "duration": unit * dice.choice([0, 1, 1, 2, 2]),
                "machines": machines,
                "durations": [{"machine": m, "duration": unit * dice.randint(0, 2)} for m in dice.some(machines)],
                "uses": dice.some([{"resource": "crew", "amount": dice.choice([1, 1, 2, Decimal("1.5"), 3])}], 0.5),
                "after": dice.some(names[:index]),
                "release": dice.maybe(unit),
                "deadline": dice.maybe(unit * dice.randint(1, 5)),
                "due": unit * dice.randint(0, 3),
                "weight": dice.randint(0, 3),
            }
        )
    data = {
        "tasks": tasks,
        "machines": [{"name": "M"}, {"name": "N"}],
        "resources": [{"name": "crew", "capacity": Decimal("2.5")}],
        "objective": dice.choice(["makespan", "lateness"]),
        "pins": [
            {"task": name, dice.choice(["start", "end"]): unit * dice.randint(0, 2), "machine": dice.maybe("M")}
            for name in dice.some(names, 0.12)
        ],
    }
    slots = [[Slot(t["name"], unit * s, None, m) for s in range(7) for m in t["machines"] or [None]] for t in tasks]
    return data, (Schedule(list(choice)) for choice in product(*slots))


def rostering(dice):
    people, length, shifts = dice.choice([("AB", 3, "EL"), ("A", 6, "EL"), ("AB", 5, "E"), ("ABC", 3, "E")])
    days = list("123456"[:length])
    data = {
        "days": days,
        "weekends": [days[:1], days[-2:]],
        "min_rest_minutes": dice.maybe(dice.choice([600, 1500]), 0.2),
        "shifts": [
            {
                "name": shift,
                "start": dice.choice(["06:00", "22:00"]),
                "minutes": dice.choice([240, 480, 600]),
                "skills": dice.some(["first aid"], 0.2),
                "not_followed_by": dice.some(shifts, 0.15),
            }
            for shift in shifts
        ],
        "people": [person(dice, name, days, shifts) for name in people],
        "cover": [
            {
                "shift": shift,
                "day": day,
                "skill": dice.maybe("first aid", 0.2),
                "required": dice.choice([0, 1, 1, 2]),
                "max": dice.maybe(1, 0.2),
                "under_cost": dice.maybe(dice.money(), 0.85),
                "over_cost": dice.maybe(dice.money()),
            }
            for shift, day in dice.some(product(shifts, [None, *days]), 0.5)
        ],
        "wishes": [
            {"person": who, "day": day, "shift": dice.maybe("E"), "work": dice.random() < 0.5, "weight": dice.money()}
            for who, day in dice.some(product(people, days), 0.5)
        ],
        "pins": [{"person": "A", "day": day, "shift": dice.maybe("E", 0.5)} for day in dice.some(days, 0.1)],
    }
    cells = [[None, *(Duty(who, day, shift) for shift in shifts)] for who in people for day in days]
    return data, (Roster([duty for duty in choice if duty]) for choice in product(*cells))


def person(dice, name, days, shifts):
    limits = ["min_shifts", "max_shifts", "max_consecutive_days", "min_consecutive_days", "min_consecutive_days_off"]
    return {limit: dice.randint(1, 3) for limit in dice.some(limits)} | {
        "name": name,
        "skills": dice.some(["first aid"], 0.7),
        "days_off": dice.some(days, 0.1),
        "min_minutes": dice.maybe(600, 0.2),
        "max_minutes": dice.maybe(1100),
        "max_weekends": dice.maybe(dice.randint(0, 1)),
        "shift_limits": [{"shift": shift, "max": dice.randint(0, 2)} for shift in dice.some(shifts, 0.2)],
    }


def routing(dice):
    names, places = list("wxyz"[: dice.randint(2, 4)]), range(6)
    size = places[: 2 + len(names)]
    data = {
        "depots": [{"name": name, "x": dice.money(), "y": dice.money()} for name in "DE"],
        "stops": [
            {
                "name": name,
                "x": dice.money(),
                "y": dice.money(),
                "demand": dice.money(0, 5),
                "service": dice.maybe(dice.money(0, 3)),
                "earliest": dice.maybe(dice.money(0, 6)),
                "latest": dice.maybe(dice.money(6, 15), 0.5),
            }
            for name in names
        ],
        "vehicles": [
            {
                "name": name,
                "count": count,
                "capacity": dice.maybe(dice.money(3, 10), 0.8),
                "depot": dice.maybe("E"),
                "end_depot": dice.maybe("D"),
                "earliest": dice.maybe(2),
                "latest": dice.maybe(dice.money(10, 30)),
                "fixed_cost": dice.maybe(dice.money()),
            }
            for name, count in dice.choice([[("V", 2)], [("V", 1), ("W", 1)]])
        ],
        "distances": dice.maybe(dice.matrix(size, size, dice.money), 0.5),
        "durations": dice.maybe(dice.matrix(size, size, dice.money)),
        "speed": dice.maybe(Decimal("1.3")),
        "decimals": dice.randint(0, 3),
    }
    first, second = data["vehicles"][0]["name"], data["vehicles"][-1]["name"]
    splits = product(map(list, permutations(names)), range(len(names) + 1))
    return data, (Routes([Route(first, order[:cut]), Route(second, order[cut:])]) for order, cut in splits)


def case(make, seed):
    """A problem, its verdicts, and the best objective of all its plans, if it has any."""
    kind, dice = KINDS[make.__name__], Dice(seed)
    data, plans = make(dice)
    problem = kind.read(data)
    constraints = [
        PairConstraint(pair.who, pair.what, dice.random() < 0.7, dice.maybe(dice.money(-3), 0.7), [f"R{index}"])
        for index, pair in enumerate(dice.some(kind.pairs(problem), dice.choice([0, 0.5])))
    ]
    problem = kind.apply(problem, constraints)
    costs = [result.objective for plan in plans if not (result := kind.check(problem, plan)).violations]
    return data, constraints, (max if kind.maximizes(problem) else min)(costs, default=None)


@pytest.mark.parametrize("make", [assignment, scheduling, rostering, routing])
def test_the_solver_agrees_with_brute_force(make):
    statuses = set()
    for seed in range(CASES):
        data, constraints, best = case(make, seed)
        outcome = solved(make.__name__, data, constraints)
        assert (outcome.status, outcome.objective) == ("infeasible" if best is None else "optimal", best), seed
        if best is None:
            assert outcome.conflict.names, seed
            assert set(outcome.conflict.rules) <= {v.rules[0] for v in constraints if not v.allowed}, seed
        statuses.add(outcome.status)
    assert statuses == {"optimal", "infeasible"}


@pytest.mark.slow
def test_pyvrp_is_given_the_same_problem_as_the_exact_search(monkeypatch):
    monkeypatch.setattr(exact, "within_reach", lambda network: False)
    monkeypatch.setattr("optimizer.kinds.routing.heuristic._PATIENCE", 1)
    for seed in range(CASES // 2):
        data, constraints, best = case(routing, seed)
        outcome = solved("routing", data, constraints)
        assert outcome.objective == best, seed
        assert outcome.status in (("infeasible", "timed_out") if best is None else ("feasible",)), seed
