"""Units and decimals in a model: what callers may send, what they are told, and what the analysis makes of it."""

from decimal import Decimal

import pytest
from lxml import etree

import dmn
from dmn.analysis import analyze, diff, prove_guarantees, why_not
from dmn.cases import run_cases
from dmn.compare import compare
from dmn.document import Case, Each, Guarantee, ItemDefinition, Output
from dmn.measures import Measure
from dmn.plain import say_rule
from tests.dmn.engine.build import definitions, fact, literal, model, result, table

EUR = {"unit": "EUR", "decimals": 2}
BANDS = [("<= 99.99", "4.9"), (">= 100", "0")]
LINES = ItemDefinition(
    id="Lines",
    name="Lines",
    collection=True,
    fields=[ItemDefinition(id="price", name="Unit price", type="number", **EUR)],
)


def fee(**measure):
    return Output(id="fee", name="fee", type="number", **measure)


def shipping(amount=EUR, gives=EUR, rows=BANDS):
    return model(fact("amount", "number", **amount), table(["amount"], rows, [fee(**gives)]))


def refusal(compiled, facts):
    with pytest.raises(dmn.InvalidFacts) as invalid:
        compiled.signature().read(facts)
    [fault] = invalid.value.faults
    return fault.pointer, fault.detail


@pytest.mark.parametrize("amount", [19.99, Decimal("99.9900"), Decimal("1E+1"), 7, -0.07])
def test_a_fact_takes_any_number_that_its_decimals_can_write(amount):
    assert result(shipping(), shipping().signature().read({"amount": amount})) == Decimal("4.9")


def test_a_fact_with_more_decimals_is_refused_and_never_rounded():
    detail = "`amount` must be a number in EUR with at most 2 decimals, not 99.995."
    assert refusal(shipping(), {"amount": Decimal("99.995")}) == ("/amount", detail)
    assert [error.message for error in shipping().evaluate({"amount": 99.995}).errors] == [detail]
    assert "in JPY with no decimals" in refusal(shipping({"unit": "JPY", "decimals": 0}), {"amount": 0.5})[1]


def test_a_field_or_an_item_with_more_decimals_is_refused():
    compiled = model(fact("lines", "Lines"), fact("tips", "list<number>", **EUR), literal("D", "1"), types=[LINES])
    assert (
        refusal(compiled, {"lines": [{"unit_price": 1}, {"unit_price": 1.005}], "tips": []})[0] == "/lines/1/unit_price"
    )
    assert refusal(compiled, {"lines": [], "tips": [1.5, 0.001]})[0] == "/tips/1"


def test_a_unit_alone_limits_nothing_and_a_text_has_no_measure():
    assert result(shipping({"unit": "EUR"}), {"amount": 1.23456}) == Decimal("4.9")
    compiled = model(fact("code", "string", **EUR), literal("D", "code"))
    assert compiled.signature().facts_schema()["properties"]["code"] == {"type": "string"}


def test_a_default_must_keep_to_the_decimals():
    [problem] = shipping(EUR | {"optional": True, "default": "0.005"}).problems
    assert (problem.code, problem.place.field) == ("bad_default", "default")


def test_schemas_say_the_unit_in_words():
    compiled = model(
        fact("amount", "number", description="What was paid.", allowed="> 0", **EUR),
        fact("weight", "integer", unit="kg"),
        fact("lines", "Lines"),
        table(["amount"], [("-", "1", '"x"')], [fee(**EUR), "note"]),
        types=[LINES],
    )
    facts = compiled.signature().facts_schema()["properties"]
    said = "What was paid. In EUR, with at most 2 decimals."
    assert facts["amount"] == {"type": "number", "exclusiveMinimum": 0, "description": said}
    assert facts["weight"] == {"type": "integer", "description": "In kg."}
    assert facts["lines"]["items"]["properties"]["unit_price"]["description"] == "In EUR, with at most 2 decimals."
    assert compiled.signature().result_schema()["properties"]["fee"]["description"] == "In EUR."


def test_a_result_has_the_measure_of_its_column_or_of_what_it_passes_on():
    pair = table([], [("1", "2")], [fee(**EUR), Output(id="days", name="days", unit="days")], name="Pair")
    count = table([], [("1",)], [Output(id="one", **EUR)], name="Count", policy="COLLECT", aggregation="COUNT")
    formulas = [literal("Same", "Pair.fee"), literal("Twice", "Pair.fee * 2"), literal("Own", "Same", unit="USD")]
    compiled = model(pair, count, *formulas)
    measures = {one.name: compiled.signature(one.name).measures.result for one in compiled.definitions.decisions}
    assert {name: one.own for name, one in measures.items() if one.own} == {
        "Same": Measure("EUR", 2),
        "Own": Measure("USD", 2),
    }
    assert list(map(str, measures["Pair"].label(result(compiled, {}, "Pair")).values())) == ["€1.00", "2\xa0days"]


@pytest.mark.parametrize(
    ("cell", "warns"),
    [
        ("amount * 0.15", True),
        ("amount * Rate", True),
        ("amount / 3", True),
        ("amount / 100", True),
        ("weight * 2", True),
        ("0.125", True),
        ("if weight > 1 then 1 else amount * 1.5", True),
        ("4.500", False),
        ("amount * count - 5", False),
        ("count / 4 + Rate", False),
        ("min(amount, 25.5)", False),
        ("round half up(amount * Rate, 2)", False),
        ("floor(weight) * 1.25", False),
        ("", False),
    ],
)
def test_a_result_that_can_have_more_decimals_than_its_column_has_a_warning(cell, warns):
    facts = [fact("amount", "number", **EUR), fact("weight", "number"), fact("count", "integer")]
    rate = table([], [("0.15",)], name="Rate")
    for top in (table([], [(cell,)], [fee(**EUR)]), literal("Table", cell, **EUR)):
        problems = [one for one in model(*facts, rate, top).problems if one.code == "not_rounded"]
        assert [(one.severity, one.place.decision) for one in problems] == [("warning", "id-Table")] * warns


def test_the_warning_knows_the_fields_of_an_item():
    top = table([], [("line.Unit price * 2",), ("line.Unit price * 0.5",)], [fee(**EUR)], policy="FIRST")
    top.logic.each = Each(items="lines", variable="line", combine="SUM")
    [problem] = model(fact("lines", "Lines"), top, types=[LINES]).problems
    assert (problem.code, problem.place.rule, problem.place.column) == ("not_rounded", "r2", "fee")


def test_a_result_keeps_every_digit():
    assert result(shipping(rows=[("-", "amount * 0.15")]), {"amount": 99.99}) == Decimal("14.9985")


def test_a_rule_and_a_failing_test_case_are_said_in_their_currency():
    parts = shipping().definitions
    rules = parts.decisions[0].logic
    said = say_rule(rules, rules.rules[0], measures=dict.fromkeys(["in1", "fee"], Measure("EUR", 2)))
    assert said == "When amount is at most €99.99, then fee is €4.90."
    case = Case(name="Small", facts={"amount": "5"}, result="5")
    [problem] = run_cases(model(*parts.facts, *parts.decisions, cases=[case])).problems
    assert problem.message == "The result is €4.90, but should be €5.00."


def test_no_gap_lies_between_one_cent_and_the_next():
    assert analyze(shipping()) == []
    [gap] = analyze(shipping({"unit": "EUR"}))
    assert gap.example == {"amount": Decimal("99.995")}
    [gap] = analyze(shipping(rows=[("<= 99.98", "1"), (">= 100", "0")]))
    assert gap.example == {"amount": Decimal("99.99")}
    assert gap.message == "No rule matches when amount is more than €99.98 but less than €100.00."


def test_rules_do_not_overlap_or_fire_between_two_cents():
    assert analyze(shipping(rows=[("< 100", "1"), ("> 99.99", "0")])) == []
    [idle] = analyze(shipping(rows=[*BANDS, ("99.995", "7")]))
    assert (idle.kind, idle.rules) == ("unreachable", ["r3"])


@pytest.mark.parametrize(
    ("total", "gap"),
    [("amount + tip", False), ("amount - tip * 2", False), ("decimal(amount / 3, 2)", False), ("amount / 2", True)],
)
def test_a_sum_of_cents_has_no_gap_between_cents(total, gap):
    facts = [fact("amount", "number", **EUR), fact("tip", "number", **EUR)]
    for parts in ([table([total], BANDS)], [literal("Total", total), table(["Total"], BANDS)]):
        assert [one.kind for one in analyze(model(*facts, *parts), seconds=60)] == ["gap"] * gap


@pytest.mark.parametrize(("price", "exact"), [("line.Unit price * 2", True), ("line.Unit price * 0.5", False)])
def test_the_total_of_a_list_has_no_gap_between_cents(price, exact):
    each = table([], [(price,)], [fee(**EUR)], name="Total")
    each.logic.each = Each(items="lines", variable="line", combine="SUM")
    rows = [("<= 99.99, null", "4.9"), (">= 100", "0")]
    for total in (each, literal("Total", f"sum(for line in lines return {price})")):
        findings = analyze(model(fact("lines", "Lines"), total, table(["Total"], rows), types=[LINES]))
        assert any("some rule matches" in one.message or one.kind == "gap" for one in findings) != exact


def test_a_guarantee_is_proved_for_whole_cents_only():
    def status(when, then, **measure):
        facts = [
            fact("amount", "number", allowed="[0..1000]", **measure),
            fact("rate", "number", allowed="[0..1]", **measure),
        ]
        compiled = model(*facts, literal("D", "amount * rate"), guarantees=[Guarantee(when=when, then=then)])
        return prove_guarantees(compiled)[0]

    assert status("amount > 99.99", "amount >= 100", **EUR).status == "proved"
    assert status("amount > 99.99", "amount >= 100").status == "refuted"
    assert status("amount > 99.98", "amount >= 100", **EUR).example["amount"] == Decimal("99.99")
    assert status("amount + rate > 99.99", "amount + rate >= 100", **EUR).status == "proved"
    assert status("true", "result <= 1001", **EUR).status == "proved"


def test_versions_that_differ_only_between_two_cents_give_the_same_answers():
    found = diff(shipping(), shipping(rows=[("< 100", "4.9"), ("> 99.99", "0")]))
    assert (found.changes, found.complete) == ([], True)


def test_a_change_is_said_in_its_currency():
    [change] = diff(shipping(), shipping(rows=[("<= 99.99", "1250"), (">= 100", "0")])).changes
    assert change.message == "amount is at most €99.99: was €4.90, now €1,250.00"


def test_fewer_decimals_show_as_a_refused_call_and_another_currency_as_a_note():
    rows = [("< 100", "4.9"), (">= 100", "0")]
    old, new = shipping({"unit": "EUR"}, rows=rows), shipping(gives={"unit": "USD"})
    found = diff(old, new)
    [change] = found.changes
    assert "at most 2 decimals" in change.error_after
    assert "The result was in EUR, and is now in USD." in found.notes
    assert [(one.label, one.before, one.after) for one in compare(old.definitions, new.definitions).differences()][
        :3
    ] == [
        ("Fact amount, decimals", "", "2"),
        ("Column fee of Table, unit", "EUR", "USD"),
        ("Column fee of Table, decimals", "2", ""),
    ]


def test_the_nearest_other_outcome_is_a_call_that_would_be_accepted():
    rows = [("<= 100", "4.9"), ("> 100", "0")]
    [other] = why_not(shipping({"unit": "kg", "decimals": 1}, rows=rows), {"amount": 20})
    assert other.message == "If amount had been 100.1\xa0kg instead of 20.0\xa0kg: €0.00"


def measured_everywhere():
    yen = literal("Yen", "Table * 160", unit="JPY", decimals=0)
    return definitions(
        fact("amount", "number", **EUR),
        fact("lines", "Lines"),
        table(["amount"], BANDS, [fee(unit="<&>")]),
        yen,
        types=[LINES],
    )


@pytest.mark.parametrize("format", ["dmn", "xlsx", "csv"])
def test_measures_come_back_from_a_file(format):
    written = dmn.write(measured_everywhere(), format)
    assert not compare(measured_everywhere(), dmn.read(written, f"rules.{format}"))


def test_a_file_with_measures_is_valid_dmn(shared_data):
    schema = etree.XMLSchema(file=shared_data / "tck" / "schema" / "DMN13.xsd")
    schema.assertValid(etree.fromstring(dmn.write(measured_everywhere())))


@pytest.mark.parametrize("decimals", ["-1", "13", "two"])
def test_a_file_with_impossible_decimals_is_refused_at_its_line(decimals):
    written = dmn.write(measured_everywhere(), "dmn").replace(b'rw:decimals="0"', f'rw:decimals="{decimals}"'.encode())
    with pytest.raises(dmn.Error, match=r"Line \d+: the unit or the decimals are not valid"):
        dmn.read(written, "rules.dmn")
