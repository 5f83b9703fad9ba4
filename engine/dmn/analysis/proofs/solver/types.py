"""Types and allowed values, as `feel.types` checks them."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import z3

from dmn import feel
from dmn.analysis.proofs.solver import limits
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.clocks import Clock
from dmn.analysis.proofs.solver.comparisons import same
from dmn.analysis.proofs.solver.expressions import ExpressionEncoder
from dmn.analysis.proofs.solver.formulas import Cond, all_of, any_of, both, either, implies, no
from dmn.analysis.proofs.solver.functions import KINDS
from dmn.analysis.proofs.solver.symbols import Kind, Symbol, Truth
from dmn.compiler.types import Allowed, DefinedType, base_name, constraints, decimals_allowed, layers
from dmn.feel import ANY, ContextType, ListType, Type
from dmn.feel.environment import INPUT
from dmn.feel.scope import STEPS_PER_ITEM


def kinds_of(kind: Type) -> list[Kind]:
    """For a type of single values."""
    return [one for each in kind.structure.classes for one in KINDS.get(each, ())]


def type_key(encoder: ExpressionEncoder, kind: Type) -> Hashable:
    """Equal for types that have the same values, in any two models."""
    allowed, structure = tuple(one.text for one in constraints(kind)), kind.structure
    if any(isinstance(layer, DefinedType) for layer in layers(kind)):
        return encoder.library, tuple(layer.name for layer in layers(kind)), allowed
    parts = structure.fields if isinstance(structure, ContextType) else {}
    parts = {"": structure.item} if isinstance(structure, ListType) else parts
    inner = tuple((name, type_key(encoder, one)) for name, one in parts.items())
    return structure.name, base_name(kind), decimals_allowed(kind), allowed, inner


def conforms(encoder: ExpressionEncoder, value: Symbol, kind: Type, *, trusting: bool = False) -> Cond:
    """`trusting` takes it that lists and other values that the formulas cannot see into do."""
    if kind is ANY:
        return True
    value = value.unfailing()
    if lifted := encoder.env.lift(kind.conforms, [value]):
        return Truth.of(lifted).yes
    return all_of(implies(when, _conforms(encoder, own, one, kind, trusting)) for when, own, one in value.split())


def _conforms(encoder: ExpressionEncoder, own: Kind, value: Symbol, kind: Type, trusting: bool) -> Cond:
    structure, (_, term, places, _) = kind.structure, value.only
    if own == s.NULL or (own in s.OPAQUE and trusting):
        return True
    hidden = own in s.OPAQUE and (not kinds_of(kind) or isinstance(structure, ListType))
    if isinstance(own, frozenset) and isinstance(structure, ContextType):
        hidden = s.REST in own and not own >= structure.fields.keys()
    if hidden:
        unknown = encoder.env.unknown(type_key(encoder, kind), kind.conforms, [value], [s.BOOLEAN], fails=False)
        return Truth.of(unknown).yes
    if isinstance(own, frozenset) and isinstance(structure, ContextType):
        fields = structure.fields.items()
        fits = all_of(name in own and conforms(encoder, term[name], field, trusting=trusting) for name, field in fields)
    elif own == s.LIST and isinstance(structure, ListType):
        fits = all_of(implies(there, conforms(encoder, item, structure.item)) for there, item in term)
    else:
        fits = structure is ANY or own in kinds_of(kind)
    if fits is False:
        return False
    most = decimals_allowed(kind)
    short = most is None or (places is not None and places <= most) or z3.IsInt(term * 10**most)
    return both(fits, short, *(allows(encoder, allowed, own, value) for allowed in constraints(kind)))


def allows(encoder: ExpressionEncoder, allowed: Allowed, own: Kind, value: Symbol) -> Cond:
    if allowed.listed is not None and own != s.LIST and not isinstance(own, frozenset):
        return any_of(same(encoder.env, value, encoder.env.constant(one)) for one in allowed.listed)
    in_utc = replace(encoder, clock=Clock(encoder.env, "")) if encoder.clock.zone else encoder
    return in_utc.seeing({INPUT: value}).cell(value, allowed.tests).surely


def coerce(encoder: ExpressionEncoder, value: Symbol, kind: Type) -> Symbol:
    if kind is ANY:
        return value
    run = partial(feel.coerce, kind=kind)
    if lifted := encoder.env.lift(run, [value]):
        return lifted
    fits, structure = conforms(encoder, value, kind), kind.structure
    if limits.has_items(value) and (structure is ANY or isinstance(structure, ListType | ContextType)):
        encoder.env.spend(STEPS_PER_ITEM * limits.items(value))
    wraps = isinstance(structure, ListType) or (structure is ANY and any(not one.values for one in constraints(kind)))
    converted = both(no(fits), either(wraps, value.of(s.LIST, s.SOME_LIST, *[s.DATE] * (structure is feel.DATE_TIME))))
    branches = [(fits, _narrowed(value, kind)), (both(no(fits), no(converted)), s.FAILURE)]
    if converted is not False:
        unknown = encoder.env.unknown(("coerce", type_key(encoder, kind)), run, [value], _possible(kind))
        branches.append((converted, unknown))
    return s.choose(branches).failing(value.error)


def _possible(kind: Type) -> list[Kind]:
    return [s.NULL, *(kinds_of(kind) or s.EVERY_KIND)]


def _narrowed(value: Symbol, kind: Type) -> Symbol:
    """Without the cases that the type rules out, which would only make later formulas larger."""
    if not kinds_of(kind) or isinstance(kind.structure, ListType):
        return value
    cases = {own: case for own, case in value.cases.items() if own in _possible(kind)}
    return s.Symbol(cases, value.error) if cases else s.FAILURE
