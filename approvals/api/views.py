"""Listing approvals and voting on them."""

from collections.abc import Mapping
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.api.requests import checked_name
from access.api.views import ApiView, Strict
from access.authorization import Permission
from access.db.pagination import page
from access.refusals import Invalid
from approvals import kinds, searching
from approvals.actions import collecting, voting
from approvals.api.schemas import ApprovalList, ApprovalState
from approvals.models import Approval, ApprovalQuerySet, Queue, Status

ANY_STATUS = "all"
_STATUSES = [*Status.values, ANY_STATUS]
_FILTERS = [
    OpenApiParameter("status", enum=_STATUSES, default=Status.PENDING.value),
    OpenApiParameter(
        "q", description="Part of the title, the reference or a fact's value, in any case; or the id of the call."
    ),
    OpenApiParameter("reference", description="The whole reference, exactly."),
    OpenApiParameter("queue", description="The name of a queue. Your own requests are left out."),
]


def _words(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=voting.MAX_COMMENT, default="", allow_blank=True, help_text=help_text)


class StepSerializer(Strict):
    comment = _words("For the requester.")
    revision = serializers.IntegerField(required=False, help_text="The one you saw. Needed once somebody else amends.")


class VoteSerializer(StepSerializer):
    note = _words("For approvers and auditors alone.")
    for_customer = _words("For the customer: it stands on the sheet that explains the decision.")


class AmendSerializer(StepSerializer):
    changes = serializers.DictField(
        help_text="The new value of each fact or argument that is to change. For a decision or a review, `result` "
        "sets the outcome itself, and `result.NAME` one of its parts."
    )


@extend_schema(tags=["Approvals"])
class ListView(ApiView):
    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema(
        "list_approvals",
        [*_FILTERS, AFTER],
        responses={200: schema_of(ApprovalList)},
        summary="List approvals, oldest first: the pending ones, unless you ask for others",
    )
    def get(self, request: Request) -> Reply:
        rows = self._wanted(self.call.query).select_related("requester").prefetch_related("requirements", "votes")
        found = page(rows, self.call.query.get("after"), order="id")
        described = kinds.describe_listed(found.items)
        items = [ApprovalState.shown_to(self.caller, each, listed=described[each.pk]) for each in found.items]
        return reply(ApprovalList(items, found.next))

    def _wanted(self, query: Mapping[str, str]) -> ApprovalQuerySet:
        rows = Approval.objects.visible_to(self.caller)
        if (status := query.get("status", Status.PENDING)) not in _STATUSES:
            raise Invalid.at("", "bad_status", f"`status` must be one of {', '.join(_STATUSES)}.")
        if status != ANY_STATUS:
            rows = rows.in_state(Status(status))
        if "reference" in query:
            rows = rows.filter(reference=checked_name("reference", query["reference"]))
        if "queue" in query:
            if not (queue := Queue.objects.filter(name=checked_name("queue", query["queue"])).first()):
                raise Invalid.at("", "unknown_queue", f"There is no queue `{query['queue']}`.")
            # A queue tells which hold fired, and that tells of the outcome.
            rows = rows.in_queue(queue).exclude(Approval.collected_by(self.caller))
        if len(text := query.get("q", "")) > searching.MAX_LENGTH:
            raise Invalid.at("", "too_long", f"`q` can have {searching.MAX_LENGTH} characters.")
        return searching.search(rows, text, self.caller)


@extend_schema(tags=["Approvals"], request=VoteSerializer, responses={200: schema_of(ApprovalState)})
class ApproveView(ApiView):
    permissions = {"POST": Permission.APPROVE}
    approves = True

    @extend_schema("approve", summary="Approve a held outcome")
    def post(self, request: Request, id: UUID) -> Reply:
        approval = voting.vote(id, actor=self.caller, approves=self.approves, **self.valid(VoteSerializer))
        return reply(ApprovalState.shown_to(self.caller, approval))


@extend_schema_view(post=extend_schema("reject", summary="Reject a held outcome, with a comment"))
class RejectView(ApproveView):
    approves = False


@extend_schema(tags=["Approvals"], request=AmendSerializer, responses={200: schema_of(ApprovalState)})
class AmendView(ApiView):
    permissions = {"POST": Permission.APPROVE}

    @extend_schema("amend", summary="Change facts or the outcome, have that judged again, and void the earlier votes")
    def post(self, request: Request, id: UUID) -> Reply:
        approval = voting.amend(id, actor=self.caller, **self.valid(AmendSerializer))
        return reply(ApprovalState.shown_to(self.caller, approval))


@extend_schema(tags=["Approvals"], request=None, responses={200: schema_of(ApprovalState)})
class CancelView(ApiView):
    permissions = {"POST": Permission.REQUEST_OWN_REVIEW}

    @extend_schema("cancel_approval", summary="Withdraw your own request")
    def post(self, request: Request, id: UUID) -> Reply:
        return reply(ApprovalState.shown_to(self.caller, collecting.cancel(id, actor=self.caller)))


urlpatterns = [
    path("approvals/<uuid:id>/amend", AmendView.as_view()),
    path("approvals/<uuid:id>/cancel", CancelView.as_view()),
    path("approvals", ListView.as_view()),
    path("approvals/<uuid:id>/approve", ApproveView.as_view()),
    path("approvals/<uuid:id>/reject", RejectView.as_view()),
]
