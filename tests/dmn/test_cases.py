import pytest

import dmn
from dmn.cases import run_cases
from dmn.document import Case
from tests.rules import payments


def run(*cases):
    return run_cases(dmn.Model(payments(cases=list(cases))))


def test_passing_cases_and_the_rules_that_none_reaches():
    found = run(Case(name="a", facts={"amount": "200"}, result='{pay: 200.0, verdict: "zebra"}', held=True))
    assert ([result.passed for result in found.results], found.problems) == ([True], [])
    assert found.unreached == {"payment": ["broken", "refuses"]}
    assert run().unreached == {}


@pytest.mark.parametrize(
    ("facts", "result", "held", "field", "message"),
    [
        ({"amount": "5"}, '{verdict: "zebra", pay: 6}', None, "result", "`pay` is 5, but should be 6."),
        ({"amount": "5"}, '{verdict: "zebra", pay: "5"}', None, "result", '`pay` is 5, but should be "5".'),
        ({"amount": "5"}, '{verdict: "zebra", pay: 5}', True, "held", "should be held"),
        ({"amount": "13"}, "null", None, "result", "ends in an error"),
        ({"amount": "5"}, "{", None, "result", "cannot be read"),
        ({"amount": "five"}, "null", None, "facts", "`amount` cannot be read"),
        ({"amount": "5", "amont": "5"}, "null", None, "facts", "not a known fact"),
        ({}, "null", None, "facts", "required"),
    ],
)
def test_a_failing_case_is_a_located_error(facts, result, held, field, message):
    [problem] = run(Case(name="a", facts=facts, result=result, held=held)).problems
    assert (problem.place, problem.severity) == (dmn.Place(case=0, field=field), "error")
    assert message in problem.message


def test_a_broken_model_is_not_blamed_on_its_cases():
    found = run_cases(dmn.Model(payments(limit="(", cases=[Case(name="a")])))
    assert ([result.passed for result in found.results], found.problems, found.unreached) == ([False], [], {})
