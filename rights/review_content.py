"""What a review proposes. It starts from the facts and the outcome that stand, and upholds those until they change."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef

import dmn
from access.refusals import Invalid
from access.templatetags.access import brief
from approvals.differences import differences
from approvals.kinds import Content, HoldReason
from approvals.models import OPEN, Approval, Status
from decisions import amendments
from decisions.actions import deciding
from decisions.amendments import RESULT, ProposedOutcome
from decisions.compiled import version_model
from decisions.models import Record
from decisions.records.final_outcome import FinalOutcome, Standing, is_won
from decisions.records.units import with_measures
from dmn.jsontext import is_same
from dmn.measures import CallMeasures
from rights.models import Review

# Amended beside the facts: whether to give what the rules say, where people had decided otherwise.
FOLLOW = "follow_the_rules"
WINDOW = timedelta(days=30)
_UPHELD, _SET_BY_HAND = "This is what stands. To give another outcome, amend it.", "The reviewer set this outcome."
_REVIEW_REASON = HoldReason("Somebody asked for a person to review this decision.", expires_in=WINDOW)


class Proposer:
    """It decides by the version that gave the outcome that stands, at the time of the call."""

    def __init__(self, final: FinalOutcome, observations: str) -> None:
        self.final, self.current, self.observations = final, final.last, observations
        self.model = version_model(final.record.ruleset.version(final.last.version))
        self.facts = dmn.to_json(self.model.signature().restore(final.last.facts))

    def asked(self, corrections: Mapping[str, Any]) -> Content:
        facts = amendments.corrected(self.model, self.facts, corrections)
        try:
            # Whoever asks corrects facts only, so `result` is as unknown here as any other name.
            deciding.read_facts(self.model, facts)
        except Invalid as unread:
            if corrections:
                raise
            # Facts that were once accepted can still be reviewed, and corrected by the reviewer.
            failed = dmn.Outcome(None, [], [dmn.Problem(code=unread.code, message=unread.detail)], False, {})
            proposal = ProposedOutcome(facts=facts, outcome=None, computed=failed, by_hand=False, hold_reasons=[])
        else:
            proposal = self._propose(facts)
        return self._content(proposal, upholds=self._changes_nothing(proposal))

    def amended(self, details: Mapping[str, Any], outcome: Any, upheld: bool, changes: Mapping[str, Any]) -> Content:
        """`details`, `outcome` and `upheld` are the review's present state."""
        changes = dict(changes)
        follows = None if FOLLOW in details["facts"] else changes.pop(FOLLOW, None)
        sets_outcome = any(name.partition(".")[0] == RESULT and name not in details["facts"] for name in changes)
        if not isinstance(follows, bool | None) or (follows and sets_outcome):
            raise Invalid.at(f"/changes/{FOLLOW}", "bad_values", "Send true or false. With true, set no outcome.")
        by_hand = not (upheld or details["by_rules"]) and follows is None
        facts = self.facts | {name: details["facts"][name] for name in details["corrected"]}
        proposal = self._propose(facts, changes, outcome, by_hand=by_hand)
        if sets_outcome or proposal.by_hand or follows or (follows is None and not upheld):
            return self._content(proposal, upholds=self._keeps_outcome(proposal))
        return self._content(proposal, upholds=follows is False or self._changes_nothing(proposal))

    def _propose(
        self, facts: Mapping[str, Any], changes: Mapping[str, Any] = {}, outcome: Any = None, *, by_hand: bool = False
    ) -> ProposedOutcome:
        record = self.final.record
        # Today's holds and guarantees count too, or an old record would be a way round them.
        live = [version_model(record.ruleset.live)] if record.ruleset.live else []
        return amendments.propose(
            self.model,
            changes,
            facts=facts,
            outcome=outcome,
            by_hand=by_hand,
            first_facts=self.facts,
            now=record.at,
            also=live,
        )

    def _corrected(self, proposal: ProposedOutcome) -> list[str]:
        return [name for name, value in proposal.facts.items() if not is_same(self.facts.get(name), value)]

    def _is_current(self, outcome: object) -> bool:
        return self.final.standing == Standing.FINAL and is_same(outcome, self.current.result)

    def _keeps_outcome(self, proposal: ProposedOutcome) -> bool:
        return (proposal.by_hand or not proposal.computed.errors) and self._is_current(proposal.outcome)

    def _changes_nothing(self, proposal: ProposedOutcome) -> bool:
        """A correction that makes no difference to the rules is no reason to undo what a person has set."""
        if not self._corrected(proposal):
            return self.final.standing is not None
        if self.current.by_hand and not proposal.computed.errors:
            with suppress(Invalid):
                if is_same(self._propose(self.facts).outcome, proposal.outcome):
                    return True
        return self._keeps_outcome(proposal)

    def _hold_reasons(self, proposal: ProposedOutcome, upholds: bool) -> list[HoldReason]:
        """Where a person has set the outcome that is upheld, the holds see that one, and not the rules'."""
        if upholds and self.current.by_hand:
            with suppress(Invalid):
                return self._propose(proposal.facts, outcome=self.current.result, by_hand=True).hold_reasons
        return proposal.hold_reasons

    def _content(self, proposal: ProposedOutcome, *, upholds: bool) -> Content:
        final, computed = self.final, proposal.computed
        outcome = self.current.result if upholds else proposal.outcome
        rules_gave = dmn.to_json(computed.result)
        rules_agree = not computed.errors and self._is_current(rules_gave)
        by_rules = rules_agree if upholds else not proposal.by_hand
        said = [str(error) for error in computed.errors] or [rule.reason for rule in computed.rules if rule.reason]
        whose = _UPHELD if upholds else _SET_BY_HAND
        measures = self.model.signature().measures
        aside = " ".join(said) if computed.errors else f"The rules give: {brief(measures.result.label(rules_gave))}."
        failed = by_rules and bool(computed.errors)
        details = {
            "record": final.record.id,
            "version": self.current.version,
            "facts": proposal.facts,
            "former_facts": [final.first.facts, self.current.facts],
            "sensitive": final.record.ruleset.sensitive,
            "corrected": self._corrected(proposal),
            "observations": self.observations,
            "history": list(history(final)),
            "upholds": upholds,
            "given_before": not (upholds or failed) and any(is_same(outcome, each.result) for each in final.given),
            "by_rules": by_rules,
            "can_follow": not (rules_agree or computed.errors or final.standing is None),
            "failed": failed,
            "rules_gave": rules_gave,
            "rules": [rule.to_json() for rule in computed.rules],
            "reasons": said if by_rules else [f"{whose} {aside}"],
            **measures.stored(),
        }
        hold_reasons = [each._replace(expires_in=WINDOW) for each in self._hold_reasons(proposal, upholds)]
        return Content(
            details=details,
            payload={RESULT: outcome},
            hold_reasons=hold_reasons or [_REVIEW_REASON],
            similarity_key=final.record.ruleset.slug,
        )


def history(final: FinalOutcome) -> Iterator[str]:
    """How the decision came to stand as it does, for the reviewer."""
    [final], approval = with_measures([final]), final.record.approval
    if approval is None and final.first.errors:
        yield "The rules could not decide the call."
    elif approval is None:
        yield first_ending(final.first.shown_result, None)
    else:
        measures = CallMeasures.stored_in(approval.details)
        payload = approval.payload
        outcome = measures.result.label(payload[RESULT]) if RESULT in payload else final.first.shown_result
        yield first_ending(outcome, approval.state)
        for amendment in approval.amendments.all():
            changed = differences(amendment, measures)
            changes = (f"{each.label} from {brief(each.before)} to {brief(each.after)}" for each in changed)
            yield f"An approver had amended the request: {'; '.join(changes)}."
        # After a refusal or an expiry, a caller may simply have asked again.
        duplicates = Approval.objects.filter(first_content=approval.first_content, id__gt=approval.pk)
        for duplicate in duplicates.filter(status__in=[*OPEN, Status.REDEEMED]).order_by("-id")[:3]:
            yield f"The very same thing was asked for again later, and that request is {duplicate.state}."
    yield from _reviews_of_duplicates(final)
    if final.changed_by == "review":
        yield f"After an earlier review, what stands is: {brief(final.last.shown_result)}."


def _reviews_of_duplicates(final: FinalOutcome) -> Iterator[str]:
    """A call that is not held leaves a record each time that it is tried, and each of those can be reviewed."""
    # From the reviews, which are few, and not from the records.
    duplicate = Record.objects.filter(pk=OuterRef("record"), ruleset=final.record.ruleset, facts=final.record.facts)
    reviews = Review.objects.filter(Exists(duplicate)).exclude(pk__in=[each.pk for each in final.reviews])
    others = [each.approval for each in reviews.select_related("approval").order_by("-pk")[:20]]
    if any(map(is_won, others)):
        yield "Another call had the very same facts, and a review of it has changed its outcome."
    if any(each.state == Status.PENDING for each in others):
        yield "Another call had the very same facts, and a review of it is waiting."


def first_ending(outcome: object, state: str | None) -> str:
    if state in (None, Status.REDEEMED):
        return f"The first outcome ({brief(outcome)}) was {'approved and handed out' if state else 'given at once'}."
    return f"The first outcome ({brief(outcome)}) was held, and {state}. Nothing was granted."
