import pytest

import dmn
from dmn.analysis import publish_checks
from dmn.document import Context, Decision, Entry, Fact, Input, LiteralExpression, Output, Rule, Table


def table(*rows, outputs=("fee",), **settings):
    return Table(
        id="table",
        inputs=[Input(id="in", expression="zone")],
        outputs=[Output(id=name, name=name) for name in outputs],
        rules=[Rule(id=f"R{n}", when=[when], then=then) for n, (when, *then) in enumerate(rows, 1)],
        **settings,
    )


def model(logic, *others, **parts):
    decisions = [Decision(id="fees", name="Fees", logic=logic), *others]
    return dmn.Model(dmn.Definitions(facts=[Fact(id="f", name="zone")], decisions=decisions, **parts))


def found(compiled):
    return [(one.code, one.severity, one.place.rule, one.place.column) for one in publish_checks.problems(compiled)]


@pytest.mark.parametrize("nested", [False, True])
def test_a_rule_with_no_result_blocks_publishing_but_goes_on_answering(nested):
    logic = table(('"EU"', "5"), ('"US"', " "))
    compiled = model(Context(id="context", entries=[Entry(logic=logic)]) if nested else logic)
    assert found(compiled) == [("no_result", "error", "R2", "fee")]
    outcome = compiled.evaluate({"zone": "US"})
    assert (outcome.result, list(outcome.errors), [rule.id for rule in outcome.rules]) == (None, [], ["R2"])


@pytest.mark.parametrize("text", ["null", "-"])
def test_the_author_can_say_that_empty_is_meant_and_a_file_keeps_that(text):
    compiled = model(table(('"EU"', text), ('"US"', "")))
    for format in ("dmn", "xlsx", "csv"):
        again = dmn.Model(dmn.read(dmn.write(compiled.definitions, format), f"fees.{format}"))
        assert found(again) == [("no_result", "error", "R2", "fee")]


def test_one_of_several_results_that_is_left_out_is_marked():
    rows = [
        ('"EU"', "5", '"by road"'),
        ('"US"', "", '"by air"'),
        ('"UK"', "7", ""),
        ('"CH"', "8", ""),
        ('"NO"', "9", ""),
    ]
    assert found(model(table(*rows, outputs=("fee", "remark")))) == [("empty_result", "warning", "R2", "fee")]


def test_an_empty_table_blocks_publishing():
    assert found(model(Table(id="table", outputs=[Output(id="out")]))) == [("empty_table", "error", None, None)]


def test_a_comparison_that_became_text_is_marked_once():
    assert found(model(table(('"<18"', "1"), ('">= 18"', "2")))) == [("test_as_text", "warning", "R1", "in")]


def test_a_range_with_a_unit_that_became_text_is_marked():
    assert found(model(table(('"18-25"', "1"), ('"0-5kg"', "2")))) == [("test_as_text", "warning", "R2", "in")]


def test_a_cell_that_compares_its_fact_with_itself_is_marked():
    assert found(model(table(("zone", "1"), ('"zone"', "2")))) == [("always_true", "warning", "R1", "in")]


def test_a_decision_that_callers_never_get_is_named():
    total = Decision(id="total", name="Total", logic=LiteralExpression(id="formula", text="Fees * 2"))
    logic = table(("-", "5"))
    assert found(model(logic, total)) == []
    [problem] = publish_checks.problems(model(logic, total, entry="fees"))
    assert (problem.code, problem.place.decision) == ("unused_decision", "total")
    assert problem.message == "Callers get the result of `Fees`, which does not use `Total`."
