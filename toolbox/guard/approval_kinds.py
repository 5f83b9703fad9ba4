"""A held tool call and a question, as the approval queue shows them and evaluates them again."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from access.models import Account
from access.refusals import Invalid, NotFound
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import Approval
from decisions.approval_kind import marked_in_rulesets
from dmn.measures import CallMeasures
from toolbox.guard import fact_mapping, members
from toolbox.guard.evaluation import ALLOWED, DENIED, GuardResult, evaluate
from toolbox.models import Tool, Toolset


def _said(approval: Approval) -> list[tuple[str, str]]:
    return [("The user's message", message)] if (message := approval.details["message"]) else []


def _evaluate(approval: Approval, changes: Mapping[str, Any]) -> GuardResult:
    """What the toolset says today. Changes reach the arguments only, so the tool stays the same."""
    call, details = approval.payload["call"], approval.details
    # It may have another name by now.
    toolset = Toolset.objects.current().filter(verdicts__approval=approval).first()
    if toolset is None:
        raise NotFound("no_toolset", f"The toolset `{details['toolset']}` was deleted.")
    # An emptied field leaves its argument out.
    kept = {name: value for name, value in (call["args"] | changes).items() if changes.get(name, True) is not None}
    return evaluate(toolset, {"tool": call["tool"], "args": kept}, details["message"], actor=approval.requester)


class ToolCallKind(Kind):
    amendable = True
    calls = ("verdicts",)

    def describe(self, approval: Approval) -> Description:
        details, call = approval.details, approval.payload["call"]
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
            measures=CallMeasures.stored_in(details),
        )

    def sensitive_now(self, approvals: Sequence[Approval]) -> Mapping[UUID, Collection[str]]:
        marked = marked_in_rulesets(approvals)
        return {each.pk: fact_mapping.alike(each.payload["call"]["args"], marked[each.pk]) for each in approvals}

    def recorded(self, approval: Approval) -> Sequence[Mapping[str, Any]]:
        return [{"call": call} for call in approval.verdicts.filter(erased_by=None).values_list("call", flat=True)]

    def amendment_schemas(self, approval: Approval) -> Mapping[str, Mapping[str, Any]]:
        tools = Tool.objects.filter(toolset__verdicts__approval=approval, name=approval.payload["call"]["tool"])
        return members.outlines(tool.parameters) if (tool := tools.first()) else {}

    def drift(self, approval: Approval) -> Drift | None:
        try:
            result = _evaluate(approval, {})
        except NotFound as gone:
            return Drift(gone.detail, True)
        then, now = approval.details, result.content.details
        if then["revision"] != now["revision"]:
            changed = "The toolset has changed since this was asked."
        elif then["version"] != now["version"]:
            changed = f"The rule set {then['ruleset']} has changed since this was asked."
        else:
            return None
        if other_unit := CallMeasures.stored_in(then).say_other_unit(CallMeasures.stored_in(now)):
            return Drift(f"{changed} {other_unit.replace('`', '')}", True)
        if result.status == DENIED or result.rules_deny:
            return Drift(f"{changed} Today this call would be denied. {result.reason}", True)
        if result.status == ALLOWED:
            return Drift(f"{changed} Today this call would be allowed with no approval.", True)
        requirements = approval.requirements.select_related("queue")
        asked = {(each.reason, each.queue.hold_name, each.approvals) for each in requirements}
        new = [each.reason for each in result.hold_reasons if (each.reason, each.queue, each.approvals) not in asked]
        if new:
            return Drift(f"{changed} Today it would be held on other grounds. {' '.join(new)} {result.reason}", True)
        return Drift(f"{changed} It would still hold this call.", False)

    def reevaluate(self, approval: Approval, changes: Mapping[str, Any]) -> tuple[object, Content]:
        result = _evaluate(approval, changes)
        if result.status == DENIED or result.rules_deny:
            raise Invalid.at("/changes", "denied", f"The guard denies the changed call. {result.reason}")
        return result.question, result.content


class QuestionKind(Kind):
    needs_answer = True
    calls = ("verdicts",)

    def describe(self, approval: Approval) -> Description:
        details = approval.details
        # The question is the agent's own text, so it stands among what is marked as untrusted.
        return Description(
            outcome=approval.payload.get("result", "Answer the agent's question."),
            facts={"question": details["call"]["args"]["reason"]},
            source=f"the toolset {details['toolset']}" if details["toolset"] else "",
            said=_said(approval),
        )

    def approved(self, approval: Approval, approver: Account, comment: str) -> None:
        approval.payload = {"result": {"answer": comment}}
