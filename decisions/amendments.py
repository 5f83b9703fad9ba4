"""An approver's change to a decision: of its facts, on which the rules run again, or of the outcome itself.

In `changes`, `result` is the whole outcome and `result.NAME` one of its parts. Other names are those of facts.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import dmn
from access.refusals import Invalid
from approvals.kinds import UNIT, HoldReason
from decisions.actions import deciding
from dmn import analysis, feel, types
from dmn.feel import ContextType, Type, Value
from dmn.measures import Measures, Quantity, decimals_of, say_limit
from dmn.types import Flaw, Schema, fault

RESULT = "result"
_NOT_LIFTED = " (This applies to the facts as they were first given.)"
_TYPES = (feel.BOOLEAN, feel.NUMBER, feel.DATE, feel.TIME, feel.DATE_TIME, feel.DAYS_DURATION, feel.YEARS_DURATION)

type Facts = dict[str, Value]


class ProposedOutcome(NamedTuple):
    """What people are to approve. `facts` and `outcome` are JSON."""

    facts: dict[str, Any]
    outcome: Any
    # What the rules say to these facts, and whether a person has set another outcome in its place.
    computed: dmn.Outcome
    by_hand: bool
    # The holds that apply.
    hold_reasons: list[HoldReason]


def parts(outcome: object) -> dict[str, object]:
    """The outcome under the names by which it is amended."""
    if isinstance(outcome, dict) and outcome:
        return {f"{RESULT}.{name}": value for name, value in outcome.items()}
    return {RESULT: outcome}


def schemas(model: dmn.Model, outcome: object) -> dict[str, Schema]:
    """The JSON Schema of each fact by its name, and of each of `parts(outcome)`. What may be left empty allows null."""
    signature, found = model.signature(), {}
    by_key = signature.facts_schema()["properties"]
    for fact in signature.facts:
        schema = _with_units(by_key[fact.key], signature.measures.facts.at(fact.name))
        nullable = {"type": [schema.get("type"), "null"], "enum": [*schema.get("enum", ()), None]}
        found[fact.name] = schema | {key: nullable[key] for key in nullable if key in schema and not fact.required}
    kind, measures = signature.result_type, signature.measures.result
    if not (isinstance(outcome, dict) and outcome):
        return found | {RESULT: _with_units(types.result_schema(_narrowed(kind, outcome), measures), measures)}
    whole = _with_units(types.result_schema(ContextType(_fields(kind, outcome)), measures), measures)
    return found | {f"{RESULT}.{name}": schema for name, schema in whole["properties"].items()}


def _with_units(schema: Schema, measures: Measures) -> Schema:
    """So that a form can tell an amount in another currency."""
    if "items" in schema:
        return schema | {"items": _with_units(schema["items"], measures)}
    if fields := schema.get("properties"):
        return schema | {"properties": {key: _with_units(one, measures.at(key)) for key, one in fields.items()}}
    return schema | {UNIT: measures.own.unit} if measures.own.unit else schema


def corrected(model: dmn.Model, facts: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the recorded facts that the model knows, with changes given by key or by name."""
    names = model.signature().names
    known = {name: value for name, value in facts.items() if name in names}
    return known | {names.get(key, key): value for key, value in changes.items()}


def propose(
    model: dmn.Model,
    changes: Mapping[str, Any],
    *,
    facts: Mapping[str, Any],
    outcome: Any,
    by_hand: bool,
    first_facts: Mapping[str, Any],
    now: datetime,
    also: Sequence[dmn.Model] = (),
) -> ProposedOutcome:
    """Apply `changes` to the present `facts` and `outcome`. Where the rules fail, that is in `computed.errors`.

    An outcome that was set `by_hand` stays, unless the changed facts make the rules say something else than before.
    `first_facts` has what earlier amendments changed. The holds and guarantees of `also` count too.
    """
    names = {fact.name for fact in model.signature().facts}
    of_outcome = {name: changes[name] for name in changes if name.partition(".")[0] == RESULT and name not in names}
    of_facts = {name: changes[name] for name in changes if name not in of_outcome}
    values = deciding.read_facts(model, corrected(model, facts, of_facts))
    computed, fired = model.decide(values, now)
    by_hand = bool(of_outcome) or (
        by_hand and (not of_facts or _says(model, model.signature().restore(facts), now, computed))
    )
    result = _changed(model, outcome, of_outcome, computed.result) if by_hand else computed.result
    by_hand = by_hand and (bool(computed.errors) or not feel.same(result, computed.result))

    first = model.signature().restore(corrected(model, {**dmn.to_json(values), **facts, **first_facts}, {}))
    if by_hand:
        present, former = [values, *_as_if_asked_for(model, values, computed.result, result, now)], [first]
    else:
        present, former = [values], [*_without_idle_changes(model, values, first, computed, now)]

    def holds(version: dmn.Model, reading: Facts) -> list[dmn.FiredHold]:
        """`decide` gave those of the rules' own outcome. It gives none with errors, but a review can uphold those."""
        is_decided = version is model and reading is values and not (by_hand or computed.errors)
        return fired if is_decided else version.holds(reading, result, now)

    hold_reasons: dict[object, HoldReason] = {}
    for version in dict.fromkeys([model, *also]):
        if by_hand:
            _check_guarantees(version, values, result, now, knows_facts=version is model)
        for readings, remark in ((present, ""), (former, _NOT_LIFTED)):
            for hold in (hold for reading in readings for hold in holds(version, reading)):
                hold_reason = deciding.to_hold_reason(hold)
                key = (hold.when, hold.reason, hold.queue, hold.approvals)
                hold_reasons.setdefault(key, hold_reason._replace(reason=hold_reason.reason + remark))
    return ProposedOutcome(dmn.to_json(values), dmn.to_json(result), computed, by_hand, [*hold_reasons.values()])


def _says(model: dmn.Model, facts: Facts, now: datetime, expected: dmn.Outcome) -> bool:
    found = model.evaluate(facts, now=now)
    return bool(found.errors) == bool(expected.errors) and feel.same(found.result, expected.result)


def _without_idle_changes(
    model: dmn.Model, values: Facts, first: Facts, computed: dmn.Outcome, now: datetime
) -> Iterator[Facts]:
    """A change of facts that makes no difference to the outcome lifts no hold, so the holds also see it undone."""
    changed = [name for name in values if not feel.same(values[name], first[name])]
    if changed and _says(model, first, now, computed):
        yield first
        return
    for name in changed:
        if _says(model, undone := values | {name: first[name]}, now, computed):
            yield (values := undone)


def _as_if_asked_for(model: dmn.Model, values: Facts, computed: Value, result: Value, now: datetime) -> Iterator[Facts]:
    """Where a person sets a larger sum than the rules gave, a hold on the fact behind that sum must see it too.

    That is a number which raises the rules' own sum. If none does, it could be any, so each is tried.
    """
    for part, new in parts(result).items():
        old = parts(computed).get(part)
        if isinstance(new, Decimal) and _exceeds(new, old):
            raised = list(_each_raised(values, new))
            sums = [parts(model.evaluate(facts, now=now).result).get(part) for facts in raised]
            yield from [facts for facts, given in zip(raised, sums, strict=True) if _exceeds(given, old)] or raised


def _exceeds(number: object, other: object) -> bool:
    return isinstance(number, Decimal) and number > (other if isinstance(other, Decimal) else 0)


def _each_raised(value: Any, to: Decimal) -> Iterator[Any]:
    """The value with one of its smaller numbers raised, for each of them. A list's first item stands for all."""
    if isinstance(value, Decimal) and value < to:
        yield to
    elif isinstance(value, dict):
        yield from (value | {name: each} for name, item in value.items() for each in _each_raised(item, to))
    elif isinstance(value, list) and value:
        yield from ([each, *value[1:]] for each in _each_raised(value[0], to))


def _check_guarantees(model: dmn.Model, facts: Facts, result: Value, now: datetime, *, knows_facts: bool) -> None:
    """A condition that cannot be told counts as true, except in another version, whose facts may never have been given.

    The outcome is with people, so it is `held`, but a guarantee that it would not have been is no reason to refuse it.
    """

    def truth(text: str, held: bool) -> Value:
        with suppress(dmn.Error):
            return analysis.guarantee_condition(model, text, facts, result, held=held, now=now)
        return None

    def breaks(when: str, then: str, held: bool) -> bool:
        return truth(when, held) in ((True, None) if knows_facts else (True,)) and truth(then, held) is not True

    for each in model.definitions.guarantees:
        if all(breaks(each.when, each.then, held) for held in {True, bool(model.holds(facts, result, now))}):
            named = f"the guarantee “{each.name}”" if each.name else "a guarantee"
            detail = f"This outcome would break {named}: when `{each.when}`, then `{each.then}`."
            raise Invalid.at(f"/changes/{RESULT}", "guarantee_broken", detail)


def _narrowed(kind: Type, value: object) -> Type:
    """Where the model names no type, a number must stay a number, a date a date, and so on."""
    if kind is not feel.ANY or value is None:
        return kind
    return next((each for each in _TYPES if each.conforms(feel.to_feel(value))), kind)


def _fields(kind: Type, outcome: object) -> dict[str, Type]:
    present = outcome if isinstance(outcome, dict) else {}
    if isinstance(kind.structure, ContextType) and kind.structure.fields:
        return {name: _narrowed(each, present.get(name)) for name, each in kind.structure.fields.items()}
    return {name: _narrowed(feel.ANY, value) for name, value in present.items()}


def _changed(model: dmn.Model, outcome: Any, changes: Mapping[str, Any], computed: Value) -> Value:
    """The JSON outcome with these changes, as a value of the result's type."""
    kind = model.signature().result_type
    # JSON has no dates, so the rules' own outcome is the better example of the types.
    example = computed if computed is not None and parts(computed).keys() == parts(outcome).keys() else outcome
    whole, fields = changes.get(RESULT, outcome), _fields(kind, example)
    names = {field.key: field.name for field in types.members(ContextType(fields))}
    if named := {name.partition(".")[2]: value for name, value in changes.items() if name != RESULT}:
        whole = (whole if isinstance(whole, dict) else dict.fromkeys(fields)) | named
    flaws: list[Flaw] = []

    def value_of(path: tuple[str, ...], kind: Type, given: Any) -> Value:
        value, found = (None, []) if given is None else types.read_json(kind, given)
        flaws.extend(((*path, *inner), predicate) for inner, predicate in found)
        return value

    result: Value = None
    if isinstance(whole, dict) and fields:
        given: dict[str, Any] = {names.get(key) or key: value for key, value in whole.items()}
        listing = f"Its parts are: {', '.join(fields)}."
        flaws += [((RESULT, name), f"is no part of the outcome. {listing}") for name in given if name not in fields]
        flaws += [((RESULT, name), f"is missing. {listing}") for name in fields if name not in given]
        result = {name: value_of((RESULT, name), each, given.get(name)) for name, each in fields.items()}
    elif named:
        flaws.append(((RESULT,), f"has no parts. Change it as a whole, under the name `{RESULT}`."))
    elif fields and whole is not None:
        flaws.append(((RESULT,), f"must be an object with the parts {', '.join(fields)}."))
    else:
        result = value_of((RESULT,), _narrowed(kind, example), whole)
    flaws += _too_precise(model.signature().measures.result.label(result), outcome, (RESULT,))
    if flaws:
        errors = [{"pointer": _pointer(path, changes), "detail": fault(path, text).detail} for path, text in flaws]
        raise Invalid("bad_outcome", " ".join(error["detail"] for error in errors[:10]), errors=errors)
    return result


def _too_precise(value: Any, before: Any, path: tuple[str | int, ...]) -> Iterator[Flaw]:
    """The rules may give more decimals than a result states, but a number that a person sets keeps to them."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _too_precise(item, before.get(name) if isinstance(before, dict) else None, (*path, name))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            if not (isinstance(before, list) and item in before):
                yield from _too_precise(item, None, (*path, at))
    elif isinstance(value, Quantity) and value != before:
        most = value.measure.decimals
        if most is not None and decimals_of(value) > most:
            yield path, f"must have {say_limit(most)}."


def _pointer(path: Sequence[str | int], changes: Mapping[str, Any]) -> str:
    if len(path) > 1 and (name := f"{RESULT}.{path[1]}") in changes:
        path = [name, *path[2:]]
    return fault(["changes", *path], "").pointer
