"""Calls: results, fired rules, links between decisions, and errors."""

import json
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import dmn
from dmn import document as doc
from dmn.commands import evaluate
from tests.dmn.engine.build import definitions, errors, fact, fired, literal, model, result, table


def text(id, code):
    return doc.LiteralExpression(id=id, text=code)


@pytest.mark.parametrize(
    ("cells", "value", "rules"),
    [
        ([">= 1", "< 1", "null"], None, ["r3"]),
        (["list contains([1, 2], ?)"], 2, ["r1"]),
        (["list contains([1, 2], ?)"], 9, []),
        (['not(list contains(x, "x"))'], ["a"], ["r1"]),
        (["< 3", "? < 3"], None, []),
        (["]3..6]", "[6..12[", "\u00a0>\u00a05"], 6, ["r1", "r2", "r3"]),
        (["count(x) <= 0", "some i in x\nsatisfies i.price > 100"], [{"price": 101}], ["r2"]),
        (["1 < 2", "1 > 2", "true", "false"], False, ["r2", "r4"]),
    ],
)
def test_cells_that_broke_other_engines(cells, value, rules):
    outcome = model(fact("x"), table(["x"], [[cell, "1"] for cell in cells], policy="COLLECT")).evaluate({"x": value})
    assert (fired(outcome), outcome.errors, outcome.matched) == (rules, [], bool(rules))


def test_numbers_stay_decimal():
    compiled = model(fact("x", "number"), table(["x"], [["> 1", "x + 0.1"], ["<= 1", "x"]]))
    assert [str(result(compiled, {"x": x})) for x in (1.5, 0.000001)] == ["1.6", "0.000001"]


def test_a_default_answers_where_no_rule_matches():
    outputs = [doc.Output(id="a", name="a", default="x * 2"), "b"]
    outcome = model(fact("x"), table(["x"], [["1", "1", "1"]], outputs)).evaluate({"x": 4})
    assert (outcome.result, outcome.rules, outcome.matched) == ({"a": 8, "b": None}, [], True)


def test_linked_decisions_run_once_and_report_their_rules_in_order():
    size = table(["x"], [["> 5", '"big"'], ["<= 5", '"small"']], name="Size")
    price = table(["Size", "Twice"], [['"big"', "-", "Twice"]])
    compiled = model(fact("x", "number"), price, literal("Twice", 'if Size = "big" then 2 * x else 0'), size)
    outcome = compiled.evaluate({"x": 7})
    assert (compiled.entry, outcome.result) == ("id-Table", 14)
    assert list(outcome.rules) == [
        dmn.FiredRule("Size-r1", "Reason 1", "id-Size"),
        dmn.FiredRule("r1", "Reason 1", "id-Table"),
    ]
    assert outcome.values == {"id-Size": "big", "id-Twice": 14, "id-Table": 14}
    missed = compiled.evaluate({"x": 1})
    assert (missed.matched, missed.result, fired(missed)) == (False, None, ["Size-r2"])
    assert result(compiled, {"x": 1}, "Size") == result(compiled, {"x": 1}, "id-Size") == "small"


def test_the_author_chooses_among_several_top_decisions():
    parts = literal("One", "1"), literal("Two", "2")
    undecided = model(*parts)
    assert (undecided.entry, undecided.entry_choices, undecided.problems) == (None, ["id-One", "id-Two"], [])
    assert undecided.evaluate({}).errors[0].code == "no_entry"
    assert "Did you mean `Two`?" in str(undecided.evaluate({}, "Twoo").errors[0])
    assert result(model(*parts, entry="id-Two")) == 2


def test_an_error_names_its_rule_and_cell_and_is_never_a_miss():
    compiled = model(fact("x"), table(["x"], [["1 / ? > 0", "1"], ["-", "2"]], policy="FIRST"))
    outcome = compiled.evaluate({"x": 0})
    (error,) = outcome.errors
    assert (outcome.result, error.code, error.where) == (None, "division_by_zero", "Table, rule 1, column x")
    assert error.place == dmn.Place(decision="id-Table", rule="r1", column="in1", span=(0, 5))


def test_a_breach_of_unique_names_the_rules():
    outcome = model(fact("x"), table(["x"], [["< 10", "1"], ["5", "2"], [">= 9", "3"]])).evaluate({"x": 9})
    assert outcome.errors[0].message == "Rules 1 and 3 match, but the hit policy UNIQUE allows only one."


def test_facts_are_checked_converted_and_defaulted():
    facts = fact("Start Date", "date"), fact("days", "integer", optional=True, default="2")
    compiled = model(*facts, literal("End", 'Start Date + days * @"P1D"'))
    for given in ({"start_date": "2024-02-28"}, {"Start Date": date(2024, 2, 28), "days": None, "other": 1}):
        assert result(compiled, given) == date(2024, 3, 1)
    found = compiled.evaluate({"days": 1.5}).errors
    assert [(one.code, one.place.fact) for one in found] == [("invalid_facts", f"fact-{one.name}") for one in facts]


def test_the_clock_is_the_callers():
    now = datetime(2031, 5, 6, 7, 8, tzinfo=UTC)
    assert model(literal("When", "[now(), today()]")).evaluate({}, now=now).result == [now, now.date()]


def test_threads_share_a_model():
    compiled = model(fact("x"), literal("Half", "x / 2"), table(["Half"], [["< 50", "[x]"], [">= 50", "-x"]]))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda x: result(compiled, {"x": x}), range(2_000)))
    assert results == [[x] if x < 100 else -x for x in range(2_000)]


def test_a_caller_cannot_spoil_the_next_result():
    compiled = model(table([], [["1", "[2]"]], ["a", "b"]))
    result(compiled)["b"].append(3)
    result(compiled).clear()
    assert result(compiled) == {"a": 1, "b": [2]}


def knowledge(name, parameter, body):
    function = doc.Function(id=f"f-{name}", parameters=[doc.Variable(name=parameter, type="number")], body=body)
    return doc.KnowledgeModel(id=name, name=name, logic=function)


def test_a_knowledge_model_may_call_itself_and_reports_each_rule_once():
    steps = table(["n"], [["<= 1", "1"], ["> 1", "n * factorial(n - 1)"]]).logic
    outcome = model(literal("Result", "factorial(5)"), knowledge=[knowledge("factorial", "n", steps)]).evaluate({})
    assert (outcome.result, [(rule.id, rule.decision) for rule in outcome.rules]) == (
        120,
        [("r1", "factorial"), ("r2", "factorial")],
    )


def test_an_error_in_a_knowledge_model_is_placed_there():
    compiled = model(literal("Result", "inverse(0)"), knowledge=[knowledge("inverse", "n", text("t", "1 / n"))])
    assert compiled.evaluate({}).errors[0].place == dmn.Place(decision="inverse", field="text", span=(0, 5))


def test_a_service_takes_its_input_decisions_from_the_caller():
    service = doc.Service(
        id="s", name="Quote", outputs=["id-Total"], input_decisions=["id-Net"], input_facts=["fact-tax"]
    )
    parts = fact("tax", "number"), fact("list"), literal("Net", "list * 2"), literal("Total", "Net + tax")
    compiled = model(*parts, literal("Both", "[Total, Quote(1, 10)]"), services=[service])
    assert result(compiled, {"tax": 3, "list": 2}) == [7, 11]
    assert [one.key for one in compiled.signature("Quote").facts] == ["tax", "Net"]
    assert result(compiled, {"tax": 3, "Net": 100}, "Quote") == 103


def test_a_relation_is_filtered_by_its_columns():
    rows = [doc.List(id=f"row{n}", items=[text(f"a{n}", f'"{n}"'), text(f"b{n}", str(n))]) for n in (1, 2, 3)]
    columns = [doc.Variable(name="name"), doc.Variable(name="price in euros", type="number")]
    prices = doc.Decision(id="p", name="Prices", logic=doc.Relation(id="r", columns=columns, rows=rows))
    boxed = doc.Loop(id="l", operator="filter", items=text("i", "Prices"), body=text("m", "price in euros > 2"))
    compiled = model(
        prices,
        literal("name", "Prices[price in euros > 1 and name != null].name"),
        doc.Decision(id="b", name="Boxed", logic=boxed),
    )
    assert errors(compiled) == []
    assert result(compiled, {}, "name") == ["2", "3"]
    assert result(compiled, {}, "Boxed") == [{"name": "3", "price in euros": Decimal(3)}]


def test_a_fact_in_a_filter_is_read_though_a_field_elsewhere_has_its_name():
    parts = fact("limit"), table([], [["1", "2"]], ["limit", "other"]), literal("Large", "[1, 5][item > limit]")
    assert result(model(*parts), {"limit": 3}, "Large") == [5]


HOLDS = [
    doc.Hold(when="Order Size > 100 and result > 5", reason="Large", queue="finance"),
    doc.Hold(when='day < date("2024-01-01") or channel != "web"'),
]
HELD_ON = (
    fact("Order Size", "integer"),
    fact("day", "date"),
    fact("channel", "string", optional=True, default='"web"'),
)


@pytest.mark.parametrize(
    ("size", "day", "held"), [(101, "2024-01-01", [0]), (100, date(2023, 1, 1), [1]), (5.0, "2024-06-01", [])]
)
def test_holds_take_the_facts_that_evaluate_takes(size, day, held):
    compiled, facts = model(*HELD_ON, literal("Fee", "Order Size / 10"), holds=HOLDS), {"order_size": size, "day": day}
    for outcome in (result(compiled, facts), size / 10):
        assert [(hold.index, hold.undecided) for hold in compiled.holds(facts, outcome)] == [(n, False) for n in held]


def test_the_command_names_the_holds(tmp_path, capsys):
    file = tmp_path / "fees.dmn"
    file.write_bytes(dmn.write(definitions(*HELD_ON, literal("Fee", "Order Size / 10"), holds=HOLDS)))
    for size in (200, 10):
        facts = json.dumps({"order_size": size, "day": "2024-06-01"})
        assert evaluate.run(Namespace(file=file, facts=facts, decision=None, layout=None)) == 0
    large = {"when": HOLDS[0].when, "reason": "Large", "approvals": 1, "queue": "finance", "undecided": False}
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [
        {"result": 20, "rules": [], "holds": [large]},
        {"result": 1, "rules": []},
    ]


def test_a_decision_is_found_by_its_id_alone():
    decisions = [
        doc.Decision(id="Fee", name="Base", logic=doc.LiteralExpression(id="base", text="1")),
        doc.Decision(id="new", name="Fee", logic=doc.LiteralExpression(id="fee", text="2")),
    ]
    compiled = dmn.Model(dmn.Definitions(facts=[doc.Fact(id="amount", name="amount")], decisions=decisions))
    assert compiled.evaluate({}, "Fee").result == 2
    assert compiled.evaluate({}, compiled.find_decision("Fee")).result == 1
    assert [compiled.find_decision(text) for text in ("Base", "amount", "")] == [None, None, None]
