"""Valid facts as symbols. The two models of a pair share those of the same key."""

from collections.abc import Mapping, Sequence
from typing import Any

import z3

from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.expressions import View
from dmn.analysis.proofs.solver.formulas import Cond, any_of, no
from dmn.analysis.proofs.solver.symbols import Symbol
from dmn.analysis.proofs.solver.types import conforms, kinds_of
from dmn.analysis.proofs.solver.world import World
from dmn.engine.types import OpenContext, base_name, enumeration
from dmn.facts.readers import Readers
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, ContextType, ListType, Type, Value

_MAX_DEPTH = 4
_JSON_KINDS = (s.NUMBER, s.STRING, s.BOOLEAN, *s.OPAQUE)
_ZONED = {s.ZONED_TIME: s.TIME, s.ZONED_MOMENT: s.MOMENT}


class Retyped(Exception):
    """The two models read a fact as values of different kinds."""


class Facts:
    """`sent` holds what each model's caller sends, by key, where null stands for a fact that is left out.

    `valid` says that both models accept it. `usual` says that a fact which may be of several kinds, as a time is with
    or without a zone, is of the kind that the rules compare it with.
    """

    def __init__(self, world: World, fixed: Mapping[str, Any], apart: Sequence[str]) -> None:
        self.world = world
        self.sent: list[dict[str, tuple[FactSpec, Symbol]]] = []
        self.valid: list[Cond] = []
        self.usual: list[Cond] = []
        self._fixed, self._apart = fixed, apart

    def add(self, view: View, facts: Sequence[FactSpec], families: Mapping[tuple[str, ...], str]) -> dict[str, Symbol]:
        """The next model's facts by name, as its logic sees them."""
        sent = {fact.key: (fact, self._sent(view, fact)) for fact in facts}
        self.sent.append(sent)
        values = {}
        for fact, symbol in sent.values():
            if fact.key not in self._fixed:
                self._expect((fact.name,), symbol, families)
            default = self.world.constant(fact.default)
            values[fact.name] = symbol if fact.default is None else s.branch(symbol.of(s.NULL), default, symbol)
        return values

    def _sent(self, view: View, fact: FactSpec) -> Symbol:
        if fact.key in self._fixed:
            return self.world.constant(read(fact, self._fixed[fact.key]))
        if self.sent and fact.key in self.sent[0] and fact.key not in self._apart:
            first, symbol = self.sent[0][fact.key]
            if _shape(first.feel_type) != _shape(fact.feel_type):
                raise Retyped(fact.name)
        else:
            symbol = self._any(fact.feel_type, nullable=not fact.required)
        self.valid.append(conforms(view, symbol, fact.feel_type, trusting=True))
        self.valid.append(not fact.required or no(symbol.of(s.NULL)))
        return symbol

    def _any(self, kind: Type, *, nullable: bool, depth: int = 0) -> Symbol:
        world, structure = self.world, kind.structure
        listed = enumeration(kind)
        if listed and all(type(value) in (str, bool) for value in listed):
            choices = [world.constant(value) for value in listed]
        elif base_name(kind) == "integer":
            whole = z3.ToReal(z3.FreshInt("fact"))
            world.rounded.numbers.append(whole)
            choices = [s.single(s.NUMBER, whole, 0)]
        elif isinstance(structure, ContextType) and structure.fields and depth < _MAX_DEPTH:
            fields = {name: self._any(one, nullable=True, depth=depth + 1) for name, one in structure.fields.items()}
            rest = {s.REST: world.any_value(s.SOMETHING)} if isinstance(structure, OpenContext) else {}
            choices = [s.context(fields | rest)]
        else:
            kinds = _JSON_KINDS if structure is ANY else kinds_of(kind) or [s.SOMETHING]
            choices = [world.any_value(one) for one in kinds]
        return world.one_of(choices + [s.NOTHING] * nullable)

    def _expect(self, path: tuple[str, ...], symbol: Symbol, families: Mapping[tuple[str, ...], str]) -> None:
        kinds = [kind for kind in symbol.cases if kind != s.NULL]
        for kind in kinds:
            for name, field in symbol.cases[kind].term.items() if isinstance(kind, frozenset) else ():
                self._expect((*path, name), field, families)
        family = families.get(path) or next((_ZONED[kind] for kind in _ZONED if kind in kinds), None)
        if len(kinds) > 1 and family in kinds:
            self.usual.append(no(any_of(symbol.of(kind) for kind in kinds if kind != family)))


def read(fact: FactSpec, given: Any) -> Value:
    return None if given is None else Readers(strict=False).of(fact.feel_type)(given)


def _shape(kind: Type, depth: int = 0) -> object:
    structure = kind.structure
    if isinstance(structure, ContextType) and depth <= _MAX_DEPTH:
        return type(structure), frozenset((name, _shape(one, depth + 1)) for name, one in structure.fields.items())
    if isinstance(structure, ListType) and depth <= _MAX_DEPTH:
        return (_shape(structure.item, depth + 1),)
    return structure.classes
