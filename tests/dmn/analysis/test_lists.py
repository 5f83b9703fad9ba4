"""Gaps and overlaps in a table that runs for each item of a list, however its file says that."""

from itertools import product
from random import Random

import pytest

import dmn
from dmn import analysis
from dmn import document as doc
from dmn.formats.xml.each import as_context
from tests.dmn.engine.build import definitions, fact, literal, table
from tests.dmn.engine.orders import order, per_line, with_boxed_loop, with_function

WHOLE = [['"toy"', "< 10", "1"], ['"toy"', ">= 10", "2"], ['not("toy")', "-", "0"]]
GAP = [WHOLE[0], ['"toy"', "> 10", "2"], WHOLE[2]]
OVERLAP = [['"toy"', "<= 10", "1"], *WHOLE[1:]]


def with_each(rules):
    return order(per_line(rules))


def with_context(rules):
    logic = per_line(rules).logic
    return order(doc.Decision(id="d", name="Fees", logic=as_context(logic, logic.each, "t", [])))


def with_arguments(rules):
    model = with_function(formula="sum(for one in lines[quantity != 3] return Fee(n: one.quantity, k: one.kind))")
    model.knowledge[0].logic.parameters = [doc.Variable(name="k", type="string"), doc.Variable(name="n")]
    model.knowledge[0].logic.body = table(["k", "n"], rules).logic
    return model


def with_no_types(rules):
    model = with_function(rules)
    model.types, model.facts[0].type = [], ""
    return model


FORMS = [with_each, with_function, with_boxed_loop, with_context, with_arguments, with_no_types]


def found(definitions):
    model = dmn.Model(definitions)
    return model, [finding for finding in analysis.analyze(model, seconds=60) if finding.severity != "info"]


@pytest.mark.parametrize("form", FORMS)
def test_a_whole_table_has_no_finding(form):
    assert found(form(WHOLE))[1] == []


@pytest.mark.parametrize("form", FORMS)
def test_a_gap_has_a_whole_call_as_its_example(form):
    _, [gap] = found(form(GAP))
    assert (gap.kind, gap.example) == ("gap", {"lines": [{"kind": "toy", "quantity": 10}]})
    assert gap.cells == (['"toy"', "10"] if form is with_each else None)


@pytest.mark.parametrize("form", FORMS)
def test_an_overlap_blocks_publishing_and_its_example_fails(form):
    model, [overlap] = found(form(OVERLAP))
    assert (overlap.kind, overlap.severity, overlap.rules) == ("overlap", "error", ["r1", "r2"])
    assert model.evaluate(overlap.example).errors[0].code == "hit_policy"


def test_a_rule_that_never_wins_is_found():
    _, [finding] = found(order(per_line([["-", "-", "0"], WHOLE[0]], policy="FIRST")))
    assert (finding.kind, finding.decision, finding.rules) == ("unreachable", "id-Table", ["r2"])


def test_an_optional_field_that_no_rule_allows_for_is_a_gap():
    model = order(per_line(WHOLE))
    model.facts[0].optional_fields = ["quantity"]
    _, [gap] = found(model)
    assert (gap.kind, gap.example) == ("gap", {"lines": [{"kind": "toy", "quantity": None}]})


def test_a_gap_may_need_another_fact_and_an_earlier_decision():
    rules = [["true", "-", "0"], ["false", "< 5", "1"]]
    parts = fact("quantity", "integer"), literal("Large", "quantity > 100")
    model, [gap] = found(order(*parts, per_line(rules, inputs=["Large", "line.quantity"])))
    assert gap.example["quantity"] <= 100
    assert model.evaluate(gap.example).errors[0].code == "no_match"


def test_a_list_of_plain_values_is_checked():
    decision = per_line([["< 0", "0"], ["> 0", "1"]], inputs=["line"], items="weights")
    _, [gap] = found(definitions(fact("weights", "list<number>"), decision))
    assert (gap.message, gap.example) == ("No rule matches when line is 0.", {"weights": [0]})


def test_an_overlap_that_no_call_is_seen_to_reach_does_not_block():
    _, [finding] = found(with_function(OVERLAP, "sum(for one in lines[quantity != 10] return Fee(one))"))
    assert (finding.kind, finding.severity, finding.example) == ("not_proved", "warning", None)
    assert "Rules 1 and 2 both match" in finding.message


def test_a_function_that_is_also_given_other_values_is_not_taken_for_whole():
    formula = 'sum(for one in lines return Fee(one)) + Fee({kind: "toy", quantity: null})'
    assert found(with_function(WHOLE, formula))[1]


@pytest.mark.parametrize("seed", range(12))
def test_the_findings_agree_with_trying_every_line(seed):
    chance = Random(seed)
    kinds, numbers = ['"a"', '"b"', 'not("a")', "-"], ["< 2", ">= 2", "[1..3]", "> 3", "-"]
    rules = [[chance.choice(kinds), chance.choice(numbers), "1"] for _ in range(chance.randint(2, 4))]
    model, findings = found(order(per_line(rules)))
    lines = [{"kind": kind, "quantity": number} for kind, number in product("abc", range(6))]
    codes = {error.code for line in lines for error in model.evaluate({"lines": [line]}).errors}
    meant = {"gap": "no_match", "overlap": "hit_policy"}
    assert {meant[one.kind] for one in findings if one.kind in meant} == codes
    for one in (one for one in findings if one.kind in meant):
        assert model.evaluate(one.example).errors[0].code == meant[one.kind]


FEES = [['"toy"', "-", "line.quantity * 2.5"], ['not("toy")', "-", "1"]]


def on_the_total(*bands, **fields):
    return order(per_line(FEES, name="Fee"), table(["Fee"], [[band, "1"] for band in bands]), **fields)


def test_what_tests_a_total_has_no_finding_if_it_is_sound():
    model = on_the_total("< 100", "[100..500)", ">= 500", holds=[doc.Hold(when="count(lines) > 5")])
    assert found(model)[1] == []


def test_a_gap_in_a_total_has_a_list_as_its_example():
    model, [gap] = found(on_the_total("< 100", ">= 500"))
    assert gap.message == "Table: No rule matches when Fee is at least 100 but less than 500."
    assert not model.evaluate(gap.example).matched


def test_a_gap_in_a_total_is_named_even_if_no_list_is_found_for_it():
    _, [doubt] = found(on_the_total("< 1234.5", "> 1234.5"))
    assert doubt.kind == "not_proved"
    assert "the gap where Fee is 1234.5" in doubt.message.replace(",", "")
