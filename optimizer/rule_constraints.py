"""Who may do what, and at what cost, by a rule set. Free of Django; docs/optimizing.md has the conventions."""

import time
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

import dmn
from dmn.document import Table
from dmn.feel import ContextType
from optimizer.kinds.common.kind import COST_LIMITS, Kind, Pair
from optimizer.kinds.common.schemas import PairConstraint, PlanningProblem
from optimizer.kinds.common.validation import Fault, InvalidInput

MAX_SECONDS = 120
_ANSWERS = {"allowed", "cost"}
_WRONG_ANSWER = "must give one answer for a pair, in a column `allowed` (true or false), `cost` (a number) or both."


def _fault(detail: str) -> InvalidInput:
    return InvalidInput([Fault("/ruleset", detail)])


class PairEvaluator:
    """Raises InvalidInput where the rule set and the problem do not fit. No message quotes a result: it may be held."""

    def __init__(self, kind: Kind[Any, Any], model: dmn.Model, now: datetime) -> None:
        self._kind, self._model, self._now = kind, model, now
        self._signature = model.signature()
        self._key = cache(lambda name: dmn.key_of(name).lower())
        self._sole = self._sole_column()
        # For each entry of either side: its attributes under every name that a fact may have.
        self._candidates: dict[tuple[str, str], dict[str, Any]] = {}
        self.holds: dict[int, dmn.FiredHold] = {}

    def _sole_column(self) -> str:
        """What a bare answer means. It goes by the name, so that a column `forbidden` is not read backwards."""
        schema = self._signature.result_schema()
        entry = next((each for each in self._model.definitions.decisions if each.id == self._model.entry), None)
        outputs = entry.logic.outputs if entry and isinstance(entry.logic, Table) else []
        names = list(schema.get("properties", [])) or [each.name for each in outputs if each.name]
        if not names and entry and self._key(entry.name) in _ANSWERS:
            names = [entry.name]
        known = _ANSWERS.intersection(map(self._key, names))
        if "items" in schema or (not known and (names or outputs)):
            raise _fault(f"The rule set {_WRONG_ANSWER}")
        return known.pop() if len(names) == 1 else ""

    def apply[P: PlanningProblem](self, problem: P, heartbeat: Callable[[], object] = lambda: None) -> P:
        """The problem with the rule set's constraints. `heartbeat` is called for each pair."""
        constraints, deadline = [], time.monotonic() + MAX_SECONDS
        for pair in self._kind.pairs(problem):
            constraints.append(self._constraint(pair))
            heartbeat()
            if time.monotonic() > deadline:
                raise _fault(f"The rule set did not judge all pairs within {MAX_SECONDS} seconds.")
        try:
            ruled: P = self._kind.apply(problem, constraints)
        except InvalidInput:
            if self.holds:
                raise _fault(f"The rule set gave a cost that cannot be used. {COST_LIMITS}") from None
            raise
        return ruled

    def facts(self, pair: Pair) -> dict[str, Any]:
        """Those that the rule set asks for, as it reads them."""
        kind = self._kind
        who = self._candidate_facts(kind.who, pair.who, pair.who_attributes)
        what = self._candidate_facts(kind.what, pair.what, pair.what_attributes)
        raw = {}
        for fact in self._signature.facts:
            key = self._key(fact.key)
            if key == "base_cost" and pair.cost is not None:
                raw[fact.key] = pair.cost
            elif key in who and key in what:
                both = f"`{kind.who}_{key}` or `{kind.what}_{key}`"
                raise _fault(f"{pair.who} and {pair.what} both have `{key}`. Name the rule set's fact {both}.")
            elif key in who or key in what:
                raw[fact.key] = who[key] if key in who else what[key]
        try:
            return self._signature.read(raw)
        except dmn.InvalidFacts as invalid:
            details = " ".join(fault.detail for fault in invalid.faults[:5])
            raise _fault(f"The attributes of {pair.who} and {pair.what} do not fit the rule set. {details}") from None

    def _candidate_facts(self, side: str, name: str, attributes: dict[str, Any]) -> dict[str, Any]:
        if (side, name) not in self._candidates:
            plain = {self._key(key): value for key, value in attributes.items()}
            prefixed = {f"{side}_{key}": value for key, value in plain.items()}
            # The other side's word is never taken for an attribute of this one.
            bare = {key: value for key, value in plain.items() if key not in (self._kind.who, self._kind.what)}
            self._candidates[side, name] = bare | prefixed | {side: self._whole(side, name, attributes, plain)}
        return self._candidates[side, name]

    def _whole(self, side: str, name: str, attributes: dict[str, Any], plain: dict[str, Any]) -> object:
        """A fact such as `task` is the name if it is text, and otherwise the attributes that its type lists."""
        fact = next((each for each in self._signature.facts if self._key(each.key) == side), None)
        if fact is None or fact.type == "string":
            return name
        shape = fact.feel_type.structure
        if isinstance(shape, ContextType) and shape.fields:
            return {field: plain[self._key(field)] for field in shape.fields if self._key(field) in plain}
        return attributes

    def _constraint(self, pair: Pair) -> PairConstraint:
        outcome, holds = self._model.decide(self.facts(pair), self._now)
        if outcome.errors:
            error = outcome.errors[0]
            rule = f" (rule {error.place.rule})" if error.place.rule else ""
            raise _fault(f"The rule set cannot judge {pair.who} and {pair.what}{rule}. {error.message}")
        for hold in holds:
            self.holds.setdefault(hold.index, hold)
        rules = [rule.id for rule in outcome.rules]
        if outcome.result is None:
            return PairConstraint(pair.who, pair.what, allowed=False, rules=rules)
        given: dict[str, Any] = outcome.result if isinstance(outcome.result, dict) else {self._sole: outcome.result}
        answer = {self._key(name): value for name, value in given.items() if name}
        allowed, cost = answer.get("allowed", True), answer.get("cost")
        if _ANSWERS.isdisjoint(answer) or not isinstance(allowed, bool | None) or not isinstance(cost, Decimal | None):
            raise _fault(f"For {pair.who} and {pair.what}: the rule set {_WRONG_ANSWER}")
        return PairConstraint(pair.who, pair.what, allowed=bool(allowed), cost=cost, rules=rules)
