import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import dmn
from dmn.analysis import prove_guarantees
from dmn.analysis.proofs import claims as p
from dmn.analysis.proofs.prover import Prover
from dmn.document import Context, Decision, Entry, Function, KnowledgeModel, LiteralExpression, Variable
from tests.dmn.proofs.models import fact, formula, model, run

REFUND = Path(__file__).parents[3] / "examples" / "refund.dmn"
AMOUNT = [fact("amount", allowed="> 0")]


def verdict(*arguments, **parts):
    [only] = prove_guarantees(formula(*arguments, **parts))
    return only


def test_the_demos_guarantee_is_proved_without_z3_in_this_process():
    code = f"""if True:
        import sys, dmn
        from dmn.analysis import prove_guarantees
        print([one.status for one in prove_guarantees(dmn.load({str(REFUND)!r}))], "z3" in sys.modules)"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("['proved'] False\n", "")


def test_a_payout_that_escapes_its_hold_is_shown_in_round_numbers():
    definitions = dmn.load(REFUND).definitions
    definitions.holds[0].when = "result.payout > 100"
    refund = dmn.Model(definitions)
    [found] = prove_guarantees(refund)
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


@pytest.mark.parametrize("when", ["age < 18", "1 / (age - 40) < 0"])
def test_a_when_that_is_not_plainly_false_counts_as_true(when):
    facts = [fact("age", "integer", optional=True)]
    found = verdict('if age <= 40 then "refuse" else "approve"', facts, (when, 'result != "approve"'))
    assert (found.status, found.example) == ("refuted", {"age": None})
    assert "counts as true" in found.message
    assert verdict('if age > 40 then "approve" else "refuse"', facts, (when, 'result != "approve"')).status == "proved"


def test_a_call_that_fails_pays_nothing():
    facts = [*AMOUNT, fact("qty", "integer")]
    assert verdict("amount / qty", facts, ("result > 0", "held"), holds=["result > 0"]).status == "proved"
    assert verdict("amount / qty", facts, ("result = null", "qty != 0")).status == "refuted"


def test_a_failing_call_counts_whatever_the_zone_of_its_time():
    late, text = "(now() - at).days > 30", "if (now() - at).days > 30 then 6 / qty else 0"

    def with_allowed(qty, at):
        facts = [fact("qty", "integer", allowed=qty), fact("at", "date and time", allowed=at)]
        return verdict(text, facts, (late, "held"), holds=[late])

    ordinary, local = with_allowed("", "").example, with_allowed("> 0", "").example
    assert (ordinary["qty"], ordinary["at"][-1]) == (0, "Z")
    assert local["at"][-1] != "Z"
    assert with_allowed("> 0", '>= @"1900-01-01T00:00:00Z"').status == "proved"


def test_a_fact_without_a_type_may_be_of_any():
    found = verdict("x > 5", [fact("x", "")], ("true", "result != null"))
    assert found.status == "refuted"
    assert type(found.example["x"]) is not Decimal


@pytest.mark.parametrize(
    ("text", "kind", "status"),
    [
        ("x / 1000", "number", "proved"),
        ("x * x * 1.19", "number", "proved"),
        ("x * 1e6000", "number", "refuted"),
        ("x / 1e6000", "number", "refuted"),
        ('x + @"P30D"', "date", "proved"),
        ('x + @"P1Y"', "date and time", "proved"),
        ("date(x)", "date and time", "proved"),
        ('@"P1D" * x', "integer", "refuted"),
        ('"Dear " + lower case(x) + ","', "string", "proved"),
        (" + ".join("x" * 9), "string", "not_proved"),
        (" or ".join(f'contains(x, "{n}")' for n in range(120)), "string", "not_proved"),
    ],
    ids=lambda value: value[:30],
)
def test_the_engines_limits_count_as_failures(text, kind, status):
    assert verdict(text, [fact("x", kind)], ("true", "result != null")).status == status


def test_two_loops_that_only_together_take_too_many_steps():
    loop = "count(for i in 1..n return i + i + i)"
    facts = [fact("n", "integer", allowed="1, 100000")]
    assert not formula(loop, facts).evaluate({"n": 100_000}).errors
    both = formula(f"{loop} + {loop}", facts, ("true", "result != null"))
    assert both.evaluate({"n": 100_000}).errors[0].code == "limit"
    assert prove_guarantees(both)[0].status != "proved"


def test_a_fact_is_never_so_small_that_a_part_of_it_vanishes():
    tiny = formula("amount / 1000", AMOUNT, ("true", "result > 0"))
    assert prove_guarantees(tiny)[0].status == "proved"
    with pytest.raises(dmn.InvalidFacts):
        tiny.signature().read({"amount": Decimal("1e-6176")})


def test_the_clock_is_in_the_rule_sets_zone():
    same_day = ("true", 'result = date(date and time(now(), "Z"))')
    evening = formula("today()", [], same_day, ("true", "result = date(now())"), zone="America/Toronto")
    other, own = prove_guarantees(evening)
    assert (other.status != "proved", own.status) == (True, "proved")
    summer = formula(
        'now() = @"2027-07-01T03:30:00Z" and now().hour = 23', [], ("true", "not(result)"), zone="America/Toronto"
    )
    assert prove_guarantees(summer)[0].status == "refuted"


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
    assert [one.status for one in prove_guarantees(capped)] == ["proved", "refuted"]


def test_the_clock_may_show_any_time_unless_it_is_given():
    late = formula('today() > @"2030-01-01"', [], ("true", "not(result)"))
    assert prove_guarantees(late)[0].now.year >= 2030
    with Prover(late) as prover:
        assert prover.find(p.Gives(True), now=datetime(2026, 1, 1, tzinfo=UTC)).status == "none"


def test_near_gives_the_smallest_change():
    with Prover(formula("amount * 2 > 1000", AMOUNT)) as prover:
        assert prover.find(p.Gives(True), near={"amount": 240}).example == {"amount": Decimal("500.01")}
        assert prover.find(p.Gives(False), near={"amount": 9000}).example == {"amount": 500}


def test_when_time_runs_out_nothing_is_proved_and_the_next_proof_works():
    whole = [fact(name, "integer", allowed="[1..99999999]") for name in "abc"]
    [hard] = prove_guarantees(formula("a*a*a + b*b*b = c*c*c", whole, ("true", "not(result)")), seconds=0.3)
    assert (hard.status, hard.message) == ("not_proved", "Guarantee 1 is not proved. The time for the proof ran out.")
    assert verdict("amount", AMOUNT, ("true", "result > 0")).status == "proved"
