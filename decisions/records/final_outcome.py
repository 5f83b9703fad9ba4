"""What a call came to, once people have amended, refused or reviewed it.

A record is sealed as it was answered, so this is worked out from its approval and its reviews whenever it is read.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self
from uuid import UUID

from django.db.models import F, OuterRef, QuerySet, Subquery, prefetch_related_objects

from access.authorization import Permission, is_allowed
from access.models import Account
from approvals.kinds import HoldReason
from approvals.masking import Mask
from approvals.models import Approval, Status
from decisions.models import Record
from dmn import key_of
from dmn.jsontext import is_same
from dmn.measures import NO_CALL_MEASURES, CallMeasures

GRANTED = (Status.APPROVED, Status.REDEEMED)
# In the details of a held decision whose outcome an approver has set.
RULES_GAVE = "rules_gave"


class Standing(StrEnum):
    FINAL = "final"
    # People have yet to decide.
    PROPOSED = "proposed"
    # It was rejected, expired or cancelled, so there is no outcome.
    VOID = "void"


class Answer(NamedTuple):
    """Facts, and the outcome that was given to them."""

    version: int
    facts: dict[str, Any]
    result: Any = None
    rules: list[dict[str, str]] = []
    errors: list[dict[str, Any]] = []
    # Whether a person set the result, in place of the rules.
    by_hand: bool = False
    # The approval by which the caller collects it, unless it was in the call's own reply.
    source: Approval | None = None
    matched: bool = True
    # Filled in by `units.with_measures`.
    measures: CallMeasures = NO_CALL_MEASURES

    @property
    def shown_facts(self) -> Any:
        return self.measures.facts.label(self.facts)

    @property
    def shown_result(self) -> Any:
        return self.measures.result.label(self.result)

    def without_outcome(self) -> "Answer":
        return Answer(self.version, self.facts, source=self.source, matched=False)


@dataclass(frozen=True, kw_only=True)
class FinalOutcome:
    """`first` is what the record says, and `last` what stands. Without an outcome of any kind, `standing` is None."""

    record: Record
    reference: str
    first: Answer
    last: Answer
    standing: Standing | None
    # Their approvals, oldest first. Those of a request's repeats count too.
    reviews: Sequence[Approval] = ()
    # The first record of the same request, if this one is a repeat.
    repeat_of: UUID | None = None
    # Every outcome that the caller has got, or can collect.
    given: Sequence[Answer] = ()
    # Whether the reader made the call, and so gets a held outcome only by redeeming it.
    for_caller: bool = False
    # Filled in by `holds.with_holds`.
    holds: Sequence[HoldReason] = ()
    facts_changed: bool = False
    result_changed: bool = False

    @property
    def shows_outcome(self) -> bool:
        return not (self.for_caller and self.last.source)

    @property
    def shows_first(self) -> bool:
        return not (self.for_caller and self.first.source)

    @property
    def changed_by(self) -> Literal["amendment", "review"] | None:
        """Whichever came last."""
        if any(is_won(each) or (is_upheld(each) and _corrections(each)) for each in self.reviews):
            return "review"
        return "amendment" if self.record.approval and self.record.approval.revision > 1 else None

    @property
    def automated(self) -> bool:
        """Whether no person has a part in it."""
        decided = (each.state == Status.REJECTED or "review" in each.payload for each in self.reviews)
        return self.record.approval is None and not any(decided)

    @property
    def uncollected(self) -> Approval | None:
        """The approval that the caller has yet to redeem for the outcome that stands."""
        source = self.last.source
        return source if source and source.state == Status.APPROVED else None

    @property
    def is_open(self) -> bool:
        """Whether people or the caller still have a step to take."""
        return bool(self.standing == Standing.PROPOSED or self.uncollected or self.pending_review)

    @property
    def pending_review(self) -> Approval | None:
        return next((each for each in self.reviews if each.state == Status.PENDING), None)

    @property
    def replaced(self) -> list[Answer]:
        """Outcomes that people granted and that were handed out, before a review gave another."""
        held = (each for each in self.given if each.source not in (None, self.last.source))
        return [each for each in held if not is_same(each.result, self.first.result)]

    @property
    def mask(self) -> Mask:
        return Mask(self.record.ruleset.sensitive, self.first.facts, self.last.facts)

    def listed(self) -> Self:
        """Without the sensitive facts, or anything that repeats one."""
        if not self.record.ruleset.sensitive:
            return self
        mask = self.mask

        def hide(answer: Answer) -> Answer:
            # An error may also quote a value that was worked out from a sensitive one.
            unsaid = {"detail": "The rules failed. The call's own record says why."} if mask else {}
            errors = [error | unsaid for error in answer.errors]
            return answer._replace(facts=mask.facts(answer.facts), result=mask(answer.result), errors=errors)

        return replace(self, reference=mask(self.reference), first=hide(self.first), last=hide(self.last))


def is_by_hand(approval: Approval) -> bool:
    """Whether an approver has set the outcome of this held decision."""
    return RULES_GAVE in approval.details


def is_won(review: Approval) -> bool:
    """Whether it changed the outcome, and the caller has collected the new one or still can."""
    return review.state in GRANTED and "result" in review.payload


def is_upheld(review: Approval) -> bool:
    """Whether people approved it with nothing to hand out. That stands even if nobody ever redeems it."""
    return "upheld" in review.details


def final_outcomes(records: Sequence[Record], viewer: Account | None) -> list[FinalOutcome]:
    """As the viewer may see them, or else whole. The number of queries does not depend on that of the records."""
    prefetch_related_objects([each for each in records if each.approval_id], "approval")
    held = {each.approval_id for each in records if each.approval_id}
    reviews = _reviews("review__record__approval", held)
    reviews |= _reviews("review__record", {each.pk for each in records if not each.approval_id})
    # By time first, or the database might read all records in the order of their ids.
    calls = Record.objects.filter(approval=OuterRef("pk")).order_by("at", "id").values("id")
    firsts = dict(Approval.objects.filter(pk__in=held).values_list("pk", Subquery(calls[:1])))
    reads_held = viewer is not None and is_allowed(viewer, Permission.READ_HELD_OUTCOMES)

    def settle(record: Record) -> FinalOutcome:
        for_caller = viewer is not None and (not reads_held or viewer.pk == record.caller_id)
        first = firsts[record.approval_id] if record.approval_id else record.pk
        found = _settled(record, reviews.get(record.approval_id or record.pk, []), for_caller=for_caller)
        return found if first == record.pk else replace(found, repeat_of=first)

    return [settle(record) for record in records]


def reviewed(low: UUID, high: UUID) -> QuerySet[Approval, UUID]:
    """The ids from `low` to `high` of records with a review. Only these and held ones can differ from their record."""
    reviews = Approval.objects.filter(review__record__gte=low, review__record__lte=high)
    return reviews.values_list("review__record", flat=True)


def _reviews(path: str, ids: Collection[UUID]) -> dict[UUID, list[Approval]]:
    found = defaultdict[UUID, list[Approval]](list)
    for each in Approval.objects.filter(**{f"{path}__in": ids}).annotate(of=F(path)).order_by("id"):
        found[each.of].append(each)  # type: ignore[attr-defined]
    return found


def _settled(record: Record, reviews: list[Approval], *, for_caller: bool) -> FinalOutcome:
    approval = record.approval
    matched = not (record.status == Record.Status.NO_MATCH or record.errors or record.is_erased)
    first = Answer(
        record.version, record.facts, record.result, record.rules, record.errors, source=approval, matched=matched
    )
    last, standing = first, None
    # What the caller knows: an amended fact tells of the outcome, so it is kept back for as long.
    known = first.facts
    if approval and approval.erased_at:
        last = first.without_outcome()
    elif approval and not record.is_erased:
        last, standing = _held(first, approval)
        known = last.facts if approval.state == Status.REDEEMED else known
    elif not record.is_erased and record.status in (Record.Status.DECIDED, Record.Status.NO_MATCH):
        standing = Standing.FINAL

    given = [last] if standing == Standing.FINAL else []
    reviews = [] if record.is_erased else [each for each in reviews if not each.erased_at]
    for review in reviews:
        if is_won(review):
            last, standing = _granted_by(review), Standing.FINAL
            given.append(last)
        elif is_upheld(review):
            last, standing = _upheld(last, standing, review, given)
        if review.state == Status.REDEEMED and last.source is review:
            known = last.facts
        elif is_upheld(review):
            known = known | _corrections(review)

    if for_caller:
        first, last = (each.without_outcome() if each.source else each for each in (first, last._replace(facts=known)))
    return FinalOutcome(
        record=record,
        reference=record.reference,
        first=first,
        last=last,
        standing=standing,
        reviews=reviews,
        given=() if for_caller else given,
        for_caller=for_caller,
        facts_changed=first.facts != last.facts,
        result_changed=not is_same(first.result, last.result) or (for_caller and first.source != last.source),
    )


def _held(first: Answer, approval: Approval) -> tuple[Answer, Standing]:
    """From the approval, and not from the record: a repeat may have met another version of the rules."""
    details, payload = approval.details, approval.payload
    if "result" in payload:
        by_hand = is_by_hand(approval)
        rules = [] if by_hand else details["rules"]
        last = Answer(details["version"], details["facts"], payload["result"], rules, by_hand=by_hand, source=approval)
    elif approval.revision > 1:
        # The rules judged a tool call, and what people amended are its arguments.
        args = payload["call"]["args"]
        facts = {name: args.get(name, args.get(key_of(name), was)) for name, was in first.facts.items()}
        last = first._replace(facts=facts)
    else:
        last = first
    if approval.state == Status.PENDING:
        return last, Standing.PROPOSED
    return (last, Standing.FINAL) if approval.state in GRANTED else (last.without_outcome(), Standing.VOID)


def _granted_by(review: Approval) -> Answer:
    details = review.details
    by_hand = not details["by_rules"]
    # Some reviews name only the reasons of their rules.
    named = [{"id": "", "reason": each, "decision": ""} for each in details["reasons"]]
    rules = [] if by_hand else details.get("rules", named)
    return Answer(details["version"], details["facts"], review.payload["result"], rules, by_hand=by_hand, source=review)


def _corrections(review: Approval) -> dict[str, Any]:
    return {name: review.details["facts"][name] for name in review.details["corrected"]}


def _upheld(
    last: Answer, standing: Standing | None, review: Approval, given: list[Answer]
) -> tuple[Answer, Standing | None]:
    """It hands out nothing, but its corrections stand. It may also go back to an outcome that the caller has had."""
    facts = last.facts | _corrections(review)
    earlier = [each for each in given if is_same(each.result, review.details["upheld"])]
    return (earlier[-1]._replace(facts=facts), Standing.FINAL) if earlier else (last._replace(facts=facts), standing)
