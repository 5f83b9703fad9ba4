import datetime as std
import decimal
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from dmn import feel
from dmn.errors import Error

PARIS = ZoneInfo("Europe/Paris")


def test_a_float_counts_as_it_prints():
    assert repr(feel.evaluate("x + 0.1", {"x": 1.5})) == "Decimal('1.6')"
    assert feel.to_text(feel.evaluate("x", {"x": 0.000001})) == "0.000001"


@pytest.mark.parametrize("value", [float("nan"), float("inf"), Decimal("sNaN"), 10**7000, {1: 2}, b"a", {1}], ids=type)
def test_what_feel_cannot_hold_is_refused(value):
    with pytest.raises(Error):
        feel.to_feel([value])


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(Error, match="nested"):
        feel.to_feel(loop)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (std.date(2024, 2, 29), "2024-02-29"),
        (std.time(9, 30, 0, 500), "09:30:00.0005"),
        (std.datetime(2024, 2, 29, 9, tzinfo=std.UTC), "2024-02-29T09:00:00Z"),
        (std.datetime(2024, 7, 1, 9, tzinfo=PARIS), "2024-07-01T09:00:00@Europe/Paris"),
        (std.datetime(2024, 10, 27, 2, 30, tzinfo=PARIS, fold=1), "2024-10-27T02:30:00+01:00"),
        (std.timedelta(hours=-25), "-P1DT1H"),
    ],
)
def test_temporal_values_pass_in_and_out(value, text):
    converted = feel.evaluate("x", {"x": value})
    assert feel.to_json([converted]) == [text]
    assert feel.to_python(converted) == value == converted
    assert feel.read_temporal(text) == converted


def test_json_numbers_are_written_plainly():
    assert [str(n) for n in feel.to_json(feel.evaluate("[100 / 0.1, -1 * 0, 1.50]"))] == ["1000", "0", "1.50"]


def test_the_callers_decimal_context_has_no_say():
    text = """[1 / 3, -x, abs(x), x ** 2, sqrt(2), decimal(x, 3), modulo(x, 7), mean(x, 1), median(x, 1), stddev(x, 1),
        string(x * 1000), odd(x), [1, 2][2], @"PT1S" * x, time(1, 2, 3.456).second, for i in 1001..1002 return i]"""
    expected = feel.to_text(feel.evaluate(text, {"x": 12345.6789}))
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_UP, traps=list(decimal.getcontext().traps)) as context:
        context.clear_flags()
        assert feel.to_text(feel.evaluate(text, {"x": 12345.6789})) == expected
        assert not any(context.flags.values())


def test_the_clock_is_the_one_passed_in():
    now = std.datetime(2024, 1, 1, 0, 30, tzinfo=PARIS)
    assert feel.evaluate("[today(), (function() now())()]", now=now) == [now.date(), now]
    assert feel.evaluate("is(now(), (for i in 1..500 return now())[-1])")


def test_compiled_code_is_shared_between_threads():
    names = feel.Names(["n"])
    run = feel.compile_expression(feel.parse("sum(for i in 1..2000 return {a: n}.a)", names), names)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: run(feel.Scope({"n": Decimal(n)})), range(16))) == [2000 * n for n in range(16)]


def test_changing_a_result_does_not_change_the_next():
    run = feel.compile_expression(feel.parse("{a: [1]}"))
    run(feel.Scope({}))["a"].clear()
    assert run(feel.Scope({})) == {"a": [1]}


def test_allowed_values_bind_coercion_but_not_instance_of():
    small = feel.NamedType("tSmall", feel.NUMBER, lambda value: value < 10)
    names = feel.Names(types={"tSmall": small})
    assert feel.compile_expression(feel.parse("11 instance of tSmall", names), names)(feel.Scope({}))
    with pytest.raises(Error, match=r"`sizes\[2\]` is not among the allowed values"):
        feel.coerce(feel.to_feel({"sizes": [1, 11]}), feel.ContextType({"sizes": feel.ListType(small)}))


def test_a_function_made_outside_is_called_like_any_other():
    def body(arguments, scope):
        return [feel.add(arguments["a"], arguments["b"])]

    total = feel.Function([feel.Parameter("a", feel.NUMBER), feel.Parameter("b")], body, returns=feel.NUMBER)
    assert feel.evaluate("[total([1], 2), total(b: 2, a: 2), total(a: 1)]", {"total": total}) == [3, 4, None]
