"""Which fields a caller must send, and the types of facts that declare none."""

from datetime import UTC, date, datetime

import pytest
from jsonschema import Draft202012Validator

import dmn
from dmn import document as doc
from dmn.document import Guarantee, Hold, ItemDefinition, Variable
from tests.dmn.engine.build import definitions, errors, fact, literal, literal_xml, model, table, table_xml, upload

NOW = datetime(2024, 6, 15, 12, tzinfo=UTC)


def field(name, type="", **more):
    return ItemDefinition(id=f"field-{name}", name=name, type=type, **more)


TYPES = [
    ItemDefinition(id="line", name="Line", fields=[field("price", "number"), field("Unit Count", "number")]),
    ItemDefinition(id="place", name="Place", fields=[field("zip", "string"), field("city", "string")]),
    ItemDefinition(
        id="order",
        name="Order",
        fields=[
            *(field("amount", "number"), field("note", "string"), field("placed")),
            *(field("billing", "Place"), field("shipping", "Place")),
            *(field("lines", "Line", collection=True), field("fees", "number", collection=True)),
            *(field("parts", "Order", collection=True), field("earlier", "Order")),
        ],
    ),
]


def ordering(*logic, type="Order", marks=None, **fields):
    decisions = [literal("Answer", one) if isinstance(one, str) else one for one in logic]
    compiled = model(fact("order", type, **marks or {}), *decisions, types=TYPES, **fields)
    assert errors(compiled) == []
    return compiled


def refused(compiled, facts):
    try:
        compiled.signature().read(facts)
    except dmn.InvalidFacts as invalid:
        return [fault.pointer for fault in invalid.faults]
    return []


def answer(compiled, facts):
    outcome = compiled.evaluate(compiled.signature().read(facts), now=NOW)
    assert outcome.errors == []
    return dmn.to_json(outcome.result)


@pytest.mark.parametrize("type", ["Order", "", "context"])
@pytest.mark.parametrize(
    ("text", "order", "pointers"),
    [
        ("order.amount > 100", {}, ["/order/amount"]),
        ("order.amount > 100", {"amount": None}, ["/order/amount"]),
        ("order.billing.zip", {"billing": {}, "shipping": {}}, ["/order/billing/zip"]),
        ("order.billing.zip", {}, ["/order/billing"]),
        ("sum(order.lines.price)", {"lines": [{"price": 1}, {}]}, ["/order/lines/1/price"]),
        ("sum(order.lines.price)", {"lines": [None]}, ["/order/lines/0"]),
        ("sum(order.fees)", {"fees": [1, None]}, ["/order/fees/1"]),
        ("get or else(sum(order.lines.price), 0)", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("count(order.lines[price > 5])", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("count(order.lines[price = null])", {}, ["/order/lines"]),
        ("order.lines[1].price", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("every line in order.lines satisfies line.price > 0", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("sort(order.lines, function(a, b) a.price < b.price)", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("reverse(order.lines)[1].price", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("{it: order.billing, zip: it.zip}.zip", {"billing": {}}, ["/order/billing/zip"]),
        ("(function(it) it.zip)(it: order.shipping)", {"shipping": {}}, ["/order/shipping/zip"]),
        ('get value(order, "amount")', {}, ["/order/amount"]),
        ("context merge([order, {rate: 2}]).amount", {}, ["/order/amount"]),
        ("put all({rate: 2}, order).amount", {}, ["/order/amount"]),
        ("order.lines[price > 5][1].price = null", {"lines": [{}]}, ["/order/lines/0/price"]),
        ("get or else(if order.amount > 5 then order.amount else null, 0)", {}, ["/order/amount"]),
        (
            "order.billing != null and order.billing.zip > order.note",
            {"billing": {}, "note": ""},
            ["/order/billing/zip"],
        ),
        # What nothing reads, and what is tested for null, may be left out.
        ("order", {}, []),
        ("count(order.fees)", {"fees": [None]}, []),
        ("sum(order.fees[item != null])", {"fees": [None]}, []),
        ("if order.amount = null then 0 else order.amount", {}, []),
        ("get or else(order.amount, 0)", {"amount": None}, []),
        ("is defined(order.billing.zip)", {}, []),
        ("order.amount * 2 != null", {}, []),
        ("is(null, order.amount)", {}, []),
        ("order.amount in (null, < 5)", {}, []),
        ('order.billing != null and order.billing.zip = "1"', {}, []),
        ("sum(order.lines[price != null].price)", {"lines": [{}]}, []),
        ('context put(order, "amount", 1).amount', {}, []),
    ],
)
def test_a_field_is_required_if_it_is_read_and_never_tested_for_null(type, text, order, pointers):
    assert refused(ordering(text, type=type), {"order": order}) == pointers


def test_a_table_requires_what_its_cells_test():
    rows = [["> 100", "-", "null", "1"], ["-", "-", "-", "2"]]
    compiled = ordering(table(["order.amount", "order.note", "order.billing.zip"], rows, policy="FIRST"))
    with pytest.raises(dmn.InvalidFacts, match=r"`order.amount` is required, but missing. Send a number."):
        compiled.signature().read({"order": {}})
    assert answer(compiled, {"order": {"amount": 101}}) == 1


@pytest.mark.parametrize("type", ["Order", ""])
def test_a_field_is_not_required_for_a_kind_of_case_whose_rules_never_read_it(type):
    rows = [['"sale"', "> 100", "order.amount"], ['"gift", "sample"', "-", "0"]]
    rules = table(["order.note", "order.amount * 2"], rows)
    compiled = ordering(rules, type=type)
    assert answer(compiled, {"order": {"note": "gift"}}) == 0
    assert refused(compiled, {"order": {"note": "sale"}}) == ["/order/amount"]
    schema = compiled.signature().facts_schema()["properties"]["order"]
    assert schema["required"] == ["note"]
    assert schema["properties"]["amount"]["description"] == 'Required unless `note` is "gift" or "sample".'
    for more in (
        {"holds": [Hold(when="order.amount > 5")]},
        {"guarantees": [Guarantee(when="order.amount > 5", then="held")]},
    ):
        assert refused(ordering(rules, type=type, **more), {"order": {"note": "gift"}}) == ["/order/amount"]


@pytest.mark.parametrize("type", ["Order", ""])
@pytest.mark.parametrize("text", ["get or else(Rebate, 0)", "Rebate * 2 = null", "Rebate in (null, > 5)"])
def test_a_test_of_whether_a_table_matched_leaves_its_fields_required(type, text):
    rebate = table(["order.amount"], [["> 100", "order.amount * 0.1"]], name="Rebate")
    assert refused(ordering(rebate, text, type=type), {"order": {}}) == ["/order/amount"]


@pytest.mark.parametrize(
    "logic", ["{pay: order.amount}", table(["order.amount"], [["> 100", "order.amount", "1"]], ["pay", "fee"])]
)
def test_a_hold_that_tests_the_result_for_null_leaves_its_fields_required(logic):
    compiled = ordering(logic, holds=[Hold(when="result.pay != null and result.pay > 50")])
    assert refused(compiled, {"order": {}}) == ["/order/amount"]


@pytest.mark.parametrize(
    "logic",
    [
        "if order.insured then order.worth else 0",
        "if order.insured = true then order.worth else 0",
        table(["order.insured"], [["true", "order.worth"], ["-", "0"]], policy="FIRST"),
    ],
)
def test_a_field_is_not_required_where_a_flag_beside_it_says_that_there_is_none(logic):
    compiled = ordering(logic, type="")
    assert answer(compiled, {"order": {"insured": False}}) == 0
    assert refused(compiled, {"order": {"insured": True}}) == ["/order/worth"]


def test_a_decision_that_does_not_run_excuses_no_field():
    compiled = ordering("order.amount > 100", literal("Aside", "order.amount = null"), entry="id-Answer")
    assert refused(compiled, {"order": {}}) == ["/order/amount"]
    assert compiled.evaluate({"order": {}}, "Aside").result is True


def test_fields_are_followed_through_decisions_functions_and_holds():
    body = doc.LiteralExpression(id="body", text="line.price * line.Unit Count")
    worth = doc.KnowledgeModel(
        id="k", name="worth", logic=doc.Function(id="f", parameters=[Variable(name="line")], body=body)
    )
    compiled = ordering(
        literal("Chosen", "order.lines[true]"),
        literal("Answer", "{total: sum(for one in Chosen return worth(one)), to: order.shipping}"),
        literal("Aside", "order.amount"),
        knowledge=[worth],
        holds=[Hold(when='result.to.city = "Bern" or order.note = "rush"')],
        entry="id-Answer",
    )
    assert refused(compiled, {"order": {"lines": [{}], "shipping": {}}}) == [
        *("/order/note", "/order/shipping/city", "/order/lines/0/price", "/order/lines/0/unit_count")
    ]


@pytest.mark.parametrize("type", ["Order", ""])
def test_a_function_that_calls_itself_requires_its_fields_at_every_depth(type):
    text = "{f: function(o) o.amount + get or else(sum(for p in o.parts return f(p)), 0), r: f(order)}.r"
    compiled = ordering(text, type=type)
    assert compiled.signature().facts_schema()["properties"]["order"]["required"] == ["amount", "parts"]
    order = {"parts": []}
    for _ in range(6):
        order = {"amount": 1, "parts": [order]}
    assert refused(compiled, {"order": order}) == ["/order" + "/parts/0" * 6 + "/amount"]


def test_a_chain_of_fields_may_end():
    compiled = ordering("{f: function(o, n) if n = 0 then o.amount else f(o.earlier, n - 1), r: f(order, 1)}.r")
    assert answer(compiled, {"order": {"amount": 1, "earlier": {"amount": 2}}}) == 2
    assert refused(compiled, {"order": {"amount": 1, "earlier": {}}}) == ["/order/earlier/amount"]


@pytest.mark.parametrize("type", ["Order", ""])
def test_a_mark_counts_before_the_use(type):
    marks = {"optional_fields": ["lines.price"], "required_fields": ["note"]}
    compiled = ordering("sum(order.lines.price)", type=type, marks=marks)
    assert refused(compiled, {"order": {"lines": [{}]}}) == ["/order/note"]


def test_a_mark_on_no_field_is_reported():
    compiled = ordering("order.amount", marks={"optional_fields": ["amuont"]})
    assert [(one.code, one.place.fact) for one in compiled.problems] == [("unknown_field", "fact-order")]


@pytest.mark.parametrize("type", ["Order", ""])
def test_the_schema_says_what_is_required(type):
    schema = ordering("order.amount + order.billing.zip", type=type).signature().facts_schema()
    order = schema["properties"]["order"]
    assert (order["required"], order["properties"]["billing"]["required"]) == (["amount", "billing"], ["zip"])
    assert not Draft202012Validator(schema).is_valid({"order": {"amount": 1, "billing": {}}})


def test_evaluate_takes_a_field_as_it_takes_a_fact():
    compiled = ordering("order.amount > 100")
    assert [error.code for error in compiled.evaluate({"order": {}}).errors] == ["invalid_facts"]
    assert compiled.evaluate({"order": {"amount": None}}).errors == []


@pytest.mark.parametrize("type", ["Order", ""])
def test_facts_that_were_accepted_without_a_field_can_be_run_again(type):
    compiled = ordering("if order.amount > 100 then 1 else 2", type=type)
    assert compiled.evaluate(compiled.signature().restore({"order": {}})).result == 2


def test_an_uploaded_file_requires_the_fields_of_what_it_infers():
    rows = [["> 100", "null", '"review"'], ["-", "-", '"pay"']]
    compiled = upload(
        table_xml("pay", {"order.amount": "double", "order.coupon": "string"}, {"out": "string"}, rows),
        literal_xml("all", "every line in lines satisfies line.price > 0"),
    )
    assert refused(compiled, {"order": {}, "lines": [{"sku": "a"}]}) == ["/order/amount", "/lines/0/price"]


@pytest.mark.parametrize(
    ("text", "value", "type", "expected"),
    [
        ('x < date("2024-01-02")', "2024-01-01", "date", True),
        ("(today() - x).days", "2024-06-10", "date", 5),
        ('today() - x > duration("P3D")', "2024-06-10", "date", True),
        ('x + duration("P30D") >= today()', "2024-06-10", "date", True),
        ('today() - x > date("2024-06-01")', "P3D", "duration", True),
        ("(now() - x).hours", "2024-06-15T10:00:00Z", "date and time", 2),
        ('x in [time("09:00:00")..time("17:00:00")]', "12:00:00", "time", True),
        ('x > duration("P1Y")', "P13M", "years and months duration", True),
        ('x * 2 > duration("PT1H")', "PT45M", "days and time duration", True),
        ("years and months duration(x, today()).years", "2000-01-01", "Any", 24),
        ("x.year", "2024-01-01", "Any", 2024),
        ("x.year", {"year": 1999}, "Any", 1999),
        ("x.placed < today()", {"placed": "2024-01-01"}, "Any", True),
        ("today() in x", ["2024-06-15"], "Any", True),
        ("max(x.due) < today()", [{"due": "2024-01-01"}, {"due": "2024-07-01"}], "Any", False),
        ("before(x, today())", "2024-01-01", "date", True),
        ('during(x, [@"2024-01-01"..today()])', "2024-02-01", "date", True),
        ("min(x, today())", "2024-01-01", "date", "2024-01-01"),
        # Text that is used as text stays text.
        ("date(x).year + string length(x)", "2024-01-01", "Any", 2034),
        ('if x instance of date then x < today() else x = "never"', "never", "Any", True),
    ],
)
def test_a_fact_with_no_type_is_read_as_the_logic_uses_it(text, value, type, expected):
    compiled = model(fact("x"), literal("Answer", text))
    assert (compiled.signature().facts[0].type, answer(compiled, {"x": value})) == (type, expected)


def test_a_date_with_no_type_works_in_a_file_that_this_engine_wrote():
    rules = table(
        ["placed", "order.placed"], [['< date("2024-01-01")', "< placed", "1"], ["-", "-", "2"]], policy="FIRST"
    )
    written = dmn.write(definitions(fact("placed"), fact("order", "Order"), rules, types=TYPES))
    compiled = dmn.Model(dmn.read(written))
    assert answer(compiled, {"placed": "2023-05-05", "order": {"placed": "2023-01-01"}}) == 1
    assert refused(compiled, {"placed": "soon", "order": {"placed": 5}}) == ["/placed", "/order/placed"]
    assert compiled.signature().facts_schema()["properties"]["placed"] == {"type": "string", "format": "date"}
    assert compiled.evaluate({"placed": date(2025, 1, 1), "order": {"placed": "2023-01-01"}}).result == 2


def test_a_time_that_is_compared_with_a_local_one_is_described_as_local():
    text = 'start > @"2020-01-01T00:00:00" and @"09:00:00" < order.placed and end > now()'
    facts = (fact("start", "date and time"), fact("end", "date and time"), fact("order", "Order"))
    schemas = model(*facts, literal("Answer", text), types=TYPES).signature().facts_schema()["properties"]
    assert schemas["end"] == {"type": "string", "format": "date-time"}
    for schema in (schemas["start"], schemas["order"]["properties"]["placed"]):
        assert "format" not in schema
        assert "no time zone" in schema["description"]


@pytest.mark.parametrize(
    ("text", "allowed", "local"),
    [
        ('x + duration("P1D") < @"2025-01-01T00:00:00"', "", True),
        ('(x - @"2025-01-01T00:00:00").days', "", True),
        ('time(x) < @"09:00:00"', "", True),
        ('{opening: date and time(today(), @"09:00:00"), early: x < opening}.early', "", True),
        ("x", '>= @"1900-01-01T00:00:00"', True),
        ("x", '>= @"1900-01-01T00:00:00Z"', False),
        ('date and time(date(x), @"09:00:00") < @"2025-01-01T00:00:00"', "", False),
        ('x - @"2025-01-01T00:00:00Z" > @"10:00:00" - @"09:00:00"', "", False),
    ],
)
def test_the_schema_asks_for_an_offset_only_where_the_logic_can_use_one(text, allowed, local):
    compiled = model(fact("x", "date and time", allowed=allowed), literal("Answer", text))
    schema = compiled.signature().facts_schema()["properties"]["x"]
    assert ("format" not in schema) is local
    assert answer(compiled, {"x": "2024-12-31T09:30:00" + ("" if local else "Z")}) is not None


def test_logic_that_takes_too_many_steps_to_follow_is_a_problem(monkeypatch):
    monkeypatch.setattr("dmn.facts.usage.flow.MAX_FOLLOWED", 2)
    compiled = model(fact("order"), literal("Answer", "order.amount + order.fee"))
    assert [(problem.code, problem.message) for problem in compiled.problems] == [
        ("limit", "The logic is too tangled to tell which fields it reads.")
    ]


def test_calls_that_are_nested_too_deeply_to_follow_are_a_problem():
    steps = [f"f{n}: function(x) f{n - 1}(x)" for n in range(1, 2000)]
    text = f"{{f0: function(x) x.amount, {', '.join(steps)}, answer: f1999(order)}}.answer"
    compiled = model(fact("order"), literal("Answer", text))
    assert "The logic is too tangled to tell which fields it reads." in [one.message for one in compiled.problems]
