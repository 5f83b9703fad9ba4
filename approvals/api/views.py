"""Listing approvals and voting on them."""

from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.api.requests import checked_name
from access.authorization import Permission
from access.refusals import Invalid
from access.rest.pagination import page_schema
from access.rest.serializers import PageQuery, QueryParameter, StrictSerializer
from access.rest.views import ApiViewSet, AuthenticatedRequest
from approvals import kinds, search
from approvals.actions import redemption, voting
from approvals.api.schemas import ApprovalState
from approvals.models import Approval, ApprovalQuerySet, Queue, Status

ANY_STATUS = "all"
_STATUSES = [*Status.values, ANY_STATUS]


class ApprovalQuery(PageQuery):
    status = QueryParameter(enum=_STATUSES, default=Status.PENDING.value)
    reference = QueryParameter("The whole reference, exactly.")
    queue = QueryParameter("The name of a queue. Your own requests are left out.")
    q = QueryParameter("Part of the title, the reference or a fact's value, in any case; or the id of the call.")

    def validate_status(self, status: str) -> str:
        if status not in _STATUSES:
            raise Invalid.at("", "bad_status", f"`status` must be one of {', '.join(_STATUSES)}.")
        return status

    def validate_reference(self, reference: str) -> str:
        return checked_name("reference", reference)

    def validate_queue(self, name: str) -> Queue:
        if not (queue := Queue.objects.filter(name=checked_name("queue", name)).first()):
            raise Invalid.at("", "unknown_queue", f"There is no queue `{name}`.")
        return queue

    def validate_q(self, text: str) -> str:
        if len(text) > search.MAX_LENGTH:
            raise Invalid.at("", "too_long", f"`q` can have {search.MAX_LENGTH} characters.")
        return text


def _comment_field(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=voting.MAX_COMMENT, default="", allow_blank=True, help_text=help_text)


class StepSerializer(StrictSerializer):
    comment = _comment_field("For the requester.")
    revision = serializers.IntegerField(required=False, help_text="The one you saw. Needed once somebody else amends.")


class VoteSerializer(StepSerializer):
    note = _comment_field("For approvers and auditors alone.")
    for_customer = _comment_field("For the customer: it stands on the sheet that explains the decision.")


class AmendSerializer(StepSerializer):
    changes = serializers.DictField(
        help_text="The new value of each fact or argument that is to change. For a decision or a review, `result` "
        "sets the outcome itself, and `result.NAME` one of its parts."
    )


@extend_schema(tags=["Approvals"])
class ApprovalViewSet(ApiViewSet):
    required_permissions = {"GET": Permission.READ_OWN_APPROVALS, "POST": Permission.APPROVE}
    query_serializers = {"list": ApprovalQuery}
    ordering = "id"

    def get_queryset(self) -> ApprovalQuerySet:
        query, caller = self.validated_query, self.request.user
        rows = Approval.objects.visible_to(caller).select_related("requester").prefetch_related("requirements", "votes")
        if query["status"] != ANY_STATUS:
            rows = rows.in_state(Status(query["status"]))
        if "reference" in query:
            rows = rows.filter(reference=query["reference"])
        if "queue" in query:
            # A queue tells which hold fired, and that tells of the outcome.
            rows = rows.in_queue(query["queue"]).exclude(Approval.collected_by(caller))
        return search.search(rows, query.get("q", ""), caller)

    @extend_schema("list_approvals", responses={200: page_schema("ApprovalList", ApprovalState)})
    def list(self, request: AuthenticatedRequest) -> Response:
        """List approvals, oldest first: the pending ones, unless you ask for others."""
        page = self.paginate_queryset(self.get_queryset())
        described = kinds.describe_listed(page)
        items = [ApprovalState.shown_to(request.user, each, listed=described[each.pk]) for each in page]
        return self.get_paginated_response(items)

    @extend_schema("approve", responses={200: ApprovalState})
    @action(["post"], detail=True, serializer_class=VoteSerializer)
    def approve(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Approve a held outcome."""
        approval = voting.vote(id, actor=request.user, approves=True, **self.validated_data)
        return Response(ApprovalState.shown_to(request.user, approval))

    @extend_schema("reject", responses={200: ApprovalState})
    @action(["post"], detail=True, serializer_class=VoteSerializer)
    def reject(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Reject a held outcome, with a comment."""
        approval = voting.vote(id, actor=request.user, approves=False, **self.validated_data)
        return Response(ApprovalState.shown_to(request.user, approval))

    @extend_schema("amend", responses={200: ApprovalState})
    @action(["post"], detail=True, serializer_class=AmendSerializer, slow=True)
    def amend(self, request: AuthenticatedRequest, id: UUID) -> HttpResponse:
        """Change facts or the outcome, have that judged again, and void the earlier votes."""
        store = voting.prepare_amendment(id, actor=request.user, **self.validated_data)
        return self.commit(lambda: Response(ApprovalState.shown_to(request.user, store())))

    @extend_schema("cancel_approval", responses={200: ApprovalState})
    @action(["post"], detail=True, required_permissions={"POST": Permission.CANCEL_OWN_APPROVALS})
    def cancel(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Withdraw your own request."""
        return Response(ApprovalState.shown_to(request.user, redemption.cancel(id, actor=request.user)))
