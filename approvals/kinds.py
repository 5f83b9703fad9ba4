"""What the queue asks of the apps whose outcomes it holds. They lie above it, so they register here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from approvals.models import Approval


@dataclass(frozen=True, kw_only=True)
class Description:
    """A held thing as its approver sees it."""

    outcome: object
    facts: Mapping[str, object]
    reasons: Sequence[str]
    # What decided, such as "Refund, version 3".
    source: str


class Kind(Protocol):
    def describe(self, approval: Approval) -> Description: ...


_kinds: dict[str, Kind] = {}


def register(name: str, kind: Kind) -> None:
    _kinds[name] = kind


def describe(approval: Approval) -> Description:
    return _kinds[approval.kind].describe(approval)
