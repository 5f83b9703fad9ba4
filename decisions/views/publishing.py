"""The pages on which content is reviewed: the draft, a submission, and an old version to roll back to."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from access.authorization import Permission, is_allowed
from access.pages.decorators import person, requires
from access.pages.timezones import MomentField, ZonedForm
from access.refusals import Invalid, Refusal
from decisions.actions import publishing, submissions
from decisions.models import RuleSet, Submission, Version
from decisions.publish_report import PublishReport

CONFIRMATION = list(publishing.Confirmation.__annotations__)
_UNTICKED = {
    "confirm_holds": "Tick the box to confirm the change to a safeguard.",
    "confirm_unproved": "The check for overlapping rules did not finish. Tick the box to publish all the same.",
}


class PublishForm(ZonedForm):
    """`revision` and `base` say what the page showed."""

    use_required_attribute = False

    action = forms.CharField(required=False)
    confirm_holds = forms.BooleanField(required=False)
    confirm_unproved = forms.BooleanField(required=False)
    at = MomentField(required=False, label="Publish at")
    revision = forms.IntegerField(required=False)
    base = forms.IntegerField(required=False)

    def terms(self, *names: str) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in names}

    def moment(self, otherwise: datetime | None = None) -> datetime | None:
        """A typed time counts whichever button was pressed, since Enter presses the first."""
        at: datetime | None = self.cleaned_data["at"]
        if self.cleaned_data["action"] == "schedule" and not at:
            raise Invalid.at("/at", "bad_time", "Give the day and time to publish at.")
        return at or otherwise


class NoteForm(PublishForm):
    note = forms.CharField(
        max_length=publishing.MAX_NOTE,
        widget=forms.Textarea({"rows": 3, "required": True}),
        help_text="What changed, and why. It stays with the version.",
    )


class ReviewForm(PublishForm):
    comment = forms.CharField(
        required=False,
        max_length=publishing.MAX_NOTE,
        widget=forms.Textarea({"rows": 3}),
        help_text="Needed to send it back.",
    )


def _submit(request: HttpRequest, form: PublishForm, act: Callable[[], Version | Submission]) -> HttpResponse | None:
    """Where to go next, or None if the form must be shown again, with all that was typed."""
    if not form.is_valid():
        return None
    try:
        done = act()
    except Refusal as refusal:
        form.add_error(None, _UNTICKED.get(refusal.code, refusal.detail))
        return None
    if number := done.number if isinstance(done, Version) else done.version:
        messages.success(request, f"Version {number} is live. It answers from the next call on.")
        if (schedule := RuleSet.objects.find(person(request), done.ruleset.slug).schedule) and schedule.stopped_because:
            messages.warning(request, "The schedule has stopped. Open it to schedule it again, or to withdraw it.")
    elif isinstance(done, Submission):
        return redirect(done)
    return redirect("versions", done.ruleset.slug)


@requires(Permission.SUBMIT_RULES, RuleSet.objects.find)
def publish(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    me, form = person(request), NoteForm(request.POST or None)

    def act() -> Version | Submission:
        if form.cleaned_data["action"] == "submit":
            return submissions.submit(ruleset, actor=me, at=form.moment(), **form.terms("note", "revision"))
        terms = form.terms("note", "revision", *CONFIRMATION)
        if at := form.moment():
            return submissions.schedule(ruleset, at, actor=me, **terms)
        return publishing.publish(ruleset, actor=me, **terms).version

    if response := _submit(request, form, act):
        return response
    report = publishing.draft_report(ruleset)
    alone = is_allowed(me, Permission.PUBLISH_RULES, ruleset) and not ruleset.two_people
    context = {"ruleset": ruleset, "form": form, "report": report, "alone": alone}
    context |= {"revision": report.revision, "sent_back": submissions.sent_back(ruleset)}
    return render(request, "decisions/publish.html", context)


@requires(Permission.READ_RULES, RuleSet.objects.find)
def review(request: HttpRequest, ruleset: RuleSet, id: UUID) -> HttpResponse:
    me, form = person(request), ReviewForm(request.POST or None)
    submission = submissions.find(ruleset, id)

    def act() -> Submission:
        if form.cleaned_data["action"] == "withdraw":
            return submissions.withdraw(submission, actor=me)
        if form.cleaned_data["action"] == "send-back":
            return submissions.send_back(submission, actor=me, **form.terms("comment"))
        terms = form.terms("comment", *CONFIRMATION)
        at = form.moment(submission.publish_at if form.cleaned_data["action"] == "keep-time" else None)
        return submissions.approve(submission, actor=me, at=at, **terms)

    if response := _submit(request, form, act):
        return response
    barred = ruleset.two_people and submission.involves(me)
    scheduled = submission.status == Submission.Status.SCHEDULED
    publishes = is_allowed(me, Permission.PUBLISH_RULES, ruleset)
    context = {
        "ruleset": ruleset,
        "submission": submission,
        "form": form,
        "report": submissions.report_on(submission),
        "barred": barred,
        "sent_back": submissions.sent_back(ruleset, submission),
        "may_review": publishes and not barred,
        "may_withdraw": me == submission.submitted_by or (publishes and (barred or scheduled)),
    }
    return render(request, "decisions/submission.html", context)


@requires(Permission.PUBLISH_RULES, RuleSet.objects.find)
def roll_back(request: HttpRequest, ruleset: RuleSet, number: int) -> HttpResponse:
    me = person(request)
    version = ruleset.version(number)
    note = f"Bring back version {number}." if ruleset.retired_at else f"Back to version {number}."
    form = NoteForm(request.POST or None, initial={"note": note})

    def act() -> Version | Submission:
        if form.cleaned_data["action"] == "submit":
            return submissions.propose_rollback(ruleset, number, actor=me, **form.terms("note"))
        return publishing.roll_back(ruleset, number, actor=me, **form.terms("note", *CONFIRMATION))

    report = PublishReport.of_version(version, ruleset.latest)
    context = {"ruleset": ruleset, "version": version, "form": form, "report": report}
    return _submit(request, form, act) or render(request, "decisions/rollback.html", context)
