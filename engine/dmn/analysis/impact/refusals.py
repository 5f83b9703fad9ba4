"""How two versions differ in what callers may send, and the calls that only the older one accepts."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from dmn import feel
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.results import Change, Example
from dmn.analysis.samples import around, item_of, values_of
from dmn.analysis.search import Evaluation, read_known
from dmn.analysis.symbolic.axes import allowed_bounds
from dmn.analysis.symbolic.space import Space
from dmn.compiler.types import Unless, base_name, constraints, decimals_allowed, fields_of, requirements
from dmn.facts.faults import InvalidFacts
from dmn.facts.scalars import expectation
from dmn.feel import ListType, Type, Value
from dmn.model import Model
from dmn.plain import say_value

_DEEPEST = 6
_ITEM = "[]"


class _Part(NamedTuple):
    """A fact, a field, or the items of a list."""

    kind: Type
    required: bool
    unless: Unless | None = None

    @property
    def terms(self) -> list[str]:
        return [base_name(self.kind), str(decimals_allowed(self.kind)), *(one.text for one in constraints(self.kind))]


type _Path = tuple[str, ...]


def _facts(model: Model) -> dict[str, _Part]:
    return {fact.key: _Part(fact.feel_type, fact.required) for fact in model.signature().facts}


def _paired(
    path: _Path, before: Mapping[str, _Part], after: Mapping[str, _Part]
) -> Iterator[tuple[_Path, _Part | None, _Part | None]]:
    """Each part as the two versions have it. A path begins with a fact's key."""
    for name in {**before, **after}:
        yield (*path, name), before.get(name), after.get(name)
        if name in before and name in after and len(path) < _DEEPEST:
            yield from _paired((*path, name), _parts(before[name].kind), _parts(after[name].kind))


def _parts(kind: Type) -> dict[str, _Part]:
    if isinstance(kind.structure, ListType):
        return {_ITEM: _Part(item_of(kind), required=False)}
    needed = requirements(kind)
    return {name: _Part(field, name in needed, needed.get(name)) for name, field in fields_of(kind).items()}


def _name(path: _Path) -> str:
    return ".".join(path).replace(f".{_ITEM}", _ITEM)


def fact_notes(old: Model, new: Model) -> Iterator[str]:
    """Changes to what callers may send, and to the units of what they get."""
    for name, was, now in old.signature().measures.result.other_units(new.signature().measures.result):
        yield f"The result{f"'s `{name}`" if name else ''} was in {was}, and is now in {now}."
    for path, before, after in _paired((), _facts(old), _facts(new)):
        subject = f"The {'field' if path[1:] else 'fact'} `{_name(path)}`"
        if after is None:
            yield f"{subject} is gone, so calls that send it {'may be' if path[1:] else 'are'} refused."
        elif before is None:
            yield f"{subject} is new" + (", and calls without it are refused." if after.required else ".")
        else:
            if before.required != after.required:
                yield f"{subject} is now {'required' if after.required else 'optional'}."
            elif before.unless and before.unless != after.unless:
                yield f"{subject} is now required for other values of `{before.unless.field}` than before."
            if (was := expectation(before.kind)) != (now := expectation(after.kind)):
                yield f"{subject} was {was}, and is now {now}."
            elif before.terms != after.terms:
                yield f"{subject} has other allowed values."


def refused_calls(old: Model, new: Model) -> Iterator[Change]:
    """For each fact or field that both versions have: one that is now required, and a value that is now refused."""
    spaces = [Space([], one.signature().facts) for one in (new, old)]
    usual = {key: value for space in spaces for key, value in as_example(space, facts_in(space, {})).items()}
    for path, before, after in _paired((), _facts(old), _facts(new)):
        if before is None or after is None:
            continue
        groups = {"is missing": [None] * (after.required and (not before.required or before.unless != after.unless))}
        if before.terms != after.terms:
            groups["has a value that is not allowed any more, such as {}"] = _values(before.kind, after.kind)
        for where, values in groups.items():
            for value, beside in product(values, _circumstances(before, after)):
                example = usual | _placed(_facts(old), path, {**beside, path[-1]: feel.to_json(value)})
                if change := _refusal(old, new, example, path, f"{_name(path)} {where.format(say_value(value))}"):
                    yield change
                    break


def _circumstances(before: _Part, after: _Part) -> list[dict[str, object]]:
    """Whether a field is required may depend on another beside it, so these are values to try for that one."""
    waivers = [each for each in (before.unless, after.unless) if each]
    values: list[object] = [*(value for each in waivers for value in each.values), True, False, "other", None]
    fields = list(dict.fromkeys(each.field for each in waivers))
    return [{}, *(dict(zip(fields, some, strict=True)) for some in product(values, repeat=len(fields)) if some)]


def _values(before: Type, after: Type) -> list[Value]:
    """Values of the older type, on all sides of the bounds of both."""
    near = list(around(before, allowed_bounds(*constraints(before), *constraints(after))))
    too_fine = Decimal(5).scaleb(-1 - (decimals_allowed(after) or 0))
    fractions = [feel.add(one, too_fine) for one in near if type(one) is Decimal]
    return values_of(before, near + fractions)


def _placed(parts: Mapping[str, _Part], path: _Path, members: Example) -> Example:
    """JSON data for one of the parts. `members` has the value for the end of the path, and any for those beside it."""
    if len(path) == 1:
        return members
    kind = parts[path[0]].kind
    inner = _placed(_parts(kind), path[1:], members)
    return {path[0]: [inner[_ITEM]] if path[1] == _ITEM else {**feel.to_json(values_of(kind, [])[0]), **inner}}


def _refusal(old: Model, new: Model, example: Example, path: _Path, where: str) -> Change | None:
    try:
        run = Evaluation.of(old, example)
    except InvalidFacts:
        return None
    own = []
    try:
        read_known(new, example)
    except InvalidFacts as invalid:
        own = [fault for fault in invalid.faults if fault.pointer.count("/") == len(path) and path[0] in fault.pointer]
    if not own:
        return None
    return Change(
        where=where,
        example=example,
        before=run.json_result,
        after=None,
        held_before=run.held,
        matched_before=run.matched,
        error_before=run.error,
        error_after=own[0].detail,
        message=f"{where}: was {run.say(old)} in the example, now refused",
    )
