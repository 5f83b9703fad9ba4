"""What the answers say: conflicts, violations, and plans that a person would accept."""

import random
from decimal import Decimal

import numpy as np
import pytest
from ortools.graph.python import linear_sum_assignment

from benchmarks.optimizer_instances import instances
from optimizer.kinds import KINDS
from optimizer.kinds.common.schemas import PairConstraint
from tests.optimizer.kinds.in_process import checked, solved

SHUTTLES, SHOP, WARD, BAKERY = (KINDS[name].example() for name in ("assignment", "scheduling", "rostering", "routing"))


def test_the_shuttles_beat_the_greedy_plan():
    outcome = solved("assignment", SHUTTLES)
    assert (outcome.objective, outcome.bound, outcome.greedy) == (20, 20, 21)
    assert [entry.task for entry in outcome.plan.assignments] == ["Dorms", "Library", "North gate"]


@pytest.mark.parametrize("seed", range(8))
def test_searching_the_promising_pairs_first_loses_no_optimum(seed, monkeypatch):
    dice, resources, tasks = random.Random(seed), list("ABCDE"), list("nopqrstuvwxyz")
    demands = [[dice.randint(1, 40) for _ in tasks] for _ in resources]
    costs = [[50 - demand + dice.randint(-9, 9) for demand in row] for row in demands]
    data = {"resources": resources, "tasks": tasks, "costs": costs, "demands": demands, "capacities": [40] * 5}
    data["objective"] = dice.choice(["minimize", "minimize", "maximize"])
    in_rounds = solved("assignment", data)
    monkeypatch.setattr("optimizer.kinds.assignment.lagrangian.lower_bounds", lambda _: np.full((6, 13), -(10**6)))
    at_once = solved("assignment", data)
    assert (in_rounds.status, in_rounds.objective) == ("optimal", at_once.objective)


def test_decimal_costs_are_exact():
    costs = [[Decimal("0.1"), Decimal("999.999999999")], [5, Decimal("0.200000001")]]
    outcome = solved("assignment", {"resources": ["A", "B"], "tasks": ["x", "y"], "costs": costs})
    assert outcome.objective == Decimal("0.300000001")


@pytest.mark.parametrize("cell", [lambda r, t: 0, lambda r, t: r * t, lambda r, t: 50 * t, lambda r, t: 10**12 - 99])
def test_a_large_assignment_equals_the_bare_solver(cell):
    dice, size = random.Random(1), 150
    costs = [[cell(row, task) + dice.randrange(99) for task in range(size)] for row in range(size)]
    bare = linear_sum_assignment.SimpleLinearSumAssignment()
    for row in range(size):
        for task in range(size):
            bare.add_arc_with_cost(row, task, costs[row][task])
    assert bare.solve() == bare.OPTIMAL
    names = list(map(str, range(size)))
    outcome = solved("assignment", {"resources": names, "tasks": names, "costs": costs})
    assert (outcome.status, outcome.objective) == ("optimal", bare.optimal_cost())


@pytest.mark.parametrize("name", ["assignment", "scheduling", "rostering"])
def test_entries_of_a_plan_serve_as_pins(name):
    kind = KINDS[name]
    first = solved(name, kind.example())
    field = "tasks" if name == "scheduling" else "assignments"
    kept = getattr(first.plan, field)[:2]
    again = solved(name, kind.example() | {"pins": [{f: getattr(e, f) for f in e.__struct_fields__} for e in kept]})
    assert again.objective == first.objective
    assert set(kept) <= set(getattr(again.plan, field))


def test_an_assignment_conflict_names_the_few_and_cites_the_rule():
    data = {"resources": ["Ana", "Ben", "Cy", "Di"], "tasks": ["weld", "cut", "grind", "file"]}
    bans = [PairConstraint(who, what, False, rules=["R2"]) for who in ("Cy", "Di") for what in ("weld", "cut", "grind")]
    conflict = solved("assignment", data, bans).conflict
    assert conflict.reasons == [
        "Ana and Ben are the only ones allowed on weld, cut and grind (rule R2).",
        "Ana and Ben can take only 2 of these 3 tasks.",
    ]
    assert (conflict.names, conflict.rules) == (["Ana", "Ben", "weld", "cut", "grind"], ["R2"])


def test_a_conflict_of_sizes_leaves_out_what_has_no_part_in_it():
    data = {
        "resources": ["Van", "Bike"],
        "tasks": ["sofa", "bed", "letter"],
        "costs": [[1, 1, 1], [None, None, 1]],
        "capacities": [10, 1],
        "demands": [[6, 7, 1], [1, 1, 1]],
    }
    assert solved("assignment", data).conflict.reasons == [
        "Van is the only one allowed on sofa. It takes 6.",
        "Van is the only one allowed on bed. It takes 7.",
        "Van has a capacity of 10.",
    ]


def test_a_scheduling_conflict_is_small():
    tasks = [task | {"deadline": 100} if task["name"] == "Cut catalogue" else task for task in SHOP["tasks"]]
    assert solved("scheduling", SHOP | {"tasks": tasks}).conflict.reasons == [
        "Cut catalogue takes 30 and must end by 100.",
        "Print catalogue takes 90 and must end before Cut catalogue starts.",
    ]


def test_a_rostering_conflict_is_small_and_cites_the_rule():
    conflict = solved(
        "rostering", WARD, [PairConstraint(w, "Night", False, rules=["R7"]) for w in ("Ben", "Chloe")]
    ).conflict
    assert "Ben may not work Night (rule R7)." in conflict.reasons
    assert conflict.rules == ["R7"]
    assert len(conflict.reasons) <= 12


def test_a_roster_has_no_shifts_that_nothing_calls_for():
    data = {
        "days": ["Mon", "Tue", "Wed"],
        "shifts": [{"name": "Day"}, {"name": "Night"}],
        "people": [{"name": name} for name in "ABCD"],
        "cover": [{"shift": "Day", "required": 2}],
    }
    assert [duty.shift for duty in solved("rostering", data).plan.assignments] == ["Day"] * 6


def fleet(demands, count, capacity, **stop):
    stops = [{"name": f"s{i}", "x": 3, "y": 4, "demand": demand} | stop for i, demand in enumerate(demands)]
    vehicles = [{"name": "Van", "count": count, "capacity": capacity}]
    return {"depots": [{"name": "D", "x": 0, "y": 0}], "stops": stops, "vehicles": vehicles, "time_limit": 1}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (fleet([1, 12], 2, 10), "s1 cannot be served: Van can carry 10, and it needs 12."),
        (fleet([1], 1, 9, latest=4), "s0 cannot be served: Van cannot be there before 5, and its latest time is 4."),
        (fleet([1, 9, 9, 9], 2, 10), "s1, s2 and s3 need 27 in all."),
        (fleet([6, 6, 6, 1], 2, 10), "No two of s0, s1 and s2 can share a route, because of their demands."),
        (fleet([4, 4, 4, 4, 4, 0], 2, 10), "2 vehicles cannot serve all of s0, s1, s2, s3 and s4."),
    ],
)
def test_routing_names_the_stops_that_cannot_be_served(data, reason):
    outcome = solved("routing", data)
    assert (outcome.status, outcome.conflict.reasons[0]) == ("infeasible", reason)


def test_routing_without_a_proof_does_not_claim_one():
    outcome = solved("routing", fleet([4] * 15, 7, 10))
    assert (outcome.status, outcome.conflict.proved, len(outcome.conflict.names)) == ("timed_out", False, 1)


def test_distances_on_the_globe_are_in_kilometres():
    data = {
        "depots": [{"name": "Equator", "latitude": 0, "longitude": 180}],
        "stops": [{"name": "East", "latitude": 0, "longitude": -179}],
        "vehicles": [{"name": "Boat"}],
    }
    assert solved("routing", data).objective == 2 * Decimal("111.195")


def test_the_check_of_an_assignment():
    entries = [("S1", "Dorms", 5), ("S1", "Library", None), ("S9", "Dorms", None)]
    plan = {"assignments": [dict(zip(("resource", "task", "cost"), entry, strict=True)) for entry in entries]}
    result = checked("assignment", SHUTTLES, plan, [PairConstraint("S1", "Library", False, rules=["R1"])])
    assert result.violations == [
        "S1 on Dorms costs 7, not 5.",
        "S1 is not allowed on Library (rule R1).",
        "There is no resource named S9.",
        "S1 is given 2, over a capacity of 1.",
        "North gate is not assigned.",
        "Dorms is assigned 2 times.",
    ]


def test_the_check_of_a_schedule():
    slots = [
        {"task": "Print catalogue", "start": 0},
        {"task": "Print flyers", "start": 10, "machine": "Offset press", "end": 20},
        {"task": "Cut flyers", "start": 40},
    ]
    assert checked(
        "scheduling", SHOP | {"tasks": SHOP["tasks"][:1] + SHOP["tasks"][3:6]}, {"tasks": slots}
    ).violations == [
        "Print flyers starts at 10, so it ends at 50, not 20.",
        "Print report is not scheduled.",
        "Cut flyers starts at 40, before Print flyers ends at 50.",
        "Print catalogue and Print flyers overlap on Offset press at 10.",
        "At 40, Operators has 3 in use by Print catalogue, Print flyers and Cut flyers, over its 2.",
    ]


def test_the_check_of_a_roster():
    duties = [("Ana", "Tue", "Night"), ("Ana", "Wed", "Late"), ("Ana", "Wed", "Early"), ("Dev", "Mon", "Night")]
    plan = {"assignments": [dict(zip(("person", "day", "shift"), duty, strict=True)) for duty in duties]}
    result = checked("rostering", WARD, plan)
    assert result.objective == 5 * 2 * 20 + 1
    assert {
        "Ana has more than one shift on Wed.",
        "Ana works on Wed, which is a day off.",
        "Ana has 480 minutes of rest between Night on Tue and Late on Wed, which is too little.",
        "Dev works Night on Mon without the skill senior.",
        "Ben works 0 shifts, under the minimum of 4.",
        "Late on Mon has 0 people, but needs 1.",
    } <= set(result.violations)


def test_the_check_of_routes():
    routes = [
        {"vehicle": "Van", "stops": ["s0", "s1"], "distance": 9},
        {"vehicle": "Van", "stops": ["s0"], "times": [4]},
    ]
    result = checked("routing", fleet([6, 6, 1], 1, 10, service=2, latest=6), {"routes": routes})
    assert result.objective == 20
    assert result.violations == [
        "Van carries 12, over its capacity of 10.",
        "The distance of Van is 10, not 9.",
        "Van serves s1 at 7, after its latest time of 6.",
        "Van cannot start at s0 before 5, but the plan has 4.",
        "Van drives 2 routes, but can drive only 1.",
        "s0 is visited 2 times.",
        "s2 is not visited.",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a05100", "ft06", "Instance1", "A-n32-k5"])
def test_the_easy_public_instances_reach_their_known_optimum(shared_data, name):
    instance = next(found for found in instances(shared_data / "optimizer") if found.name == name)
    assert solved(instance.kind, instance.problem | {"time_limit": 30}).objective == instance.best
