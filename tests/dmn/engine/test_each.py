"""A table that runs for each item of a list."""

import pytest
from lxml import etree

import dmn
from dmn import document as doc
from dmn.formats.xml.each import as_context
from tests.dmn.engine.build import errors, fact, literal, result
from tests.dmn.engine.orders import LINES, RULES, order, per_line, with_boxed_loop, with_function

IS_TOY = [['"toy"', "-", "true"], ['"book"', "-", "false"]]
TWO_RESULTS = [['"toy"', "-", "line.quantity", "1"], ['"book"', "-", "0.5", "10"]]
COMBINED = [
    (per_line(), 8, 0),
    (per_line(combine="LIST"), [6, 0, 2], []),
    (per_line(IS_TOY, "ANY"), True, False),
    (per_line(IS_TOY, "ALL"), False, True),
    (
        per_line(TWO_RESULTS, outputs=("fee", "bonus points")),
        {"fee": 4.5, "bonus points": 12},
        {"fee": 0, "bonus points": 0},
    ),
    (per_line([["-", "-", "1"], ['"toy"', "-", "2"]], policy="COLLECT", aggregation="SUM"), 7, 0),
    (per_line([['"toy"', "-", "2"]], "LIST", policy="COLLECT"), [[2], [], [2]], []),
    (per_line(items="lines[quantity > 1]"), 6, 0),
]


@pytest.mark.parametrize(("decision", "expected", "of_none"), COMBINED)
def test_the_results_are_combined_as_the_standard_form_combines_them(decision, expected, of_none):
    standard = doc.Decision(id="d", name="Table", logic=as_context(decision.logic, decision.logic.each, "t", []))
    for model in (dmn.Model(order(decision)), dmn.Model(order(standard))):
        assert model.problems == []
        assert (result(model, {"lines": LINES}), result(model, {"lines": []})) == (expected, of_none)


def test_cells_see_the_other_facts_and_a_later_decision_sees_the_result():
    rules = [["true", "0"], ["false", "line.quantity * rate"]]
    parts = fact("member", "boolean"), literal("rate", "2"), per_line(rules, inputs=["member"])
    model = dmn.Model(order(*parts, literal("Total", "Table + 1")))
    assert [result(model, {"lines": LINES, "member": member}) for member in (True, False)] == [1, 11]


@pytest.mark.parametrize("definitions", [order(per_line()), with_function(), with_boxed_loop()])
def test_each_rule_names_the_items_that_it_fired_for(definitions):
    rules = dmn.Model(definitions).evaluate({"lines": LINES}).rules
    assert [(rule.id, rule.list, rule.items) for rule in rules] == [("r2", "lines", (1, 3)), ("r1", "lines", (2,))]


def test_a_rule_that_fires_after_a_loop_names_no_item():
    model = dmn.Model(with_function(formula="if some one in lines satisfies Fee(one) > 0 then Fee(lines[2]) else 1"))
    assert [(rule.id, rule.items) for rule in model.evaluate({"lines": LINES}).rules] == [("r2", (1,)), ("r1", ())]


@pytest.mark.parametrize(("rules", "combine"), [(RULES, "SUM"), (RULES, "LIST"), (IS_TOY, "ANY"), (IS_TOY, "ALL")])
def test_an_item_that_matches_no_rule_is_an_error_that_names_it(rules, combine):
    outcome = dmn.Model(order(per_line(rules, combine))).evaluate({"lines": [*LINES, {"kind": "pen", "quantity": 1}]})
    assert (outcome.result, outcome.errors[0].message) == (None, "No rule matches item 4 of `lines`.")


def test_a_default_stands_for_an_item_that_matches_no_rule():
    decision = per_line(outputs=[doc.Output(id="out", default="100")])
    assert result(dmn.Model(order(decision)), {"lines": [*LINES, {"kind": "pen", "quantity": 1}]}) == 108


def test_an_empty_result_is_not_added_as_nothing():
    outcome = dmn.Model(order(per_line([['"toy"', "-", "1"], ["-", "-", "null"]], policy="FIRST"))).evaluate(
        {"lines": LINES}
    )
    assert "for item 2 of `lines` the result is null" in outcome.errors[0].message


def test_a_list_that_is_left_out_is_not_an_empty_one():
    definitions = order(per_line())
    definitions.facts[0].optional = True
    assert dmn.Model(definitions).evaluate({}).errors[0].code == "missing_list"
    definitions.facts[0].default = "[]"
    assert result(dmn.Model(definitions)) == 0


def test_a_failure_names_the_item():
    outcome = dmn.Model(order(per_line([*RULES, ['"book"', "1", "5"]]))).evaluate({"lines": LINES})
    assert str(outcome.errors[0]).startswith("Table, for item 2 of lines: Rules 1 and 4 match")


def test_callers_must_send_the_fields_that_it_reads_and_are_told_the_type_of_the_result():
    signature = dmn.Model(order(per_line(IS_TOY, "ANY"))).signature()
    assert signature.read({"lines": [{"kind": "toy"}]})
    with pytest.raises(dmn.InvalidFacts) as caught:
        signature.read({"lines": [{"kind": "toy"}, {"quantity": 1}]})
    assert [fault.pointer for fault in caught.value.faults] == ["/lines/1/kind"]
    assert "boolean" in signature.result_schema()["type"]


@pytest.mark.parametrize(
    ("decision", "words"),
    [
        (per_line(items="size"), "which is no list"),
        (per_line(items=""), "names no list"),
        (per_line(inputs=["line.knid", "line.quantity"]), "There is no field `knid`"),
        (per_line([['"toy"', '"many"', "1"]]), "values are of type integer"),
        (per_line([["-", "-", '"free"']]), "A sum needs a number from each item, but this is"),
        (per_line([["-", "-", "true", ""]], "ANY", outputs=("a", "b")), "but this is null"),
        (per_line(policy="COLLECT"), "the hit policy gives a list"),
        (per_line([], outputs=[doc.Output(id="out", type="string")]), "A sum needs a number"),
        (per_line([], "ALL", outputs=[doc.Output(id="out", type="number")]), "needs a yes or no"),
    ],
)
def test_what_cannot_work_is_a_problem_before_any_call(decision, words):
    assert words in errors(dmn.Model(order(fact("size", "number"), decision)))[0].message


@pytest.mark.parametrize("decision", [decision for decision, *_ in COMBINED])
def test_its_file_is_valid_and_reads_back_the_same(shared_data, decision):
    definitions = order(fact("item_rules", "number"), decision)
    file = dmn.write(definitions)
    etree.XMLSchema(file=shared_data / "tck" / "schema" / "DMN13.xsd").assertValid(etree.fromstring(file))
    assert dmn.read(file) == definitions


def test_it_is_valid_in_a_file_of_the_newer_version(shared_data):
    definitions = with_boxed_loop()
    definitions.decisions.append(per_line(name="Other"))
    file = dmn.write(definitions)
    etree.XMLSchema(file=shared_data / "tck" / "schema" / "DMN15.xsd").assertValid(etree.fromstring(file))
    assert dmn.read(file) == definitions


def test_a_formula_that_another_tool_has_changed_counts():
    file = dmn.write(order(per_line())).replace(b"sum(concatenate([0], item_results))", b"max(item_results)")
    assert result(dmn.Model(dmn.read(file)), {"lines": LINES}) == 6


def test_a_faulty_result_is_not_also_taken_for_an_empty_one():
    assert [one.code for one in errors(dmn.Model(order(per_line([["-", "-", "nosuch * 2"]]))))] == ["unknown_name"]
