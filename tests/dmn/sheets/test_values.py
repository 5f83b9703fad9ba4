"""A column's values: their type, their unit, and the questions that they raise."""

import csv
from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmn
from dmn.formats.sheets import ColumnLayout, Layout, TableLayout
from tests.dmn.sheets.books import reading, workbook


def as_csv(rows, separator=","):
    csv.writer(out := StringIO(), delimiter=separator).writerows(rows)
    return out.getvalue()


def conditions(texts, heading="x"):
    return as_csv([[heading, "result"], *([text, f"r{number}"] for number, text in enumerate(texts))])


def results(texts, heading="result"):
    return as_csv([["key", heading], *([f"k{number}", text] for number, text in enumerate(texts))])


def answered(content, *choices):
    """Gives these answers to the questions in turn. No other may be asked."""
    answers = {}
    for choice in choices:
        answers[reading(content, Layout(answers=answers)).questions[0].id] = choice
    return reading(content, Layout(answers=answers)).model()


def tests_in(model):
    return [rule.when[0] for rule in model.decisions[0].logic.rules]


def values_in(model):
    return [rule.then[0] for rule in model.decisions[0].logic.rules]


def decide(definitions, **facts):
    model = dmn.Model(definitions)
    assert model.problems == []
    return model.evaluate(model.signature().read(facts)).result


def days(*texts):
    return [f'date("{text}")' for text in texts]


tests_in.__test__ = False


@pytest.mark.parametrize(
    ("texts", "values", "unit", "decimals"),
    [
        ([" $-   ", " $1,025.00 ", " $(10.00)", "($3.50)", "-$4"], ["0", "1025", "-10", "-3.5", "-4"], "$", 2),
        (["-   €", "1.234,50 €", "(2,50 €)", "5,- €", "7,25- €"], ["0", "1234.5", "-2.5", "5", "-7.25"], "EUR", 2),
        (["£-", "£0.049", "£2m"], ["0", "0.049", "2000000"], "GBP", 3),
        (["CHF 1'250.50", "CHF -", "12 CHF"], ["1250.5", "0", "12"], "CHF", 2),
        (["₹1,50,000", "₹900"], ["150000", "900"], "INR", 2),
        (["US$ 5", "$6"], ["5", "6"], "USD", 2),
        (["JPY 1,500"], ["1500"], "JPY", 0),
        (["5 kg", "2.5kg", "7"], ["5", "2.5", "7"], "kg", None),
        (["(5%)", "1.125%", "0"], ["-0.05", "0.01125", "0"], "", None),
        (["1\u202f500,5", "2"], ["1500.5", "2"], "", None),
    ],
)
def test_amounts_are_read_with_their_unit(texts, values, unit, decimals):
    model = answered(results(texts))
    output = model.decisions[0].logic.outputs[0]
    assert list(map(Decimal, values_in(model))) == list(map(Decimal, values))
    assert (output.type, output.unit, output.decimals) == ("number", unit, decimals)


@pytest.mark.parametrize(
    ("heading", "texts", "cells", "unit", "decimals"),
    [
        ("Weight", ["0-5kg", "> 5 kg"], ["[0..5]", "> 5"], "kg", None),
        ("Weight (kg)", ["< 2.5", ">= 2.5"], ["< 2.5", ">= 2.5"], "kg", None),
        ("Term (months)", ["12 months", "24 months"], ["12", "24"], "months", None),
        ("Team", ["1 seat", "2 to 5 seats", "6+ seats"], ["1", "[2..5]", ">= 6"], "seats", None),
        ("Spend", ["$0 - $999.99", "$1,000+"], ["[0..999.99]", ">= 1000"], "$", 2),
        ("Spend (CAD)", ["under $10k", "$10k or more"], ["< 10000", ">= 10000"], "CAD", 2),
        ("Share (%)", ["< 15", ">= 15"], ["< 15", ">= 15"], "%", None),
        ("Share (%)", ["< 15%", ">= 15%"], ["< 0.15", ">= 0.15"], "", None),
    ],
)
def test_a_condition_gives_its_fact_a_unit(heading, texts, cells, unit, decimals):
    model = answered(conditions(texts, heading))
    assert (tests_in(model), model.facts[0].unit, model.facts[0].decimals) == (cells, unit, decimals)


def test_a_number_format_gives_the_unit():
    formats = {"A2": '0.0" kg"', "B2": "#,##0.000\\ [$€-407]"}
    model = answered(workbook([["weight", "fee"], [2.55, 4]], formats=formats))
    fact, output = model.facts[0], model.decisions[0].logic.outputs[0]
    assert ((fact.unit, fact.decimals), (output.unit, output.decimals)) == (("kg", None), ("EUR", 3))


def test_two_tables_cannot_give_one_fact_two_units():
    content = workbook([["weight", "fee"], ["> 5 kg", 1]], more={"Other": [["weight", "van"], ["> 5 lb", "big"]]})
    with pytest.raises(dmn.Error, match="cell A1: This column is in lb, but another table has `weight` in kg"):
        answered(content)


def test_limits_in_the_accounting_format():
    rows = [["Min spend", "Max spend", "Rebate"], [" $-   ", " $1,999.99 ", " $-   "], [" $2,000.00 ", "", " $(7.00)"]]
    model = answered(as_csv(rows))
    assert [decide(model, spend=spend) for spend in (-1, 0, 1999.99, 2000)] == [None, 0, 0, -7]


@pytest.mark.parametrize(
    ("texts", "type"),
    [
        (["4G", "5G"], "string"),
        (["1", "A", "B"], "string"),
        (["01067", "80331"], "string"),
        (["1.2.10", "1.3.12"], "string"),
        (["20-45-77", "30-99-50"], "string"),
        (["Jan-27", "Feb-27"], "string"),
        (["yes", "no", "maybe"], "string"),
        (["NO", "SE", "DK"], "string"),
        (["NA", "EU", "none"], "string"),
        (["<none>", "basic"], "string"),
        (["beta", "alpha", "next", "2.0"], "string"),
        (["1", '"other"'], ""),
        (["2E3", "5E1"], "string"),
    ],
)
def test_a_column_of_codes_or_words_asks_nothing(texts, type):
    model = answered(conditions(texts))
    assert (model.decisions[0].logic.inputs[0].type, [fact.name for fact in model.facts]) == (type, ["x"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conditions(["1", "2", "1O"]), "Cell A4: .1O. is not a number"),
        (conditions(["0.5", "light", "heavy"]), "Cell A3: .light. is not a number"),
        (results(["5", "6b", "7"]), "Cell B3: .6b. is not a number.*set its type to Text"),
        (results(["5", "5-10", "7"]), "Cell B3: .5-10. is not a number"),
        (results(["5", "see note-3", "7"]), "Cell B3: .see note-3. is not a number"),
        (results(["5", "1-Jan-27", "7"]), "Cell B3: .1-Jan-27. is not a number"),
        (conditions(["2027-01-01", "soon", "2027-02-01"]), "Cell A3: .soon. is not a date"),
        (conditions(["30/01/2027", "31/01/2027", "01/29/2027"]), "Cell A4: There is no such date as 01/29/2027"),
        (conditions(["9:00", "noonish", "17:00"]), "Cell A3: .noonish. is not a time"),
        (conditions(["yes", "no", "yess"]), "Cell A4: .yess. is not yes or no"),
        (conditions(["< 2 kg", "500 g", "> 2 kg"]), "Cell A3: It is in g, but its column is in kg"),
        (conditions(["5 lb"], "Weight (kg)"), "Cell A2: It is in lb, but its column is in kg"),
        (conditions(["500 g - 2 kg"]), "Cell A2: It has more than one unit"),
        (conditions(["> 5 kg per box", "loose"]), "Cell A2: .* is no comparison that can be read"),
        (conditions(["< 5k", "5-10k"]), "Cell A3: .5-10k. is not a number"),
        (results(["10%", "15", "20%"]), "Cell B3: It has no % sign"),
        (results(["10", "15%", "20"]), "Cell B3: It has a % sign"),
    ],
)
def test_a_cell_that_does_not_fit_its_column_is_named(content, message):
    with pytest.raises(dmn.Error, match=message):
        answered(content)


def test_a_stated_type_makes_the_odd_cell_fit():
    layout = Layout(tables=[TableLayout(columns=[ColumnLayout(column="A", type="Text")])])
    assert tests_in(reading(conditions(["1", "2", "4A"]), layout).model()) == ['"1"', '"2"', '"4A"']


@pytest.mark.parametrize(
    ("content", "cell", "read", "meanings"),
    [
        (conditions(["0.5", "n/a", "400"]), "A3", tests_in, {"any": ["-"], "missing": ["null"], "skip": []}),
        (conditions(["yes", "TBD", "no"]), "A3", tests_in, {"any": ["-"], "skip": []}),
        (conditions(["2027-01-01", "?", "2027-02-01"]), "A3", tests_in, {"any": ["-"]}),
        (results(["5", "N/A", "7"]), "B3", values_in, {"empty": ["null"], "zero": ["0"], "skip": []}),
        (results(["5", "on request", "7"]), "B3", values_in, {"empty": ["null"], "skip": []}),
        (results(["5", "Free", "7"]), "B3", values_in, {"zero": ["0"]}),
        (results(["5.00", " -   ", "(7.00)"]), "B3", values_in, {"empty": ["null"], "zero": ["0"]}),
        (results(["£5", "€6", "£7"]), "B3", values_in, {"bare": ["6"], "skip": []}),
    ],
)
def test_a_word_for_no_value_or_a_second_currency_is_asked_about(content, cell, read, meanings):
    (question,) = reading(content).questions
    assert question.cells == [cell]
    assert cell in question.text
    for choice, middle in meanings.items():
        assert read(answered(content, choice))[1:-1] == middle


@pytest.mark.parametrize(
    ("content", "meanings"),
    [
        (conditions(["> 1.500 €", "<= 1.500 €"]), {"comma": ["> 1500", "<= 1500"], "point": ["> 1.5", "<= 1.5"]}),
        (conditions(["2.000 - 10.000"]), {"comma": ["[2000..10000]"], "point": ["[2..10]"]}),
        (conditions(["> 1,500 €"]), {"comma": ["> 1.5"], "point": ["> 1500"]}),
        ("x;result\n> 1,500;ok", {"comma": ["> 1.5"], "point": ["> 1500"]}),
        ("x,rate\n> 1.500 €,0.1", {"comma": ["> 1500"]}),
        (workbook([["x", "rate"], ["> 1.500", 0.1]]), {"comma": ["> 1500"]}),
        (conditions(["2,5", "7"]), {"number": ["2.5", "7"], "list": ["2, 5", "7"]}),
        (conditions(["[1,5]"]), {"range": ["[1..5]"], "list": ["1, 5"]}),
        (conditions(["01067", "1-999"]), {"codes": ['"01067"', '["00001".."00999"]'], "numbers": ["1067", "[1..999]"]}),
        (
            conditions(["up to 2 kg", "2.0-9 kg", "9+ kg"]),
            {"lower": ["<= 2", "(2.0..9]", "> 9"], "upper": ["< 2", "[2.0..9)", ">= 9"]},
        ),
        (conditions(["100,200"]), {"number": ["100200"], "list": ["100, 200"]}),
        (conditions(["3/4/2027"]), {"day": days("2027-04-03"), "month": days("2027-03-04")}),
        (conditions(["3/4/27"]), {"day": days("2027-04-03"), "month": days("2027-03-04")}),
        (conditions(["27/03/15"]), {"day": days("2015-03-27"), "year": days("2027-03-15")}),
        (conditions(["31-Dec-99"]), {"2000": days("2099-12-31"), "1900": days("1999-12-31")}),
        (conditions(["31/3/2570"]), {"buddhist": days("2027-03-31"), "common": days("2570-03-31")}),
        (conditions(["46388", "> 46477"], "Valid from"), {"numbers": ["46388", "> 46477"]}),
        (conditions(["46388"], "Effective"), {"dates": days("2027-01-01")}),
        (conditions(["20270331"], "order_date"), {"dates": days("2027-03-31")}),
        (conditions(["Korea, Republic of"]), {"one": ['"Korea, Republic of"'], "list": ['"Korea", "Republic of"']}),
        (conditions(["Paris, Texas", "Paris"]), {"one": ['"Paris, Texas"', '"Paris"']}),
        (conditions(["Austin, TX; Rome"]), {"one": ['"Austin, TX", "Rome"'], "list": ['"Austin", "TX", "Rome"']}),
        (conditions(["Food or drink"]), {"one": ['"Food or drink"'], "list": ['"Food", "drink"']}),
        (conditions(["New\nYork"]), {"one": ['"New York"'], "list": ['"New", "York"']}),
        (conditions(["Not EU", "EU"]), {"text": ['"Not EU"', '"EU"'], "except": ['not("EU")', '"EU"']}),
        ("kind,Member,fee\nMember,yes,0", {"text": ['"Member"'], "formula": ["Member"]}),
    ],
)
def test_two_readings_are_asked_about(content, meanings):
    (question,) = reading(content).questions
    assert len({tuple(choice.rules) for choice in question.choices}) == len(question.choices) > 1
    for choice, cells in meanings.items():
        assert tests_in(answered(content, choice)) == cells


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        (conditions(["> 1.500", "< 2,5"]), ["> 1500", "< 2.5"]),
        (conditions(["1.125", "0.875"]), ["1.125", "0.875"]),
        (conditions(["1.500", "2.000.000"]), ["1500", "2000000"]),
        (conditions(["> 1,000"]), ["> 1000"]),
        ("x;rate\n> 1.500;0,1", ["> 1500"]),
        (conditions(["1,2,3", "4,5"]), ["1, 2, 3", "4, 5"]),
        (conditions(["2,5", "0,05"]), ["2.5", "0.05"]),
        (conditions(["1-Jan-27", "2 Feb 27", "Mar 3, 27", "04APR27"]), days(*(f"2027-0{n}-0{n}" for n in range(1, 5)))),
        (conditions(["Friday, January 1, 2027", "2. März 2027"]), days("2027-01-01", "2027-03-02")),
        (conditions(["2027年3月4日", "2027년 3월 5일"]), days("2027-03-04", "2027-03-05")),
        (conditions(["1/2/27", "1/31/27"]), days("2027-01-02", "2027-01-31")),
        (conditions(["1-Jan-27 - 31-Mar-27"]), ['[date("2027-01-01")..date("2027-03-31")]']),
        (conditions(["[0,5]", "(5,10]"]), ["[0..5]", "(5..10]"]),
        (conditions(["1.000,5", "in(1,2)"]), ["1000.5", "1, 2"]),
        (conditions(["> 100 kr", "50 kr"]), ["> 100", "50"]),
        (conditions(["TOP 10", "Why?"]), ['"TOP 10"', '"Why?"']),
        (conditions(["(3..4)", "(5.5..6)", "(1,000)"]), ["(3..4)", "(5.5..6)", "-1000"]),
        (conditions(["<10k", "10k-1m", ">1m"]), ["< 10000", "[10000..1000000]", "> 1000000"]),
        (conditions(["< 1.5M"]), ["< 1500000"]),
        (conditions(["AB-1", "1-2", "2E3", "Zone-1"]), ['"AB-1"', '"1-2"', '"2E3"', '"Zone-1"']),
        (conditions(["[0..2]", "[2..9]"]), ["[0..2]", "[2..9]"]),
        ("x,zone,result\n0-2,A,1\n2-9,B,2", ["[0..2]", "[2..9]"]),
        (conditions(["4/4/2027"]), days("2027-04-04")),
        (workbook([["x", "fee"], [date(2027, 1, 1), 1], [46389, 2]]), days("2027-01-01", "2027-01-02")),
        (conditions(["40000", "45000"], "Salary after tax"), ["40000", "45000"]),
        (conditions(["46201", "46202"], "Zip"), ["46201", "46202"]),
        (conditions(["gold, silver", "bronze"]), ['"gold", "silver"', '"bronze"']),
        (conditions(["Red, Green, Blue", "Black"]), ['"Red", "Green", "Blue"', '"Black"']),
        (conditions(["gold, silver", "gold", "silver"]), ['"gold", "silver"', '"gold"', '"silver"']),
        (conditions(["DE, FR", "a,b", "Rome; Oslo"]), ['"DE", "FR"', '"a", "b"', '"Rome", "Oslo"']),
        (conditions(['"Washington, D.C."', "Tea (green, black)"]), ['"Washington, D.C."', '"Tea (green, black)"']),
        (conditions(["member", "guest"], "member"), ['"member"', '"guest"']),
        (conditions(["Zone-1", "item(s)", "R&D"]), ['"Zone-1"', '"item(s)"', '"R&D"']),
        (conditions(['starts with(?, "A")', "B"]), ['starts with(?, "A")', '"B"']),
    ],
)
def test_one_reading_asks_nothing(content, cells):
    assert tests_in(answered(content)) == cells


def test_a_table_in_the_standard_layout_is_feel():
    rows = [["U", "city", "zone", "dose", "rate"], [1, "New York, Rome", "2,5", "500mg", "1.125"]]
    (rule,) = answered(workbook(rows, double=["C1"])).decisions[0].logic.rules
    assert (rule.when, rule.then) == (['"New York", "Rome"', "2, 5"], ['"500mg"', "1.125"])


def test_the_limits_of_a_period_may_be_short_dates_or_counts_of_days():
    for start, end, choices in [("1-Jan-27", "28-Feb-27", []), (46388, 46446, ["dates"])]:
        model = answered(as_csv([["Valid from", "Valid to", "rate"], [start, end, "10%"]]), *choices)
        (fact,) = model.facts
        found = [decide(model, **{fact.name: day}) for day in ("2026-12-31", "2027-02-28", "2027-03-01")]
        assert found == [None, Decimal("0.1"), None]


@pytest.mark.parametrize(
    ("limits", "notation", "facts"),
    [
        (["500 €", "1.500 €", "10.000 €"], "comma", [1499, 1500, 10_000]),
        (["3/1/2027", "1/2/2027", "2/3/2027"], "day", ["2027-01-31", "2027-02-01", "2027-03-02"]),
    ],
)
def test_limits_are_put_in_order_by_what_they_mean(limits, notation, facts):
    model = answered(as_csv([["Min size", "rate"], *zip(limits, [1, 2, 3], strict=True)]), notation, "limit")
    assert [decide(model, size=size) for size in facts] == [1, 2, 3]


def test_one_answer_on_notation_holds_for_the_table():
    (question,) = reading("Min spend,Max spend,result\n1.000,4.999,ok").questions
    assert question.choices[1].rules == ["If Min spend is 1000 and Max spend is 4999, then result is ok."]


def test_a_range_of_postcodes_matches_texts():
    model = answered("Min zip,Max zip,depot\n01000,09999,East\n10000,14999,Berlin", "codes")
    assert [decide(model, zip=code) for code in ("01067", "10115", "80331")] == ["East", "Berlin", None]


def test_many_lists_are_asked_about_together_or_one_by_one():
    content = conditions([f"Town {n}, Land {n}" for n in range(6)])
    assert tests_in(answered(content, "one"))[5] == '"Town 5, Land 5"'
    assert tests_in(answered(content, "each", "list", *["one"] * 5))[:2] == ['"Town 0", "Land 0"', '"Town 1, Land 1"']


def test_an_answer_about_one_text_does_not_pass_to_another():
    answers = {reading(conditions(["Smith, John"])).questions[0].id: "one"}
    (question,) = reading(conditions(["Rome, Oslo", "Smith, John"]), Layout(answers=answers)).questions
    assert question.cells == ["A2"]


def test_a_formula_may_use_the_columns():
    model = answered('order.total,amount,fee\n< order.limit,> 0,amount * 0.1\n-,<= 0,"=MAX(1, amount)"')
    assert (values_in(model), sorted(fact.name for fact in model.facts)) == (
        ["amount * 0.1", "max(1, amount)"],
        ["amount", "order"],
    )


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["[1,2]", "[3]"], ["[1,2]", "[3]"]),
        (["max(1,5)", "1.5"], ["max(1,5)", "1.5"]),
        (["3 days", "5-7 days", "Next day"], ['"3 days"', '"5-7 days"', '"Next day"']),
        (['"Dear " + key', "Hello"], ['"Dear " + key', '"Hello"']),
        (['Say "no"', '5" pipe'], ['"Say \\"no\\""', '"5\\" pipe"']),
    ],
)
def test_results_that_are_more_than_one_value(texts, values):
    assert values_in(answered(results(texts))) == values


@pytest.mark.parametrize("text", ["key * rate", '"Dear " + name'])
def test_a_result_cannot_use_a_name_that_no_heading_gives(text):
    with pytest.raises(dmn.Error, match=r"Cell B2: `(rate|name)` is not the name of any column"):
        answered(results([text]))


@pytest.mark.parametrize("text", ["> limit", "=rate * 2", "[low..high]", "x * rate", "x < limit"])
def test_a_name_that_no_heading_gives_is_refused(text):
    with pytest.raises(dmn.Error, match="Cell A3"):
        answered(conditions(["> 5", text]))


PIECES = ["1", "27", "1.500", "0,5", "Jan", "n/a", "rate", "kg", "$", "%", "-", "/", ",", " ", "(", ")", ">", "=", "*"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join), min_size=2, max_size=6))
def test_no_cell_crashes_the_import_or_invents_a_fact(texts):
    content = as_csv([["Input: size", "Output: fee"], *zip(texts[::2], texts[1::2], strict=False)])
    answers = {}
    while (found := reading(content, Layout(answers=answers))).questions:
        answers |= {question.id: question.choices[0].id for question in found.questions}
    assert found.errors or [fact.name for fact in found.model().facts] == ["size"]
