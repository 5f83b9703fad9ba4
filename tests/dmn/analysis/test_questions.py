"""`diff`, `missing` and `why_not` as their readers see them."""

from decimal import Decimal

import pytest

import dmn
from dmn.analysis import diff, missing, why_not
from dmn.analysis.symbolic.executor import SymbolicExecutor
from dmn.document import Fact, Hold, ItemDefinition
from tests.dmn.analysis.written import model_of, refund, table

FACTS = {"role": ("string", '"student", "staff"'), "hours": "number"}
ORDER = {
    "order_id": "A1",
    "amount": 240,
    "purchase_date": "2026-03-02",
    "request_date": "2026-09-01",
    "reason": "damaged",
}


def permits(*rules, facts=FACTS, **more):
    return model_of(facts, table("T", ["role", "hours"], *rules, ["-", "-", '"review"'], policy="FIRST"), **more)


def test_a_change_is_said_in_words():
    impact = diff(permits(['"student"', "<= 4", '"approve"']), permits(['"student"', "<= 6", '"approve"']))
    (change,) = impact.changes
    assert change.message == "role is “student”, and hours is more than 4 but at most 6: was review, now approve"
    assert (change.before, change.after, change.example) == ("review", "approve", {"role": "student", "hours": 5})
    assert impact.complete


def test_splitting_and_reordering_is_no_change():
    split = permits(['"staff"', "<= 4", "1"], ['"student"', "(2..4]", "1"], ["-", "<= 2", "1"])
    impact = diff(permits(["-", "<= 4", "1"]), split)
    assert (impact.changes, impact.complete) == ([], True)


def test_a_hold_alone_is_a_change():
    (change,) = diff(permits(), permits(holds=[Hold(when="hours > 8")])).changes
    assert change.message == "hours is more than 8: was review, now review, held for one approval"
    assert (change.held_before, change.held_after) == (False, True)


def test_another_default_changes_the_calls_that_leave_the_fact_out():
    old, new = (
        permits(
            ["-", "<= 4", "1"],
            facts=FACTS | {"hours": Fact(id="h", name="hours", type="number", optional=True, default=n)},
        )
        for n in "35"
    )
    (change,) = diff(old, new).changes
    assert (change.where, change.example["hours"]) == ("hours is missing", None)


def test_changes_to_the_facts_are_noted_and_a_value_that_is_refused_now_is_listed():
    impact = diff(permits(), permits(facts=FACTS | {"role": ("string", '"student"'), "site": "string"}))
    (change,) = impact.changes
    assert (change.example["role"], change.before, change.after) == ("staff", "review", None)
    assert change.error_after.startswith("`role` must be one of")
    assert [note.split("`")[1] for note in impact.notes] == ["role", "site"]


@pytest.mark.parametrize("new", [permits(["-", "> >", "1"]), permits(facts=FACTS | {"hours": "date"})])
def test_what_cannot_be_compared_is_incomplete(new):
    impact = diff(permits(), new)
    assert not impact.complete
    assert impact.notes


def test_without_an_entry_decision_each_candidate_is_compared():
    old, new = (model_of(FACTS, table("A", ["role"], ["-", "1"]), table("B", ["hours"], ["-", n])) for n in "12")
    (change,) = diff(old, new).changes
    assert (change.decision, change.message) == ("B", "B: all facts: was 1, now 2")


def test_no_time_is_incomplete():
    assert not diff(permits(), permits(["-", "1", "1"]), seconds=0).complete


def test_a_calculation_that_starts_to_fail_is_a_change():
    old, new = (model_of({"x": "number"}, table("T", [column], ["-", "1"])) for column in ("x", "1 / (x - 7)"))
    (change,) = diff(old, new, seconds=60).changes
    assert change.example == {"x": 7}
    assert "divided by zero" in change.error_after


@pytest.mark.parametrize(
    ("kind", "cell", "where"),
    [
        ("date and time", '< @"2025-01-01T00:00:00"', "x has a time zone"),
        ("date and time", '< @"2025-01-01T00:00:00Z"', "x has no time zone"),
        ("time", '< @"09:00:00"', "x has a time zone"),
        ("duration", '< @"P1D"', "x is not a days and time duration"),
        ("", "< 5", "x is not a number"),
        ("number", "1 / ? > 5", "a calculation fails that did not before"),
    ],
)
def test_a_rule_with_the_same_result_affects_those_for_whom_it_fails(kind, cell, where):
    old, new = (
        model_of({"x": kind}, table("T", ["x"], *rules, ["-", "1"], policy="FIRST")) for rules in ([], [[cell, "1"]])
    )
    impact = diff(old, new, seconds=60)
    (change,) = impact.changes
    assert (change.where, change.before, change.error_before, impact.complete) == (where, 1, None, True)
    assert new.evaluate(new.signature().read(change.example)).errors
    assert [one.after for one in diff(new, old, seconds=60).changes] == [1]


def test_a_change_is_listed_for_calls_that_a_failing_hold_keeps_back():
    old, new = (
        model_of({"x": "integer"}, table("T", ["x"], ["0", result], ["not(0)", "1"]), holds=[Hold(when="1 / x > 5")])
        for result in "12"
    )
    assert [one.example for one in diff(old, new, seconds=60).changes] == [{"x": 0}]


def test_a_cell_that_could_fail_before_and_now_does_for_more_calls():
    def with_cell(cell):
        rules = [cell, "1 / ? > 5", "1"], ["-", "-", "1"]
        return model_of({"y": "integer", "x": "number"}, table("T", ["y", "x"], *rules, policy="FIRST"))

    assert [one.example for one in diff(with_cell("1"), with_cell("1, 2"), seconds=60).changes] == [{"y": 2, "x": 0}]


@pytest.mark.parametrize(("policy", "nothing"), [("UNIQUE", "null"), ("FIRST", "")])
def test_no_result_and_no_matching_rule_differ(policy, nothing):
    old, new = (
        model_of({"x": "number"}, table("T", ["x"], ["> 5", "1"], *rules, policy=policy))
        for rules in ([["<= 5", nothing]], [])
    )
    (change,) = diff(old, new).changes
    assert change.message == "x is at most 5: was no result, now no matching rule"
    assert (change.matched_before, change.matched_after) == (True, False)


@pytest.mark.parametrize("column", ["(today() - d).days", "(now() - d).days", "now().hour + 20"])
def test_another_time_zone_is_a_change(column):
    old, new = (
        model_of({"d": "date"}, table("T", [column], ["<= 30", "1"], ["> 30", "2"]), zone=zone)
        for zone in ("", "America/Toronto")
    )
    impact = diff(old, new, seconds=60)
    (change,) = impact.changes
    assert [one.evaluate(change.example, now=change.now).result for one in (old, new)] == [change.before, change.after]
    assert change.before != change.after
    assert "The time zone was UTC, and is now America/Toronto." in impact.notes


def orders(*names, **marks):
    types = [ItemDefinition(id="O", name="O", fields=[ItemDefinition(id=n, name=n, type="number") for n in names])]
    fact = Fact(id="order", name="order", type="O", **marks)
    return model_of({"order": fact}, table("T", ["order.size * 2"], ["> 5", "1"], ["<= 5", "2"]), types=types)


def test_a_new_optional_field_changes_nothing():
    impact = diff(orders("size"), orders("size", "weight"), seconds=60)
    assert (impact.changes, impact.complete, impact.notes) == ([], True, ["The field `order.weight` is new."])


def test_a_value_that_is_dropped_from_a_long_list_is_a_change():
    old, new = (
        model_of({"n": ("integer", ", ".join(map(str, range(count))))}, table("T", ["n"], ["-", "1"]))
        for count in (60, 59)
    )
    assert [one.example for one in diff(old, new).changes] == [{"n": 59}]


def test_a_field_that_becomes_required_is_a_change():
    (change,) = diff(orders("size", optional_fields=["size"]), orders("size"), seconds=60).changes
    assert (change.where, change.example) == ("order.size is missing", {"order": {"size": None}})


def test_a_fault_in_the_analysis_is_no_proof_and_no_crash(monkeypatch):
    monkeypatch.setattr(SymbolicExecutor, "leaves", lambda *_: 1 / 0)
    assert not diff(permits(), permits(["-", "1", "1"])).complete
    assert missing(permits(), {}) == ["role", "hours"]
    assert why_not(permits(), {"role": "staff", "hours": 9}) == []


def test_the_refund_period_shortened():
    impact = diff(refund(), refund(("&gt; 30", "&gt; 14")), seconds=60)
    assert impact.complete
    assert all("Days since purchase is more than 14 but at most 30" in change.where for change in impact.changes)
    assert {change.where.split(", and")[0] for change in impact.changes} == {
        "amount is at most €1,000.00",
        "amount is more than €1,000.00",
        "amount is more than €5.00 but at most €1,005.00",
        "amount is more than €1,005.00",
    }


def test_the_same_formula_in_other_words_is_no_change():
    impact = diff(refund(), refund(("amount - 5", "-5 + amount")), seconds=60)
    assert (impact.changes, impact.complete) == ([], True)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({}, {"amount", "purchase_date", "request_date", "reason"}),
        ({"purchase_date": "2026-03-02", "request_date": "2026-09-01"}, set()),
        ({"purchase_date": "2026-03-02", "request_date": "2026-03-05"}, {"amount", "reason"}),
        ({"amount": 3, "reason": "changed_mind"}, set()),
        (ORDER, set()),
    ],
)
def test_facts_that_a_refund_still_needs(given, wanted):
    assert set(missing(refund(), given, seconds=60)) == wanted


def test_the_most_telling_fact_comes_first():
    rules = ["-", "< 0", "0"], ["-", "[0..5)", "1"], ['"staff"', "77", "2"], ["-", ">= 5", "3"]
    assert missing(permits(*rules), {}) == ["hours", "role"]


def test_a_fact_that_only_a_hold_reads_is_missing():
    assert missing(permits(holds=[Hold(when="hours > 8")]), {}) == ["hours"]


@pytest.mark.parametrize("hold", ["true", 'result != "no"', "consent"])
def test_no_bound_between_held_outcomes_shows_in_the_keys_or_their_order(hold):
    rules = (
        ["false", "-", "-", "-", '"no"'],
        ["-", "> 730", "> 5", "-", '"a"'],
        ["-", "> 730", "-", "-", '"b"'],
        ["-", "> 500", "-", "> 5", '"c"'],
        ["-", "-", "-", "-", '"d"'],
    )
    facts = {"consent": "boolean", "score": "number", "x": "number", "y": "number"}
    model = model_of(facts, table("T", list(facts), *rules, policy="FIRST"), holds=[Hold(when=hold)])
    for given in ({}, {"consent": True}):
        replies = {tuple(missing(model, given | {"score": score}, seconds=60)) for score in (500, 501, 730, 731)}
        assert [set(one) for one in replies] == [{"consent", "x", "y"} - given.keys()]
    assert hold == "true" or missing(model, {"consent": False}, seconds=60) == []


def test_a_fact_that_can_make_the_call_fail_is_missing():
    model = model_of(
        {"at": "date and time"}, table("T", ["at"], ['< @"2025-01-01T00:00:00"', "1"], ["-", "1"], policy="FIRST")
    )
    assert missing(model, {}, seconds=60) == ["at"]


def test_without_time_every_fact_that_is_read_stays_listed():
    assert set(missing(permits(facts=FACTS | {"note": "string"}), {}, seconds=0)) == {"role", "hours"}


@pytest.mark.parametrize("given", [{"hours": "many"}, {"hour": 1}, {"hours": None}, []])
def test_bad_partial_facts_are_refused(given):
    with pytest.raises(dmn.InvalidFacts):
        missing(permits(), given)


def test_why_a_late_request_was_not_refunded():
    first, second, *_ = why_not(refund(), ORDER, seconds=60)
    assert [first.changes, second.changes] == [{"purchase_date": "2026-08-02"}, {"request_date": "2026-04-01"}]
    assert (second.result, second.held) == ({"decision": "approve", "payout": 240}, True)
    assert second.message.startswith("If request_date had been 2026-04-01 instead of 2026-09-01: ")


@pytest.mark.parametrize(("kind", "nearest"), [("number", Decimal("3.99")), ("integer", 3)])
def test_the_change_is_as_small_as_can_be(kind, nearest):
    model = permits(["-", "< 4", '"approve"'], facts=FACTS | {"hours": kind})
    assert [one.changes for one in why_not(model, {"role": "staff", "hours": 9})] == [{"hours": nearest}]


def test_of_two_ways_to_one_outcome_the_nearer_is_given():
    found = why_not(refund(), ORDER | {"request_date": "2026-03-27"}, seconds=60)
    refused = [one.changes for one in found if one.result["decision"] == "reject" and "amount" not in one.changes]
    assert refused == [{"purchase_date": "2026-02-24"}, {"request_date": "2026-04-02"}]
