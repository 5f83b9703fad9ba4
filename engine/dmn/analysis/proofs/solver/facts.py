"""Valid facts as symbols. The two models of a pair share those of the same key."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import z3

from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.comparisons import same
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.expressions import ExpressionEncoder
from dmn.analysis.proofs.solver.formulas import Cond, both, either, no
from dmn.analysis.proofs.solver.limits import fits_a_fact
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.analysis.proofs.solver.types import conforms, kinds_of
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import Term
from dmn.compiler.types import (
    OpenContext,
    base_name,
    decimals_allowed,
    enumeration,
    fields_of,
    requirements,
    undeclared,
)
from dmn.facts.readers import Readers
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, ListType, Type, Value
from dmn.feel.temporal import Temporal
from dmn.limits import MAX_FACT_EXPONENT, MAX_FACT_LENGTH, NUMBER_DIGITS

_MAX_DEPTH = 4
_SPANS: dict[Kind, int] = {s.NUMBER: MAX_FACT_EXPONENT + NUMBER_DIGITS, s.STRING: MAX_FACT_LENGTH}


class FactTypeChanged(Exception):
    """The two models read a fact as values of different kinds."""


class SymbolicFacts:
    """`sent` holds what each model's caller sends, by key, where null stands for a fact that is left out.

    `valid` says that both models accept it. `usual` says of a fact which may be of several kinds, as a time is with
    or without a zone, that it is of the kind that the rules expect. Those come first as examples.
    """

    def __init__(self, env: Environment, fixed: Mapping[str, Any], apart: Sequence[str]) -> None:
        self.env = env
        self.sent: list[dict[str, tuple[FactSpec, Symbol]]] = []
        self.valid: list[Cond] = []
        self.usual: list[Cond] = []
        self._fixed, self._apart = fixed, apart
        self._shared: dict[Hashable, Any] = {}

    def add(self, encoder: ExpressionEncoder, facts: Sequence[FactSpec], space: Space) -> dict[str, Symbol]:
        """The next model's facts by name, as its logic sees them."""
        sent = {fact.key: (fact, self._sent(encoder, fact, space)) for fact in facts}
        self.sent.append(sent)
        values = {}
        for fact, symbol in sent.values():
            default = self.env.constant(fact.default)
            values[fact.name] = symbol if fact.default is None else s.branch(symbol.of(s.NULL), default, symbol)
        return values

    def is_sent_as(self, side: int, path: Sequence[str], family: str) -> Cond:
        """`path` is a fact's name, and those of its fields."""
        when: Cond = True
        fields = {fact.name: symbol for fact, symbol in self.sent[side].values()}
        for name in path[:-1]:
            cases = fields[name].cases.items() if name in fields else ()
            found = next((case for kind, case in cases if isinstance(kind, frozenset)), s.Case(False, {}))
            when, fields = both(when, found.when), found.term
        value = s.branch(when, fields.get(path[-1], s.NOTHING), s.NOTHING)
        return value.of(family)

    def _sent(self, encoder: ExpressionEncoder, fact: FactSpec, space: Space) -> Symbol:
        if fact.key in self._fixed:
            return self.env.constant(read(fact, self._fixed[fact.key]))
        place = (len(self.sent) * (fact.key in self._apart), fact.key)
        symbol = self._value(place, space, space.terms[fact.name], required=fact.required)
        self.valid.append(conforms(encoder, symbol, fact.feel_type, trusting=True))
        return symbol

    def _once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = make()
        found: T = self._shared[key]
        return found

    def _value(self, place: tuple[Hashable, ...], space: Space, term: Term, *, required: bool) -> Symbol:
        """Each model has its own view of a structure, but both see the same in the fields that both have."""
        kind = term.kind
        shape, value = self._once(place, lambda: (_shape(kind), self._any(kind)))
        if shape != _shape(kind):
            raise FactTypeChanged(term.text)
        if len(value.cases) > 1 and (family := space.axis(term).family or s.SOMETHING) in value.cases:
            self.usual.append(value.of(family))
        if fields_of(kind) and len(term.path) <= _MAX_DEPTH and s.SOMETHING in value.cases:
            parts = self._fields(place, space, term)
            others = replace(value, cases={own: case for own, case in value.cases.items() if own != s.SOMETHING})
            value = s.branch(value.of(s.SOMETHING), s.context(parts), others)
        absent = self._once((place, s.NULL), lambda: not required and z3.FreshBool("fact"))
        self.valid.append(not required or no(absent))
        return s.branch(absent, s.NOTHING, value)

    def _fields(self, place: tuple[Hashable, ...], space: Space, term: Term) -> dict[str, Symbol]:
        kind, needed, parts = term.kind, requirements(term.kind), {}
        for name, own in fields_of(kind).items():
            always = name in needed and needed[name] is None
            parts[name] = self._value((*place, name), space, Term.fact((*term.path, name), own), required=always)
        for name, unless in needed.items():
            if unless and unless.field in parts:
                waived = (same(self.env, parts[unless.field], self.env.constant(one)) for one in unless.values)
                self.valid.append(either(s.present([parts[name]]), *waived))
        if isinstance(kind.structure, OpenContext) or undeclared(kind):
            parts[s.REST] = self._once((place, s.REST), lambda: self.env.any_value(s.SOMETHING))
        return parts

    def _any(self, kind: Type) -> Symbol:
        """Any value of a type, but not null."""
        env, listed = self.env, enumeration(kind)
        if listed and all(type(value) in (str, bool) for value in listed):
            return env.one_of([env.constant(value) for value in listed])
        if base_name(kind) == "integer":
            whole = z3.ToReal(z3.FreshInt("fact"))
            env.rounded.numbers.append(whole)
            choices = [s.single(s.NUMBER, whole, 0, MAX_FACT_EXPONENT)]
        elif (places := decimals_allowed(kind)) is not None:
            # Products of whole numbers are far harder to solve, so this is said only once a solution breaks it.
            term = env.any_value(s.NUMBER).only.term
            env.rounded.bounds.append(z3.IsInt(term * 10**places))
            choices = [s.single(s.NUMBER, term, places, MAX_FACT_EXPONENT)]
        else:
            choices = [env.any_value(one, span=_SPANS.get(one, 0)) for one in _kinds(kind)]
        for own, case in (pair for choice in choices for pair in choice.cases.items()):
            (env.rounded.bounds if own == s.NUMBER else env.axioms).append(fits_a_fact(own, case.term))
            env.sent |= {case.term.get_id()} if own in (s.SOMETHING, s.ZONED_TIME) else set()
        return env.one_of(choices)


def _kinds(kind: Type) -> list[Kind]:
    if kind.structure is not ANY:
        return kinds_of(kind) or [s.SOMETHING]
    needs = undeclared(kind)
    texts = kinds_of(needs.leaf) if needs and needs.leaf else [s.STRING]
    return list(dict.fromkeys([*texts, s.NUMBER, s.BOOLEAN, *s.OPAQUE]))


def read(fact: FactSpec, given: Any) -> Value:
    return None if given is None else Readers(strict=False).of(fact.feel_type)(given)


def _shape(kind: Type) -> object:
    """Equal for types that read the same JSON as the same value, if both accept it. Fields are compared one by one."""
    return kind.structure.classes, _texts(kind, 0) if s.SOME_LIST in _kinds(kind) else None


def _texts(kind: Type, depth: int) -> frozenset[object]:
    """Where, in a value that the formulas cannot see into, text is read as a date, a time or a duration."""
    needs = undeclared(kind)
    classes = (needs.leaf if needs and needs.leaf else kind).structure.classes
    found: set[object] = {one for one in classes if issubclass(one, Temporal)}
    parts = {"": kind.structure.item} if isinstance(kind.structure, ListType) else {}
    for name, one in {**fields_of(kind), **parts}.items() if depth <= _MAX_DEPTH else ():
        found |= {(name, inner) for inner in _texts(one, depth + 1)}
    return frozenset(found)
