"""What the queue asks of the apps whose outcomes it holds. They lie above it, so they register here."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from access.models import Account
from access.refusals import Invalid
from approvals.masking import Mask
from approvals.models import Amendment, Approval
from dmn.measures import NO_CALL_MEASURES, CallMeasures

# In `Kind.amendment_schemas`, the keyword that names a number's unit.
UNIT = "x-unit"


class HoldReason(NamedTuple):
    """A reason for holding, such as a rule set's hold that fired. With no queue it goes to the default one."""

    reason: str
    approvals: int = 1
    queue: str = ""
    expires_in: timedelta = timedelta(days=1)
    # As in ApprovalRequirement.
    hold: int | None = None
    condition: str = ""


@dataclass(frozen=True, kw_only=True)
class Content:
    """What people are asked to approve. `details` is the kind's own account of it; redeeming gives `payload`."""

    details: Mapping[str, Any]
    payload: Mapping[str, Any]
    hold_reasons: Sequence[HoldReason]
    # Equal for similar cases, such as those that the same rules decided.
    similarity_key: object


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
    # Whether a person has set the outcome, in place of the one that follows from the facts.
    by_hand: bool = False
    # What facts were before they were amended, the earliest first, which lists must not show either.
    former_facts: Sequence[Mapping[str, object]] = ()
    # The words on the two buttons, and whether approving hands anything out.
    approve_label: str = "Approve"
    reject_label: str = "Reject"
    hands_out: bool = True
    # The units of the numbers in the facts and in the outcome.
    measures: CallMeasures = NO_CALL_MEASURES

    @property
    def shown_outcome(self) -> object:
        return self.measures.result.label(self.outcome)

    @property
    def shown_facts(self) -> object:
        return self.measures.facts.label(self.facts)

    @cached_property
    def mask(self) -> Mask:
        return Mask(self.sensitive, self.facts, *self.former_facts)

    @property
    def amendable(self) -> dict[str, object]:
        return {**self.facts, **self.also_amendable}

    @property
    def listed_outcome(self) -> object:
        return self.outcome | {self.repeated_in: self.listed_facts} if self.repeated_in else self.mask(self.outcome)

    @property
    def listed_facts(self) -> dict[str, object]:
        return self.mask.facts(self.facts)

    @property
    def shown_listed_facts(self) -> Any:
        return self.measures.facts.label(self.listed_facts)


class Drift(NamedTuple):
    """The rules changed while the approval waited. `outcome` is what they say now, if they still give one."""

    message: str
    differs: bool
    outcome: object = None


class Kind(ABC):
    # Whether approvers may change the facts, and whether their approval must bring an answer as its comment.
    amendable = False
    needs_answer = False
    # Lookups from an approval: to the ids of its calls, and to accounts that have no say in it beside the usual ones.
    calls: Sequence[str] = ()
    parties: Sequence[str] = ()

    @abstractmethod
    def describe(self, approval: Approval) -> Description:
        """Lists call this for each row, so it must not query."""

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        """By approval, the facts that are marked as sensitive today, which they may not have been when it was asked."""
        return {}

    def preview_html(self, approval: Approval) -> str:
        """Safe HTML to show beside the outcome, such as a picture of it."""
        return ""

    def follow_up(self, approval: Approval) -> str:
        """What has come of it since it ended, for whoever is asked for the very same thing again."""
        return ""

    def drift(self, approval: Approval) -> Drift | None:
        return None

    def amendment_schemas(self, approval: Approval) -> Mapping[str, Mapping[str, Any]]:
        """The JSON Schema of what may be given for each name in `Description.amendable`, as far as that is known."""
        return {}

    def reevaluate(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        """Validate the changed facts as a new request's, and give its question and content. No hold need apply."""
        raise Invalid.at("", "not_amendable", "This kind of request cannot be amended. Approve it or reject it.")

    def recorded(self, approval: Approval) -> Sequence[Mapping[str, Any]]:
        """What the sealed records of its calls say that it was to hand out. `audit verify` compares older rows so."""
        return ()

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:  # noqa: B027
        """The last approval was given. This runs in its transaction, and may add to `approval.payload`."""


_kinds: dict[str, Kind] = {}


def register(name: str, kind: Kind) -> None:
    _kinds[name] = kind


def of(approval: Approval) -> Kind:
    return _kinds[approval.kind]


def calls() -> list[str]:
    return sorted({path for kind in _kinds.values() for path in kind.calls})


def parties() -> list[str]:
    return sorted({*asked_by(), *(path for kind in _kinds.values() for path in kind.parties)})


def asked_by(through: str = "") -> list[str]:
    """The lookups to whoever asked or collects, and to their owners. `through` leads to another approval."""
    paths = ("requester", "owner", "requester__owner", "recipient", "recipient__owner")
    return [f"{through}__{path}" if through else path for path in paths]


def describe(approval: Approval) -> Description:
    return Description(outcome="Erased", facts={}) if approval.erased_at else of(approval).describe(approval)


def describe_listed(approvals: Sequence[Approval]) -> dict[UUID, Description]:
    """For a list, which hides what was sensitive then and what is now."""
    marked: dict[UUID, Collection[str]] = {}
    for name, kind in _kinds.items():
        if own := [each for each in approvals if each.kind == name and not each.erased_at]:
            marked |= kind.sensitive_now(own)
    former = defaultdict[UUID, list[Mapping[str, object]]](list)
    amendments = Amendment.objects.filter(approval__in=[each for each in approvals if each.revision > 1])
    for id, changes in amendments.values_list("approval", "changes"):
        former[id].append({name: change["from"] for name, change in changes.items()})
    described = {each.pk: describe(each) for each in approvals}
    return {
        id: replace(
            each, sensitive={*each.sensitive, *marked.get(id, ())}, former_facts=[*each.former_facts, *former[id]]
        )
        for id, each in described.items()
    }
