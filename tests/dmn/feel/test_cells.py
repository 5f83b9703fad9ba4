import pytest

from dmn import feel
from dmn.errors import Error
from tests.dmn.feel.examples import matches

FACTS = {
    "limit": 10,
    "absent": None,
    "urgent": True,
    "tags": ["a"],
    "items": [{"price": 150}, {"price": 5}],
    "order": {"net total": 7},
}


@pytest.mark.parametrize(
    ("cell", "matching", "others"),
    [
        ("", "1; null; []", ""),
        (" \u00a0- ", '"a"; null', ""),
        (">= 1", "1", "0; null"),
        ("< 1", "0", "1; null"),
        ("null", "null", '0; false; ""; []'),
        ("? < 3", "2", "3; null"),
        ("not(< 3)", "3", "2; null"),
        ("not(? < 3)", "3", "2; null"),
        ('not("a")', '"b"; null', '"a"'),
        ('not("a", null)', '"b"', '"a"; null'),
        ("!= 5", "4; null", "5"),
        ("= 5", "5.0", "4; null"),
        ("-5", "-5", "5"),
        ("< -5,\u00a0>=5", "-6; 5", "-5; 0"),
        ("]3..6]", "6", "3; null"),
        ("[6..12[", "6", "12"),
        ("[1..2[,(3..4[, ]5..6[", "1; 3.5; 5.5", "2; 3; 4; 5; 6"),
        ("not((1..5], 7)", "1; 6", "5; 7; null"),
        ("[5..1]", "", "1; 3; 5"),
        ("[0..limit)", "9", "10"),
        ("[0..absent]", "", "0"),
        ("< absent", "", "0; null"),
        ("absent", "", "0; null"),
        ("order.net total", "7", "8"),
        ('["a".."c"]', '"b"', '"d"'),
        ("1,0,0.5", "1; 0; 0.5", "10"),
        ("< 0, 100", "-1; 100", "1"),
        ("100,200,300", "200", "100200"),
        ('0, "none"', '0; "none"', ""),
        ("[1, [5..7]]", "1; 6; [1, [5..7]]", '2; "a"; null'),
        ("> 1 and < 5 or [8..9]", "2; 8", "1; 6; null"),
        ("list contains([1, 2], ?)", "2", "9; null"),
        ('"a" in ?', '["a"]', '["b"]; null'),
        ("? in (1, 2)", "2", "3"),
        ("some x in ? satisfies x > limit", "[11]", "[10]; null"),
        ('not(list contains(tags, "x"))', '["a"]; null; true', "false"),
        ("count(items) <= 0", "false", '"x"; null; []; true'),
        ("some i in items\n  satisfies i.price > 100", '"x"; null; [1]; true', "false"),
        ("not(urgent) or not(absent = 1)", "1", ""),
        ("absent > 1", "", "null; 1; true; false"),
        ("not(absent > 1)", "", "null; 1"),
        ("urgent", 'true; "x"', "false"),
        ("true", "true", "false; null"),
        ("false", "false", "true; null"),
    ],
)
def test_cell(cell, matching, others):
    for values, expected in ((matching, True), (others, False)):
        for value in filter(None, values.split("; ")):
            assert matches(cell, value, FACTS) is expected, value


@pytest.mark.parametrize(
    ("cell", "value", "code", "marked", "said"),
    [
        ("> 5", '"6"', "type_mismatch", "> 5", "a string with a number"),
        ('1, "a"', "2", "type_mismatch", '"a"', "a number with a string"),
        ("not(1)", "true", "type_mismatch", "1", "a boolean with a number"),
        ("true", '"x"', "type_mismatch", "true", "a string with a boolean"),
        ("? + 1", "1", "type_mismatch", "? + 1", "true or false"),
        ("1, > 1 / 0", "2", "division_by_zero", "1 / 0", "zero"),
        ("> limt", "1", "unknown_name", "limt", "Did you mean `limit`?"),
        ("gold member", '"a"', "unknown_name", "gold member", '`"gold member"`'),
        ("TRUE", "true", "unknown_name", "TRUE", "Did you mean `true`?"),
        ('[1.."a"]', "1", "type_mismatch", '[1.."a"]', "a string with a number"),
        ("1..5", "1", "syntax", "..", "needs brackets"),
        ("10-20", "15", "syntax", "10-20", "`[10..20]`"),
        ("> 1,500", "2", "syntax", "1,500", "part of a number"),
        ("<= 9,5", "2", "syntax", "9,5", "part of a number"),
        ("1.000,00", "2", "syntax", "1.000,00", "part of a number"),
        ("1,000,000", "1", "syntax", "1,000,000", "`1500.50`"),
        ("> 2024-01-31", "1", "syntax", "2024-01-31", 'date("2024-01-31")'),
        ('"a" or "b"', '"a"', "syntax", '"a"', "commas"),
        ("<> 5", "1", "syntax", "<>", "`!=`"),
        ("=> 5", "1", "syntax", "=>", "`>=`"),
        ("\u201cgold\u201d", '"a"', "syntax", "\u201c", "straight double quotes"),
        ("> 5%", "1", "syntax", "%", "0.05"),
        ("${x > 1}", "1", "syntax", "$", "JUEL"),
        ('not "a"', "1", "syntax", "not", "`not(...)`"),
        ("1,", "1", "syntax", ",", "ends"),
    ],
)
def test_faulty_cell(cell, value, code, marked, said):
    with pytest.raises(Error) as caught:
        matches(cell, value, FACTS)
    assert (caught.value.code, cell[slice(*caught.value.span)]) == (code, marked)
    assert said in str(caught.value)


def test_a_long_list_in_the_column_costs_nothing_to_cells_that_do_not_read_it():
    test = feel.compile_tests(feel.parse_tests("count(?) > 0 and ? != []"))
    value, scope = feel.to_feel(list(range(100_000))), feel.Scope({})
    assert all(test(value, scope) for _ in range(1000))
