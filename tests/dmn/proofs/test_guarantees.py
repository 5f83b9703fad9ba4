import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import dmn
from dmn.analysis import proofs as p
from dmn.document import Context, Decision, Entry, Function, KnowledgeModel, LiteralExpression, Variable
from tests.dmn.proofs.models import fact, formula, model, run

REFUND = Path(__file__).parents[3] / "examples" / "refund.dmn"
AMOUNT = [fact("amount", allowed="> 0")]


def verdict(*arguments, **parts):
    [only] = p.prove_guarantees(formula(*arguments, **parts))
    return only


def test_the_demos_guarantee_is_proved_without_z3_in_this_process():
    code = f"""if True:
        import sys, dmn
        from dmn.analysis.proofs import prove_guarantees
        print([one.status for one in prove_guarantees(dmn.load({str(REFUND)!r}))], "z3" in sys.modules)"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("['proved'] False\n", "")


def test_a_payout_that_escapes_its_hold_is_shown_in_round_numbers():
    definitions = dmn.load(REFUND).definitions
    definitions.holds[0].when = "result.payout > 100"
    refund = dmn.Model(definitions)
    [found] = p.prove_guarantees(refund)
    _, outcome, held = run(refund, found.example)
    assert (found.status, held) == ("refuted", False)
    assert outcome.result["payout"] in range(1, 101)
    assert found.rules == [rule.id for rule in outcome.rules]
    assert "it is not held" in found.message


@pytest.mark.parametrize(
    ("text", "when", "then"),
    [
        ("amount * 0.9", "true", "result <= amount"),
        ("amount * 0.9", "amount > 1000", "result > 900"),
        ("amount * 0.1", "amount > 100", "result > 10"),
        ("amount - 5", "amount > 5", "result > 0"),
        ("amount / 3", "amount <= 30", "result <= 10"),
        ("amount * 0.15 + 2", "amount < 1000", "result <= 152"),
        ("decimal(amount * 0.19, 2)", "amount >= 100", "result >= 19"),
        ("amount * (if amount > 10 then 0.2 else 0.3)", "true", "result < amount"),
        ("amount * 1.19", "true", "result = 1.19 * amount"),
    ],
)
def test_what_survives_rounding_is_proved(text, when, then):
    assert verdict(text, AMOUNT, (when, then)).status == "proved"


@pytest.mark.parametrize(
    ("text", "when", "then"),
    [
        ("amount + 1", "true", "result > amount"),
        ("amount * 1.2", "amount > 900", "result > 1080"),
        ("amount / 3 * 3", "amount in [1..2]", "result = amount"),
    ],
)
def test_what_is_true_only_without_rounding_is_refuted(text, when, then):
    found = verdict(text, AMOUNT, (when, then))
    assert found.status == "refuted"
    assert "rounding to 34 digits" in found.message


def test_null_and_errors_break_a_guarantee_and_an_undecided_hold_holds():
    optional = [fact("amount", optional=True)]
    assert verdict("abs(amount)", optional, ("true", "result >= 0")).example == {"amount": None}
    assert verdict("1", optional, ("amount = null", "held"), holds=["amount > 5"]).status == "proved"
    failing = verdict("1 / (amount - 600)", AMOUNT, ("amount > 500", "held"), holds=["amount > 500"])
    assert failing.example == {"amount": 600}
    assert "the call fails" in failing.message


def test_a_cell_beyond_the_prover_stops_only_the_proofs_that_depend_on_it():
    facts = [*AMOUNT, fact("name", "string")]
    text = '{pay: amount, note: upper case(name) + "!"}'
    assert verdict(text, facts, ("amount > 9", "held"), holds=["result.pay > 5"]).status == "proved"
    assert verdict('matches(name, "a+")', facts, ("result", "held"), holds=["result"]).status == "proved"
    unsure = verdict(text, facts, ("true", 'result.note != ""'))
    assert (unsure.status, unsure.place.decision) == ("not_proved", "D")
    assert "It depends on D" in unsure.message


def test_contexts_and_knowledge_models_are_followed():
    body = LiteralExpression(id="b", text="min(x * 0.5, 100)")
    cap = KnowledgeModel(id="k", name="cap", logic=Function(id="f", parameters=[Variable(name="x")], body=body))
    entries = [Entry(name="half", logic=LiteralExpression(id="1", text="cap(amount)"))]
    entries.append(Entry(logic=LiteralExpression(id="2", text="half + 1")))
    decision = Decision(id="d", name="D", logic=Context(id="c", entries=entries))
    capped = model([decision], AMOUNT, ("true", "result <= 101"), ("true", "result < 101"), knowledge=[cap])
    assert [one.status for one in p.prove_guarantees(capped)] == ["proved", "refuted"]


def test_the_clock_may_show_any_time_unless_it_is_given():
    late = formula('today() > @"2030-01-01"', [], ("true", "not(result)"))
    assert p.prove_guarantees(late)[0].now.year >= 2030
    with p.Prover(late) as prover:
        assert prover.find(p.Gives(True), now=datetime(2026, 1, 1, tzinfo=UTC)).status == "none"


def test_near_gives_the_smallest_change():
    with p.Prover(formula("amount * 2 > 1000", AMOUNT)) as prover:
        assert prover.find(p.Gives(True), near={"amount": 240}).example == {"amount": Decimal("500.01")}
        assert prover.find(p.Gives(False), near={"amount": 9000}).example == {"amount": 500}


def test_when_time_runs_out_nothing_is_proved_and_the_next_proof_works():
    whole = [fact(name, "integer", allowed="[1..99999999]") for name in "abc"]
    [hard] = p.prove_guarantees(formula("a*a*a + b*b*b = c*c*c", whole, ("true", "not(result)")), seconds=0.3)
    assert (hard.status, hard.message) == ("not_proved", "Guarantee 1 is not proved. The time for the proof ran out.")
    assert verdict("amount", AMOUNT, ("true", "result > 0")).status == "proved"
