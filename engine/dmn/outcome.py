"""What a call gives back."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgspec

from dmn.errors import Problem
from dmn.feel import Value


class FiredRule(msgspec.Struct, frozen=True, gc=False):
    """`decision` is the id of the decision or knowledge model that the rule's table belongs to.

    Where that table ran for each item of a `list`, `items` are the positions, from 1, that the rule fired for.
    """

    id: str
    reason: str
    decision: str
    list: str = ""
    items: tuple[int, ...] = ()

    def to_json(self) -> dict[str, Any]:
        data = {"id": self.id, "reason": self.reason, "decision": self.decision}
        return {**data, "list": self.list, "items": [*self.items]} if self.items else data


class Outcome(msgspec.Struct, frozen=True, gc=False):
    """With `errors`, the result is None, and `rules` and `values` show how far the call came.

    `matched` is False only if the decision is a table that matched no rule and has no default.
    `values` holds the result of each decision that ran, by id.
    """

    result: Value
    rules: Sequence[FiredRule]
    errors: Sequence[Problem]
    matched: bool
    values: dict[str, Value]


class FiredHold(msgspec.Struct, frozen=True, kw_only=True):
    """`undecided` means that the condition was neither true nor false, or failed. That holds the outcome too."""

    index: int
    when: str
    reason: str
    approvals: int
    queue: str
    expires_in: timedelta
    undecided: bool = False
