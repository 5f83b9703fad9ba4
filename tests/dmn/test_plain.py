import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmn import feel, plain
from dmn.document import Input, Output, Rule, Table
from dmn.errors import Error
from dmn.plain import read_test, read_value

NAMES = feel.Names(["limit", "order total", "tier", "items"])
DAY = 'date("2027-03-31")'

TESTS = {
    "string": {
        "gold, silver": '"gold", "silver"',
        "gold;silver\nbronze,": '"gold", "silver", "bronze"',
        '"gold", silver': '"gold", "silver"',
        "“gold”, “silver”": '"gold", "silver"',
        '"Smith, J", Lee': '"Smith, J", "Lee"',
        "Gold (new, trial)": '"Gold (new, trial)"',
        '"gold" or "silver"': '"gold", "silver"',
        "except gold, silver": 'not("gold", "silver")',
        "<>gold": 'not("gold")',
        "not(gold)": 'not("gold")',
        "not started": '"not started"',
        "black and white": '"black and white"',
        "10115, 01067": '"10115", "01067"',
        "18-25, <18": '"18-25", "<18"',
        "true": '"true"',
        "N/A": '"N/A"',
        '5" pipe': r'"5\" pipe"',
        "'=gold": '"=gold"',
        "Why?": '"Why?"',
        "any": "-",
        " ": "-",
    },
    "number": {
        "10 - 20": "[10..20]",
        "10-20": "[10..20]",
        "100 - <200": "[100..200)",
        "≥ 22 or ≤ 6": ">= 22, <= 6",
        "over 100 to 200": "(100..200]",
        ">=100 <200": "[100..200)",
        "-5 – -1": "[-5..-1]",
        "from 1.5 to 2": "[1.5..2]",
        "between 1 and 2": "[1..2]",
        "> 4 and ≤ 8": "(4..8]",
        "<8 and >=4": "[4..8)",
        "18+": ">= 18",
        "18 or more": ">= 18",
        "Over $1,500.50": "> 1500.50",
        "1,000 - 2,000": "[1000..2000]",
        "1.234,5": "1234.5",
        "> 1,5": "> 1.5",
        "0,05": "0.05",
        "2,5; 3,5": "2.5, 3.5",
        "1,5-2,5": "[1.5..2.5]",
        "2, 5": "2, 5",
        "1,2,3": "1, 2, 3",
        "<5,>10": "< 5, > 10",
        "< 5 or 10 to 12": "< 5, [10..12]",
        "5-10%": "[0.05..0.10]",
        "up to 15%": "<= 0.15",
        "not 5": "not(5)",
        "=5": "5",
    },
    "boolean": {"Yes": "true", "FALSE": "false", "not yes": "not(true)"},
    "date": {
        "2027-3-31": DAY,
        "31.03.2027": DAY,
        "3/31/2027": DAY,
        "31/3/2027": DAY,
        "March 31st, 2027": DAY,
        "31-Mar-2027": DAY,
        "31-Mar-27": DAY,
        "before 2027-03-31": f"< {DAY}",
        "[2027-03-31..31.3.2027)": f"[{DAY}..{DAY})",
        "on or after 31 March 2027": f">= {DAY}",
        "2027-01-01 - 2027-03-31": f'[date("2027-01-01")..{DAY}]',
    },
    "time": {"9:00 - 5 pm": '[time("09:00:00")..time("17:00:00")]', "12 am": 'time("00:00:00")'},
    "date and time": {"after 31.3.2027 14:30": '> date and time("2027-03-31T14:30:00")'},
    "days and time duration": {
        "> 1 day 2 hours": '> duration("P1DT2H")',
        "1 day, 2 days": 'duration("P1D"), duration("P2D")',
    },
    "years and months duration": {"18 months": 'duration("P1Y6M")'},
    "": {
        "5": "5",
        "1 - 2": "[1..2]",
        "TRUE": "true",
        "2027-03-31": DAY,
        "gold, silver": '"gold", "silver"',
        "007": '"007"',
    },
}


@pytest.mark.parametrize(("type", "text"), [(type, text) for type in TESTS for text in TESTS[type]])
def test_typed_conditions(type, text):
    expected = TESTS[type][text]
    assert read_test(text, type, names=NAMES) == expected
    assert read_test(expected, type, names=NAMES) == expected


@pytest.mark.parametrize(
    ("type", "text"),
    [
        ("number", "> limit"),
        ("number", "order total"),
        ("number", "]1..5["),
        ("number", "? > limit - 1"),
        ("number", "null"),
        ("number", ">> 5"),
        ("string", "tier"),
        ("string", 'starts with(?, "a")'),
        ("string", "starts with(?,"),
        ("string", 'not("a", "b")'),
        ("string", '"gold'),
        ("string", '"a", null'),
        ("date", '< today() - duration("P1D")'),
        ("", "count(items) <= 0"),
    ],
)
def test_feel_and_unfinished_feel_stay_where_formulas_are_bare(type, text):
    assert read_test(text, type, names=NAMES, bare_formulas=True) == text


@pytest.mark.parametrize("type", ["string", ""])
@pytest.mark.parametrize(
    "text",
    [
        "tier",
        "tier-1",
        "order total",
        "limit/tier",
        "max(limit)",
        "tier.name",
        "(tier)",
        "if tier then 1 else 2",
        "24*7",
    ],
)
def test_text_stays_text_unless_it_starts_with_an_equals_sign(type, text):
    for read in (read_test, read_value):
        assert read(text, type, names=NAMES) == f'"{text}"'
        assert read(f"={text}", type, names=NAMES) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tier, limit", '"tier", "limit"'),
        ("except tier", 'not("tier")'),
        ("<> tier", 'not("tier")'),
        ("not(tier)", 'not("tier")'),
    ],
)
def test_a_facts_name_is_text_in_lists_and_exceptions(text, expected):
    assert read_test(text, "string", names=NAMES) == expected


@pytest.mark.parametrize("type", ["string", "number", "date", ""])
@pytest.mark.parametrize("text", ["> limit", "<= limit", "tier", "[limit..9]", "? != limit", "not(tier)", "null"])
def test_a_stored_formula_is_typed_again_unchanged(type, text):
    assert read_test(plain.as_formula(text), type, names=NAMES) == text


@pytest.mark.parametrize("text", ["> limit", "order total * 2", "]1..5[", "? > limit - 1", "null", "not(null)"])
def test_a_formula_among_numbers_needs_no_equals_sign(text):
    assert read_test(text, "number", names=NAMES) == text


@pytest.mark.parametrize("type", ["number", ""])
@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("2,5", ("2.5", "2, 5")),
        ("0,5", ("0.5", "0, 5")),
        ("10,25", ("10.25", "10, 25")),
        ("-1,5", ("-1.5", "-1, 5")),
        ("1,5-8", ("1.5-8", "1, 5-8")),
        ("2,5%", ("2.5%", "2, 5%")),
        ("1 or 2,5", ("2.5", "2, 5")),
        ("=2,5", ("=2.5", "=2, 5")),
        ("except 2,5", ("2.5", "2, 5")),
    ],
)
def test_a_comma_that_may_be_a_decimal_mark_or_a_list_is_ambiguous(type, text, readings):
    with pytest.raises(plain.Ambiguous) as raised:
        read_test(text, type)
    assert raised.value.readings == readings
    assert len({read_test(one, type) for one in readings}) == 2


@pytest.mark.parametrize("type", ["boolean", "number", "date"])
def test_a_name_alone_is_no_condition_without_an_equals_sign(type):
    with pytest.raises(Error, match="write =tier"):
        read_test("tier", type, names=NAMES)


def test_a_comma_among_whole_numbers_is_a_list():
    assert read_test("2,5", "integer") == "2, 5"


@pytest.mark.parametrize(
    ("unit", "text", "expected"),
    [
        ("kg", "0-5kg", "[0..5]"),
        ("kg", "over 2.5 KG", "> 2.5"),
        ("kg", "5kg to under 1,000 kg", "[5..1000)"),
        ("days", "1 day, 3-5 days", "1, [3..5]"),
        ("EUR", "€5 - 10 EUR", "[5..10]"),
        ("CAD", "> $5", "> 5"),
        ("%", "5-10%", "[5..10]"),
        ("m²", "50 m²+", ">= 50"),
        ("", "CHF 20 or more", ">= 20"),
    ],
)
def test_a_number_may_bear_its_columns_unit(unit, text, expected):
    assert read_test(text, "number", unit=unit) == expected


@pytest.mark.parametrize(
    ("unit", "text", "cause"),
    [
        ("kg", "0-500g", "in g, but the column is in kg"),
        ("EUR", "> $5", "but the column is in EUR"),
        ("EUR", "10%", "but the column is in EUR"),
        ("", "0-5kg", "Leave out kg, or give the column that unit"),
        ("", "5k", "not a number"),
    ],
)
def test_another_unit_is_never_dropped(unit, text, cause):
    with pytest.raises(Error, match=cause):
        read_test(text, "number", unit=unit)


@pytest.mark.parametrize(
    ("text", "cause"), [("5-10", "write =5-10"), ("n/a", "not a number"), ("1-Jan-27", "not a number")]
)
def test_a_result_that_is_no_number_does_not_become_a_calculation(text, cause):
    with pytest.raises(Error, match=cause):
        read_value(text, "number", names=NAMES)


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [
        ("string", "approve, with care", '"approve, with care"'),
        ("string", "two\nlines", r'"two\nlines"'),
        ("string", "100", '"100"'),
        ("string", "-", '"-"'),
        ("string", '=tier + " member"', 'tier + " member"'),
        ("string", 'Say "no" kindly', r'"Say \"no\" kindly"'),
        ("number", "€1,500", "1500"),
        ("number", "2,5", "2.5"),
        ("number", "= limit * 0.9", "limit * 0.9"),
        ("number", "=10 - 2", "10 - 2"),
        ("boolean", "no", "false"),
        ("", "[1, 2]", "[1, 2]"),
        ("list", "[1, 2]", "[1, 2]"),
        ("list", "red, 2", '["red", 2]'),
        ("", "=10 * 2", "10 * 2"),
        ("", "review", '"review"'),
    ],
)
def test_typed_values(type, text, expected):
    assert read_value(text, type, names=NAMES) == expected


def test_hours_are_a_range_and_no_time_with_an_offset():
    assert read_test("09:00-12:00", "time") == '[time("09:00:00")..time("12:00:00")]'
    assert read_test("22:00-06:00", "time") == '>= time("22:00:00"), <= time("06:00:00")'
    assert read_test("09:00:00-05:00", "time") == 'time("09:00:00-05:00")'


@pytest.mark.parametrize("text", ["1 day 2 hours", "90 days", "1 minute 5 seconds", "1 year 6 months", "-P1D"])
def test_a_length_of_time_is_said_as_it_was_typed(text):
    assert plain.say_expression(read_value(text, "days and time duration")) == text


def test_or_parts_allowed_values_only():
    assert read_test("Gold or silver", "string", allowed='"gold", "silver"') == '"gold", "silver"'
    assert read_test("food or drink", "string") == '"food or drink"'


@pytest.mark.parametrize(("text", "hint"), [(">=100, <200", ">=100 and <200"), ("(500)", "-500 or 500")])
def test_feel_that_a_spreadsheet_user_means_otherwise_is_refused(text, hint):
    with pytest.raises(Error, match=hint):
        read_test(text, "number")


def test_allowed_values_lend_their_spelling_and_settle_doubts():
    allowed = '"Gold", "any", "tier", "a, b", "started"'
    read = [
        read_test(text, "string", allowed=allowed, names=NAMES) for text in ["GOLD, tier", "any", "a, b", "not started"]
    ]
    assert read == ['"Gold", "tier"', '"any"', '"a, b"', 'not("started")']


@pytest.mark.parametrize(
    ("type", "text", "cause"),
    [
        ("date", "3/4/2027", "2027-04-03 or 2027-03-04"),
        ("date", "> 3/4/27", "which part is the year"),
        ("date", "2027-02-30", "no such date"),
        ("date", "3/4", "not a date"),
        ("number", "100,200", "one number or several"),
        ("number", "20 - 10", "ends before it starts"),
        ("number", "limt", "Did you mean `limit`"),
        ("boolean", "maybe", "not yes or no"),
    ],
)
def test_doubt_is_an_error_that_names_its_cause(type, text, cause):
    with pytest.raises(Error, match=cause):
        read_test(text, type, names=NAMES)


@given(st.text('0123456789 ,.-<>="()[]?/:%ae\n\\', max_size=14), st.sampled_from(list(TESTS)))
def test_any_typing_is_read_or_refused(text, type):
    for read in (read_test, read_value):
        try:
            assert isinstance(read(text, type), str)
        except Error as error:
            assert error.message  # noqa: PT017 - either ending is right


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("-", ""),
        ("> 500", "x is more than 500"),
        ("(4..8], 10", "x is more than 4 but at most 8 or 10"),
        ('not("a", "b")', "x is neither “a” nor “b”"),
        (f"< {DAY}", "x is before 2027-03-31"),
        ("null", "x is missing"),
        ("? > 1 and ? < limit", "x is more than 1 and x is less than limit"),
        ('not(contains(?, "a"))', 'it is not so that contains(?, "a")'),
        ("> (limit + 1) * 2", "x is more than (limit + 1) * 2"),
    ],
)
def test_words(text, words):
    assert plain.say_test(text, "x", NAMES) == words


def test_a_rule_in_words():
    inputs = [Input(id="a", expression="hours"), Input(id="b", expression="trained", label="Has training")]
    table = Table(id="t", hit_policy="FIRST", inputs=inputs, outputs=[Output(id="o")])
    said = [
        plain.say_rule(table, Rule(id="r", when=when, then=['"ok"']), "Access")
        for when in (["[1..4]", "true"], ["-", ""])
    ]
    assert said == [
        "When hours is from 1 to 4, and Has training is yes, then Access is “ok”.",
        "When no rule above matches, Access is “ok”.",
    ]
