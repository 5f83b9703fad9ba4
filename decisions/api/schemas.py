"""Decisions and records as the API shows them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, cast
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict

from access.api.requests import PREFIX
from access.models import Account
from access.refusals import Invalid
from approvals.api.schemas import ApprovalLink, advice
from decisions.actions.deciding import DECIDED, Evaluation
from decisions.models import Record
from decisions.records.final_outcome import FinalOutcome, Standing, is_won
from decisions.records.holds import with_holds

type Automated = Annotated[bool, Meta(description="Whether rules alone decide, with no person taking part.")]
type RecordId = Annotated[UUID, Meta(description="The id of the call's record.")]

_FIRST = Meta(description="As the call was first answered. It is there only where that is not what stands.")
_ITEMS = Meta(description="The positions in that list, counted from 1, of the items that the rule fired for.")
_MESSAGE = Meta(description="For the caller, while a review's outcome waits for it.")
_REVIEWED = (
    "A review has changed the outcome. To collect the new one, POST {redeem}. "
    "It replaces the first, so take into account what was already done."
)


class FiredRule(Struct):
    id: str
    reason: str
    decision: Annotated[str, Meta(description="The id of the decision whose table holds the rule.")]
    list: Annotated[str, Meta(description="The list for each of whose items that table ran.")] | UnsetType = UNSET
    items: Annotated[Sequence[int], _ITEMS] | UnsetType = UNSET


class Decided(Struct, kw_only=True):
    """The answer, with the rules that gave it."""

    id: RecordId
    status: Literal["decided", "no_match"]
    result: Any
    rules: list[FiredRule]
    ruleset: str
    version: int
    automated: Automated


class Held(Struct, kw_only=True):
    """The outcome waits for people, and is not in this reply."""

    id: RecordId
    status: Literal["held"]
    approval: ApprovalLink
    repeat: Annotated[bool, Meta(description="Whether this was asked before, so that the approval is the earlier one.")]
    message: str
    ruleset: str
    version: int
    automated: Automated


def answer(evaluation: Evaluation) -> Decided | Held:
    """What the caller is told of a committed evaluation. Raises a Refusal where that is no answer."""
    record = evaluation.record
    slug = record.ruleset.slug
    if evaluation.refusal:
        raise evaluation.refusal
    if record.approval:
        return Held(
            id=record.id,
            status="held",
            approval=ApprovalLink.of(record.approval),
            repeat=evaluation.repeat,
            message=advice(record.approval),
            ruleset=slug,
            version=record.version,
            automated=False,
        )
    if record.errors:
        detail = f"The rules cannot decide these facts. {record.errors[0]['detail']}"
        raise Invalid(
            "evaluation_failed", detail, errors=record.errors, id=record.id, ruleset=slug, version=record.version
        )
    matched = record.status == DECIDED
    return Decided(
        id=record.id,
        status="decided" if matched else "no_match",
        result=record.result,
        rules=cast("list[FiredRule]", record.rules) if matched else [],
        ruleset=slug,
        version=record.version,
        automated=True,
    )


class FiredHold(Struct):
    number: Annotated[int | None, Meta(description="Which of the rule set's holds it is, counted from 1, if known.")]
    when: str | None
    reason: str
    queue: str


class ReviewLink(ApprovalLink):
    changed: Annotated[bool, Meta(description="Whether it has changed the outcome. Redeeming it gives the new one.")]


class RecordState(Struct, kw_only=True):
    """One call, with the facts and the outcome that stand. Its caller is shown no held outcome, rules or holds."""

    id: UUID
    at: datetime
    caller: str
    ruleset: str
    version: int
    status: Annotated[str, Meta(description="As it was answered.", extra_json_schema={"enum": Record.Status.values})]
    standing: Annotated[
        Standing | None,
        Meta(
            description="Of `result`: `proposed` until people decide, and `void` once rejected, expired or cancelled."
        ),
    ]
    changed_by: Literal["amendment", "review"] | None
    repeat_of: Annotated[UUID | None, Meta(description="The first record of the same request. Count only that one.")]
    reference: str
    facts: dict[str, Any]
    erased: bool
    approval: ApprovalLink | None
    reviews: list[ReviewLink]
    automated: Automated
    result: Any = UNSET
    rules: list[FiredRule] | UnsetType = UNSET
    errors: list[dict[str, Any]] | UnsetType = UNSET
    holds: list[FiredHold] | UnsetType = UNSET
    first_facts: Annotated[dict[str, Any], _FIRST] | UnsetType = UNSET
    first_result: Annotated[Any, _FIRST] = UNSET
    first_rules: Annotated[list[FiredRule], _FIRST] | UnsetType = UNSET
    message: Annotated[str, _MESSAGE] | UnsetType = UNSET

    @staticmethod
    def shown_to(account: Account, record: Record) -> "RecordState":
        return RecordState.of(with_holds([record], account)[0])

    @staticmethod
    def of(final: FinalOutcome) -> "RecordState":
        record, first, last = final.record, final.first, final.last
        state = RecordState(
            id=record.id,
            at=record.at,
            caller=record.caller.username,
            ruleset=record.ruleset.slug,
            version=record.version,
            status=record.status,
            standing=final.standing,
            changed_by=final.changed_by,
            repeat_of=final.repeat_of,
            reference=final.reference,
            facts=last.facts,
            erased=record.is_erased,
            approval=ApprovalLink.of(record.approval) if record.approval else None,
            reviews=[ReviewLink(**asdict(ApprovalLink.of(each)), changed=is_won(each)) for each in final.reviews],
            automated=final.automated,
        )
        if final.shows_outcome:
            state.result, state.rules, state.errors = last.result, cast("list[FiredRule]", last.rules), last.errors
        if final.shows_first:
            state.holds = [
                FiredHold(each.hold, each.condition or None, each.reason, each.queue) for each in final.holds
            ]
            if final.result_changed:
                state.first_result, state.first_rules = first.result, cast("list[FiredRule]", first.rules)
        if final.facts_changed:
            state.first_facts = first.facts
        if final.for_caller and final.uncollected and final.uncollected in final.reviews:
            state.message = _REVIEWED.format(redeem=f"{PREFIX}/approvals/{final.uncollected.pk}/redeem")
        return state
