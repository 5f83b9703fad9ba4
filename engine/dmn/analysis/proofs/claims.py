"""What can be asked of the prover, and what it answers.

A claim is true or false of one call. `decision`, `rule` and `column` are ids, and `side` is the model's position in the
prover. A claim about a table is about a decision whose logic is that table. It is false where the table is not reached,
because a decision before it or one of its columns' expressions fails.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import msgspec

from dmn.errors import Place


class Claim(msgspec.Struct, frozen=True, kw_only=True):
    side: int = 0

    def __and__(self, other: Claim) -> Claim:
        return AllOf((self, other))

    def __or__(self, other: Claim) -> Claim:
        return AnyOf((self, other))

    def __invert__(self) -> Claim:
        return Not(self)


class AllOf(Claim, frozen=True):
    claims: Sequence[Claim]


class AnyOf(Claim, frozen=True):
    claims: Sequence[Claim]


class Not(Claim, frozen=True):
    claim: Claim


class Condition(Claim, frozen=True):
    """A FEEL condition is true. It sees the facts, `result` and `held`, which are null and false if the call fails."""

    text: str


class Breaks(Claim, frozen=True):
    """The `when` of the guarantee at this position is not plainly false, and its `then` is not true.

    A call that fails has no result. A `when` that asks for one speaks of such a call only where it is true.
    """

    guarantee: int


class SentAs(Claim, frozen=True):
    """The caller sends a fact, or a field of one, as a value of this `feel.family`. What is left out is null."""

    path: Sequence[str]
    family: str


class Fails(Claim, frozen=True):
    """The call ends in an error. With `decision`: that decision is reached, and fails."""

    decision: str | None = None


class Held(Claim, frozen=True):
    """The call has a result, and the hold at this position (or else any) keeps it back."""

    hold: int | None = None


class Gives(Claim, frozen=True):
    """The call has this FEEL value as its result and, unless `held` is None, is held or not as stated."""

    result: Any
    held: bool | None = None


class Differs(Claim, frozen=True):
    """One model of the pair fails and the other does not, or their results differ, or what their holds demand.

    Unless it is held, a result that no rule gave differs from one that a rule gave.

    Holds demand a number of approvals in each queue.
    """


class _OfRule(Claim, frozen=True):
    decision: str
    rule: str


class Matches(_OfRule, frozen=True):
    """All the rule's conditions match, whatever other rules do. With `column`: that one cell matches."""

    column: str | None = None


class RuledOut(_OfRule, frozen=True):
    """One of the rule's conditions says no. A rule that neither matches nor is ruled out has a cell that fails."""


class Fires(_OfRule, frozen=True):
    """The table has a result, and the rule is among those that gave it."""


class NoMatch(Claim, frozen=True):
    """Every rule is ruled out. The table may still have a default."""

    decision: str


class Disagree(_OfRule, frozen=True):
    """Both rules match and have results, which differ."""

    other: str


class BadOutput(_OfRule, frozen=True):
    """The rule matches, and its cell in this result column gives a value that the column does not allow."""

    column: str


type OfTable = Matches | RuledOut | NoMatch | Disagree | BadOutput


class Query(msgspec.Struct, frozen=True):
    """The arguments of `Prover.find`, on their way to the child."""

    claim: Claim
    fixed: dict[str, Any]
    apart: list[str]
    near: dict[str, Any]
    now: datetime | None
    seconds: float
    shown: bool


class ProverResult(msgspec.Struct, frozen=True):
    """`examples` holds, for each model, JSON data with a value for each of its facts, by key.

    `now` is the clock that they need, if a model reads the clock. `rounded` says that the example works only because
    numbers are rounded to 34 digits. `reason` is a sentence. `unfinished` says that time or memory ran out, or that the
    prover failed, rather than that something lies beyond it.
    """

    status: Literal["found", "none", "unknown"]
    examples: Sequence[dict[str, Any]] = ()
    now: datetime | None = None
    rounded: bool = False
    reason: str = ""
    place: Place | None = None
    unfinished: bool = False

    @property
    def example(self) -> dict[str, Any] | None:
        """The facts for the last model."""
        return self.examples[-1] if self.examples else None


OUT_OF_TIME = ProverResult("unknown", reason="The time for the proof ran out.", unfinished=True)
