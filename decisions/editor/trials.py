"""A trial: one run of the draft, with no record."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice

import msgspec

import dmn
from access.templatetags.access import words
from decisions.editor.shapes import plain_shape
from decisions.records.trace import in_words
from dmn import feel, jsontext, plain, types
from dmn.document import decision_tables

_MOST_ITEMS = 50


class TrialValue(msgspec.Struct):
    """`text` is FEEL, unless it is `typed`. A structure may come as its `fields` instead, and a list as its `items`."""

    text: str = ""
    typed: bool = False
    fields: dict[str, "TrialValue"] = {}
    items: list["TrialValue"] | None = None

    def value(self, kind: feel.Type, now: datetime | None, place: str = "") -> feel.Value:
        """`place` says where it lies within its fact."""
        if self.items is not None:
            of_item = types.item_type(kind) or feel.ANY
            return [one.value(of_item, now, f"{place}, item {n}") for n, one in enumerate(self.items, 1)]
        if self.fields:
            kinds = types.fields_of(kind)
            return {
                name: one.value(kinds.get(name, feel.ANY), now, f"{place}, {name}") for name, one in self.fields.items()
            }
        about, text = plain_shape(kind), self.text
        try:
            if self.typed:
                text = plain.read_value(
                    text, about["type"], allowed=about["allowed"], unit=about["unit"], bare_formulas=False
                )
            return feel.evaluate(text or "null", now=now)
        except dmn.Error as error:
            raise dmn.Error(error.code, f"{words(place.removeprefix(', '))}: {error}") if place else error from None


class TrialRequest(msgspec.Struct):
    decision: str
    facts: dict[str, TrialValue]


class TrialRule(msgspec.Struct):
    """`items` are the positions in a list of the items that it fired for."""

    decision: str
    id: str
    number: int | None
    reason: str
    items: tuple[int, ...]


class TrialItem(msgspec.Struct):
    """What one item of a list got. `rules` has the ids of each one's decision and of itself."""

    title: str
    result: str
    rules: list[tuple[str, str]]


class Trial(msgspec.Struct):
    """`facts` and `faults` go by the facts' names. The `result` is FEEL, and is `shown` as names and words."""

    facts: dict[str, str] = {}
    faults: dict[str, str] = {}
    errors: list[str] = []
    result: str = "null"
    shown: list[tuple[str, str]] = []
    rules: list[TrialRule] = []
    items: list[TrialItem] = []
    more_items: bool = False
    holds: list[str] = []


def run(model: dmn.Model, request: TrialRequest) -> Trial:
    trial = Trial()
    decision, now = model.find_decision(request.decision) or request.decision or None, datetime.now(UTC)
    facts = _read_facts(model.signature(decision), request.facts, trial, model.clock(now))
    if facts is None:
        return trial
    trace = dmn.Trace(model, facts, now, decision)
    outcome, items = trace.outcome, _items(trace)
    trial.items, trial.more_items = list(islice(items, _MOST_ITEMS)), any(items)
    trial.errors = [str(error) for error in outcome.errors[:5]]
    trial.rules = _rules(model, outcome.rules)
    trial.result = feel.to_text(outcome.result)
    trial.shown = _shown(outcome, model.signature(decision))
    trial.holds = [_why(hold) for hold in trace.holds]
    return trial


def _read_facts(
    signature: dmn.Signature, given: dict[str, TrialValue], trial: Trial, now: datetime | None
) -> dict[str, feel.Value] | None:
    values = {}
    for fact in signature.facts:
        if (item := given.get(fact.name)) is None:
            trial.faults |= {fact.name: "Fill this in."} if fact.required else {}
            continue
        try:
            values[fact.name] = item.value(fact.feel_type, now)
            trial.facts[fact.name] = feel.to_text(values[fact.name])
        except dmn.Error as error:
            trial.faults[fact.name] = str(error)
    try:
        read = signature.read(values)
    except dmn.InvalidFacts as invalid:
        for fault in invalid.faults:
            trial.faults.setdefault(signature.names[jsontext.steps(fault.pointer)[0]], fault.detail)
        return None
    return None if trial.faults else read


def _rules(model: dmn.Model, rules: Iterable[dmn.FiredRule]) -> list[TrialRule]:
    """A rule of a table inside other logic has no row in the grid, and so no number."""
    numbers = {
        (decision.id, rule.id): number
        for decision, table in decision_tables(model.definitions)
        for number, rule in enumerate(table.rules, 1)
    }
    return [
        TrialRule(one.decision, one.id, numbers.get((one.decision, one.id)), one.reason, one.items) for one in rules
    ]


def _items(trace: dmn.Trace) -> Iterator[TrialItem]:
    for run in chain.from_iterable(runs for decision in trace.decisions for runs in decision.nested):
        if run.item:
            title = f"{words(run.item.list)}, item {run.item.position}"
            rules = [(rule.decision, rule.id) for rule in run.rules]
            yield TrialItem(title, in_words(run.result, run.result_measures), rules)


def _shown(outcome: dmn.Outcome, signature: dmn.Signature) -> list[tuple[str, str]]:
    if not outcome.matched:
        return [("Result", "No rule matches")]
    result = signature.measures.result.label(outcome.result)
    parts = result if isinstance(result, dict) else {"Result": result}
    return [(name, plain.say_value(value)) for name, value in parts.items()]


def _why(hold: dmn.FiredHold) -> str:
    reason = hold.reason or f"Hold {hold.index + 1} applies."
    return f"{reason} (Its condition is neither true nor false here, which holds too.)" if hold.undecided else reason
