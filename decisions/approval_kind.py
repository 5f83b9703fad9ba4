"""A held decision, as the approval queue shows it and evaluates it again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils import timezone

from access.refusals import Invalid, Refusal
from access.templatetags.access import brief
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import Approval, Queue, Status
from decisions import amendments
from decisions.actions import deciding
from decisions.models import RuleSet
from decisions.records.final_outcome import RULES_GAVE, final_outcomes, is_by_hand, is_won
from decisions.records.reasons import reason_of
from dmn.measures import CallMeasures


def marked_in_rulesets(approvals: Sequence[Approval]) -> dict[UUID, list[str]]:
    """By approval, the sensitive facts of the rule set that its details name."""
    slugs = {each.pk: each.details["ruleset"] for each in approvals}
    marks = dict(RuleSet.objects.filter(slug__in=set(slugs.values())).values_list("slug", "sensitive"))
    return {id: marks.get(slug, []) for id, slug in slugs.items()}


def _evaluate(rules: deciding.LiveVersion, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
    """What the live version says to the approval, with these changes."""
    proposal = amendments.propose(
        rules.model,
        changes,
        facts=approval.details["facts"],
        outcome=approval.payload["result"],
        by_hand=is_by_hand(approval),
        first_facts=approval.first_values,
        now=timezone.now(),
    )
    evaluation = deciding.evaluate(rules, proposal.facts, actor=approval.requester)
    if errors := evaluation.record.errors:
        raise Invalid("evaluation_failed", f"The rules cannot decide these facts. {errors[0]['detail']}", errors=errors)
    content = evaluation.content
    details = {**content.details, **({RULES_GAVE: evaluation.record.result} if proposal.by_hand else {})}
    payload = {"result": proposal.outcome}
    return evaluation.question, replace(content, details=details, payload=payload, hold_reasons=proposal.hold_reasons)


class DecisionKind(Kind):
    amendable = True
    calls = ("records",)

    def describe(self, approval: Approval) -> Description:
        details, outcome = approval.details, approval.payload["result"]
        measures = CallMeasures.stored_in(details)
        reasons = [reason_of(rule) for rule in details["rules"]]
        if by_hand := is_by_hand(approval):
            rules_gave = brief(measures.result.label(details[RULES_GAVE]))
            reasons = [f"An approver set this outcome. The rules gave: {rules_gave}."]
        return Description(
            outcome=outcome,
            facts=details["facts"],
            sensitive=details["sensitive"],
            reasons=reasons,
            source=f"{approval.title}, version {details['version']}",
            also_amendable=amendments.parts(outcome),
            by_hand=by_hand,
            measures=measures,
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        return marked_in_rulesets(approvals)

    def recorded(self, approval: Approval) -> Sequence[Mapping[str, Any]]:
        return [{"result": each} for each in approval.records.filter(erased_by=None).values_list("result", flat=True)]

    def follow_up(self, approval: Approval) -> str:
        reviews = [each for final in final_outcomes(list(approval.records.all()[:1]), None) for each in final.reviews]
        if any(map(is_won, reviews)):
            return "A review has since granted another outcome."
        return "A review of it is waiting." if any(each.state == Status.PENDING for each in reviews) else ""

    def drift(self, approval: Approval) -> Drift | None:
        changed = "The rules have changed since this was asked"
        try:
            rules = deciding.live(approval.details["ruleset"])
            if rules.number == approval.details["version"]:
                return None
            _, content = _evaluate(rules, approval, {})
        except Refusal as refusal:
            verb = "allow" if refusal.code in ("guarantee_broken", "bad_outcome") else "answer"
            return Drift(f"{changed}, and no longer {verb} it. {refusal.detail}", True)
        changed += f". Version {rules.number}"
        # An outcome that was set by hand differs from the rules' anyway, so it is theirs that are compared.
        computed = content.details.get(RULES_GAVE, content.payload["result"])
        then, now = CallMeasures.stored_in(approval.details), CallMeasures.stored_in(content.details)
        if units := then.facts.other_units(now.facts):
            return Drift(f"{changed} takes {units[0][0]} to be in {units[0][2]}, and not in {units[0][1]}.", True)
        first = approval.details.get(RULES_GAVE, approval.payload["result"])
        if computed != first or then.result.other_units(now.result):
            return Drift(f"{changed} would answer:", True, now.result.label(computed))
        same = f"{changed} gives the same answer"
        same += " as before an approver set the outcome" if is_by_hand(approval) else ""
        asks_now = {(hold_reason.queue or Queue.DEFAULT, hold_reason.approvals) for hold_reason in content.hold_reasons}
        if asks_now - {(requirement.queue.name, requirement.approvals) for requirement in approval.requirements.all()}:
            reasons = " ".join(hold_reason.reason for hold_reason in content.hold_reasons)
            return Drift(f"{same}, but would hold it for other approvers. {reasons}", True)
        return Drift(f"{same}.", False)

    def amendment_schemas(self, approval: Approval) -> Mapping[str, Mapping[str, Any]]:
        return amendments.schemas(deciding.live(approval.details["ruleset"]).model, approval.payload["result"])

    def reevaluate(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        return _evaluate(deciding.live(approval.details["ruleset"]), approval, changes)
