"""Tables that are drawn as in the DMN standard, and those of Camunda's tools."""

from io import BytesIO

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Border, Side

import dmn
from tests.dmn.sheets.books import reading, saved, table_of
from tests.dmn.sheets.drawings import drawn, rules_of

AGES = {
    "no hit policy": "T\n | age ‖ fee\n===\n1 | < 5 ‖ a\n2 | >= 5 ‖ b",
    "columns with no hit policy": "T\nage ‖ < 5 | >= 5\n===\nfee ‖ a | b\n ‖ 1 | 2",
    "allowed values above rules with no numbers": "T\nF | age ‖ fee\n | >= 0 ‖ a, b\n===\n | < 5 ‖ a\n | >= 5 ‖ b",
    "allowed values that say so": "T\nF | age ‖ fee\nValues | >= 0 ‖ a, b\n===\n1 | < 5 ‖ a\n2 | >= 5 ‖ b",
    "named like a hit policy": "Collect | < | <\nC | age ‖ fee\n===\n1 | < 5 ‖ a\n2 | >= 5 ‖ b",
    "a name about hit policies": "Hit policy trial\nU | age ‖ fee\n===\n1 | < 5 ‖ a\n2 | >= 5 ‖ b",
    "a double line after the numbers": "T\nU ‖ age ‖ fee\n===\n1 ‖ < 5 ‖ a\n2 ‖ >= 5 ‖ b",
    "a note below": "T\nU | age ‖ fee\n===\n1 | < 5 ‖ a\n2 | >= 5 ‖ b\n\n | Owner | Finance",
    "columns numbered in tens": "T\nage ‖ < 5 | >= 5\n===\nfee ‖ a | b\nU ‖ 10 | 20",
    "columns named at the head": "T\nU ‖ young | old\nage ‖ < 5 | >= 5\n===\nfee ‖ a | b",
}
GLOSSARY = "Glossary\nVariable | Business Concept | Attribute\nage | Person | age"


@pytest.mark.parametrize("more", [{}, {"Glossary": GLOSSARY}], ids=["alone", "glossary"])
@pytest.mark.parametrize("name", AGES)
def test_each_drawing_gives_the_same_rules(name, more):
    assert rules_of(drawn(AGES[name], **more)) == ["age -> fee", "< 5 -> a", ">= 5 -> b"]


def test_columns_with_one_letter_for_a_heading():
    assert rules_of(drawn("T\nx | < 5 | >= 5\n===\ny | a | b\nU | 1 | 2")) == ["x -> y", "< 5 -> a", ">= 5 -> b"]


def test_a_column_with_no_conditions():
    assert rules_of(drawn("T\n===\nfee ‖ 1\nvat ‖ 2\nU ‖ 1")) == ["-> fee | vat", "-> 1 | 2"]


def test_the_headings_of_one_table_are_no_markers_for_the_next():
    content = drawn("A\nU | Input ‖ Output\n1 | 1 ‖ 5\n\nB\nU | Output | Input ‖ size\n1 | 5 | 1 ‖ big")
    assert dmn.Model(reading(content).model()).evaluate({"Input": 1}).result == "big"


def test_a_crosstab_with_empty_conditions_and_merged_results():
    content = drawn("""
        Fees
        fee      | < | <   | zone, speed | <    | <
        ^        | ^ | ^   | US          | <    | EU
        ^        | ^ | ^   | fast        | slow |
        size, kg | S | < 1 | 1           | 2    | 3
        ^        | L |     | ^           | ^    | ^
    """)
    assert rules_of(content)[3:] == [
        "S | < 1 | EU | - -> 3",
        "L | - | US | fast -> 1",
        "L | - | US | slow -> 2",
        "L | - | EU | - -> 3",
    ]


def test_a_merged_cell_has_its_double_line_at_its_edge():
    book = openpyxl.load_workbook(BytesIO(drawn("U | age | < | fee\n1 | > 1 | < 5 | a\n2 | >= 5 | - | b")))
    book.active["B1"].border = Border(right=Side("double"))
    assert rules_of(saved(book))[0] == "age | age -> fee"


def underlined(picture, cell, before, part, after=""):
    book = openpyxl.load_workbook(BytesIO(drawn(picture)))
    book.active[cell] = CellRichText(before, TextBlock(InlineFont(u="single"), part), *filter(None, [after]))
    return saved(book)


@pytest.mark.parametrize(
    ("picture", "cell"),
    [
        ("U | age ‖ risk\n^ | ‖ x\n===\n1 | < 5 ‖ high\n2 | > 9 ‖ low", "C2"),
        ("age | ‖ < 5 | > 9\n===\nrisk | x ‖ high | low\nU | < ‖ 1 | 2", "B2"),
    ],
)
def test_an_underlined_value_is_the_default(picture, cell):
    model = dmn.Model(reading(underlined(picture, cell, "high, ", "not sure", ", low")).model())
    assert [model.evaluate({"age": age}).result for age in (1, 7)] == ["high", "not sure"]
    with pytest.raises(dmn.Error, match=f"cell {cell}: What is underlined is no default"):
        reading(underlined(picture, cell, "high, ", "not", " sure, low")).model()


@pytest.mark.parametrize(
    "header",
    [
        ",input,input,output\n,age,kg,fee\n,Expression,Expression,Expression\n,age,kg,fee\nFIRST,long,long,long",
        ',"Age,age,integer","Weight,kg,integer","Fee,fee,integer"',
    ],
    ids=["converter with its labels as expressions", "plugin"],
)
def test_camundas_headers_say_that_an_empty_cell_is_any_value(header):
    assert rules_of(f"{header}\n,< 5,> 1,1\n,>= 5,,2") == ["age | kg -> fee", "< 5 | > 1 -> 1", ">= 5 | - -> 2"]


def test_so_do_a_tools_ids_as_headings():
    assert table_of("input1,input2,output1\na,> 1,x\nb,,y").rules[1].when == ['"b"', "-"]
    assert reading("Input 1,Input 2,Output\na,> 1,x\nb,,y").questions
