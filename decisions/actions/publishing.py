"""Making a version, and moving the pointer. Every way of publishing ends in `release`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypedDict, Unpack

from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

import dmn
from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Conflict, Forbidden, Invalid, Stale
from approvals.outbox.events import announce
from audit import states
from audit.actions import log
from decisions import checks
from decisions.actions.drafts import locked, name_in, with_draft
from decisions.compiled import draft_model, signature_of
from decisions.models import RuleSet, Submission, Version
from decisions.proving.soundness import AnalysisProblem
from decisions.publish_report import PublishReport

MAX_NOTE = 2000


class Confirmation(TypedDict, total=False):
    """What a publisher has seen and accepts. `base` is the version that they compared with, or 0."""

    base: int | None
    confirm_holds: bool
    confirm_unproved: bool


class Publication(NamedTuple):
    """With `repeat`, the content was live already, and no version was made."""

    version: Version
    repeat: bool = False


def error_entry(problem: dmn.Problem) -> dict[str, object]:
    """An engine's problem as an entry of a reply's `errors`. It lies in the rules, not in the request."""
    entry: dict[str, object] = {"pointer": "", "detail": str(problem), "code": problem.code, "place": problem.place}
    if isinstance(problem, AnalysisProblem):
        entry |= {"rules": problem.rules, "example": problem.example}
    return entry


def draft_report(ruleset: RuleSet, decision: str = "") -> PublishReport:
    """The draft as it is now. `decision` chooses the entry decision."""
    ruleset = with_draft(ruleset)
    model = draft_model(ruleset)
    if decision:
        chosen = next((each.id for each in model.definitions.decisions if decision in (each.id, each.name)), None)
        if chosen is None:
            raise Invalid.at("/decision", "unknown_decision", f"The draft has no decision `{decision}`.")
        model = dmn.Model(replace(model.definitions, entry=chosen))
    return PublishReport(ruleset, model, ruleset.latest, revision=ruleset.revision)


def refuse_errors(problems: list[dmn.Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        count = f" ({len(errors)} problems in all.)" if errors[1:] else ""
        detail = f"This cannot be published. {errors[0]}{count}"
        raise Invalid("draft_has_errors", detail, errors=[error_entry(error) for error in errors])


@contextmanager
def checked_and_locked(report: PublishReport, seen: int | None = None) -> Iterator[RuleSet]:
    """A transaction that holds its rule set. Finding its problems may take seconds, so that comes first.

    The draft must still be at the revision that was checked, and at the one that was `seen`.
    """
    refuse_errors(report.problems)
    with transaction.atomic():
        yield locked(report.ruleset, seen, report.revision)


def confirmed(ruleset: RuleSet, report: PublishReport, confirmation: Confirmation) -> PublishReport:
    """The report as it stands under the lock."""
    if (latest := ruleset.latest) != report.base:
        report = report.against(latest)
    if confirmation.get("base") not in (None, report.base_number):
        detail = f"The latest version is now {report.base_number}, so the comparison is out of date. Review it again."
        raise Stale("version_changed", detail, version=report.base_number)
    if (lost := report.lost_safeguards) and not confirmation.get("confirm_holds"):
        detail = f'This removes or changes a safeguard. {". ".join(lost)}. Confirm it with "confirm_holds": true.'
        raise Invalid.at("/confirm_holds", "confirm_holds", detail)
    if (unfinished := report.unfinished_checks) and not confirmation.get("confirm_unproved"):
        risk = "A call that matches two rules would fail."
        detail = f'{" ".join(unfinished)} {risk} Accept that with "confirm_unproved": true.'
        raise Invalid.at("/confirm_unproved", "confirm_unproved", detail)
    return report


def require_second_person(ruleset: RuleSet, submission: Submission | None, actor: Account) -> None:
    if not ruleset.two_people:
        return
    if submission is None:
        raise Forbidden("two_people", f"{ruleset} needs two people. Submit this, for another publisher to review.")
    if submission.involves(actor):
        detail = f"{ruleset} needs two people, and {actor} edited or submitted this. Another publisher must review it."
        raise Forbidden("two_people", detail)


def release(
    ruleset: RuleSet, report: PublishReport, *, actor: Account, note: str, submission: Submission | None = None
) -> Version:
    """Make checked content the live version of a locked rule set."""
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    require_second_person(ruleset, submission, actor)
    # Again, since what relies on the rule set may have changed while the proofs ran.
    refuse_errors(checks.conflicts(ruleset, report.model))
    before = {"version": ruleset.live.number} if ruleset.live else None
    # The draft follows unless it holds other work.
    follows = ruleset.revision == report.revision or (report.restores and not ruleset.has_changes)
    ruleset.retired_at = None
    # A fact that this version no longer has stays hidden in the older records.
    marks = dict.fromkeys(ruleset.sensitive, True)
    marks |= {fact.name: fact.sensitive for fact in report.model.definitions.facts}
    ruleset.sensitive = [name for name, marked in marks.items() if marked]
    ruleset.live = version = Version.objects.create(
        ruleset=ruleset,
        number=report.base_number + 1,
        content=report.content,
        digest=report.digest,
        signature=signature_of(report.model),
        note=note,
        restores=report.restores,
        published_by=actor,
    )
    if follows and ruleset.draft_digest != version.digest:
        ruleset.draft, ruleset.draft_digest = version.content, version.digest
        ruleset.name = name_in(report.model.definitions, ruleset.name)
        ruleset.revision += 1
    later = {id: last for id, last in ruleset.editors.items() if last > (report.revision or 0)}
    ruleset.editors = later if ruleset.has_changes else {}
    with states.changing(ruleset):
        ruleset.save()
        fulfilled = ruleset.open_submissions.filter(digest=version.digest)
        fulfilled.update(status=Submission.Status.PUBLISHED, version=version.number)
    states.added(version)
    after = {
        "version": version.number,
        "digest": version.digest,
        "note": note,
        "restores": report.restores,
        "edited_by": report.editors,
        "submitted_by": submission and str(submission.submitted_by),
        "safeguards_changed": report.lost_safeguards,
        "unfinished_checks": report.unfinished_checks,
        "breaking_changes": report.breaking,
    }
    log("version.published", ruleset.subject, f"Published {version}", actor=actor, before=before, after=after)
    history = f"{ruleset.get_absolute_url()}versions/"
    announce("version.published", str(version), history, ruleset=ruleset.slug, version=version.number)
    return version


def publish(
    ruleset: RuleSet,
    *,
    actor: Account,
    note: str = "",
    decision: str = "",
    revision: int | None = None,
    **confirmation: Unpack[Confirmation],
) -> Publication:
    """Publish the draft. `revision` is the one that the publisher saw."""
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    require_second_person(ruleset, None, actor)
    report = draft_report(ruleset, decision)
    with checked_and_locked(report, revision) as ruleset:
        report = confirmed(ruleset, report, confirmation)
        if ruleset.live and ruleset.live.digest == report.digest:
            return Publication(ruleset.live, repeat=True)
        return Publication(release(ruleset, report, actor=actor, note=note))


def roll_back(
    ruleset: RuleSet,
    number: int,
    *,
    actor: Account,
    note: str = "",
    **confirmation: Unpack[Confirmation],
) -> Version:
    """Publish an old version's content as a new one."""
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    require_second_person(ruleset, None, actor)
    old = ruleset.version(number)
    report = PublishReport.of_version(old, ruleset.latest)
    with checked_and_locked(report) as ruleset:
        refuse_live(ruleset, old.digest)
        return release(ruleset, confirmed(ruleset, report, confirmation), actor=actor, note=note)


def refuse_live(ruleset: RuleSet, digest: str) -> None:
    if ruleset.live and ruleset.live.digest == digest:
        raise Conflict("already_live", f"This is the same as version {ruleset.live.number}, which is live.")


@transaction.atomic
def retire(ruleset: RuleSet, *, actor: Account, note: str = "") -> Submission | None:
    """Stop answering calls, until something is published again. That fails closed, so one person may do it.

    Returns the schedule that it cancelled, which would have brought the rule set back with nobody watching.
    """
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    ruleset = locked(ruleset)
    if ruleset.live is None:
        raise Conflict("not_live", f"{ruleset} has no live version to retire.")
    before = {"version": ruleset.live.number}
    ruleset.live, ruleset.retired_at = None, timezone.now()
    with states.changing(ruleset):
        ruleset.save()
        if cancelled := ruleset.schedule:
            cancelled.status, cancelled.comment = Submission.Status.WITHDRAWN, f"{actor} retired the rule set."
            cancelled.save()
    after = {"note": note, "schedule_cancelled": bool(cancelled)}
    log("ruleset.retired", ruleset.subject, f"Retired {ruleset}", actor=actor, before=before, after=after)
    return cancelled
