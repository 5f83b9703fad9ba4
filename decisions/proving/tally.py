"""One recorded call through other content, and the totals of many. No total grows with the number of calls."""

from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Context, Decimal
from typing import Any, Literal, NamedTuple
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

import dmn
from access.templatetags.access import brief
from approvals.masking import Mask
from dmn import jsontext
from dmn.measures import NO_MEASURES, Measure, Measures, decimals_of, usual_decimals

MAX_CASES = 1000
MAX_SHIFTS = 50
MAX_SUMS = 20
_LABEL_LENGTH = 120
_SUMS = Context(prec=2 * dmn.NUMBER_DIGITS)
_WORDS = {"no_match": "no rule matches", "error": "an error", "refused": "facts refused"}


type Status = Literal["decided", "held", "no_match", "error", "refused"]


class CallResult(Struct, frozen=True):
    status: Status
    result: Any = None
    detail: str = ""
    measures: Measures = NO_MEASURES

    @property
    def shown_result(self) -> Any:
        return self.measures.label(self.result)

    def is_like(self, other: "CallResult") -> bool:
        same = self.status == other.status and jsontext.is_same(self.result, other.result)
        return same and (self.result is None or not self.measures.other_units(other.measures))

    def masked(self, mask: Mask) -> "CallResult":
        """An error may quote a sensitive fact, or a value that was worked out from one."""
        return replace(self, result=mask(self.result), detail="") if mask else self

    @property
    def label(self) -> str:
        """Without the amounts, where the result has other parts too: they differ from call to call."""
        if self.status in _WORDS:
            return _WORDS[self.status]
        result = self.shown_result
        parts = list(result.values()) if isinstance(result, dict) else [result]
        named = [part for part in parts if part is not None and not _is_number(part)]
        text = ", ".join(map(brief, named or parts)) if self.result is not None else "no result"
        return text[:_LABEL_LENGTH] + (", held" if self.status == "held" else "")

    def amounts(self) -> Iterator[tuple[str, Decimal, str]]:
        """Each with its name and its unit."""
        for row in self.result if isinstance(self.result, list) else [self.result]:
            for name, value in row.items() if isinstance(row, dict) else [("result", row)]:
                if _is_number(value):
                    measures = self.measures.at(name) if isinstance(row, dict) else self.measures
                    yield name, Decimal(value), measures.own.unit


def _is_number(value: object) -> bool:
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


class RecordedCall(NamedTuple):
    """The columns of a record that a replay reads."""

    id: UUID
    at: datetime
    status: Any
    facts: dict[str, Any]
    result: Any
    version: int


def recorded_result(call: RecordedCall, model_of: Callable[[int], dmn.Model], measures: Measures) -> CallResult:
    """What the rules said to a call. Its record also counts as held where the guard or an earlier request held it."""
    recorded = CallResult(call.status, call.result, measures=measures)
    if call.status != "held":
        return recorded
    again = replayed_result(model_of(call.version), call)
    return replace(recorded, status=again.status) if again.status in ("decided", "no_match") else recorded


def replayed_result(model: dmn.Model, call: RecordedCall) -> CallResult:
    """At the recorded time. Facts that the content no longer asks for are left out."""
    signature = model.signature()
    known = {fact.name: call.facts[fact.name] for fact in signature.facts if fact.name in call.facts}
    try:
        facts = signature.read(known)
    except dmn.InvalidFacts as invalid:
        return CallResult("refused", detail=invalid.faults[0].detail)
    outcome, holds = model.decide(facts, call.at)
    if outcome.errors:
        return CallResult("error", detail=str(outcome.errors[0]))
    status: Status = "held" if holds else "decided" if outcome.matched else "no_match"
    return CallResult(status, dmn.to_json(outcome.result), measures=signature.measures.result)


class Shift(Struct):
    """Where both are the same, only the amounts differ."""

    before: str
    after: str
    calls: int = 0


class Sum(Struct, omit_defaults=True):
    """Of one numeric output, over all the calls, held ones included."""

    before: Decimal
    after: Decimal
    unit: str = ""

    @property
    def difference(self) -> Decimal:
        return _SUMS.subtract(self.after, self.before)

    @property
    def shown(self) -> list[str]:
        """Before, after and the difference, with even decimals."""
        sums = self.before, self.after, self.difference
        decimals = max(usual_decimals(self.unit) or 0, *map(decimals_of, sums))
        return [
            Measure(self.unit, decimals).show(one) if self.unit else f"{one:,.{decimals and max(decimals, 2)}f}"
            for one in sums
        ]


class Tally(Struct):
    """`cases` are the ids of the newest records whose outcome changes."""

    done: int = 0
    changed: int = 0
    shifts: list[Shift] = []
    sums: dict[str, Sum] = {}
    cases: list[UUID] = []

    @property
    def other_shifts(self) -> int:
        """The changed calls for which `shifts` had no more room."""
        return self.changed - sum(shift.calls for shift in self.shifts)

    @property
    def named_sums(self) -> list[tuple[str, Sum]]:
        """For templates, where `sums.items` would find an output of that name."""
        return list(self.sums.items())

    def add(self, id: UUID, before: CallResult, after: CallResult, mask: Mask) -> None:
        self.done += 1
        for side, result in (("before", before), ("after", after)):
            for name, amount, unit in result.amounts():
                # Two currencies are never added. A sum with no unit takes the first that a version states.
                if unit and name in self.sums and self.sums[name].unit not in ("", unit):
                    name = f"{name} in {unit}"
                if name in self.sums or len(self.sums) < MAX_SUMS:
                    total = self.sums.setdefault(name, Sum(Decimal(0), Decimal(0)))
                    total.unit = total.unit or unit
                    setattr(total, side, _SUMS.add(getattr(total, side), amount))
        if before.is_like(after):
            return
        self.changed += 1
        self.cases += [id] * (len(self.cases) < MAX_CASES)
        labels = before.masked(mask).label, after.masked(mask).label
        if shift := next((one for one in self.shifts if (one.before, one.after) == labels), None):
            shift.calls += 1
        elif len(self.shifts) < MAX_SHIFTS:
            self.shifts.append(Shift(*labels, calls=1))
