"""Listing approvals and voting on them."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request

from access.api.replies import Reply, reply
from access.api.schemas import AFTER, schema_of
from access.api.views import ApiView, Strict
from access.paging import page
from access.roles import CALLERS, Role
from approvals import kinds
from approvals.actions import collecting, voting
from approvals.api.front import READERS
from approvals.api.shapes import ApprovalList, ApprovalState
from approvals.models import Approval


class VoteSerializer(Strict):
    comment = serializers.CharField(max_length=voting.MAX_COMMENT, default="", allow_blank=True)
    revision = serializers.IntegerField(required=False, help_text="The one you saw. Needed once somebody else amends.")


class AmendSerializer(VoteSerializer):
    changes = serializers.DictField(help_text="The new value of each fact or argument that is to change.")


@extend_schema(tags=["Approvals"])
class PendingView(ApiView):
    roles = {"GET": READERS}

    @extend_schema(
        "list_approvals", [AFTER], responses={200: schema_of(ApprovalList)}, summary="List the pending approvals"
    )
    def get(self, request: Request) -> Reply:
        rows = Approval.objects.visible_to(self.caller).pending()
        rows = rows.select_related("requester").prefetch_related("needs", "votes")
        found = page(rows, self.call.query.get("after"), order="id")
        described = kinds.describe_listed(found.items)
        items = [ApprovalState.shown_to(self.caller, each, listed=described[each.pk]) for each in found.items]
        return reply(ApprovalList(items, found.next))


@extend_schema(tags=["Approvals"], request=VoteSerializer, responses={200: schema_of(ApprovalState)})
class ApproveView(ApiView):
    roles = {"POST": [Role.APPROVER]}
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
    roles = {"POST": [Role.APPROVER]}

    @extend_schema("amend", summary="Change facts, have them judged again, and void the earlier votes")
    def post(self, request: Request, id: UUID) -> Reply:
        approval = voting.amend(id, actor=self.caller, **self.valid(AmendSerializer))
        return reply(ApprovalState.shown_to(self.caller, approval))


@extend_schema(tags=["Approvals"], request=None, responses={200: schema_of(ApprovalState)})
class CancelView(ApiView):
    roles = {"POST": CALLERS}

    @extend_schema("cancel_approval", summary="Withdraw your own request")
    def post(self, request: Request, id: UUID) -> Reply:
        return reply(ApprovalState.shown_to(self.caller, collecting.cancel(id, actor=self.caller)))


urlpatterns = [
    path("approvals/<uuid:id>/amend", AmendView.as_view()),
    path("approvals/<uuid:id>/cancel", CancelView.as_view()),
    path("approvals", PendingView.as_view()),
    path("approvals/<uuid:id>/approve", ApproveView.as_view()),
    path("approvals/<uuid:id>/reject", RejectView.as_view()),
]
