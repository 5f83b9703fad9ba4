"""Human review of a recorded decision. It goes through the queue, and its outcome goes to whoever made the call."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.authorization import Permission, authorize, is_allowed
from access.models import Account
from access.refusals import Conflict, Invalid, Refusal
from access.templatetags.access import brief
from approvals import kinds
from approvals.actions import creation
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import OPEN, Approval, Status
from audit import states
from audit.actions import lock_chain
from decisions import amendments
from decisions.models import Record
from decisions.records.final_outcome import FinalOutcome, final_outcomes, is_upheld
from dmn.jsontext import is_same
from dmn.measures import CallMeasures
from rights.models import Review
from rights.review_content import FOLLOW, Proposer, first_ending, history

KIND = "review"
MAX_OBSERVATIONS = 10_000
_OUTDATED = (
    "This review was worked out from facts that people have since changed. Amend it, which starts from the facts "
    "that stand, or uphold the decision."
)


def _final(id: UUID) -> FinalOutcome:
    return final_outcomes([Record.objects.select_related("approval", "caller").get(pk=id)], None)[0]


def _question(content: Content) -> object:
    return [content.details[name] for name in ("record", "facts", "observations")]


def _unfinished_review(final: FinalOutcome) -> Approval | None:
    """Until it has ended, nobody knows what the next one should start from."""
    return final.pending_review or final.uncollected


def _unreviewable(final: FinalOutcome) -> Refusal | None:
    record = final.record
    # A late repeat outlives its approval, without which nobody can tell what was already handed out.
    if not record.has_decision or (record.approval and record.approval.erased_at):
        return Conflict("nothing_to_review", "This record holds no decision to review.")
    if record.approval and record.approval.state in OPEN:
        return Conflict("in_the_queue", "This outcome is still with the approvers, or waits to be collected.")
    return None


def obstacle(final: FinalOutcome) -> Refusal | None:
    """Why no new review of it can be asked for now, if none can."""
    if refusal := _unreviewable(final):
        return refusal
    if (earlier := _unfinished_review(final)) is None:
        return None
    if earlier.state == Status.PENDING:
        return Conflict("under_review", "This decision is already under review.")
    detail = f"A review has changed the outcome, and {final.record.caller} has yet to collect it."
    return Conflict("under_review", detail)


def prepare_review(
    record: Record, *, actor: Account, observations: str, corrected_facts: Mapping[str, Any]
) -> Callable[[], tuple[Approval, bool]]:
    """Runs the rules, and returns the step that writes. That gives the approval, and whether it is an earlier one."""
    is_own = actor.pk == record.caller_id and is_allowed(actor, Permission.CALL, record)
    authorize(actor, Permission.CALL if is_own else Permission.REQUEST_ANY_REVIEW, record)
    final = _final(record.pk)
    if refusal := _unreviewable(final):
        raise refusal
    if not observations.strip() and not corrected_facts:
        raise Invalid.at("/observations", "empty_review", "Give observations, corrected facts, or both.")
    content = Proposer(final, observations.strip()).asked(corrected_facts)
    request = creation.Request(
        kind=KIND, requester=actor, recipient=record.caller, question=_question(content), about=record.ruleset.subject
    )

    @transaction.atomic
    def open_review() -> tuple[Approval, bool]:
        """A request has one open review at a time."""
        creation.lock_requesters([actor])
        # Not the record's row: sealing and erasing take the chain first, and would deadlock with us.
        lock_chain()
        now = _final(record.pk)
        if (earlier := _unfinished_review(now)) and (earlier.asked, earlier.requester_id) == (request.digest, actor.pk):
            return earlier, True
        if refusal := obstacle(now):
            raise refusal
        if now.last != final.last:
            raise Conflict("under_review", "Another review of this decision has just ended. Look at it again.")
        approval, repeat = creation.hold(request, content, title=f"Review: {record.ruleset.name}")
        if not repeat:
            states.added(Review.objects.create(approval=approval, record=record))
        return approval, repeat

    return open_review


def _upholds(approval: Approval) -> bool:
    """A stored review that does not say so upholds the decision if nobody has asked for any change."""
    details = approval.details
    if "review" in approval.payload:
        return is_upheld(approval)
    return bool(details.get("upholds", not (details["corrected"] or details["failed"] or approval.revision > 1)))


def _outcome(approval: Approval) -> Any:
    details = approval.details
    if is_upheld(approval):
        return details["upheld"]
    if "upholds" not in details and _upholds(approval):
        return details["first_outcome"] if details["first_ended"] in (None, Status.REDEEMED) else None
    return approval.payload["result"]


def _rules_gave(approval: Approval) -> Any:
    return approval.details.get("rules_gave", approval.payload.get("result"))


def _basis(approval: Approval) -> Any:
    """The outcome whose parts a reviewer changes. Where nothing was granted, it is that of the rules."""
    return _rules_gave(approval) if (outcome := _outcome(approval)) is None else outcome


def _can_follow(approval: Approval) -> bool:
    details = approval.details
    refused = _upholds(approval) and _outcome(approval) is None
    return bool(details.get("can_follow", refused)) and FOLLOW not in details["facts"]


def _is_outdated(approval: Approval, final: FinalOutcome) -> bool:
    """Whether the rules gave its outcome to facts that neither stand nor were corrected."""
    details = approval.details
    if "upholds" in details or _upholds(approval) or not details["by_rules"]:
        return False
    kept = details["facts"].keys() - set(details["corrected"])
    return final.last.by_hand or not all(is_same(details["facts"][name], final.last.facts.get(name)) for name in kept)


class ReviewKind(Kind):
    amendable = True
    calls = ("review__record",)
    parties = tuple(kinds.asked_by("review__record__approval"))

    def describe(self, approval: Approval) -> Description:
        details, outcome, upholds = approval.details, _outcome(approval), _upholds(approval)
        warnings = [*(details.get("history") or [first_ending(details["first_outcome"], details["first_ended"])])]
        if details["corrected"]:
            warnings.append(f"These facts differ from the record's: {', '.join(details['corrected'])}.")
        if given_before := details.get("given_before"):
            warnings.append("This outcome was handed out before, so it is not handed out again.")
        parts = dict.fromkeys(amendments.parts(_basis(approval))) if outcome is None else amendments.parts(outcome)
        follow = {FOLLOW: details["by_rules"] and not upholds} if _can_follow(approval) else {}
        return Description(
            outcome=outcome,
            facts=details["facts"],
            former_facts=details.get("former_facts", ()),
            reasons=details["reasons"] if "upholds" in details or not upholds else [],
            source=f"version {details['version']}, which made the decision",
            said=[("Observations", details["observations"])] if details["observations"] else [],
            warnings=warnings,
            sensitive=details["sensitive"],
            also_amendable=follow | parts,
            by_hand=not details["by_rules"] or "upholds" not in details,
            approve_label="Uphold" if upholds else "Approve",
            reject_label="Reject" if upholds else "Uphold",
            hands_out=not (upholds or given_before),
            measures=CallMeasures.stored_in(details),
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        return dict(Review.objects.filter(approval__in=approvals).values_list("approval", "record__ruleset__sensitive"))

    def drift(self, approval: Approval) -> Drift | None:
        """What its own history does not tell, such as that the caller has asked again and been paid meanwhile."""
        final = _final(approval.details["record"])
        _, *since = history(final)
        news = [line for line in since if line not in approval.details.get("history", ())]
        news += [_OUTDATED] if _is_outdated(approval, final) else []
        return Drift(" ".join(news), True) if news else None

    def amendment_schemas(self, approval: Approval) -> Mapping[str, Mapping[str, Any]]:
        model = Proposer(_final(approval.details["record"]), "").model
        ruled = model.signature().measures.result.label(_rules_gave(approval))
        follow = {"type": "boolean", "description": f"The rules give: {brief(ruled)}."}
        return amendments.schemas(model, _basis(approval)) | ({FOLLOW: follow} if _can_follow(approval) else {})

    def reevaluate(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        details = approval.details
        proposer = Proposer(_final(details["record"]), details["observations"])
        content = proposer.amended(details, _basis(approval), _upholds(approval), changes)
        return _question(content), content

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:
        if approval.details["failed"]:
            raise Conflict("no_outcome", "The rules cannot decide these facts. Amend them or the result, or reject it.")
        review = Review.objects.get(pk=approval.pk)
        final, upholds = _final(review.record_id), _upholds(approval)
        if _is_outdated(approval, final):
            raise Conflict("outdated_review", _OUTDATED)
        outcome = final.last.result if upholds else approval.payload["result"]
        # An outcome that was already given is not handed out again, or a refund could be paid twice.
        changed = not upholds and not any(is_same(outcome, each.result) for each in final.given)
        if changed and not is_allowed((caller := final.record.caller), Permission.CALL, final.record):
            detail = f"Nobody could collect this outcome: {caller}, who made the call, is switched off or may not call."
            raise Conflict("nobody_collects", f"{detail} An administrator can change that.")
        approval.payload = {"review": {"record": review.record_id, "changed": changed, "comment": comment}}
        if changed:
            approval.payload["result"] = outcome
        else:
            approval.details["upheld"] = outcome
        review.decided_at = timezone.now()
        with states.changing(review):
            review.save()
