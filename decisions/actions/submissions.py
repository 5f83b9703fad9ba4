"""A submission's life: frozen, then published now or at a set time, sent back or withdrawn."""

from datetime import datetime, timedelta
from typing import Unpack
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.authorization import Permission, authorize, is_allowed
from access.models import Account
from access.refusals import Conflict, Forbidden, Invalid, NotFound, Refusal
from audit import states
from audit.actions import SYSTEM, log
from decisions.actions import publishing
from decisions.actions.drafts import locked
from decisions.actions.publishing import Confirmation
from decisions.authorship import frozen_at
from decisions.compiled import content_model
from decisions.models import RuleSet, Submission
from decisions.publish_report import PublishReport

Status = Submission.Status

MAX_DAYS_AHEAD = 731
MAX_TRIES_SHOWN = 5


def find(ruleset: RuleSet, id: UUID) -> Submission:
    if submission := ruleset.submissions.filter(pk=id).first():
        return submission
    raise NotFound("no_submission", f"{ruleset} has no such submission.")


def report_on(submission: Submission) -> PublishReport:
    """Against the latest version or, once it is published, the one that it followed."""
    ruleset = submission.ruleset
    base = ruleset.version_before(submission.version) if submission.version else ruleset.latest
    frozen = frozen_at(ruleset.version(submission.restores)) if submission.restores else submission.submitted_at
    model = content_model(submission.content)
    return PublishReport(ruleset, model, base, frozen, submission.revision, submission.restores)


def sent_back(ruleset: RuleSet, before: Submission | None = None) -> list[Submission]:
    """The earlier tries at the same change, newest first: those sent back since the draft was last published."""
    earlier = ruleset.submissions.filter(restores=before.restores if before else None).order_by("-id")
    earlier = earlier.filter(id__lt=before.id) if before else earlier
    versions = ruleset.versions.filter(restores=None).order_by("-number")
    versions = versions.filter(published_at__lt=before.submitted_at) if before else versions
    since = versions.values_list("published_at", flat=True).first()
    returned = earlier.filter(status=Status.RETURNED)
    return list((returned.filter(reviewed_at__gt=since) if since else returned)[:MAX_TRIES_SHOWN])


def submit(
    ruleset: RuleSet,
    *,
    actor: Account,
    note: str = "",
    decision: str = "",
    revision: int | None = None,
    at: datetime | None = None,
) -> Submission:
    """Freeze the draft for review, asking that it goes live `at` a set time or at once.

    It replaces an earlier submission of the draft that still waits.
    """
    authorize(actor, Permission.SUBMIT_RULES, ruleset)
    if at:
        _check_time(at)
    report = publishing.draft_report(ruleset, decision)
    with publishing.checked_and_locked(report, revision) as ruleset:
        return _freeze(ruleset, report, actor, note, at)


def propose_rollback(ruleset: RuleSet, number: int, *, actor: Account, note: str = "") -> Submission:
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    report = PublishReport.of_version(ruleset.version(number), ruleset.latest)
    with publishing.checked_and_locked(report) as ruleset:
        return _freeze(ruleset, report, actor, note)


def schedule(
    ruleset: RuleSet,
    at: datetime,
    *,
    actor: Account,
    note: str = "",
    decision: str = "",
    revision: int | None = None,
    **confirmation: Unpack[Confirmation],
) -> Submission:
    """Freeze the draft and approve it for a set time, as one person."""
    authorize(actor, Permission.PUBLISH_RULES, ruleset)
    report = publishing.draft_report(ruleset, decision)
    with publishing.checked_and_locked(report, revision) as ruleset:
        publishing.require_second_person(ruleset, None, actor)
        report = publishing.confirmed(ruleset, report, confirmation)
        return _accept(_freeze(ruleset, report, actor, note), report, actor, "", at)


def approve(
    submission: Submission,
    *,
    actor: Account,
    comment: str = "",
    at: datetime | None = None,
    **confirmation: Unpack[Confirmation],
) -> Submission:
    """Publish it now, or `at` a set time. One that is scheduled already gets the new time."""
    authorize(actor, Permission.PUBLISH_RULES, submission.ruleset)
    report = report_on(submission)
    publishing.refuse_errors(report.problems)
    with transaction.atomic():
        submission = _still_open(submission)
        publishing.require_second_person(submission.ruleset, submission, actor)
        report = publishing.confirmed(submission.ruleset, report, confirmation)
        return _accept(submission, report, actor, comment, at)


@transaction.atomic
def send_back(submission: Submission, *, actor: Account, comment: str = "") -> Submission:
    authorize(actor, Permission.PUBLISH_RULES, submission.ruleset)
    submission = _still_open(submission)
    if not comment.strip():
        raise Invalid.at("/comment", "comment_needed", "Say what should change, in a comment.")
    submission.reviewed_by, submission.reviewed_at, submission.publish_at = actor, timezone.now(), None
    return _close(submission, Status.RETURNED, comment, "Sent back", actor)


@transaction.atomic
def withdraw(submission: Submission, *, actor: Account) -> Submission:
    authorize(actor, Permission.SUBMIT_RULES, submission.ruleset)
    submission = _still_open(submission)
    if actor != submission.submitted_by and not is_allowed(actor, Permission.PUBLISH_RULES, submission.ruleset):
        raise Forbidden("not_yours", f"Only {submission.submitted_by} or a publisher can withdraw this.")
    return _close(submission, Status.WITHDRAWN, f"{actor} withdrew it.", "Withdrew", actor)


def publish_due(id: UUID) -> None:
    """Publish a scheduled submission if its time has come and all still holds. Any number of workers may try."""
    submission = Submission.objects.get(pk=id)
    report = report_on(submission)
    problems = report.problems
    with transaction.atomic():
        ruleset = locked(submission.ruleset)
        due = ruleset.submissions.filter(pk=id, status=Status.SCHEDULED, publish_at__lte=timezone.now()).first()
        if due is None or due.reviewed_by is None:
            return
        try:
            with transaction.atomic():
                publishing.refuse_errors(problems)
                # The reviewer confirmed what it does to that base, and no other will do.
                confirmation = Confirmation(base=due.base, confirm_holds=True, confirm_unproved=True)
                _release(due, publishing.confirmed(ruleset, report, confirmation), due.reviewed_by)
        except Refusal as refusal:
            _close(due, Status.FAILED, refusal.detail, "Could not publish", SYSTEM)


def _check_time(at: datetime) -> None:
    now = timezone.now()
    if not now < at < now + timedelta(days=MAX_DAYS_AHEAD):
        raise Invalid.at("/at", "bad_time", "The time to publish must lie ahead, by at most two years.")


def _freeze(
    ruleset: RuleSet, report: PublishReport, actor: Account, note: str, at: datetime | None = None
) -> Submission:
    digest, restores = report.digest, report.restores
    publishing.refuse_live(ruleset, digest)
    for earlier in ruleset.submissions.filter(status=Status.PENDING, restores__isnull=restores is None):
        _close(earlier, Status.WITHDRAWN, f"A later submission by {actor} took its place.", "Replaced", actor)
    submission = Submission(
        ruleset=ruleset,
        content=report.content,
        digest=digest,
        note=note,
        submitted_by=actor,
        restores=restores,
        publish_at=at,
        revision=report.revision,
        editors=[] if restores else [int(id) for id in ruleset.editors],
    )
    _save(submission)
    what = f"a rollback to version {restores}" if restores else "the draft"
    _log("created", submission, f"Submitted {what} of {ruleset}", actor, digest=digest, note=note, at=at)
    return submission


def _still_open(submission: Submission) -> Submission:
    """The submission as it is now, with its rule set locked."""
    submission = find(locked(submission.ruleset), submission.pk)
    if not submission.is_open:
        detail = f"This submission is closed: {submission.get_status_display().lower()}."
        raise Conflict("submission_closed", detail)
    return submission


def _accept(
    submission: Submission, report: PublishReport, actor: Account, comment: str, at: datetime | None
) -> Submission:
    submission.reviewed_by, submission.reviewed_at, submission.comment = actor, timezone.now(), comment
    submission.base, submission.publish_at = report.base_number, at
    if at is None:
        return _release(submission, report, actor)
    _check_time(at)
    if submission.ruleset.schedule not in (None, submission):
        raise Conflict("already_scheduled", "Other content is scheduled for this rule set. Withdraw that first.")
    submission.status = Status.SCHEDULED
    _save(submission)
    summary = f"Scheduled {submission} of {submission.ruleset}"
    _log("scheduled", submission, summary, actor, at=at, comment=comment, safeguards_changed=report.lost_safeguards)
    return submission


def _release(submission: Submission, report: PublishReport, actor: Account) -> Submission:
    version = publishing.release(submission.ruleset, report, actor=actor, note=submission.note, submission=submission)
    submission.status, submission.version = Status.PUBLISHED, version.number
    _save(submission)
    return submission


def _close(submission: Submission, status: str, comment: str, verb: str, actor: object) -> Submission:
    submission.status, submission.comment = status, comment
    _save(submission)
    _log(status, submission, f"{verb} {submission} of {submission.ruleset}", actor, comment=comment)
    return submission


def _save(submission: Submission) -> None:
    with states.changing(submission.ruleset):
        submission.save()


def _log(event: str, submission: Submission, summary: str, actor: object, **after: object) -> None:
    subject = submission.ruleset.subject
    log(f"submission.{event}", subject, summary, actor=actor, after={"submission": submission.pk, **after})
