"""Built-in functions. A few are translated; of the others, only the type of the result is known."""

import inspect
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from types import NoneType
from typing import get_args

import z3

from dmn.analysis.proofs.solver import limits
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.arithmetic import calculate, calendar, half_even
from dmn.analysis.proofs.solver.comparisons import compare, positions, same
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Cond, Expr, all_of, any_of, both, no, real, size
from dmn.analysis.proofs.solver.symbols import Kind, Symbol, Truth
from dmn.analysis.symbolic.scales import FAMILIES_OF_CLASS
from dmn.feel import Value
from dmn.feel.builtins import CALLABLE
from dmn.feel.scope import CHARACTERS_PER_ITEM, CHARACTERS_PER_STEP
from dmn.feel.temporal import DAY
from dmn.limits import MAX_STRING_LENGTH, NUMBER_DIGITS

# Of two kinds, the one without a time zone comes first.
KINDS: dict[type, Sequence[Kind]] = {one: sorted(families) for one, families in FAMILIES_OF_CLASS.items()}
KINDS |= {NoneType: [s.NULL], list: [s.SOME_LIST]}
# Given values of the types that they ask for, these never give null, and fail only where a text grows too long.
_TOTAL = {
    *("string length", "upper case", "lower case", "substring before", "substring after", "trim", "is blank"),
    *("contains", "starts with", "ends with", "count", "is empty", "years and months duration"),
    *("day of year", "day of week", "month of year", "week of year", "last day of month"),
}
# The most characters that one of a text can become.
_GROWTH = {"upper case": 3, "lower case": 2}
_SPELLED = 200  # the most characters in a number, a date or the like as text
# These tell 1 from 1.0, which are one value to the formulas.
SPELLERS = {"string", "to json", "text"}
_MODULO_STEPS = 800
_DATED = (s.DATE, s.MOMENT, s.ZONED_MOMENT)
_HALF = Fraction(1, 2)
_ROUNDINGS: dict[str, Callable[[Expr], Expr]] = {
    "decimal": half_even,
    "floor": z3.ToInt,
    "ceiling": lambda x: -z3.ToInt(-x),
    "round down": lambda x: z3.If(x < 0, -z3.ToInt(-x), z3.ToInt(x)),
    "round up": lambda x: z3.If(x < 0, z3.ToInt(x), -z3.ToInt(-x)),
    "round half up": lambda x: z3.If(x < 0, -z3.ToInt(_HALF - x), z3.ToInt(x + _HALF)),
    "round half down": lambda x: z3.If(x < 0, z3.ToInt(x + _HALF), -z3.ToInt(_HALF - x)),
}

# A translation, and the condition under which it is right. Elsewhere the result is unknown.
type Partial = tuple[Cond, Symbol]


def call(env: Environment, name: str, arguments: Sequence[Symbol]) -> Symbol:
    def run(*values: Value) -> Value:
        return CALLABLE[name].call(values, env.scope({}))

    if lifted := env.lift(run, arguments):
        return lifted
    covered, result = _translated(env, name, arguments) or _total(env, name, arguments, run)
    if covered is not True:
        other = env.unknown(name, run, arguments, [s.NULL, *_results(name)], by_value=name not in SPELLERS)
        result = s.branch(covered, result, other)
    return result.failing(*(argument.error for argument in arguments))


def _results(name: str) -> list[Kind]:
    notes = [inspect.signature(form.code).return_annotation for form in CALLABLE[name].forms]
    classes = [one for note in notes for one in (get_args(note) if NoneType in get_args(note) else [note])]
    kinds = [kind for one in classes for kind in KINDS.get(one, s.EVERY_KIND)]
    return [kind for kind in dict.fromkeys(kinds) if kind != s.NULL]


def _within(symbol: Symbol, *kinds: Kind) -> Cond:
    return no(any_of(case.when for kind, case in symbol.cases.items() if kind not in (s.NULL, *kinds)))


def _strict(arguments: Sequence[Symbol], kinds: Sequence[Sequence[Kind]], result: Symbol) -> Partial:
    """For arguments of these kinds. Null for any of them gives null."""
    fitting = all_of(_within(argument, *own) for argument, own in zip(arguments, kinds, strict=True))
    return fitting, s.branch(s.present(arguments), result, s.NOTHING)


def _total(env: Environment, name: str, arguments: Sequence[Symbol], run: Callable[..., Value]) -> Partial:
    if name == "string":
        kinds: list[list[Kind]] = [[s.BOOLEAN, *s.ORDERED]]
    elif name in _TOTAL:
        slots = CALLABLE[name].forms[0].slots
        kinds = [[kind for one in slot.classes for kind in (*KINDS[one], *[s.LIST] * (one is list))] for slot in slots]
    else:
        return False, s.NOTHING
    results, lengths = _results(name), [limits.length(argument) for argument in arguments]
    span = max(lengths[0] * _GROWTH.get(name, 1), _SPELLED) if s.STRING in results else NUMBER_DIGITS
    steps = sum(lengths) / CHARACTERS_PER_STEP + span / CHARACTERS_PER_ITEM
    result = env.unknown(
        (name, "total"), run, arguments, results, fails=False, by_value=name in _TOTAL, span=span, steps=steps
    )
    return _strict(arguments, kinds, result.failing(span > MAX_STRING_LENGTH and env.limit(name, arguments)))


def _translated(env: Environment, name: str, arguments: Sequence[Symbol]) -> Partial | None:
    match name, arguments:
        case "not", [value]:
            return _within(value, s.BOOLEAN), Truth.of(value).negated().symbol()
        case "is defined", [value]:
            return True, Truth.plain(s.present([value])).symbol()
        case "get or else", [value, default]:
            return True, s.branch(value.of(s.NULL), default, value)
        case "list contains", [items, wanted] if s.LIST in items.cases:
            env.spend(limits.steps_to_visit(items))
            found = any_of(both(there, same(env, item, wanted)) for there, item in items.cases[s.LIST].term)
            return _strict([items], [[s.LIST]], Truth.plain(found).symbol())
        case "count", [items] if s.LIST in items.cases:
            return _strict([items], [[s.LIST]], s.counted(positions(items.cases[s.LIST].term)[-1]))
        case "min" | "max" | "sum", _:
            return _aggregated(env, name, arguments)
        case "date", [value] if _is_dated(value):
            return _strict([value], [_DATED], s.single(s.DATE, _day(env, value)))
        case "time", [value] if s.MOMENT in value.cases or s.ZONED_MOMENT in value.cases:
            times = (
                (when, s.single(s.TIME, one.only.term % DAY) if kind == s.MOMENT else env.time_of(one.only.term))
                for when, kind, one in value.split()
                if kind in (s.MOMENT, s.ZONED_MOMENT)
            )
            return _strict([value], [[s.MOMENT, s.ZONED_MOMENT]], s.choose(times))
        case "years and months duration", [start, end] if _is_dated(start) and _is_dated(end):
            return _strict(arguments, [_DATED] * 2, _months_between(env, _day(env, start), _day(env, end)))
        case _, [value, *others] if s.NUMBER in value.cases:
            result = _of_number(env, name, value.cases[s.NUMBER], others)
            return _strict([value], [[s.NUMBER]], result) if result else None
    return None


def _is_dated(symbol: Symbol) -> bool:
    return not symbol.cases.keys().isdisjoint(_DATED)


def _day(env: Environment, symbol: Symbol) -> Expr:
    """The day number of a date, or of a moment by its own clock."""

    def of_kind(kind: Kind, term: Expr) -> Symbol:
        local = env.local(term).only.term if kind == s.ZONED_MOMENT else term
        return s.single(s.DATE, term if kind == s.DATE else local / DAY)

    cases = symbol.cases.items()
    return s.choose((case.when, of_kind(kind, case.term)) for kind, case in cases if kind in _DATED).only.term


def _months_between(env: Environment, start: Expr, end: Expr) -> Symbol:
    (year, month, day), (last_year, last_month, last_day) = calendar(env, start), calendar(env, end)
    months = (last_year - year) * 12 + last_month - month
    short = z3.If(both(months > 0, last_day < day), 1, z3.If(both(months < 0, last_day > day), -1, 0))
    return s.single(s.YEARS, months - short)


def _of_number(env: Environment, name: str, number: s.Case, others: Sequence[Symbol]) -> Symbol | None:
    _, term, places, span = number
    given = [other.constant for other in others]
    if not all(type(value) is Decimal for value in given):
        return None
    second = Fraction(given[0] or 0) if given else Fraction(0)
    if name == "abs":
        return s.single(s.NUMBER, size(term), places, span)
    if name in ("odd", "even"):
        return Truth.plain(both(z3.IsInt(term), z3.ToInt(term) % 2 == int(name == "odd"))).symbol()
    if name in _ROUNDINGS and abs(second) <= NUMBER_DIGITS:
        step = real(Fraction(10) ** -int(second))
        rounded = z3.ToReal(_ROUNDINGS[name](term / step)) * step
        return s.single(s.NUMBER, rounded, max(int(second), 0), max(span, NUMBER_DIGITS) + 1)
    if name == "modulo" and second:
        most = places if second.denominator == 1 else None
        rest = env.rounded(term - real(second) * z3.ToInt(term / real(second)), most)
        env.spend(_MODULO_STEPS)
        return s.single(s.NUMBER, rest, most, max(span, others[0].only.span))
    return None


def extreme(env: Environment, name: str, one: Symbol, other: Symbol) -> Symbol:
    beats = compare(env, "<" if name == "min" else ">", other, one)
    return s.branch(beats.yes, other, one).failing(beats.error)


def _aggregated(env: Environment, name: str, arguments: Sequence[Symbol]) -> Partial | None:
    items = [(True, argument) for argument in arguments]
    if len(arguments) == 1:
        if list(arguments[0].cases) != [s.LIST]:
            return None
        items = arguments[0].only.term
    kinds = {kind for _, item in items for kind in item.cases} - {s.NULL}
    if len(kinds) > 1 or not kinds <= ({s.NUMBER} if name == "sum" else set(s.ORDERED)):
        return None
    join = partial(calculate, env, "+") if name == "sum" else partial(extreme, env, name)
    has_null = any_of(both(there, item.of(s.NULL)) for there, item in items)
    return True, s.branch(has_null, s.NOTHING, folded(join, items))


def folded(join: Callable[[Symbol, Symbol], Symbol], items: Sequence[tuple[Cond, Symbol]]) -> Symbol:
    """Joins the items that are there, from the left. It is null if there is none, and no item may be."""

    def step(total: Symbol, entry: tuple[Cond, Symbol]) -> Symbol:
        there, item = entry
        joined = s.branch(total.of(s.NULL), item, join(total, item))
        return s.branch(there, joined, total).failing(total.error)

    return reduce(step, items, s.NOTHING)
