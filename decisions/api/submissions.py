"""Submitting and reviewing over the API."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct, structs
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

import dmn
from access.authorization import Permission
from access.rest.pagination import page_schema
from access.rest.serializers import PageQuery, StrictSerializer
from access.rest.views import AuthenticatedRequest
from decisions.actions import submissions
from decisions.actions.publishing import MAX_NOTE
from decisions.api.rulesets import IF_MATCH, BaseRuleSetViewSet
from decisions.models import Submission
from decisions.publish_report import PublishReport
from dmn.compare import Comparison

type Breaking = Annotated[list[str], Meta(description="The changes that would break callers, as sentences.")]


class SubmissionState(Struct):
    id: UUID
    status: Annotated[str, Meta(extra_json_schema={"enum": Submission.Status.values})]
    note: str
    digest: str
    restores: Annotated[int | None, Meta(description="The version that it rolls back to.")]
    submitted_by: str
    submitted_at: datetime
    reviewed_by: str | None
    comment: str
    publish_at: Annotated[datetime | None, Meta(description="While it is pending, the time that is asked for.")]
    stopped_because: Annotated[str, Meta(description="Why a schedule will not go live unless it is scheduled again.")]
    version: Annotated[int | None, Meta(description="The version that it became.")]

    @staticmethod
    def of(submission: Submission) -> "SubmissionState":
        values = {name: getattr(submission, name) for name in SubmissionState.__struct_fields__}
        values |= {name: values[name] and str(values[name]) for name in ("submitted_by", "reviewed_by")}
        return SubmissionState(**values)


class Submitted(SubmissionState):
    """A submission, with what a publisher must know about it."""

    base: Annotated[int, Meta(description="The version that it is compared with, or 0.")]
    edited_by: list[str]
    breaking_changes: Breaking
    safeguards_changed: list[str]
    unfinished_checks: list[str]
    problems: list[dmn.Problem]


class Change(Struct):
    """One changed cell or setting, with the last save that made it so."""

    place: str
    before: str
    after: str
    by: str | None
    at: datetime | None


class Review(Submitted):
    comparison: Comparison
    changes: list[Change]


def changes(report: PublishReport) -> list[Change]:
    return [
        Change(each.label, each.before, each.after, *(report.authorship.of(each) or (None, None)))
        for each in report.comparison.differences()
    ]


def submitted(submission: Submission, report: PublishReport | None = None) -> Submitted:
    report = report or submissions.report_on(submission)
    return Submitted(
        **structs.asdict(SubmissionState.of(submission)),
        base=report.base_number,
        edited_by=report.editors,
        breaking_changes=report.breaking,
        safeguards_changed=report.lost_safeguards,
        unfinished_checks=report.unfinished_checks,
        problems=report.problems,
    )


class MomentField(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        if timezone.is_naive(value):
            raise serializers.ValidationError("Give the time with its offset, such as 2027-03-01T09:00:00+01:00.")
        return super().enforce_timezone(value)


class NoteSerializer(StrictSerializer):
    note = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)


class SubmitSerializer(NoteSerializer):
    decision = serializers.CharField(required=False, help_text="The entry decision, where there are several.")
    at = MomentField(required=False, help_text="The time at which you ask for it to go live.")


class ConfirmSerializer(StrictSerializer):
    confirm_holds = serializers.BooleanField(
        required=False, help_text="Needed to remove or change a hold or guarantee."
    )
    confirm_unproved = serializers.BooleanField(
        required=False, help_text="Needed where the check for overlapping rules did not finish."
    )
    base = serializers.IntegerField(
        required=False,
        min_value=0,
        help_text="The version that you compared with. If there is a later one, you get 412.",
    )


class CommentSerializer(StrictSerializer):
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)


class ApproveSerializer(CommentSerializer, ConfirmSerializer):
    at = MomentField(required=False, help_text="When to publish. Left out, it is the time asked for, or else now.")
    now = serializers.BooleanField(required=False, help_text="Sets aside the time that the submitter asked for.")


class SubmissionViewSet(BaseRuleSetViewSet):
    required_permissions = {"GET": Permission.READ_RULES, "POST": Permission.SUBMIT_RULES}
    query_serializers = {"submissions": PageQuery}

    @extend_schema("list_submissions", responses={200: page_schema("SubmissionList", SubmissionState)})
    @action(["get"], detail=True, serializer_class=SubmitSerializer, slow=True)
    def submissions(self, request: AuthenticatedRequest, slug: str) -> Response:
        """List submissions."""
        page = self.paginate_queryset(self.get_object().submissions.all())
        return self.get_paginated_response([SubmissionState.of(each) for each in page])

    @extend_schema("submit", [IF_MATCH], responses={201: Submitted})
    @submissions.mapping.post
    def submit(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Freeze the draft for review."""
        options = self.validated_data
        submission = submissions.submit(self.get_object(), actor=request.user, revision=self.revision, **options)
        return Response(submitted(submission), 201)

    @extend_schema("get_submission", responses={200: Review})
    @action(["get"], detail=True, url_path="submissions/<uuid:id>")
    def submission(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Review a submission."""
        submission = submissions.find(self.get_object(), id)
        report = submissions.report_on(submission)
        summary = structs.asdict(submitted(submission, report))
        return Response(Review(**summary, comparison=report.comparison, changes=changes(report)))

    @extend_schema("withdraw", responses={200: SubmissionState})
    @action(["post"], detail=True, url_path="submissions/<uuid:id>/withdraw")
    def withdraw(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Withdraw a submission, or cancel its schedule."""
        submission = submissions.find(self.get_object(), id)
        return Response(SubmissionState.of(submissions.withdraw(submission, actor=request.user)))


class SubmissionReviewViewSet(BaseRuleSetViewSet):
    required_permissions = {"POST": Permission.PUBLISH_RULES}

    @extend_schema("publish_submission", responses={201: Submitted, 202: Submitted})
    @action(
        ["post"], detail=True, url_path="submissions/<uuid:id>/publish", serializer_class=ApproveSerializer, slow=True
    )
    def publish(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Publish a submission, now or at a set time."""
        submission, options = submissions.find(self.get_object(), id), self.validated_data
        if not options.pop("now", False) and submission.status == Submission.Status.PENDING:
            options.setdefault("at", submission.time_ahead)
        submission = submissions.approve(submission, actor=request.user, **options)
        return Response(submitted(submission), 202 if submission.is_open else 201)

    @extend_schema("send_back", responses={200: SubmissionState})
    @action(["post"], detail=True, url_path="submissions/<uuid:id>/send-back", serializer_class=CommentSerializer)
    def send_back(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Send a submission back, with a comment."""
        submission, options = submissions.find(self.get_object(), id), self.validated_data
        return Response(SubmissionState.of(submissions.send_back(submission, actor=request.user, **options)))
