"""Valid facts that lie in a box."""

import re
from collections.abc import Iterator
from itertools import count
from random import Random

from dmn import feel
from dmn.analysis.results import Example
from dmn.analysis.samples import item_of, values_of
from dmn.analysis.symbolic.axes import Axis, Box, runs
from dmn.analysis.symbolic.scales import at_position, position
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import Term
from dmn.compiler.types import enumeration
from dmn.feel import ListType, Type, Value
from dmn.model import Model

_DEEPEST = 4  # levels of a structure that are filled in, since a type may contain itself
_TEXT = re.compile(r'"([^"\\]*)"')
_SPREADS = (1, 3, 10, 40, 400, 20_000)


def facts_in(space: Space, box: Box, rng: Random | None = None) -> dict[str, Value]:
    """A value for each fact, by name: the one that reads best or, with `rng`, any. Computed axes are ignored."""
    return {name: value_in(space, term, box, rng) for name, term in space.terms.items()}


def as_example(space: Space, facts: dict[str, Value]) -> Example:
    return {fact.key: feel.to_json(facts[name]) for name, fact in space.facts.items()}


def value_in(space: Space, term: Term, box: Box, rng: Random | None) -> Value:
    axis = space.axis(term)
    mask = box.get(axis, axis.full)
    if not mask & axis.values or (rng and mask & axis.null and not axis.tied and rng.random() < 0.15):
        return None
    if term.fields:
        inner = [one for one in box if one.term.path[: len(term.path)] == term.path]
        if mask & axis.null and not axis.tied and any(one.tied and not box[one] & one.values for one in inner):
            return None
        deep = len(term.path) >= _DEEPEST and not inner and bool(mask & axis.null)
        if deep or len(term.path) > 4 * _DEEPEST:
            return None
        return {name: value_in(space, term.field(name), box, rng) for name in term.fields}
    if rng and (hint := _hinted(term, box, rng)) and axis.locate(hint) & mask and term.kind.conforms(hint):
        return hint
    if axis.family is None:
        return _of_type(space, term.kind, rng)
    value = _any(axis, mask, rng) if rng else axis.sample(mask)
    if axis.exact or term.kind.conforms(value):
        return value
    return next((other for other in _others(axis, mask) if term.kind.conforms(other)), value)


def _hinted(term: Term, box: Box, rng: Random) -> Value:
    """A text or a list made of the texts in conditions that are to be true, such as `contains(name, "Ltd")`."""
    wanted = [axis for axis, mask in box.items() if axis.family == "boolean" and mask == axis.locate(True)]
    texts = [text for axis in wanted if term.path[0] in axis.term.reads for text in _TEXT.findall(axis.term.text)]
    if not texts or rng.random() < 0.3:
        return None
    rng.shuffle(texts)
    return texts if isinstance(term.kind.structure, ListType) else "".join(texts[: rng.randint(1, len(texts))])


def _any(axis: Axis, mask: int, rng: Random) -> Value:
    stretches = list(runs(mask & axis.values))
    (start, end), *_ = rng.choices(stretches, [end - start for start, end in stretches])
    atom = rng.randrange(start, end)
    sample = axis.samples[atom]
    if axis.atoms[atom].is_point or (place := position(sample)) is None:
        return sample
    step = 100 if axis.family == "number" else 1
    moved = at_position(int(place) + step * rng.choice((-1, 1)) * rng.randint(0, rng.choice(_SPREADS)), sample)
    return moved if moved is not None and moved in axis.atoms[atom] and axis.term.kind.conforms(moved) else sample


def _others(axis: Axis, mask: int) -> Iterator[Value]:
    """More values to try, for allowed values that are no constant set."""
    yield from enumeration(axis.term.kind) or ()
    rng = Random(0)  # noqa: S311 - no secret
    yield from (_any(axis, mask, rng) for _ in range(50))


def _of_type(space: Space, kind: Type, rng: Random | None) -> Value:
    """A value of a type that has no axis of its own, such as a list."""
    known = [*(value for values in space.shared.values() for value in sorted(values)[:50]), feel.to_feel(1), "other"]
    if not rng:
        return next(iter(values_of(kind, known)), None)
    rng.shuffle(known)
    if isinstance(kind.structure, ListType) and (items := values_of(item_of(kind), known)):
        return rng.choices(items, k=rng.randint(0, 3))
    return rng.choice(values_of(kind, known) or [None])


def sample_calls(model: Model) -> Iterator[Example]:
    """The facts that read best, and then random ones without end. The same model always gives the same."""
    space, rng = Space([model], model.signature().facts), Random(0)  # noqa: S311 - no secret
    for attempt in count():
        yield as_example(space, facts_in(space, {}, rng if attempt else None))
