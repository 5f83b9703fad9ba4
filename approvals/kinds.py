"""What the queue asks of the apps whose outcomes it holds. They lie above it, so they register here."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from access.models import Account
from access.refusals import Invalid
from approvals.models import Approval


class Ground(NamedTuple):
    """A reason for holding, such as a rule set's hold that fired. With no queue it goes to the default one."""

    reason: str
    approvals: int = 1
    queue: str = ""
    expires_in: timedelta = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Content:
    """What people are asked to approve. `details` is the kind's own account of it; redeeming gives `handout`."""

    details: Mapping[str, Any]
    handout: Mapping[str, Any]
    grounds: Sequence[Ground]
    # Equal for like cases, such as those that the same rules decided.
    likeness: object


@dataclass(frozen=True, kw_only=True)
class Description:
    """A held thing as its approver sees it."""

    outcome: Any
    # The values that the requester gave. Nothing has checked that they are true.
    facts: Mapping[str, object]
    reasons: Sequence[str] = ()
    # What decided, such as "Refund, version 3".
    source: str = ""
    # The requester's own free text, by what it is, such as "The user's message".
    said: Sequence[tuple[str, str]] = ()
    warnings: Sequence[str] = ()
    # The names of facts that lists must not show.
    sensitive: Collection[str] = ()
    # The member of the outcome that repeats the facts, if one does.
    repeated_in: str = ""
    # What an approver may change beside the facts.
    also_amendable: Mapping[str, object] = field(default_factory=dict)

    @property
    def amendable(self) -> dict[str, object]:
        return {**self.facts, **self.also_amendable}

    @property
    def listed_outcome(self) -> object:
        return self.outcome | {self.repeated_in: self.listed_facts} if self.repeated_in else self.outcome

    @property
    def listed_facts(self) -> dict[str, object]:
        return masked(self.facts, self.sensitive)


def masked(facts: Mapping[str, object], sensitive: Collection[str]) -> dict[str, object]:
    return {name: "(hidden)" if name in sensitive else value for name, value in facts.items()}


class Drift(NamedTuple):
    """The rules changed while the approval waited. `outcome` is what they say now, if they still give one."""

    message: str
    differs: bool
    outcome: object = None


class Kind(ABC):
    # Whether approvers may change the facts, and whether their approval must bring an answer as its comment.
    amendable = False
    needs_answer = False

    @abstractmethod
    def describe(self, approval: Approval) -> Description:
        """Lists call this for each row, so it must not query."""

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        """By approval, the facts that are marked as sensitive today, which they may not have been when it was asked."""
        return {}

    def exhibit(self, approval: Approval) -> str:
        """Safe HTML to show beside the outcome, such as a picture of it."""
        return ""

    def drift(self, approval: Approval) -> Drift | None:
        return None

    def judge_again(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        """Validate the changed facts as a new request's, and give its question and content. No grounds is fine."""
        raise Invalid.at("", "not_amendable", "This kind of request cannot be amended. Approve it or reject it.")

    def also_concerns(self, approval: Approval) -> Sequence[Approval]:
        """Earlier requests that this one reopens. Whoever had no say in those has none in this."""
        return ()

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:  # noqa: B027
        """The last approval was given. This runs in its transaction, and may add to `approval.handout`."""


_kinds: dict[str, Kind] = {}


def register(name: str, kind: Kind) -> None:
    _kinds[name] = kind


def of(approval: Approval) -> Kind:
    return _kinds[approval.kind]


def describe(approval: Approval) -> Description:
    return Description(outcome="Erased", facts={}) if approval.erased_at else of(approval).describe(approval)


def describe_listed(approvals: Sequence[Approval]) -> dict[UUID, Description]:
    """For a list, which hides what was sensitive then and what is now."""
    marked: dict[UUID, Collection[str]] = {}
    for name, kind in _kinds.items():
        if own := [each for each in approvals if each.kind == name and not each.erased_at]:
            marked |= kind.sensitive_now(own)
    described = {each.pk: describe(each) for each in approvals}
    return {id: replace(each, sensitive={*each.sensitive, *marked.get(id, ())}) for id, each in described.items()}
