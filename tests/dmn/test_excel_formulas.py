"""Each expected value is what Excel gives."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from dmn import feel, plain
from dmn.errors import Error
from dmn.plain.functions import FUNCTIONS
from tests.data import ROOT

FACTS = {
    "amount": 250,
    "Weight kg": 7,
    "tier": "gold",
    "member": True,
    "note": None,
    "ordered": date(2027, 1, 31),
    "due": date(2027, 3, 7),
    "prices": [1, 2, 6],
    "max": 3,
    "line": {"price": 4},
}
TYPES = {"amount": feel.NUMBER, "tier": feel.STRING, "ordered": feel.DATE, "due": feel.DATE, "line.price": feel.NUMBER}
NAMES = feel.Names(dict.fromkeys(FACTS) | TYPES)

VALUES = {
    "=IF(amount>100,5,0)": 5,
    "=if(amount>300, 5, 0) + 1": 1,
    "=2*IF (member, 5, 0)+1": 11,
    "=IF(amount>300,1)": False,
    '=IF(amount<100,"S",IF(amount<300,"M","L"))': "M",
    '=IF(AND(member=TRUE,OR(tier="gold",amount>900)),1,0)': 1,
    "=AND(amount>900, OR(member, TRUE))": False,
    '=NOT(tier<>"gold")': True,
    "=IF(amount > 5 AND member, 1, 0)": 1,
    "=IF amount > 5 THEN MAX(1, 2) ELSE 0": 2,
    "if (amount > 5) then MIN(1, 2) else 0": 1,
    '=IFS(amount>900,"a",amount>200,"b",TRUE,"c")': "b",
    '=SWITCH(tier,"silver",1,"gold",2,0)': 2,
    '=CHOOSE(2,"a","b")': "b",
    "=MAX(5,Amount*10%)": 25,
    "=MAX(max, 2)": 3,
    "=Min(prices)": 1,
    "=SUM(amount,1,2)": 253,
    "=SUM(prices)/COUNT(prices)": 3,
    "=AVERAGE(1,2)": "1.5",
    "=ROUND(2.5,0)": 3,
    "=round(-2.345, 2)": "-2.35",
    "=ROUND(amount,-2)": 300,
    "=ROUNDUP(-1.21,1)": "-1.3",
    "=ROUNDDOWN(1.29,1)": "1.2",
    "=INT(-1.5)": -2,
    "=CEILING(Weight (kg),5)": 10,
    "=100/FLOOR(1+[@[weight kg]],2+3)": 20,
    "=MROUND(1.325,0.05)": "1.35",
    "=MOD(-3,2)": 1,
    "=-2^2+POWER(1+1,3)": 12,
    "=+$5+price": 9,
    "=IF(amount>1,5;2,5;3)": "2.5",
    '="Tier "&tier&": "&amount+1': "Tier gold: 251",
    '=tier&"!"="gold!"': True,
    '="say ""no"", A1 & <>"': 'say "no", A1 & <>',
    "=IF(tier=“gold”,1,0)": 1,
    '=CONCATENATE(UPPER(LEFT(tier)),MID(tier,2,9),"-",LEN(tier))': "Gold-4",
    "=RIGHT(tier,2)&RIGHT(tier,0)&RIGHT(tier,9)": "ldgold",
    '=TRIM(" a  b ")': "a b",
    "=ISBLANK(note)": True,
    "=due-ordered>30": True,
    "=TODAY()-ordered+0": 59,
    "=ordered+30": date(2027, 3, 2),
    "=IF(ordered+2*7<due,1,0)": 1,
    "=EDATE(ordered,1)": date(2027, 2, 28),
    "=EOMONTH(due,1)": date(2027, 4, 30),
    '=DATEDIF(DATE(2000,4,1),TODAY(),"Y")': 26,
    '=DATEDIF(ordered,due,"m")': 1,
    "=DAYS(due,ordered)": 35,
    "=YEAR(due)*100+MONTH(due)": 202703,
    "=WEEKDAY(due)*10+WEEKDAY(due,2)": 17,
}


@pytest.mark.parametrize("formula", VALUES)
def test_a_formula_gives_what_it_gives_in_excel(formula):
    text = plain.read_formula(formula, NAMES)
    value = feel.to_python(feel.evaluate(text, FACTS, now=datetime(2027, 3, 31, tzinfo=UTC)))
    expected = VALUES[formula]
    assert value == (Decimal(expected) if isinstance(value, Decimal) else expected), text
    assert plain.read_formula(text, NAMES) == text


def test_the_days_between_dates_are_a_number_where_one_is_wanted():
    assert plain.read_formula("=due - ordered", NAMES, type="number") == "(due - ordered).days"
    for text in ("due - ordered", 'due - ordered > duration("P3D")', "(due - ordered).days * 2"):
        assert plain.read_formula(text, NAMES) == text


@pytest.mark.parametrize(
    "text",
    ["floor(amount, 2)", "for A1 in prices return A1 // a & b", "amount in ]1..5[", "{Tier: 1}.Tier", "max([1,2])"],
)
def test_feel_keeps_its_text(text):
    assert plain.read_formula(f"={text}", NAMES) == text


def test_where_excel_shows_no_value_the_call_fails():
    with pytest.raises(Error, match="No case of IFS applies"):
        feel.evaluate(plain.read_formula("=IFS(amount>900,1)", NAMES), FACTS)


@pytest.mark.parametrize(
    ("formula", "hint"),
    [
        ("=amount*1,5", "Write it like 1500.50"),
        ("=B2*2", "B2 is a cell's address"),
        ("=SUM($A$1:A9)", "is a cell's address"),
        ("=VLOOKUP(tier,prices,2)", "a table of their own"),
        ("=IFERROR(1/amount,0)", "Test for its cause"),
        ("=ROUNDD(amount,2)", "Did you mean `ROUND`"),
        ("=IF(member)", "IF has too few arguments"),
        ("=ABS(1,2)", "ABS has too many arguments"),
        ("=IF(member,,1)", "is empty"),
        ("=IF(member,1,2", "never closed"),
        ("=member && member", "write AND"),
        ("=" + "ABS(" * 500, "nested"),
        ("=" + "RIGHT(" * 30 + "tier" + ")" * 30, "characters"),
    ],
)
def test_what_cannot_work_gets_a_hint_that_fits(formula, hint):
    with pytest.raises(Error, match=hint):
        plain.read_formula(formula, NAMES)


@seed(1)
@given(
    st.lists(st.sampled_from([*'()[],;&+-%^".=', "IF(", "IFS(", "SWITCH(", "due", "tier", "5", " ", "<>"]), max_size=9)
)
def test_any_formula_is_read_or_refused(parts):
    try:
        assert isinstance(plain.read_formula("".join(parts), NAMES), str)
    except Error as error:
        assert error.message  # noqa: PT017 - either ending is right


def test_the_editors_help_and_the_manual_list_every_function():
    for path in ("frontend/grid/Help.tsx", "docs/typing.md"):
        assert set(FUNCTIONS) - set(re.findall("[A-Z]+", (ROOT / path).read_text())) <= {"TRUE", "FALSE"}, path
