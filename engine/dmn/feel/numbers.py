"""FEEL's numbers: decimals of 34 digits, in a context of their own so that the caller's has no say."""

import decimal
from decimal import Decimal

from dmn.errors import Error
from dmn.limits import MAX_EXPONENT, NUMBER_DIGITS

CONTEXT = decimal.Context(
    prec=NUMBER_DIGITS,
    rounding=decimal.ROUND_HALF_EVEN,
    Emin=1 - MAX_EXPONENT,
    Emax=MAX_EXPONENT,
    capitals=1,
    clamp=0,
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow, decimal.Underflow],
)
ZERO, ONE = Decimal(0), Decimal(1)
_MAX_BITS = 4 * MAX_EXPONENT


def too_large() -> Error:
    return Error("limit", f"The number is too large: the limit is {MAX_EXPONENT + 1:,} digits.")


def failure(cause: ArithmeticError) -> Error:
    """The error to report for one that the decimal module raised."""
    if isinstance(cause, ZeroDivisionError):
        return Error("division_by_zero", "A number cannot be divided by zero.")
    if isinstance(cause, decimal.Overflow | OverflowError):
        return too_large()
    if isinstance(cause, decimal.Underflow):
        return Error("limit", f"The number is too close to zero: the limit is 1e-{MAX_EXPONENT - 1}.")
    return Error("invalid_value", "This calculation has no result among the numbers.")


def number(value: str | int | Decimal) -> Decimal:
    """A finite number, rounded to FEEL's precision."""
    # Converting an integer takes time by the square of its length.
    if isinstance(value, int) and value.bit_length() > _MAX_BITS:
        raise too_large()
    try:
        result = CONTEXT.create_decimal(value)
    except decimal.Underflow as cause:
        raise failure(cause) from None
    except ArithmeticError:
        raise too_large() from None
    if not result.is_finite():
        raise Error("invalid_value", f"{result} is not a number.")
    return result


def is_whole(value: Decimal) -> bool:
    return value == value.to_integral_value(context=CONTEXT)


def integer(value: Decimal) -> int:
    """The whole part of a count or a position."""
    if value and value.adjusted() >= NUMBER_DIGITS:
        raise Error("limit", f"A count or a position has at most {NUMBER_DIGITS} digits.")
    return int(value)


def plain(value: Decimal) -> Decimal:
    """The same number as people write it: 1000 for 1E+3, and 0 for -0."""
    if not value:
        return value.copy_abs() if value.adjusted() < 0 else ZERO
    if 0 < value.adjusted() < NUMBER_DIGITS and "E" in CONTEXT.to_sci_string(value):
        return CONTEXT.quantize(value, ONE)
    return value


def number_text(value: Decimal) -> str:
    """Digits with no exponent, unless they would be mostly zeros."""
    value = plain(value)
    return format(value, "f") if abs(value.adjusted()) <= 2 * NUMBER_DIGITS else CONTEXT.to_sci_string(value)
