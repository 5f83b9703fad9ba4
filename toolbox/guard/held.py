"""A held tool call and a question, as the approval queue shows them and judges them again."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from access.models import Account
from access.refusals import Invalid
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import Approval
from decisions.held import marked_in_rulesets
from dmn.facts.readers import key_of
from toolbox.guard.judging import Ruling, judge
from toolbox.models import Toolset, Verdict


def _said(approval: Approval) -> list[tuple[str, str]]:
    return [("The user's message", message)] if (message := approval.details["message"]) else []


def _judge(approval: Approval, changes: Mapping[str, Any]) -> Ruling:
    """What the toolset says today. Changes reach the arguments only, so the tool stays the same."""
    call, details = approval.handout["call"], approval.details
    # An emptied field leaves its argument out.
    kept = {name: value for name, value in (call["args"] | changes).items() if changes.get(name, True) is not None}
    proposed = {"tool": call["tool"], "args": kept}
    return judge(Toolset.named(details["toolset"]), proposed, details["message"], actor=approval.requester)


class HeldCall(Kind):
    amendable = True

    def describe(self, approval: Approval) -> Description:
        details, call = approval.details, approval.handout["call"]
        rules = f" and the rule set {details['ruleset']}, version {details['version']}" if details["version"] else ""
        return Description(
            outcome=call,
            facts=call["args"],
            reasons=[each for each in (details["description"], *details["reasons"]) if each],
            source=f"the toolset {details['toolset']}, revision {details['revision']}{rules}",
            said=_said(approval),
            warnings=details["warnings"],
            sensitive=details["sensitive"],
            repeated_in="args",
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        return {id: [*names, *map(key_of, names)] for id, names in marked_in_rulesets(approvals).items()}

    def drift(self, approval: Approval) -> Drift | None:
        ruling = _judge(approval, {})
        then, now = approval.details, ruling.content.details
        if then["revision"] != now["revision"]:
            changed = "The toolset has changed since this was asked."
        elif then["version"] != now["version"]:
            changed = f"The rule set {then['ruleset']} has changed since this was asked."
        else:
            return None
        if ruling.status == Verdict.Status.DENIED or ruling.rules_deny:
            return Drift(f"{changed} Today this call would be denied. {ruling.reason}", True)
        if ruling.status == Verdict.Status.ALLOWED:
            return Drift(f"{changed} Today this call would be allowed with no approval.", True)
        asked = {(need.reason, need.queue.hold_name, need.approvals) for need in approval.needs.select_related("queue")}
        if new := [each.reason for each in ruling.grounds if (each.reason, each.queue, each.approvals) not in asked]:
            return Drift(f"{changed} Today it would be held on other grounds. {' '.join(new)} {ruling.reason}", True)
        return Drift(f"{changed} It would still hold this call.", False)

    def judge_again(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        ruling = _judge(approval, changes)
        if ruling.status == Verdict.Status.DENIED or ruling.rules_deny:
            raise Invalid.at("/changes", "denied", f"The guard denies the changed call. {ruling.reason}")
        return ruling.question, ruling.content


class Question(Kind):
    needs_answer = True

    def describe(self, approval: Approval) -> Description:
        details = approval.details
        # The question is the agent's own text, so it stands among what is marked as untrusted.
        return Description(
            outcome=approval.handout.get("result", "Answer the agent's question."),
            facts={"question": details["call"]["args"]["reason"]},
            source=f"the toolset {details['toolset']}" if details["toolset"] else "",
            said=_said(approval),
        )

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:
        approval.handout = {"result": {"answer": comment}}
