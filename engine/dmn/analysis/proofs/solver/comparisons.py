"""Comparisons, as `feel.values` makes them."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import eq

import z3

from dmn import feel
from dmn.analysis.proofs.solver import limits
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.clocks import side_by_side
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Cond, Expr, agree, all_of, any_of, both, either, implies, ite, no
from dmn.analysis.proofs.solver.symbols import Kind, Symbol, Truth
from dmn.feel.scope import CHARACTERS_PER_STEP
from dmn.feel.temporal import MILLISECOND
from dmn.feel.values import ORDERINGS, apply_comparison

_MAX_ITEM_PAIRS = 2_500
_LISTS = (s.LIST, s.SOME_LIST)

type Items = Sequence[tuple[Cond, Symbol]]


def _keys(env: Environment, kind: Kind, one: Symbol, other: Symbol) -> list[Expr]:
    terms = side_by_side(env, kind, one.only.term, other.only.term)
    return [term / MILLISECOND if kind in s.CLOCKED else term for term in terms]


def _may_be_alike(one: Kind, other: Kind) -> bool:
    """For kinds that hold other values."""
    contexts = all(isinstance(kind, frozenset) or kind == s.SOMETHING for kind in (one, other))
    return contexts or (one in _LISTS and other in _LISTS)


def _known_keys(one: Kind, other: Kind) -> bool:
    """Whether both are contexts, and it is known whether they have the same keys."""
    return isinstance(one, frozenset) and isinstance(other, frozenset) and (one == other or s.REST not in one | other)


def _by_kinds(one: Symbol, other: Symbol, compare: Callable[[Kind, Symbol, Kind, Symbol], Truth]) -> Truth:
    pairs = [(both(p, q), compare(k, a, m, b)) for p, k, a in one.split() for q, m, b in other.split()]
    return Truth.choose(pairs).failing(one.error, other.error)


def compare(env: Environment, operator: str, one: Symbol, other: Symbol) -> Truth:
    if lifted := env.lift(partial(apply_comparison, operator), [one, other]):
        return Truth.of(lifted)
    shorter = min(map(limits.length, (one, other))) / CHARACTERS_PER_STEP
    env.spend(max(shorter, min(map(limits.steps_to_visit, (one, other)))))
    if operator in ORDERINGS:
        return _by_kinds(one, other, partial(_ordered, env, operator))
    equal = _by_kinds(one, other, partial(_equal, env))
    return equal if operator == "=" else equal.negated()


def _ordered(env: Environment, operator: str, kind: Kind, one: Symbol, other_kind: Kind, other: Symbol) -> Truth:
    if s.NULL in (kind, other_kind):
        return s.UNDECIDED
    if kind != other_kind or kind not in s.ORDERED:
        return s.MISMATCH
    return Truth.plain(ORDERINGS[operator](*_keys(env, kind, one, other)))


def _equal(env: Environment, kind: Kind, one: Symbol, other_kind: Kind, other: Symbol) -> Truth:
    if _known_keys(kind, other_kind):
        equal, error = kind == other_kind, False
        for name, field in one.only.term.items() if equal else ():
            found = compare(env, "=", field, other.only.term[name])
            equal, error = both(equal, found.yes), either(error, both(equal, found.error))
        return Truth(equal, no(equal), error)
    if _may_be_alike(kind, other_kind) and not (kind == other_kind == s.LIST and _of_one_kind(one, other)):
        return Truth.of(env.unknown("=", feel.equal, [one, other], [s.BOOLEAN]))
    if kind == other_kind or s.NULL in (kind, other_kind):
        return Truth.plain(_same(env, kind, one, other_kind, other))
    return s.MISMATCH


def _of_one_kind(*lists: Symbol) -> bool:
    kinds = {kind for symbol in lists for _, item in symbol.only.term for kind in item.cases} - {s.NULL}
    return len(kinds) < 2 and kinds <= {s.BOOLEAN, *s.ORDERED}


def same(env: Environment, one: Symbol, other: Symbol) -> Cond:
    """As `feel.same`, for values that have not failed."""
    if one.fingerprint() == other.fingerprint():
        return True
    if lifted := env.lift(feel.same, [one.unfailing(), other.unfailing()]):
        return Truth.of(lifted).yes
    return any_of(both(p, q, _same(env, k, a, m, b)) for p, k, a in one.split() for q, m, b in other.split())


def _same(env: Environment, kind: Kind, one: Symbol, other_kind: Kind, other: Symbol) -> Cond:
    a, b = one.only.term, other.only.term
    if _known_keys(kind, other_kind):
        return kind == other_kind and all_of(same(env, a[name], b[name]) for name in a)
    if kind == other_kind == s.LIST and len(a) * len(b) <= _MAX_ITEM_PAIRS:
        return _same_items(env, a, b)
    if _may_be_alike(kind, other_kind):
        found = Truth.of(env.unknown("same", feel.same, [one, other], [s.BOOLEAN], fails=False)).yes
        return either(found, kind == other_kind and kind in s.OPAQUE and a == b)
    if kind != other_kind or kind == s.NULL:
        return kind == other_kind
    return agree(a, b) if kind == s.BOOLEAN else eq(*_keys(env, kind, one, other))


def positions(items: Items) -> list[Expr]:
    """How many items are there before each, and lastly in all."""
    counts = [z3.IntVal(0)]
    for there, _ in items:
        counts.append(counts[-1] + ite(there, 1, 0))
    return counts


def _same_items(env: Environment, ones: Items, others: Items) -> Cond:
    (*at, length), (*other_at, other_length) = positions(ones), positions(others)
    pairs = (
        implies(both(there, other_there, i == j), same(env, item, other))
        for i, (there, item) in zip(at, ones, strict=True)
        for j, (other_there, other) in zip(other_at, others, strict=True)
    )
    return both(length == other_length, all_of(pairs))
