import subprocess
import sys
from decimal import Decimal

import jsonschema
import pytest

from dmn import jsontext
from optimizer.kinds import KINDS
from optimizer.kinds.common.schemas import PairConstraint
from optimizer.kinds.common.validation import InvalidInput
from tests.data import ROOT
from tests.optimizer.kinds.in_process import solved

SHUTTLES = KINDS["assignment"].example()


def faults(name, data):
    with pytest.raises(InvalidInput) as raised:
        KINDS[name].read(data)
    return {fault.pointer: fault.detail for fault in raised.value.faults}


def test_a_solvers_process_does_not_load_the_engine():
    code = "import sys, optimizer.kinds.child; sys.exit('dmn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_web_process_loads_no_solver():
    heavy = "{'numpy', 'ortools', 'pyvrp', 'django'}"
    code = f"import sys, optimizer.solving; sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.parametrize(
    ("name", "objective"), [("assignment", 20), ("scheduling", 215), ("rostering", 1), ("routing", Decimal("50.4"))]
)
def test_each_example_and_its_plan_fit_the_schemas_and_survive_storage(name, objective):
    kind = KINDS[name]
    problem, outcome = kind.read(kind.example()), solved(name, kind.example())
    assert (outcome.status, outcome.objective) == ("optimal", objective)
    plan = jsontext.restore(jsontext.write(outcome.plan))
    jsonschema.validate(kind.example(), kind.problem_schema())
    jsonschema.validate(plan, kind.plan_schema())
    assert b"$ref" not in jsontext.write(kind.problem_schema())
    assert kind.read_plan(plan) == kind.restore_plan(jsontext.write(plan)) == outcome.plan
    ruled = kind.apply(
        problem, [PairConstraint(pair.who, pair.what, cost=Decimal("0.5")) for pair in kind.pairs(problem)]
    )
    assert kind.restore(jsontext.write(ruled)) == ruled
    header, *rows = kind.rows(problem, outcome.plan)
    assert {len(row) for row in rows} == {len(header)}


def test_all_faults_come_at_once():
    data = {
        "resources": ["S1", "S2", "S1"],
        "tasks": ["a", "b"],
        "costs": [[1, float("nan")], [1], ["2", Decimal("1e400")]],
        "capacity": [1, 1, 1],
        "pins": [{"resource": "S22", "task": "a"}, {"task": "b"}],
        "task_attributes": {"a/b": {}},
        "time_limit": 0,
    }
    assert faults("assignment", data) == {
        "/resources/2": "`S1` is given twice. Each may appear once.",
        "/costs/0/1": "Expected a finite number, not NaN.",
        "/costs/1": "Expected 2 values, one for each task, but found 1.",
        "/costs/2/0": 'Expected a number, not "2".',
        "/costs/2/1": "This is too large. The limit is 1,000,000,000,000.",
        "/capacity": "There is no field `capacity`. Did you mean `capacities`?",
        "/pins/0/resource": "There is no resource named `S22`. Did you mean `S2`?",
        "/pins/1/resource": "`resource` is required.",
        "/task_attributes/a~1b": "There is no task named `a/b`.",
        "/time_limit": "This must be more than 0.",
    }


@pytest.mark.parametrize(
    "cell", [True, Decimal("NaN"), Decimal("-Infinity"), 10**30, Decimal("1e-999999999"), Decimal("0.1234567891"), []]
)
def test_the_quick_way_through_a_matrix_misses_no_bad_cell(cell):
    assert list(faults("assignment", SHUTTLES | {"costs": [[6, None, cell], [1, 2, 3], [1, 2, 3]]})) == ["/costs/0/2"]


def places(value, at=()):
    yield at
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from places(item, (*at, key))


def replaced(value, at, new):
    if not at:
        return new
    copy = value.copy()
    copy[at[0]] = replaced(value[at[0]], at[1:], new)
    return copy


@pytest.mark.parametrize("name", KINDS)
def test_any_value_in_any_place_is_read_or_refused_with_a_reason(name):
    kind, refusals = KINDS[name], []
    for at, odd in ((at, odd) for at in places(kind.example()) for odd in (None, "", "?", -1, 10**12, [], [[]], {})):
        try:
            kind.read(replaced(kind.example(), at, odd))
        except InvalidInput as faulty:
            refusals.append(faulty.faults)
    assert refusals
    assert all(found and all(fault.detail for fault in found) for found in refusals)


@pytest.mark.parametrize(
    ("name", "change", "pointer", "words"),
    [
        ("assignment", {"costs": None}, "/costs", "unless a rule set"),
        ("assignment", {"verdicts": []}, "/verdicts", "no field"),
        ("assignment", {"tasks": ["t"] * 20_001}, "/tasks", "The limit is 20,000"),
        ("assignment", {"costs": [[10**9, Decimal("0.00001"), 1]] * 3}, "/costs", "12 digits"),
        ("scheduling", {"tasks": [{"name": "a", "duration": 1, "after": ["a"]}]}, "/tasks/0/after", "circle"),
        ("scheduling", {"objective": "lateness"}, "/objective", "`due`"),
        ("scheduling", {"machines": []}, "/tasks/0/machines/0", "no machine named"),
        ("rostering", {"shifts": [{"name": "Early"}]}, "/shifts/0/start", "`min_rest_minutes` needs"),
        ("rostering", {"shifts": [{"name": "Early", "start": "6am"}]}, "/shifts/0/start", "like 07:30"),
        ("rostering", {"people": [{"name": "Ana", "max_weekends": 1}]}, "/weekends", "which days"),
        ("rostering", {"cover": [{"shift": "Late", "required": Decimal("1.5")}]}, "/cover/0/required", "whole"),
        ("routing", {"distances": [[0, 1], [1, 0]]}, "/distances", "Expected 9 rows"),
        ("routing", {"stops": [{"name": "a", "latitude": 1, "longitude": 2}]}, "/stops/0/x", "every place"),
        ("routing", {"pins": []}, "/pins", "no field"),
    ],
)
def test_a_fault_is_located_and_named(name, change, pointer, words):
    assert words in faults(name, KINDS[name].example() | change)[pointer]


def test_numbers_may_be_spelled_in_any_way():
    costs = [[Decimal("6.000000000000"), Decimal("0.7e1"), 9.0], [8, 11, 6], [7, 9, 13]]
    assert solved("assignment", SHUTTLES | {"costs": costs, "capacities": None}).objective == 20


def test_a_rule_sets_cost_is_held_to_the_same_limits():
    kind = KINDS["assignment"]
    with pytest.raises(InvalidInput, match=r"cost for S1 and Dorms \(rule R2\) cannot be used. .* round it"):
        kind.apply(kind.read(SHUTTLES), [PairConstraint("S1", "Dorms", cost=Decimal(1) / 3, rules=["R2"])])


def test_a_stored_problem_keeps_its_constraints_under_the_key_of_earlier_releases():
    kind, stored = KINDS["assignment"], SHUTTLES | {"verdicts": [["S1", "Dorms", False, None, ["R1"]]]}
    problem = kind.restore(jsontext.write(stored))
    assert problem.constraints == [PairConstraint("S1", "Dorms", False, rules=["R1"])]
    assert jsontext.read(jsontext.write(problem)) == stored
