"""No text and no argument gives anything but a value or a dmn.Error."""

import datetime as std
import itertools
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dmn import feel
from dmn.errors import Error
from dmn.feel.builtins import CALLABLE
from dmn.feel.cells import parse_any_tests
from tests.dmn.feel.examples import NOW

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

SAMPLES = r"""
null; true; 0; 1; -1; 2.5; 1e6000; -1e-6000; 0e6000; 1e30; ""; "a"; "(["; "$1\\"; "Europe/Paris"; "[1..2]"; []; [1];
[null]; ["a", "b"]; [2, 1, 1]; [[1], "a", true]; [{key: "a", value: 1}]; {}; {a: {b: 1}}; [1..2]; (< "a"); (!= [1]);
(null..1]; @"2024-02-29"; @"999999999-12-31"; @"-999999999-01-01T00:00:00@Asia/Tokyo"; @"0001-01-01T00:00:00+14:00";
@"23:59:59"; @"9999-12-31T23:59:59"; @"10:00:00@Europe/Paris"; @"-P1D"; @"PT0S"; @"P999999999Y";
function(a, b) a < b; function() 1
"""
EXPRESSIONS = [text.strip() for text in SAMPLES.split(";")]
VALUES = [feel.evaluate(text) for text in EXPRESSIONS]
SHAPES = """
_ + _; _ - _; _ * _; _ / _; _ ** _; -_; _ = _; _ != _; _ < _; _ and _; _ or _; _ in _; _ in (_, _);
_ between _ and _; [_.._); _[_]; _[item = _]; _.a; _.year; _.days; _.second; _.start; _(_, _); _(a: _); [_, _];
{a: _, b: a}; if _ then _ else _; (< _); for i in _ return _; for i in _.._ return i; some i in _ satisfies _;
_ instance of list<number>; _ instance of function<Any>->Any
"""
WORDS = """
( ) [ ] { } , : . .. + - * ** / = != < > >= ? @ " ` -> /* */ // \\ 1 2.5 "a" "P1D" x a b not null true and or in between
if then else for some every return satisfies function external instance of list context date time count item partial
""".split()  # noqa: SIM905


def check_reportable(error, text):
    start, end = error.span
    assert 0 <= start <= end <= len(text), text
    assert str(error).encode()


def run_both_ways(text):
    names = feel.Names(["x", "a b"])
    scope = feel.Scope(feel.to_feel({"x": [1, {"a": 2}], "a b": 3}), NOW)
    for attempt in (
        lambda: feel.to_text(feel.compile_expression(feel.parse(text, names), names)(scope)),
        lambda: feel.compile_tests(feel.parse_tests(text, names), names)(scope.get("a b"), scope),
        lambda: feel.free_names(feel.parse_tests(text)),
    ):
        try:
            attempt()
        except Error as error:
            check_reportable(error, text)


@seeded
@given(st.text(st.characters()))
def test_any_text(text):
    run_both_ways(text)


def test_any_sequence_of_words():
    chance = random.Random(1)
    for _ in range(5000):
        run_both_ways(chance.choice(["", " "]).join(chance.choices(WORDS, k=chance.randint(1, 7))))


def test_any_well_formed_expression():
    chance, shapes = random.Random(2), SHAPES.split(";")

    def grow(depth):
        if not depth:
            return chance.choice([*EXPRESSIONS, "x", "?"])
        first, *rest = chance.choice(shapes).split("_")
        return first + "".join(f"({grow(chance.randrange(depth))}){piece}" for piece in rest)

    for _ in range(3000):
        run_both_ways(grow(2))


@pytest.mark.parametrize("function", CALLABLE.values(), ids=CALLABLE)
def test_any_arguments(function):
    chance = random.Random(3)
    calls = [[value] for value in VALUES]
    for form in function.forms:
        fitting = [[value for value in VALUES if isinstance(value, slot.classes)] for slot in form.slots]
        calls += [[chance.choice(values) for values in fitting] for _ in range(100)]
        calls += [chance.choices(VALUES, k=len(form.slots)) for _ in range(30)]
    for arguments in calls:
        with suppress(Error):
            assert feel.to_text(function.call(arguments, feel.Scope({}, NOW)))


def test_any_pattern():
    chance = random.Random(4)
    pieces = [
        *"()[]{}^$.|*+?-\\,a1 ",
        "(?",
        "(?i)",
        "\\p{L}",
        "\\p{IsX}",
        "\\1",
        "\\d",
        "{2}",
        "-[",
        "[:alpha:]",
        "(?<n>",
    ]
    for _ in range(3000):
        facts = {"p": "".join(chance.choices(pieces, k=chance.randint(1, 6))), "f": chance.choice(["", "x", "im", "q"])}
        with suppress(Error):
            assert isinstance(feel.evaluate('replace("a1 a", p, "$1", f)', facts), str)


SCALARS = (
    st.none()
    | st.booleans()
    | st.decimals(allow_nan=False, allow_infinity=False)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.dates()
    | st.times()
    | st.datetimes(timezones=st.none() | st.just(std.timezone(-std.timedelta(minutes=210))))
    | st.timedeltas()
)


@seeded
@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6))
def test_text_reads_back_equal(value):
    converted = feel.to_feel(value)
    assert feel.same(feel.evaluate(feel.to_text(converted)), converted)


@seeded
@given(st.datetimes(), st.datetimes())
def test_the_calendar_agrees_with_pythons(a, b):
    found = feel.evaluate("[a - b, b + (a - b), a.year, a.weekday, week of year(a), string(date(a))]", {"a": a, "b": b})
    assert found == [a - b, feel.to_feel(a), a.year, a.isoweekday(), a.isocalendar().week, a.date().isoformat()]


def test_the_quick_reader_of_cells_agrees_with_the_parser():
    numbers = ["0", "-0", "7", "-0.50", "-0.0", "007", "1.25", "1" * 17, "1" * 40]
    cells = ["", "-", '""', '"a","b c", "d,e"', r'"a\"b"', '"é"']
    cells += [operator + number for operator in ("", "<", "<= ", "> ", ">=") for number in numbers]
    cells += ["{}{}..{}{}".format(*parts) for parts in itertools.product("[(]", numbers, numbers, "])[")]
    for cell in cells:
        assert repr(feel.parse_tests(cell)) == repr(parse_any_tests(cell, feel.Names())), cell
