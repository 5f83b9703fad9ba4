"""A held job and a held check, as the approval queue keeps and shows them."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse

from access.models import Account
from approvals.actions import creation
from approvals.kinds import Content, Description, Drift, Kind
from approvals.models import Approval
from approvals.staffing import ActiveHold
from decisions.models import RuleSet, Version
from dmn import jsontext
from optimizer import pictures
from optimizer.models import Answer, Job, Requirement, Status

JOB, CHECK = "job", "plan_check"
STATUS_MESSAGES = {
    Status.QUEUED: "It waits for a worker.",
    Status.RUNNING: "The solver is at work. The best plan so far is kept.",
    Status.OPTIMAL: "This is the best plan, and that is proved.",
    Status.FEASIBLE: "This is the best plan found in the time. A better one may exist.",
    Status.INFEASIBLE: "No plan can meet all the demands.",
    Status.TIMED_OUT: "No plan was found in the time. Allow more time, or ease the problem.",
    Status.CANCELLED: "It was cancelled before the search ended.",
    Status.FAILED: "The job failed.",
}


def version_fields(version: Version | None) -> dict[str, Any]:
    return {"ruleset": version.ruleset.slug if version else None, "version": version.number if version else None}


def hold_request(
    held: str, requester: Account, kind: str, version: Version | None, *, digest: str, reference: str
) -> creation.Request:
    """`held` is JOB or CHECK. A limited token must reach both the kind and the rule set."""
    ruleset = version.ruleset.subject if version else ""
    return creation.Request(
        kind=held, requester=requester, question=digest, reference=reference, about=f"kind:{kind}", steered_by=ruleset
    )


def request_of(job: Job) -> creation.Request:
    return hold_request(JOB, job.requester, job.kind, job.version, digest=job.asked, reference=job.reference)


def content_of(job: Job, answer: Answer) -> Content:
    source = version_fields(job.version)
    plan = jsontext.restore(answer.plan) if answer.plan else None
    return Content(
        details={"kind": job.kind, "size": job.size, "maximizes": job.maximizes, **source},
        payload={"result": {"status": str(job.status), **job.figures, "plan": plan, "conflict": answer.conflict}},
        hold_reasons=job.held_for,
        similarity_key=[job.kind, source["ruleset"]],
    )


def active_holds() -> Iterator[ActiveHold]:
    for each in Requirement.objects.select_related("queue"):
        yield ActiveHold(str(each), reverse("admin:optimizer_requirement_change", args=[each.pk]), each.hold_reason)


def _source(what: str, details: Mapping[str, Any]) -> str:
    return f"{what} and the rule set {details['ruleset']}, version {details['version']}" if details["ruleset"] else what


class _UnderRuleSet(Kind):
    def drift(self, approval: Approval) -> Drift | None:
        slug, used = approval.details["ruleset"], approval.details["version"]
        if not slug or RuleSet.objects.filter(slug=slug, live__number=used).exists():
            return None
        return Drift(f"The rule set {slug} has changed since this was asked. Today's rules may not agree.", True)


class HeldJob(_UnderRuleSet):
    calls = ("jobs",)

    def describe(self, approval: Approval) -> Description:
        details, result = approval.details, approval.payload["result"]
        reasons = [STATUS_MESSAGES[Status(result["status"])]]
        if result["plan"] is None:
            outcome: object = f"No plan. {result['conflict']['message']}"
        else:
            outcome = {"a plan that gains" if details["maximizes"] else "a plan that costs": result["objective"]}
            if result["bound"] not in (None, result["objective"]):
                reasons.append(f"No plan can be better than {result['bound']:,}.")
        return Description(
            outcome=outcome,
            facts={"problem": details["size"]},
            reasons=reasons,
            source=_source(f"the {details['kind']} solver", details),
        )

    def preview_html(self, approval: Approval) -> str:
        job = approval.jobs.select_related("answer").order_by("id").first()
        return render_to_string("optimizer/exhibit.html", {"job": job, "picture": pictures.draw(job)}) if job else ""


class HeldCheck(_UnderRuleSet):
    def describe(self, approval: Approval) -> Description:
        details, result = approval.details, approval.payload["result"]
        return Description(
            outcome={"its own plan is valid": result["valid"], "objective": result["objective"]},
            facts={"problem": details["size"]},
            reasons=result["violations"],
            source=_source(f"the check of {details['kind']} plans", details),
        )
