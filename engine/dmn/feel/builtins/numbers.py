"""Functions of numbers, and of lists of them."""

import decimal
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import partial, reduce

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin, require_items
from dmn.feel.numbers import CONTEXT, ONE, ZERO, integer, is_whole
from dmn.feel.scope import Scope
from dmn.feel.values import Value
from dmn.limits import MAX_EXPONENT, NUMBER_DIGITS

SCALES = range(NUMBER_DIGITS - 1 - MAX_EXPONENT, NUMBER_DIGITS - 1 + MAX_EXPONENT)
# Wide enough for the whole quotient of any two numbers, so that a remainder is exact.
_EXACT = decimal.Context(prec=2 * (MAX_EXPONENT + NUMBER_DIGITS), Emin=-999_999, Emax=999_999, clamp=0, traps=[])
_ROUNDINGS = {
    "decimal(n: number, scale: number)": decimal.ROUND_HALF_EVEN,
    "floor(n: number, scale?: number)": decimal.ROUND_FLOOR,
    "ceiling(n: number, scale?: number)": decimal.ROUND_CEILING,
    "round up(n: number, scale?: number)": decimal.ROUND_UP,
    "round down(n: number, scale?: number)": decimal.ROUND_DOWN,
    "round half up(n: number, scale?: number)": decimal.ROUND_HALF_UP,
    "round half down(n: number, scale?: number)": decimal.ROUND_HALF_DOWN,
}


def rounded(rounding: str, n: Decimal, scale: Decimal = ZERO) -> Decimal:
    places = integer(scale)
    if places not in SCALES:
        raise Error("invalid_value", f"The scale must be from {SCALES[0]} to {SCALES[-1]}.")
    # Past the last of its digits there is nothing to round.
    if n.adjusted() + places >= NUMBER_DIGITS:
        return n
    return CONTEXT.plus(n.quantize(Decimal((0, (1,), -places)), rounding, _EXACT))


for _signature, _rounding in _ROUNDINGS.items():
    builtin(_signature, steps=12)(partial(rounded, _rounding))


@builtin("abs(n: number|duration)")
def abs_(n: Value) -> Value:
    return n.copy_abs() if type(n) is Decimal else type(n)(abs(n.key))


@builtin("modulo(dividend: number, divisor: number)")
def modulo(dividend: Decimal, divisor: Decimal, *, scope: Scope) -> Decimal:
    """The result has the sign of the divisor."""
    if not divisor:
        raise ZeroDivisionError
    scope.spend(abs(dividend.adjusted() - divisor.adjusted()) // 16)
    rest = _EXACT.remainder(dividend, divisor)
    return CONTEXT.add(rest, divisor) if rest and (rest < 0) != (divisor < 0) else CONTEXT.plus(rest)


@builtin("sqrt(number: number)", steps=30)
def sqrt(number: Decimal) -> Decimal:
    if number < 0:
        raise Error("invalid_value", "A negative number has no square root.")
    return CONTEXT.sqrt(number)


@builtin("log(number: number)", steps=250)
def log(number: Decimal) -> Decimal:
    if number <= 0:
        raise Error("invalid_value", "Only a number above zero has a logarithm.")
    return CONTEXT.ln(number)


@builtin("exp(number: number)", steps=150)
def exp(number: Decimal) -> Decimal:
    return CONTEXT.exp(number)


@builtin("odd(number: number)")
def odd(number: Decimal) -> bool:
    return is_whole(number) and number.adjusted() < NUMBER_DIGITS and int(number) % 2 == 1


@builtin("even(number: number)")
def even(number: Decimal) -> bool:
    return is_whole(number) and not odd(number)


def _statistic(name: str) -> Callable[[Callable[[list[Decimal]], Value]], Callable[[list[Decimal]], Value]]:
    """Declares a function of a list of numbers, which is null if one of them is."""

    def declare(code: Callable[[list[Decimal]], Value]) -> Callable[[list[Decimal]], Value]:
        @builtin(f"{name}(list: list*)")
        def checked(items: list[Value]) -> Value:
            require_items(name, items, Decimal, "numbers")
            return None if any(item is None for item in items) else code(items)

        return code

    return declare


@_statistic("sum")
def sum_(numbers: list[Decimal]) -> Value:
    return reduce(CONTEXT.add, numbers) if numbers else None


@_statistic("product")
def product(numbers: list[Decimal]) -> Value:
    return reduce(CONTEXT.multiply, numbers, ONE) if numbers else None


@_statistic("mean")
def mean(numbers: list[Decimal]) -> Value:
    return CONTEXT.divide(sum_(numbers), len(numbers)) if numbers else None


@_statistic("median")
def median(numbers: list[Decimal]) -> Value:
    return mean(sorted(numbers)[(len(numbers) - 1) // 2 : len(numbers) // 2 + 1])


@_statistic("stddev")
def stddev(numbers: list[Decimal]) -> Value:
    """Of a sample."""
    if len(numbers) < 2:
        return None
    middle = mean(numbers)
    distances = [CONTEXT.subtract(number, middle) for number in numbers]
    squares = sum_([CONTEXT.multiply(distance, distance) for distance in distances])
    return CONTEXT.sqrt(CONTEXT.divide(squares, len(numbers) - 1))


@_statistic("mode")
def mode(numbers: list[Decimal]) -> Value:
    counts = Counter(numbers)
    most = max(counts.values(), default=0)
    return sorted(number for number, count in counts.items() if count == most)
