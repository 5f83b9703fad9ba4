from datetime import date, datetime, time
from decimal import Decimal
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmn
from dmn.commands import main
from dmn.formats.sheets import ColumnLayout, Layout, TableLayout, delimited
from tests.dmn.sheets.books import cells_of, reading, saved, table_of, workbook

HEADER, RULES = ["tier", "amount", "rate"], [["gold", "> 10", 0.1], ["silver", "<= 10", 0.05]]
CELLS = [['"gold"', "> 10", "0.1"], ['"silver"', "<= 10", "0.05"]]
BODY = "gold,> 10,0.1\nsilver,<= 10,0.05\n"
CSV = "tier,amount,rate\n" + BODY
NUMBERED = [[number, *rule] for number, rule in enumerate(RULES, 1)]

HABITS = {
    "plain": CSV,
    "title": f"Discounts\nOwner,Finance\n\n{CSV}\n* Rates for this year\n",
    "units and total": f"tier,amount,rate\n,EUR,(share)\n{BODY}Total,,0.15",
    "notes first": "Notes,tier,amount,rate\nGood,gold,> 10,0.1\n,silver,<= 10,0.05",
    "other figures": CSV.replace("0.1", "０.１").replace("0.05", "5E-02"),
    "gaps": CSV.replace("\n", "\n\n"),
    "semicolons": "sep=;\ntier;amount;rate\ngold;> 10;0,1\nsilver;<= 10;0,05",
    "tabs": CSV.replace(",", "\t"),
    "quotes": CSV.replace("gold", '"""gold"""'),
    "percent": CSV.replace("0.05", "5 %"),
    "markers above": f"Conditions,,Actions\n{CSV}",
    "markers below": f"tier,amount,rate\nInput,Input,Output\n{BODY}",
    "markers in headings": f"in:tier,Input: amount (number),out: rate\n{BODY}",
    "label, name and type": f'"Tier,tier,string","Sum,amount,double","Rate,rate,double"\n{BODY}',
    "types": f"tier,amount,rate\ntext,double,number\n{BODY}",
    "allowed": f'tier,amount,rate\n"gold, silver",,"0.05, 0.10"\n{BODY}',
    "ids": "#,tier,amount,rate,Comment\n1,gold,> 10,0.1,Good\n2,silver,<= 10,0.05,",
    "repeated header": "tier,amount,rate\ngold,> 10,0.1\ntier,amount,rate\nsilver,<= 10,0.05",
    "away from A1": workbook([[], ["Rates"], [], *([None, None, *row] for row in (HEADER, *RULES))]),
    "merged title": workbook([["Rates"], HEADER, *RULES], merge=["A1:C1"]),
    "group headings": workbook([["Customer", None, "Offer"], HEADER, *RULES], merge=["A1:B1"]),
    "cover sheet": workbook([HEADER, *RULES], more={"About": [["Made by finance"]]}),
    "corner": workbook(
        [["Rates"], ["F", *HEADER, "Note", "Source"], [None, "gold, silver"], *NUMBERED],
        merge=["A2:A3"],
        double=["C2", "D2"],
    ),
    "five header rows": workbook(
        [
            [None, "Input", "Input", "Output"],
            [None, "Tier", "Sum", "Rate"],
            [None, "feel", "feel"],
            [None, *HEADER],
            ["FIRST", "string", "double", "double"],
            *([None, *rule] for rule in RULES),
        ]
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_each_habit_gives_the_same_rules(habit):
    assert cells_of(HABITS[habit]) == CELLS
    model = dmn.Model(reading(HABITS[habit]).model())
    assert model.problems == []
    assert model.evaluate({"tier": "gold", "amount": 11}).result == Decimal("0.1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    table = dmn.read("Größe,Café\ngroß,5 €\n".encode(encoding), "a.csv").decisions[0].logic
    assert (table.inputs[0].expression, table.rules[0].when, table.rules[0].then) == ("Größe", ['"groß"'], ["5"])


@given(st.text("≤¥é×ñ’€ü東", min_size=1, max_size=4))
def test_utf_8_is_never_taken_for_another_encoding(word):
    assert delimited.read_sheets(f"{word},-,¥".encode())[0].text(1, 1) == word


def test_a_file_from_excel_for_mac():
    assert delimited.read_sheets("Größe,Café\rgroß,5".encode("mac_roman"))[0].text(2, 1) == "groß"


@pytest.mark.parametrize(
    ("content", "policy"),
    [
        (CSV, "UNIQUE"),
        (CSV + "-,-,0", "FIRST"),
        (f"Hit policy,Collect (sum)\n{CSV}", "COLLECT SUM"),
        (f"Hit policy: rule order\n{CSV}", "RULE ORDER"),
        (workbook([["C>", *HEADER], *NUMBERED]), "COLLECT MAX"),
        (HABITS["five header rows"], "FIRST"),
    ],
    ids=range(6),
)
def test_hit_policies(content, policy):
    assert reading(content).tables[0].hit_policy == policy


@pytest.mark.parametrize(
    ("texts", "type", "cells"),
    [
        (["yes", "No", ""], "boolean", ["true", "false", "-"]),
        (["10 - 20", "$1,500", "21+"], "number", ["[10..20]", "1500", ">= 21"]),
        (["007", "12"], "string", ['"007"', '"12"']),
        (["1", "A", "B"], "string", ['"1"', '"A"', '"B"']),
        (["01/02/2027", "> 31/03/2027"], "date", ['date("2027-02-01")', '> date("2027-03-31")']),
        (["in(a,b)", "not in (c)", "not(d)"], "string", ['"a", "b"', 'not("c")', 'not("d")']),
        (["under 3 days"], "days and time duration", ['< duration("P3D")']),
        (["1.500", "> 2,5"], "number", ["1500", "> 2.5"]),
        ([date(2027, 3, 31)], "date", ['date("2027-03-31")']),
        ([datetime(2027, 3, 31, 9)], "date and time", ['date and time("2027-03-31T09:00:00")']),
        ([time(9, 30), "after 2 pm"], "time", ['time("09:30:00")', '> time("14:00:00")']),
        ([0.1 + 0.2, 1e-7, 1e21], "number", ["0.3", "0.0000001", "1000000000000000000000"]),
    ],
)
def test_a_column_shows_its_type(texts, type, cells):
    table = table_of(workbook([["x", "result"], *([text, "ok"] for text in texts)]))
    assert (table.inputs[0].type, [rule.when[0] for rule in table.rules]) == (type, cells)


def test_formats_and_merged_cells():
    formats = {"B2": "00000", "B3": "00000", "C3": '"$"#,##0.00'}
    content = workbook([HEADER, ["gold", 1067, 0.15], [None, 80331, 1234.5]], merge=["A2:A3"], formats=formats)
    assert cells_of(content) == [['"gold"', '"01067"', "0.15"], ['"gold"', '"80331"', "1234.5"]]


def test_a_reason_column_may_be_a_condition():
    table = table_of("reason,amount,refund,Notes\ndamaged,< 5,yes,x")
    assert ([column.expression for column in table.inputs], table.rules[0].reason) == (["reason", "amount"], "x")


@pytest.mark.parametrize("content", ["Priority,fee\n1,5\n2,6", "A,B\n1,5\n2,6", "size,box\nANY,large\n1,small"])
def test_a_heading_or_a_value_is_no_hit_policy(content):
    table = table_of(content)
    assert (table.hit_policy, len(table.inputs), len(table.rules)) == ("UNIQUE", 1, 2)


def test_a_table_draws_on_the_result_of_another():
    rows = [["spend", "tier"], ["< 100", "silver"], [">= 100", "gold"], [], ["Rates"], HEADER, *RULES]
    model = dmn.Model(reading(workbook(rows)).model())
    assert model.evaluate({"spend": 100, "amount": 11}).result == Decimal("0.1")


def test_a_stated_layout_wins():
    columns = [ColumnLayout(column="A", name="level"), ColumnLayout(column="B", role="output", type="string")]
    layout = Layout(tables=[TableLayout(header_row=2, hit_policy="FIRST", columns=columns)])
    table = table_of("a,b,c\ntier,code,rate\ngold,7,0.1", layout)
    assert (table.hit_policy, table.inputs[0].expression, table.rules[0].then) == ("FIRST", "level", ['"7"', "0.1"])


def packed(size):
    with ZipFile(out := BytesIO(workbook([HEADER, *RULES])), "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", b" " * size)
    return out.getvalue()


REFUSED = {
    "Cell B3: .lots. is not a number": CSV.replace("<= 10", "lots"),
    "Row 2: It has more cells than the header": CSV.replace("gold", "gold,bronze"),
    "Row 3: It ends before its result": CSV.replace(",0.05", ""),
    "Row 2: Its double quotes": CSV.replace("gold", '"gold'),
    "Cell B1: A heading is expected": BODY + BODY.replace("10", "9"),
    "holds conditions": "grade,amount\nA,> 10",
    "Cell D1: Another table seems to start here": "tier,rate,,zone,fee\ngold,1,,A,5\nsilver,2,,B,7",
    "Cell A2: .1-Jan. lacks its day or its year": "From,To,rate\n1-Jan,28-Feb,1",
    "Cell A2: .1 < x <= 5. is no comparison": "size,rate\n1 < x <= 5,1",
    "Cell A5: .> 5. compares numbers, but its column holds words": "zone,rate\nEU,1\nUS,2\nUK,3\n> 5,4",
    "no rules under this header": "tier,rate",
    "Two results have this heading": "a,result,result\n1,2,3",
    "formula as text": "a,b\n1,=A2*2",
    "The file is empty": "\n,,\n",
    "Drools": "RuleTable Fees\nCONDITION,ACTION\nage > $1,fee($1)\nAge,Fee\n18,5",
    "beside the first": "a,b,,c,d\n> 1,x,,> 2,y\n<= 1,z,,,",
    "cell C2: Its formula has no saved value": workbook([HEADER, ["gold", 1, "=B2*2"]]),
    "cell C2: It shows the error #N/A": workbook([HEADER, ["gold", 1, "#N/A"]]),
    "no .xlsx workbook": workbook([HEADER])[:900],
    "old .xls workbook": b"\xd0\xcf\x11\xe0" + bytes(100),
    "100 times its size": packed(20_000_000),
    "at most 2,000,000 cells": "\n" * 2_000_001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(message):
    with pytest.raises(dmn.Error, match=message):
        reading(REFUSED[message]).model()


def test_a_huge_sparse_sheet_costs_only_its_cells():
    book = openpyxl.load_workbook(BytesIO(workbook([HEADER, *RULES])))
    book.active["XFD1048576"].number_format = "0"
    assert cells_of(saved(book)) == CELLS
    book.active["XFD1048576"] = "far away"
    assert cells_of(saved(book)) == CELLS
    book.active.merged_cells.add("A3:XFD1048575")
    with pytest.raises(dmn.Error, match="at most 2,000,000 cells"):
        reading(saved(book))


def test_the_public_workbooks(shared_data):
    folder = shared_data / "workbooks"
    assert dmn.load(folder / "test1.xlsx").evaluate({"input1": "bar", "input2": 10}).result == "bar"
    assert dmn.load(folder / "test4.xlsx").evaluate({"input1": "foo", "input2": 11}).result == "foofoo"
    fired = dmn.load(folder / "example-multiple.xlsx").evaluate({"amount": 900, "invoiceCategory": 2, "b": 0}, "Sheet2")
    assert (fired.result, fired.rules[0].reason) == ("sales", "anno1")
    risk = dmn.load(folder / "ExampleHPV.xlsx")
    table = risk.definitions.decisions[0].logic
    assert (len(table.inputs), len(table.outputs), len(table.rules), risk.problems) == (11, 4, 27, [])
    assert table.rules[10].then == ['"I"', '"CervicalRisk2"', "Current Participant Risk Category", '"toBeDetermined"']


def test_convert(tmp_path, capsys):
    paths = [tmp_path / name for name in ("a.csv", "b.dmn", "c.xlsx", "d.CSV")]
    paths[0].write_text(CSV)
    assert main("convert", [str(paths[0]), str(paths[1]), "--layout", '{"tables": [{"hit_policy": "F"}]}']) == 0
    assert "note: Nothing marks the results" in capsys.readouterr().err
    assert main("convert", [str(paths[1]), str(paths[2])]) == main("convert", [str(paths[2]), str(paths[3])]) == 0
    assert dmn.load(paths[3]).definitions == dmn.load(paths[1]).definitions
    assert dmn.load(paths[3]).definitions.decisions[0].logic.hit_policy == "FIRST"
    assert main("convert", [str(paths[0]), str(tmp_path / "e.pdf")]) == main("convert", [str(paths[0])] * 2) == 1
    assert (paths[0].read_text(), (tmp_path / "e.pdf").exists()) == (CSV, False)


@pytest.mark.parametrize(
    ("header", "fact"),
    [("Min sales,Max sales", "sales"), ("age_from,age_to", "age"), ("From,To", "Value"), ("Kg from,to", "Kg")],
)
def test_two_columns_of_limits_test_one_fact(header, fact):
    found = reading(f"{header},rate\n0,99,1\n100,499,2\n500,no limit,3")
    model = dmn.Model(found.model())
    assert [model.evaluate({fact: value}).result for value in (-1, 0, 99, 250, 9000)] == [None, 1, 1, 2, 3]
    assert (
        reading(f"{header},rate\n0,99,1\n100,499,2\n500,no limit,3", Layout(tables=found.tables)).model()
        == found.model()
    )


def test_limits_may_be_dates():
    model = dmn.Model(
        reading(workbook([["Start date", "End date", "fee"], [date(2027, 1, 1), date(2027, 3, 31), 8]])).model()
    )
    assert model.problems == []
    results = [model.evaluate(model.signature().read({"date": day})).result for day in ("2027-03-31", "2027-04-01")]
    assert results == [8, None]


def test_from_and_to_may_be_two_facts():
    assert cells_of("From,To,fare\nBern,Rome,9") == [['"Bern"', '"Rome"', "9"]]
    assert cells_of("From zone,To zone,fare\n1,2,9\n2,1,8") == [["1", "2", "9"], ["2", "1", "8"]]
    columns = [ColumnLayout(column="A", name="origin"), ColumnLayout(column="B", name="target")]
    assert cells_of("From,To,fare\n1,2,9", Layout(tables=[TableLayout(columns=columns)])) == [["1", "2", "9"]]


def test_words_for_any_value():
    content = "score,job,verdict\n750 or more,All,yes\nOtherwise,nurse,no"
    assert (cells_of(content), table_of(content).hit_policy) == (
        [[">= 750", "-", "true"], ["-", '"nurse"', "false"]],
        "FIRST",
    )
    assert cells_of("currency,fee\nALL,1\nEUR,2") == [['"ALL"', "1"], ['"EUR"', "2"]]


def test_a_range_shares_its_unit():
    assert cells_of("tenure,leave\n1-5 years,25") == [['[duration("P1Y")..duration("P5Y")]', "25"]]


def test_a_heading_over_the_results():
    rows = [["Customer", None, "Outcome"], [*HEADER, "gift"], ["gold", "> 10", 0.1, "yes"]]
    assert [one.name for one in table_of(workbook(rows, merge=["A1:B1", "C1:D1"])).outputs] == ["rate", "gift"]
