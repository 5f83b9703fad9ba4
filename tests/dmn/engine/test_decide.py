"""One whole call, and the limit on steps by which a server tells a slow one early."""

from datetime import UTC, datetime

import pytest

from dmn.document import Hold
from dmn.step_limit import StepLimit, TooSlow
from tests.dmn.engine.build import fact, literal, model, table

NOW = datetime(2024, 3, 1, tzinfo=UTC)
LOOP = "count(for i in 1..n return i)"


def test_a_call_gives_its_outcome_and_its_holds_at_one_moment():
    holds = [Hold(when="result > 5"), Hold(when="today().month = 3")]
    compiled = model(fact("n", "number"), literal("Share", "12 / n + today().month"), holds=holds)
    outcome, fired = compiled.decide({"n": 2}, NOW)
    assert (outcome.result, [hold.index for hold in fired]) == (9, [0, 1])
    assert compiled.decide({"n": 12}, NOW.replace(month=4))[1] == []


def test_an_outcome_with_errors_has_no_holds():
    compiled = model(fact("n", "number"), literal("Share", "12 / n"), holds=[Hold(when="true")])
    outcome, fired = compiled.decide({"n": 0}, NOW)
    assert ([error.code for error in outcome.errors], fired) == (["division_by_zero"], [])


SLOW = {
    "a loop": lambda: model(fact("n"), literal("D", LOOP)),
    "a hold": lambda: model(fact("n"), literal("D", "n"), holds=[Hold(when=f"{LOOP} > 0")]),
    "a cell": lambda: model(fact("n"), table(["n"], [[f"{LOOP} > 0", "1"]])),
    "allowed values": lambda: model(fact("n", allowed="count(for i in 1..? return i) > 0"), literal("D", "n")),
    "a pattern": lambda: model(fact("n"), literal("D", f'matches("{"ab" * 400}", "^(a|b)*c")')),
    "many matching rules": lambda: model(fact("n"), table(["n"], [["-", "n"]] * 1_000, policy="COLLECT")),
    "a long expression": lambda: model(fact("n"), literal("D", " and ".join(["n > 0"] * 1_000))),
}


@pytest.mark.parametrize("slow", SLOW)
def test_a_step_limit_stops_slow_work_and_changes_no_answer(slow):
    compiled = SLOW[slow]()
    expected = compiled.decide({"n": 2_000}, NOW)
    assert expected[0].errors == []
    with pytest.raises(TooSlow), StepLimit(1_000):
        compiled.decide({"n": 2_000}, NOW)
    with StepLimit(100_000):
        assert compiled.decide({"n": 2_000}, NOW) == expected
    assert compiled.decide({"n": 2_000}, NOW) == expected


def test_all_work_within_a_step_limit_shares_it():
    compiled = model(fact("xs", "list<number>"), literal("D", "xs[1]"))
    with StepLimit(1_000):
        compiled.signature().read({"xs": [1] * 500})
        with pytest.raises(TooSlow):
            compiled.signature().read({"xs": [1] * 500})
