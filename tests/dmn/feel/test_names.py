from decimal import Decimal

import pytest

from dmn import feel
from dmn.errors import Error

LINE = feel.ContextType({"unit price": feel.NUMBER, "in-stock": feel.BOOLEAN})
ORDER = feel.NamedType("tOrder", feel.ContextType({"lines": feel.ListType(LINE), "terms and conditions": feel.STRING}))
NAMES = feel.Names({"order": ORDER, "other": None}, types={"tOrder": ORDER})


@pytest.mark.parametrize(
    "name",
    [
        "a b",
        "a-b",
        "a/b + c",
        "Applicant's age",
        "Is adult?",
        "days in year",
        "for sale",
        "Q1 2024",
        "größe",
    ],
)
def test_a_declared_name_is_read_whole(name):
    assert feel.evaluate(f"if {name} > 1 then {name}*2 else 0", {name: 4, "a": 100, "b": 100}) == 8
    assert feel.evaluate(f"x.{name} + 1", {"x": {name: 4}}) == 5
    assert feel.evaluate(f"count(xs[{name} = 4])", {"xs": [{name: 4}, {name: 5}]}) == 1


def test_a_declared_name_may_begin_with_a_digit():
    assert feel.evaluate("2 * 2nd try", {"2nd try": 3}) == 6


def test_spacing_within_a_name_is_free():
    assert feel.evaluate("net \n income", {"net income": 1}) == 1


def test_a_fact_does_not_hide_the_function_of_its_name():
    facts = {"date": "2024-01-31", "count": [1, 2], "time": True}
    assert feel.evaluate("[date(date).day, count(count), date = null and time]", facts) == [31, 2, False]


@pytest.mark.parametrize("text", ["count", "duration > 5", "day of week(date)"])
def test_a_missing_fact_is_not_taken_for_the_function_of_its_name(text):
    with pytest.raises(Error, match="is not known here"):
        feel.evaluate(text)


@pytest.mark.parametrize(
    ("text", "marked", "hint"),
    [
        ("order.lnes", "lnes", "lines"),
        ("order.lines[1].unit prize", "unit prize", "unit price"),
        ("order.lines[unit prize > 1]", "unit prize", "unit price"),
        ("for line in order.lines return line.unitprice", "unitprice", "unit price"),
        ("function(o: tOrder) o.line", "line", "lines"),
        ("other instance of tOrdr", "tOrdr", "tOrder"),
        ("if false then ordr else 1", "ordr", "order"),
        ("uppercase(other)", "uppercase", "upper case"),
    ],
)
def test_a_misspelling_is_found_before_anything_runs(text, marked, hint):
    with pytest.raises(Error) as caught:
        feel.compile_expression(feel.parse(text, NAMES), NAMES)
    assert text[slice(*caught.value.span)] == marked
    assert caught.value.hint == f"Did you mean `{hint}`?"


def test_fields_come_from_the_types():
    run = feel.compile_expression(
        feel.parse("[order.lines[in-stock].unit price, order.terms and conditions]", NAMES), NAMES
    )
    order = {"lines": [{"unit price": Decimal(3), "in-stock": True}], "terms and conditions": "ok"}
    assert run(feel.Scope({"order": order})) == [[3], "ok"]
    assert run(feel.Scope({})) == [None, None]


def test_extended_names_keep_the_outer_ones():
    names = NAMES.extended(["new-name"])
    run = feel.compile_expression(feel.parse("new-name + other", names), names)
    assert run(feel.Scope({"other": Decimal(1)}).child({"new-name": Decimal(2)})) == 3
    assert "new-name" not in NAMES


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("net income - tax.rate * count(list of debts)", ["net income", "tax", "list of debts"]),
        ("for a in a, b in a return a + b + c + partial[1]", ["a", "c"]),
        ("{a: b, b: a, f: function(x) f(x) + g + y, g: 1}", ["b", "y"]),
        ("items[item.n > limit]", ["items", "limit"]),
        ("date(date) > own(1)", ["date", "own"]),
    ],
)
def test_free_names_and_their_spans(text, free):
    found = feel.free_names(feel.parse(text))
    assert [name.name for name in found] == [text[slice(*name.span)] for name in found] == free


def test_names_in_filters_can_be_left_out():
    assert [name.name for name in feel.free_names(feel.parse_tests("items[price > 1] != []"), filters=False)] == [
        "items"
    ]
