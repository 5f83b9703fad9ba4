"""Each expected value is what Excel gives."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from dmn import feel, plain
from dmn.errors import Error
from dmn.plain.excel_functions import FUNCTIONS
from dmn.plain.fragments import Declared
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
    "line": {"price": 4, "Length cm": 30},
    "Total": Decimal("2.50"),
    "Rate percent": 5,
    "zone": "EU",
    "none": [],
    "placed": datetime(2027, 3, 29, 12, tzinfo=UTC),
}
TYPES = {"amount": feel.NUMBER, "tier": feel.STRING, "ordered": feel.DATE, "due": feel.DATE, "line.price": feel.NUMBER}
TYPES |= {"member": feel.BOOLEAN, "placed": feel.DATE_TIME, "zone": Declared(feel.STRING, choices=("EU", "US"))}
TYPES |= {
    name: Declared(feel.NUMBER, unit)
    for name, unit in {"Total": "EUR", "Rate percent": "%", "line.Length cm": "cm"}.items()
}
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
    '=IF(tier="Gold",1,0)+IF("GOLD"<>tier,2,0)+SWITCH(LEFT(tier),"G",4,0)+IF(zone="eu",8,0)': 13,
    '=EXACT(tier,"Gold")': False,
    "=(amount>100)*5+member": 6,
    "=SUM(member,--(amount>1))": 2,
    "=IF(MOD(amount,3),1,0)+IF(AND(amount,NOT(0)),2,0)": 3,
    '=Total*2&" or "&Total&", "&member': "5 or 2.5, TRUE",
    "=LEFT(amount,2)&LEN(Total)": "253",
    "=amount%+10 %*(5+5)%": "2.51",
    "=DATE(YEAR(due),MONTH(due)+10,1)": date(2028, 1, 1),
    "=DATE(2027,3,0)": date(2027, 2, 28),
    "=DATE(YEAR(due),MONTH(due),DAY(due)+30)": date(2027, 4, 6),
    "=30+ordered": date(2027, 3, 2),
    "=(NOW()-placed)*24": 36,
    "=COUNT(amount,tier,prices)": 4,
    '=CHOOSE(1.5,"a","b")': "a",
    "=CEILING(Total,1)": 3,
}


@pytest.mark.parametrize("formula", VALUES)
def test_a_formula_gives_what_it_gives_in_excel(formula):
    text = plain.read_formula(formula, NAMES)
    value = feel.to_python(feel.evaluate(text, FACTS, now=datetime(2027, 3, 31, tzinfo=UTC)))
    expected = VALUES[formula]
    assert value == (Decimal(expected) if isinstance(value, Decimal) else expected), text
    assert plain.read_formula(text, NAMES) == text


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=Total (€)*2€", "Total*2"),
        ("=Length (cm)+length", "line.Length cm+line.Length cm"),
        ("=Rate (%)*110%", "Rate percent*1.1"),
        ('=IF(member="yes",yes,no)', "if member=true then true else false"),
        ('=IF(zone="eu",1,0)', 'if zone="EU" then 1 else 0'),
        ('=tier="Gold"', 'tier="Gold"'),
        ("=DATE(2027,1,31)", "date(2027, 1, 31)"),
    ],
)
def test_names_and_values_can_be_written_as_the_grid_shows_them(formula, expected):
    assert plain.read_formula(formula, NAMES) == expected


def test_the_sum_of_an_empty_list_is_zero():
    assert feel.evaluate(plain.read_formula("=SUM(none)", NAMES), FACTS) == 0


@pytest.mark.parametrize(("formula", "unit"), [("=IF(member,15%,0)", "%"), ("=IF(Rate (%)>15%,1,0)", "")])
def test_a_percentage_beside_percentage_points_is_marked(formula, unit):
    with pytest.raises(plain.Ambiguous) as raised:
        plain.read_value(formula, "number", names=NAMES, unit=unit)
    assert raised.value.readings == ("15", "0.15")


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
