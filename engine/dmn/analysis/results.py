"""What the analysis gives back.

An `example` is JSON data with a value for every fact, by key, which `Signature.read` accepts as it stands. Results are
JSON data too. Their numbers are decimals, so encode them with `dmn.jsontext.write`.
"""

from datetime import datetime
from typing import Any, Literal

import msgspec

type Example = dict[str, Any]
type Severity = Literal["error", "warning", "info"]
type FindingKind = Literal[
    "gap",  # no rule matches
    "overlap",  # two rules match, which the hit policy forbids
    "unreachable",  # a rule never wins; with a `column`, because that cell never matches
    "dead_value",  # a part of a cell never matches
    "output",  # a result lies outside the allowed values
    "idle_hold",  # a hold never fires
    "mergeable",  # some rules could be one
    "more",  # there are more findings of some kind than are listed
    "not_proved",  # a cell is beyond the analysis, or the time ran out
    "problem",  # from the command only: one of `dmn.analysis.problems`
    "guarantee",  # from the command only: one that is refuted or not proved
]


class TimedExample(dict[str, Any]):
    """An example that works only when the clock shows `now`."""

    def __init__(self, facts: Example, now: datetime) -> None:
        super().__init__(facts)
        self.now = now


def time_of(example: Example | None) -> datetime | None:
    return example.now if isinstance(example, TimedExample) else None


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """`decision`, `rules` and `column` are ids, and `hold` is a position from 0. An `error` blocks publishing.

    `related` are further rules to mark, such as those that win instead. For a gap, `cells` are the conditions of the
    missing rule, one for each input column, or None where no single rule could say it.

    `now` is the time that the example needs, if that is not the present.
    `needs_confirming` says that the check for overlaps did not finish, so that a publisher must accept the risk.
    """

    kind: FindingKind
    severity: Severity
    message: str
    decision: str | None = None
    rules: list[str] = []
    related: list[str] = []
    column: str | None = None
    hold: int | None = None
    example: Example | None = None
    now: datetime | None = None
    cells: list[str] | None = None
    needs_confirming: bool = False


class Change(msgspec.Struct, frozen=True, kw_only=True):
    """A region of facts, in words, whose outcome differs. `message` is the whole sentence, `where` included.

    `before` and `after` are the example's results, and None where its call fails or is refused with the error given.
    `now` is the time that the example needs, if that is not the present.
    """

    where: str
    example: Example
    before: Any
    after: Any
    held_before: bool = False
    held_after: bool = False
    matched_before: bool = True
    matched_after: bool = True
    error_before: str | None = None
    error_after: str | None = None
    now: datetime | None = None
    decision: str | None = None  # its name, where the model has no entry decision
    message: str

    @property
    def effect(self) -> str:
        """The end of the message: what the outcome was, and what it is now."""
        return self.message.partition(f"{self.where}: ")[2]


class Impact(msgspec.Struct, frozen=True, kw_only=True):
    """Unless it is `complete`, there may be more changes, and `notes` say why. They also name changes to the facts."""

    changes: list[Change]
    complete: bool = True
    notes: list[str] = []


class Alternative(msgspec.Struct, frozen=True, kw_only=True):
    """Another outcome. `changes` holds the new value of each fact that differs, by key, and `example` all facts."""

    changes: Example
    example: Example
    result: Any
    held: bool
    message: str
