"""Logic and arithmetic on z3 terms. A condition that is known stays a Python bool, which keeps formulas small."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import z3

type Expr = Any
type Cond = Any  # True, False or a z3 formula


def _joined(conditions: Iterable[Cond], deciding: bool, make: Any) -> Cond:
    parts = []
    for condition in conditions:
        if condition is deciding:
            return deciding
        if type(condition) is not bool:
            parts.append(condition)
    if len(parts) < 2:
        return parts[0] if parts else not deciding
    # z3.And and z3.Or check and convert each argument, which takes ten times as long as the rest.
    array = (z3.Ast * len(parts))(*(part.ast for part in parts))
    return z3.BoolRef(make(parts[0].ctx.ref(), len(parts), array), parts[0].ctx)


def all_of(conditions: Iterable[Cond]) -> Cond:
    return _joined(conditions, False, z3.Z3_mk_and)


def any_of(conditions: Iterable[Cond]) -> Cond:
    return _joined(conditions, True, z3.Z3_mk_or)


def both(*conditions: Cond) -> Cond:
    return all_of(conditions)


def either(*conditions: Cond) -> Cond:
    return any_of(conditions)


def no(condition: Cond) -> Cond:
    if type(condition) is bool:
        return not condition
    return z3.BoolRef(z3.Z3_mk_not(condition.ctx.ref(), condition.ast), condition.ctx)


def implies(condition: Cond, consequence: Cond) -> Cond:
    return either(no(condition), consequence)


def agree(one: Cond, other: Cond) -> Cond:
    return either(both(one, other), both(no(one), no(other)))


def ite(condition: Cond, then: Expr, otherwise: Expr) -> Expr:
    if type(condition) is bool:
        return then if condition else otherwise
    return z3.If(condition, then, otherwise)


def firsts(conditions: Iterable[Cond]) -> list[Cond]:
    """For each condition: it is true, and none before it is."""
    found, earlier = [], False
    for condition in conditions:
        found.append(both(condition, no(earlier)))
        earlier = either(earlier, condition)
    return found


def identity(term: Expr) -> object:
    """Equal for terms that are built alike, as long as they are alive."""
    return str(term) if type(term) is bool else term.get_id()


def real(value: Decimal | Fraction | int) -> Expr:
    exact = Fraction(value)
    return z3.RealVal(f"{Decimal(exact.numerator)}/{Decimal(exact.denominator)}")  # str(int) has a limit of digits


def size(term: Expr) -> Expr:
    return z3.If(term < 0, -term, term)


def truncated(count: Expr, unit: int) -> Expr:
    """Whole units, counted towards zero."""
    return z3.If(count < 0, -(-count / unit), count / unit)


def value_in(model: z3.ModelRef, term: Expr) -> Fraction:
    value = model.eval(term, model_completion=True)
    if z3.is_int_value(value):
        return Fraction(Decimal(value.as_string()))
    value = value.approx(40) if z3.is_algebraic_value(value) else value
    return Fraction(Decimal(value.numerator().as_string())) / Fraction(Decimal(value.denominator().as_string()))


def true_in(model: z3.ModelRef, condition: Cond) -> bool:
    return condition if type(condition) is bool else bool(z3.is_true(model.eval(condition, model_completion=True)))
