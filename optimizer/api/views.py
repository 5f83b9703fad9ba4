"""Listing jobs, and cancelling one."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.response import Response

from access.api.openapi import schema_of
from access.authorization import Permission
from access.rest.pagination import page_schema
from access.rest.serializers import PageQuery
from access.rest.views import ApiView, AuthenticatedRequest
from optimizer.actions import ending
from optimizer.api import schemas
from optimizer.models import Job


@extend_schema(tags=["Optimizing"])
class JobListView(ApiView):
    required_permissions = {"GET": Permission.READ_OWN_JOBS}
    query_serializers = {"GET": PageQuery}

    @extend_schema("list_jobs", responses={200: page_schema("JobList", schemas.JobSummary)})
    def get(self, request: AuthenticatedRequest) -> Response:
        """List jobs, newest first."""
        page = self.paginate_queryset(Job.objects.visible_to(request.user).defer("progress"))
        return self.get_paginated_response([schemas.summary(job, request.user) for job in page])


@extend_schema(tags=["Optimizing"], responses={200: schema_of(schemas.JobState)})
class CancelView(ApiView):
    required_permissions = {"POST": Permission.CALL}

    @extend_schema("cancel_job")
    def post(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Stop a job, and keep its best plan so far.

        A job that has already ended stays as it is.
        """
        return Response(schemas.state(ending.cancel(id, actor=request.user), request.user))


urlpatterns = [path("jobs", JobListView.as_view()), path("jobs/<uuid:id>/cancel", CancelView.as_view())]
