"""A held decision, as the approval queue shows it and judges it again."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

import dmn
from access.refusals import Invalid, Refusal
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import Approval
from decisions.actions import deciding
from decisions.models import RuleSet


def corrected(model: dmn.Model, facts: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the recorded facts that the model knows, with changes given by key or by name."""
    names = {spelling: fact.name for fact in model.signature().facts for spelling in (fact.key, fact.name)}
    known = {name: value for name, value in facts.items() if name in names}
    return known | {names.get(key, key): value for key, value in changes.items()}


def marked_in_rulesets(approvals: Sequence[Approval]) -> dict[UUID, list[str]]:
    """By approval, the sensitive facts of the rule set that its details name."""
    slugs = {each.pk: each.details["ruleset"] for each in approvals}
    marks = dict(RuleSet.objects.filter(slug__in=set(slugs.values())).values_list("slug", "sensitive"))
    return {id: marks.get(slug, []) for id, slug in slugs.items()}


def _judge(rules: deciding.Live, approval: Approval, changes: Mapping[str, Any]) -> deciding.Judgement:
    """What the live version says to the approval's facts, with these changes."""
    facts = corrected(rules.model, approval.details["facts"], changes)
    judgement = deciding.judge(rules, facts, actor=approval.requester)
    if errors := judgement.record.errors:
        raise Invalid("evaluation_failed", f"The rules cannot decide these facts. {errors[0]['detail']}", errors=errors)
    return judgement


class HeldDecision(Kind):
    amendable = True

    def describe(self, approval: Approval) -> Description:
        details = approval.details
        return Description(
            outcome=approval.handout["result"],
            facts=details["facts"],
            sensitive=details["sensitive"],
            reasons=[rule["reason"] or f"Rule {rule['id']}" for rule in details["rules"]],
            source=f"{approval.title}, version {details['version']}",
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        return marked_in_rulesets(approvals)

    def drift(self, approval: Approval) -> Drift | None:
        try:
            rules = deciding.live(approval.details["ruleset"])
            if rules.number == approval.details["version"]:
                return None
            judgement = _judge(rules, approval, {})
        except Refusal as refusal:
            return Drift(
                f"The rules have changed since this was asked, and no longer answer it. {refusal.detail}", True
            )
        changed = f"The rules have changed since this was asked. Version {rules.number}"
        if judgement.record.result != approval.handout["result"]:
            return Drift(f"{changed} would answer:", True, judgement.record.result)
        asks_now = {(ground.queue, ground.approvals) for ground in judgement.grounds}
        asked = {(need.queue.hold_name, need.approvals) for need in approval.needs.select_related("queue")}
        if asks_now - asked:
            reasons = " ".join(ground.reason for ground in judgement.grounds)
            return Drift(f"{changed} gives the same answer, but would hold it for other approvers. {reasons}", True)
        return Drift(f"{changed} gives the same answer.", False)

    def judge_again(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        judgement = _judge(deciding.live(approval.details["ruleset"]), approval, changes)
        return judgement.question, judgement.content
