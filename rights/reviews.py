"""Human review of a recorded decision. It goes through the queue, and through the holds of its outcome."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

import dmn
from access.models import Account
from access.refusals import Conflict, Invalid
from access.templatetags.access import brief
from approvals.actions import holding
from approvals.kinds import Content, Description, Ground, Kind
from approvals.models import OPEN, Approval, Status
from audit.actions import lock_chain
from decisions.actions import deciding
from decisions.compiled import version_model
from decisions.held import corrected
from decisions.models import Record
from rights.models import Review

KIND = "review"
MAX_OBSERVATIONS = 10_000
WINDOW = timedelta(days=30)
_OWN_GROUND = Ground("Somebody asked for a person to review this decision.", expires_in=WINDOW)
_RULES_DECIDE: Any = object()


def _first_outcome(record: Record) -> object:
    """As approvers left it, who may have amended it."""
    return record.approval.handout.get("result", record.result) if record.approval else record.result


def _content(record: Record, facts: Mapping[str, Any], observations: str, outcome: Any = _RULES_DECIDE) -> Content:
    """The record's version on these facts, at the record's time, unless the reviewer has set the outcome."""
    model = version_model(record.ruleset.version(record.version))
    values = deciding.read_facts(model, dict(facts))
    by_rules = outcome is _RULES_DECIDE
    reasons, failed = ["The reviewer set this outcome."], False
    if by_rules:
        found = model.evaluate(values, now=record.at)
        outcome, failed = found.result, bool(found.errors)
        reasons = [str(error) for error in found.errors] or [rule.reason for rule in found.rules if rule.reason]
    elif fault := best_match(Draft202012Validator(model.signature().result_schema()).iter_errors(outcome)):
        raise Invalid.at("/changes/result", "bad_outcome", f"These rules can give no such outcome: {fault.message}.")

    # Today's holds count too, or an old record would be a way round them.
    models = dict.fromkeys([model, *([version_model(record.ruleset.live)] if record.ruleset.live else [])])
    holds = [
        ground for each in models for ground in deciding.grounds_for(each, values, dmn.feel.to_feel(outcome), record.at)
    ]
    details = {
        "record": record.id,
        "version": record.version,
        "facts": dmn.to_json(values),
        "sensitive": record.ruleset.sensitive,
        "corrected": [name for name, value in dmn.to_json(values).items() if record.facts.get(name) != value],
        "observations": observations,
        "first_outcome": _first_outcome(record),
        "first_ended": record.approval.state if record.approval else None,
        "by_rules": by_rules,
        "failed": failed,
        "reasons": reasons,
    }
    grounds = [ground._replace(expires_in=WINDOW) for ground in holds] or [_OWN_GROUND]
    return Content(
        details=details,
        handout={"result": dmn.to_json(outcome)},
        grounds=list(dict.fromkeys(grounds)),
        likeness=record.ruleset.slug,
    )


def _question(content: Content) -> object:
    return [content.details[name] for name in ("record", "facts", "observations")]


def _reviews_of(record: Record) -> QuerySet[Review]:
    """With those of its repeats, which are records of the same request."""
    rows = Review.objects.select_related("approval")
    return rows.filter(record__approval=record.approval_id) if record.approval_id else rows.filter(record=record)


def _check_reviewable(record: Record) -> None:
    # A late repeat outlives its approval, without which nobody can tell what was already handed out.
    if record.is_erased or record.status == Record.Status.INQUIRY or (record.approval and record.approval.erased_at):
        raise Conflict("nothing_to_review", "This record holds no decision to review.")
    if record.approval and record.approval.state in OPEN:
        raise Conflict("in_the_queue", "This outcome is still with the approvers, or waits to be collected.")


def ask_for_review(
    record: Record, *, actor: Account, observations: str, corrected_facts: Mapping[str, Any]
) -> tuple[Approval, bool]:
    """The review's approval, and whether it was asked for before. A record has one open review at a time."""
    _check_reviewable(record)
    if not observations.strip() and not corrected_facts:
        raise Invalid.at("/observations", "empty_review", "Give observations, corrected facts, or both.")
    model = version_model(record.ruleset.version(record.version))
    content = _content(record, corrected(model, record.facts, corrected_facts), observations.strip())
    request = holding.Request(kind=KIND, requester=actor, question=_question(content), about=record.ruleset.subject)
    with transaction.atomic():
        holding.take_turns([actor])
        # Not the record's row: sealing and erasing take the chain first, and would deadlock with us.
        lock_chain()
        _check_reviewable(Record.objects.get(pk=record.pk))
        for earlier in (review.approval for review in _reviews_of(record)):
            if earlier.state == Status.PENDING and (earlier.asked, earlier.requester_id) != (request.digest, actor.pk):
                raise Conflict("under_review", "This decision is already under review.")
        approval, repeat = holding.hold(request, content, title=f"Review: {record.ruleset.name}")
        Review.objects.get_or_create(approval=approval, record=record)
    return approval, repeat


def _standing(record: Record) -> list[object]:
    """The outcomes that were or can yet be handed out for this record."""
    given = [_first_outcome(record)] if record.approval is None or record.approval.state == Status.REDEEMED else []
    reviews = _reviews_of(record).exclude(decided_at=None)
    handed = (each.approval for each in reviews if each.approval.state in (Status.APPROVED, Status.REDEEMED))
    return [*given, *(each.handout["result"] for each in handed if "result" in each.handout)]


def outcome_of(approval: Approval) -> object:
    return approval.handout["result"] if "result" in approval.handout else approval.details["upheld"]


class HeldReview(Kind):
    amendable = True

    def describe(self, approval: Approval) -> Description:
        details, outcome = approval.details, outcome_of(approval)
        first = brief(details["first_outcome"])
        ended = {None: "was given at once", "redeemed": "was approved and handed out"}.get(details["first_ended"])
        warnings = [f"The first outcome ({first}) {ended or 'was held, and ' + details['first_ended']}."]
        if details["corrected"]:
            warnings.append(f"These facts differ from the record's: {', '.join(details['corrected'])}.")
        parts = {f"result.{name}": value for name, value in outcome.items()} if isinstance(outcome, dict) else {}
        return Description(
            outcome=outcome,
            facts=details["facts"],
            reasons=details["reasons"],
            source=f"version {details['version']}, which made the first decision",
            said=[("Observations", details["observations"])] if details["observations"] else [],
            warnings=warnings,
            sensitive=details["sensitive"],
            also_amendable=parts or {"result": outcome},
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        return dict(Review.objects.filter(approval__in=approvals).values_list("approval", "record__ruleset__sensitive"))

    def judge_again(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        """`result`, or `result.NAME` for one of its parts, sets the outcome itself."""
        record, details = Review.objects.get(pk=approval.pk).record, approval.details
        of_outcome = {name: value for name, value in changes.items() if name.partition(".")[0] == "result"}
        outcome = of_outcome.get("result", outcome_of(approval))
        if parts := {name.partition(".")[2]: value for name, value in of_outcome.items() if name != "result"}:
            outcome = (outcome if isinstance(outcome, dict) else {}) | parts
        model = version_model(record.ruleset.version(record.version))
        facts = corrected(model, details["facts"], {name: changes[name] for name in changes if name not in of_outcome})
        content = _content(record, facts, details["observations"], outcome if of_outcome else _RULES_DECIDE)
        return _question(content), content

    def also_concerns(self, approval: Approval) -> list[Approval]:
        first = Review.objects.get(pk=approval.pk).record.approval
        return [first] if first else []

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:
        if approval.details["failed"]:
            raise Conflict("no_outcome", "The rules cannot decide these facts. Amend them or the result, or reject it.")
        review = Review.objects.get(pk=approval.pk)
        outcome = approval.handout["result"]
        changed = outcome not in _standing(review.record)
        approval.handout = {"review": {"record": review.record_id, "changed": changed, "comment": comment}}
        # An outcome that was already given is not handed out again, or a refund could be paid twice.
        if changed:
            approval.handout["result"] = outcome
        else:
            approval.details["upheld"] = outcome
        review.decided_at = timezone.now()
        review.save()
