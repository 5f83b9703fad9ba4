import pytest

from dmn import feel
from dmn.plain import read_test
from dmn.plain.headings import Vocabulary
from dmn.plain.parsed import Clause, Constant, ParsedText, parse_texts


def parsed(text, names=()):
    return parse_texts([text], feel.Names(names))[text]


def shown(text):
    return "".join(part if isinstance(part, str) else part.words or part.feel for part in parsed(text).parts)


@pytest.mark.parametrize(
    ("text", "type", "words"),
    [
        ("[-5..1.50]", "number", "-5 to 1.50"),
        ("]1..5]", "number", "> 1 and ≤ 5"),
        ("[1..5)", "number", "≥ 1 and < 5"),
        ("<= 1,  > 9", "number", "≤ 1 or > 9"),
        ("not(1, 2)", "number", "except 1, 2"),
        ('"a/b","c"', "string", "a/b, c"),
        ("false", "boolean", "no"),
        ('< @"2027-03-31"', "date", "< 2027-03-31"),
        ('> duration("P1DT2H")', "days and time duration", "> 1 day 2 hours"),
    ],
)
def test_a_plain_cell_has_words_that_read_as_the_same_cell(text, type, words):
    assert shown(text) == shown(read_test(words, type)) == words


@pytest.mark.parametrize(
    "text", ["", "-", "null", "= 5", "> a", "1, > 2", "not(< 5)", "[1..a]", "5 // five", '"open', "> 1,500", "(" * 999]
)
def test_any_other_is_a_formula(text):
    assert parsed(text) == ParsedText()


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ('"gold", "silver"', [("string", "test"), ("", "test")]),
        ('"a, b"', [("string", "value"), ("", "value")]),
        ('"12"', [("string", "test"), ("string", "value")]),
        ('"any"', [("string", "value"), ("", "value")]),
        ('" padded"', []),
        ('"not started"', []),
    ],
)
def test_a_text_is_typable_only_where_the_reader_gives_it_back(text, places):
    assert parsed(text).typable_in == places


def test_a_condition_is_split_into_rows_whose_values_are_parsed_too():
    text = 'terms and conditions and order.total >= -5 and tier in ("a and b", "c")'
    found = parse_texts([text], feel.Names(["terms and conditions"]))
    assert found[text].clauses == [
        Clause("terms and conditions", "", ""),
        Clause("order.total", ">=", "-5"),
        Clause("tier", "in", '"a and b", "c"'),
    ]
    assert found["-5"].parts == [Constant("-5", "number")]
    assert found['"c"'].is_list


def test_a_row_with_no_value_yet_is_still_a_row():
    assert parsed("a >  and b in () and c = ").clauses == [
        Clause("a", ">", ""),
        Clause("b", "in", ""),
        Clause("c", "=", ""),
    ]


@pytest.mark.parametrize("text", ["a > b", "a > 1 or b", "a + 1 > 2", "a = null", "a in [1..2]", "a > ?"])
def test_what_rows_cannot_say_has_none(text):
    assert parsed(text).clauses is None


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("weight (KG)", "known", "line.weight"),
        ("line.count", "new", "count"),
        ("amount (net)", "new", "amount net"),
        ("amount/limit", "formula", "amount limit"),
        ("amount * 10%", "formula", "amount 10 percent"),
        ("rate(amount)", "formula", "rate amount"),
    ],
)
def test_a_heading_is_read_by_what_the_table_knows(text, kind, name):
    heading = Vocabulary({"amount": "", "line.weight": "kg"}, functions=["rate"], item="line").read(text)
    assert (heading.kind, heading.name) == (kind, name)
