"""Arithmetic and properties, as `feel.operators` has them."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from operator import sub

import z3

from dmn.analysis.proofs.solver import limits
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.clocks import side_by_side
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Expr, both, size, truncated
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.feel import Value, operators
from dmn.feel.scope import CHARACTERS_PER_ITEM
from dmn.feel.temporal import DAY, HOUR, MINUTE
from dmn.limits import MAX_STRING_LENGTH, NUMBER_DIGITS

OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operators.add,
    "-": operators.subtract,
    "*": operators.multiply,
    "/": operators.divide,
    "**": operators.power,
}
_DURATIONS = (s.DAYS, s.YEARS)
_CARRY = 0.302  # the digits that a sum may have more than its terms
_CALENDAR = ("year", "month", "day", "weekday")
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def calculate(env: Environment, operator: str, one: Symbol, other: Symbol) -> Symbol:
    if lifted := env.lift(OPERATIONS[operator], [one, other]):
        return lifted

    def parts(symbol: Symbol) -> list[tuple[Expr, Kind, Symbol]]:
        """A rate that is one of a few constants keeps a product linear, if each is taken by itself."""
        if symbol.options is None or len(symbol.options) > (1 if operator in "+-" else s.FEW_OPTIONS):
            return symbol.split()
        constants = [(when, env.constant(value)) for when, value in symbol.options]
        return [(when, next(iter(constant.cases)), constant) for when, constant in constants]

    branches = [
        (both(p, q), _of_kinds(env, operator, k, a, m, b)) for p, k, a in parts(one) for q, m, b in parts(other)
    ]
    return s.choose(branches).failing(one.error, other.error)


def _of_kinds(env: Environment, operator: str, kind: Kind, one: Symbol, other_kind: Kind, other: Symbol) -> Symbol:
    if s.NULL in (kind, other_kind):
        return s.NOTHING
    if kind == other_kind == s.NUMBER:
        return _of_numbers(env, operator, one, other)
    a, b = one.only.term, other.only.term
    if operator in "+-":
        if kind == other_kind == s.STRING and operator == "+":
            return _joined(env, one, other)
        if other_kind in _DURATIONS:
            return _shifted(env, kind, one, other_kind, b if operator == "+" else -b)
        if operator == "+":
            return _shifted(env, other_kind, other, kind, a) if kind in _DURATIONS else s.FAILURE
        (kind, a), (other_kind, b) = _as_moment(kind, a), _as_moment(other_kind, b)
        if kind != other_kind or kind not in s.CLOCKED:
            return s.FAILURE
        return s.single(s.DAYS, sub(*side_by_side(env, kind, a, b)))
    if operator == "/" and kind == other_kind and kind in _DURATIONS:
        ratio = env.rounded(z3.ToReal(a) / z3.ToReal(b), None)
        return s.single(s.NUMBER, ratio, span=2 * NUMBER_DIGITS).failing(b == 0)
    if kind in _DURATIONS and other_kind == s.NUMBER and operator != "**":
        return _scaled(kind, z3.ToReal(a) * b) if operator == "*" else _scaled(kind, z3.ToReal(a) / b).failing(b == 0)
    if kind == s.NUMBER and other_kind in _DURATIONS and operator == "*":
        return _scaled(other_kind, a * z3.ToReal(b))
    return s.FAILURE


def _joined(env: Environment, one: Symbol, other: Symbol) -> Symbol:
    span = limits.length(one) + limits.length(other)
    steps = span / CHARACTERS_PER_ITEM
    text = env.unknown("+", operators.add, [one, other], [s.STRING], fails=False, span=span, steps=steps)
    return text.failing(span > MAX_STRING_LENGTH and env.limit("+", [one, other]))


def _as_moment(kind: Kind, term: Expr) -> tuple[Kind, Expr]:
    return (s.ZONED_MOMENT, term * DAY) if kind == s.DATE else (kind, term)


def _moves_the_point(value: Decimal | None) -> bool:
    return value is not None and "".join(map(str, value.as_tuple().digits)).rstrip("0") in ("", "1")


def _of_numbers(env: Environment, operator: str, one: Symbol, other: Symbol) -> Symbol:
    (_, a, a_places, a_span), (_, b, b_places, b_span) = one.only, other.only
    constants = (one.constant, other.constant)
    known = [places for places in (a_places, b_places) if places is not None]
    if operator == "**":
        return env.unknown("**", operators.power, [one, other], [s.NUMBER])
    if operator == "/":
        if constants[1] == 0:
            return s.FAILURE
        term = a / b if _moves_the_point(constants[1]) else env.rounded(a / b, None)
        return limits.number(term, None, a_span + b_span + NUMBER_DIGITS).failing(constants[1] is None and b == 0)
    # In a fixed order, so that `a * b` and `b * a` are rounded as one.
    first, second = sorted((a, b), key=lambda term: term.get_id())
    if operator == "*":
        exact, places, is_exact = first * second, sum(known), any(map(_moves_the_point, constants))
    else:
        exact, places, is_exact = first + second if operator == "+" else a - b, max(known, default=0), 0 in constants
    most = places if len(known) == 2 else None
    span = a_span + b_span if operator == "*" else max(a_span, b_span) + _CARRY
    return limits.number(exact if is_exact else env.rounded(exact, most), most, span)


def _shifted(env: Environment, kind: Kind, value: Symbol, unit: Kind, amount: Expr) -> Symbol:
    term = value.only.term
    if kind == unit or (unit == s.DAYS and kind in (s.MOMENT, s.ZONED_MOMENT)):
        return limits.temporal(kind, term + amount)
    if unit == s.DAYS and kind in (s.DATE, s.TIME):
        return limits.temporal(kind, term + amount / DAY if kind == s.DATE else (term + amount) % DAY)
    if kind == s.DATE:
        year, month, day = calendar(env, term)
        months = year * 12 + month - 1 + amount
        year, month = months / 12, months % 12 + 1
        last = _days_before(year, month + 1) - _days_before(year, month)
        return limits.temporal(kind, _days_before(year, month) + z3.If(day < last, day, last))
    if kind == s.MOMENT:
        date = _shifted(env, s.DATE, s.single(s.DATE, term / DAY), unit, amount)
        return s.single(kind, date.only.term * DAY + term % DAY).failing(date.error)
    if kind == s.ZONED_MOMENT:
        # In a named zone, the offset may be another by then.
        local = _shifted(env, s.MOMENT, env.local(term), unit, amount)
        moved = env.unknown("+", operators.add, [value, s.single(unit, amount)], [kind], fails=False)
        env.axioms.append(size(moved.only.term - local.only.term) < DAY)
        return moved.failing(local.error)
    if kind == s.ZONED_TIME and unit == s.DAYS:
        return env.unknown("+", operators.add, [value, s.single(unit, amount)], [kind], fails=False)
    return s.FAILURE


def half_even(term: Expr) -> Expr:
    above = z3.ToInt(term + Fraction(1, 2))
    return z3.If(both(z3.ToReal(above) == term + Fraction(1, 2), above % 2 == 1), above - 1, above)


def _scaled(kind: Kind, exact: Expr) -> Symbol:
    cut_off = z3.If(exact < 0, -z3.ToInt(-exact), z3.ToInt(exact))
    return limits.temporal(kind, half_even(exact) if kind == s.DAYS else cut_off)


def negate(env: Environment, value: Symbol) -> Symbol:
    def of_kind(kind: Kind, case: s.Case) -> Symbol:
        if kind == s.NULL:
            return s.NOTHING
        return s.single(kind, -case.term, *case[2:]) if kind in (s.NUMBER, *_DURATIONS) else s.FAILURE

    branches = [(case.when, of_kind(kind, case)) for kind, case in value.cases.items()]
    return env.lift(operators.negate, [value]) or s.choose(branches).failing(value.error)


def _days_before(year: Expr, month: Expr) -> Expr:
    """The day number of the last day before a month, which may be the thirteenth."""
    within = z3.IntVal(0)
    for number, total in enumerate(accumulate(_MONTH_LENGTHS), 2):
        within = z3.If(month == number, total, within)
    counted = z3.If(month > 2, year, year - 1)  # the years whose leap day has passed
    return 365 * (year - 1) + counted / 4 - counted / 100 + counted / 400 + within


def calendar(env: Environment, days: Expr) -> tuple[Expr, Expr, Expr]:
    year, month = (z3.Function(name, z3.IntSort(), z3.IntSort())(days) for name in ("year", "month"))
    env.axioms += [month >= 1, month <= 12, _days_before(year, month) < days, days <= _days_before(year, month + 1)]
    return year, month, days - _days_before(year, month)


def field(env: Environment, value: Symbol, name: str) -> Symbol:
    def run(source: Value) -> Value:
        return operators.field(source, name, env.scope({}))

    def of_kind(kind: Kind, symbol: Symbol) -> Symbol:
        term = symbol.only.term
        if isinstance(kind, frozenset):
            fields: dict[str, Symbol] = term
            return fields.get(name) or (field(env, fields[s.REST], name) if s.REST in kind else s.NOTHING)
        if kind == s.LIST:
            return s.listing((there, field(env, item, name)) for there, item in term)
        if kind in (s.NULL, s.BOOLEAN, s.NUMBER, s.STRING):
            return s.NOTHING if kind == s.NULL else s.FAILURE
        if kind == s.ZONED_MOMENT and name in (*_CALENDAR, "hour", "minute"):
            return of_kind(s.MOMENT, env.local(term))
        if (count := _property(env, kind, term, name)) is not None:
            return s.counted(count)
        is_seconds = (name == "seconds" and kind == s.DAYS) or (name == "second" and kind in s.CLOCKED)
        if is_seconds or (kind == s.ZONED_TIME and name in ("hour", "minute")):
            return env.unknown((".", name), run, [symbol], [s.NUMBER], fails=False, span=NUMBER_DIGITS)
        return env.unknown((".", name), run, [symbol])

    if lifted := env.lift(run, [value]):
        return lifted
    return s.choose((when, of_kind(kind, symbol)) for when, kind, symbol in value.split()).failing(value.error)


_PARTS: dict[tuple[Kind, str], tuple[int, int]] = {
    (s.YEARS, "years"): (12, 0),
    (s.YEARS, "months"): (1, 12),
    (s.DAYS, "days"): (DAY, 0),
    (s.DAYS, "hours"): (HOUR, 24),
    (s.DAYS, "minutes"): (MINUTE, 60),
}


def _property(env: Environment, kind: Kind, term: Expr, name: str) -> Expr | None:
    if (kind, name) in _PARTS:
        unit, wrap = _PARTS[kind, name]
        return z3.If(term < 0, -1, 1) * (size(term) / unit % wrap) if wrap else truncated(term, unit)
    if kind in (s.TIME, s.MOMENT) and name in ("hour", "minute"):
        return term % DAY / HOUR if name == "hour" else term % HOUR / MINUTE
    if kind in (s.DATE, s.MOMENT) and name in _CALENDAR:
        days = term if kind == s.DATE else term / DAY
        return (days - 1) % 7 + 1 if name == "weekday" else calendar(env, days)[_CALENDAR.index(name)]
    return None
