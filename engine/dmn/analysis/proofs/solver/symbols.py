"""A FEEL value that depends on the facts: for each kind that it may be of, when it is, and what it then is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple

import z3

from dmn.analysis.proofs.solver.formulas import Cond, Expr, all_of, any_of, both, either, identity, ite, no
from dmn.feel import Value
from dmn.limits import NUMBER_DIGITS

# A `feel.family`, or the keys of a context. Terms are reals for numbers and strings, and whole counts for the temporal
# kinds. A context's is a dict of symbols, and a list's is its items, each with the condition that it is there.
type Kind = str | frozenset[str]

NULL, BOOLEAN, NUMBER, STRING, LIST = "null", "boolean", "number", "string", "list"
DATE, TIME, MOMENT = "date", "time", "date and time"
ZONED_TIME, ZONED_MOMENT = "time with a time zone", "date and time with a time zone"
DAYS, YEARS = "days and time duration", "years and months duration"
# Nothing is known of these but a number, which is the same only for the same value.
SOME_LIST, SOMETHING = "some list", "some context, range or function"
# The key under which a context holds whatever further fields a caller may have sent. No FEEL name can spell it.
REST = "\0rest"

CLOCKED = (TIME, ZONED_TIME, MOMENT, ZONED_MOMENT)
ORDERED = (NUMBER, STRING, DATE, DAYS, YEARS, *CLOCKED)
OPAQUE = (SOME_LIST, SOMETHING)
EVERY_KIND = (NULL, BOOLEAN, *ORDERED, *OPAQUE)
MAX_OPTIONS = 20_000
FEW_OPTIONS = 256


class Case(NamedTuple):
    """`places` is the most decimal places that a number can have, where that is known.

    `span` bounds the size: a number has at most that many digits on each side of the point, and a text that many
    characters. It shows which calculations can come near the engine's limits at all.
    """

    when: Cond
    term: Any = None
    places: int | None = None
    span: float = inf


@dataclass(frozen=True, eq=False, slots=True)
class Symbol:
    """Unless there is an `error`, exactly one of the `cases` applies, and so does one of the `options`.

    `options` list all possible values, where those are known. The evaluator itself can then work on each of them.
    """

    cases: Mapping[Kind, Case]
    error: Cond = False
    options: Sequence[tuple[Cond, Value]] | None = None

    def of(self, *kinds: Kind) -> Cond:
        return any_of(self.cases[kind].when for kind in kinds if kind in self.cases)

    def failing(self, *errors: Cond) -> Symbol:
        return replace(self, error=either(self.error, *errors))

    def unfailing(self) -> Symbol:
        return replace(self, error=False)

    def split(self) -> list[tuple[Cond, Kind, Symbol]]:
        """Each case as a symbol of its own."""
        return [(case.when, kind, single(kind, *case[1:])) for kind, case in self.cases.items()]

    @property
    def only(self) -> Case:
        [case] = self.cases.values()
        return case

    @property
    def constant(self) -> Value:
        """Its value, if it has only one, and else None."""
        return self.options[0][1] if self.options and len(self.options) == 1 else None

    def fingerprint(self) -> Hashable:
        return tuple((kind, identity(case.when), _fingerprint(kind, case.term)) for kind, case in self.cases.items())


def _fingerprint(kind: Kind, term: Any) -> Hashable:
    if isinstance(kind, frozenset):
        return tuple((name, field.fingerprint()) for name, field in term.items())
    if kind == LIST:
        return tuple((identity(there), item.fingerprint()) for there, item in term)
    return None if kind == NULL else identity(term)


NOTHING = Symbol({NULL: Case(True)}, False, [(True, None)])
FAILURE = NOTHING.failing(True)


def single(kind: Kind, term: Any, places: int | None = None, span: float = inf) -> Symbol:
    return NOTHING if kind == NULL else Symbol({kind: Case(True, term, places, span)})


def counted(count: Expr) -> Symbol:
    """A whole number of items, characters or units of time."""
    return single(NUMBER, z3.ToReal(count), 0, NUMBER_DIGITS)


def context(fields: Mapping[str, Symbol]) -> Symbol:
    plain = {name: field.unfailing() for name, field in fields.items()}
    return single(frozenset(fields), plain).failing(*(field.error for field in fields.values()))


def listing(items: Iterable[tuple[Cond, Symbol]]) -> Symbol:
    present = [(there, item) for there, item in items if there is not False]
    plain = [(there, item.unfailing()) for there, item in present]
    return single(LIST, plain).failing(*(both(there, item.error) for there, item in present))


class Truth(NamedTuple):
    """True, false, or else null. `yes` and `no` exclude each other, and mean nothing if there is an `error`."""

    yes: Cond
    no: Cond
    error: Cond = False

    @classmethod
    def of(cls, symbol: Symbol) -> Truth:
        """A value as a condition, which fails unless it is a boolean or null."""
        when, term, *_ = symbol.cases.get(BOOLEAN, Case(False, False))
        stray = any_of(case.when for kind, case in symbol.cases.items() if kind not in (NULL, BOOLEAN))
        return cls(both(when, term), both(when, no(term)), either(symbol.error, stray))

    @classmethod
    def plain(cls, condition: Cond) -> Truth:
        return cls(condition, no(condition))

    @classmethod
    def choose(cls, branches: Sequence[tuple[Cond, Truth]]) -> Truth:
        return cls(*(any_of(both(when, truth[part]) for when, truth in branches) for part in range(3)))

    @property
    def surely(self) -> Cond:
        return both(self.yes, no(self.error))

    def negated(self) -> Truth:
        return Truth(self.no, self.yes, self.error)

    def failing(self, *errors: Cond) -> Truth:
        return self._replace(error=either(self.error, *errors))

    def symbol(self) -> Symbol:
        null = no(either(self.yes, self.no))
        cases: dict[Kind, Case] = {BOOLEAN: Case(either(self.yes, self.no), self.yes), NULL: Case(null)}
        options = [(self.yes, True), (self.no, False), (null, None)]
        possible = {kind: case for kind, case in cases.items() if case.when is not False}
        return Symbol(possible, self.error, [option for option in options if option[0] is not False])


UNDECIDED, MISMATCH = Truth(False, False), Truth(False, False, True)


def choose(branches: Iterable[tuple[Cond, Symbol]]) -> Symbol:
    """The symbol whose condition is true. The conditions must exclude each other."""
    live = [(when, symbol) for when, symbol in branches if when is not False]
    error = any_of(both(when, symbol.error) for when, symbol in live)
    live = [(when, symbol) for when, symbol in live if symbol.error is not True]
    if len(live) < 2:
        return replace(live[0][1] if live else NOTHING, error=error)
    by_kind: dict[Kind, list[Case]] = defaultdict(list)
    for when, symbol in live:
        for kind, case in symbol.cases.items():
            by_kind[kind].append(case._replace(when=both(when, case.when)))
    cases = {kind: _merged(kind, found) for kind, found in by_kind.items()}
    if len(cases) == 1:
        cases = {kind: case._replace(when=True) for kind, case in cases.items()}
    return Symbol(cases, error, _options(live))


def branch(condition: Cond, then: Symbol, otherwise: Symbol) -> Symbol:
    return choose([(condition, then), (no(condition), otherwise)])


def _options(branches: Sequence[tuple[Cond, Symbol]]) -> list[tuple[Cond, Value]] | None:
    found: dict[object, tuple[list[Cond], Value]] = {}
    for when, symbol in branches:
        if symbol.options is None or len(found) > MAX_OPTIONS:
            return None
        for condition, value in symbol.options:
            key = id(value) if SOMETHING in symbol.cases or LIST in symbol.cases or type(value) is dict else repr(value)
            found.setdefault(key, ([], value))[0].append(both(when, condition))
    return [(any_of(conditions), value) for conditions, value in found.values()]


def _merged(kind: Kind, cases: Sequence[Case]) -> Case:
    when = any_of(case.when for case in cases)
    if len(cases) == 1 or kind == NULL:
        return cases[0]._replace(when=when)
    if isinstance(kind, frozenset):
        return Case(when, {name: choose((case.when, case.term[name]) for case in cases) for name in cases[0].term})
    if kind == LIST:
        return Case(when, [(both(case.when, there), item) for case in cases for there, item in case.term])
    if kind == BOOLEAN:
        return Case(when, any_of(both(case.when, case.term) for case in cases))
    alike: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        alike[identity(case.term)].append(case)
    (first, *_), *others = alike.values()
    term = first.term
    for group in others:
        term = ite(any_of(case.when for case in group), group[0].term, term)
    places = [case.places for case in cases if case.places is not None]
    return Case(when, term, max(places) if len(places) == len(cases) else None, max(case.span for case in cases))


def present(symbols: Iterable[Symbol]) -> Cond:
    return all_of(no(symbol.of(NULL)) for symbol in symbols)
