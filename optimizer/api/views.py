"""Listing jobs, and cancelling one."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.rest.pagination import page_schema
from access.rest.views import ApiViewSet, AuthenticatedRequest
from optimizer.actions import ending
from optimizer.api import schemas
from optimizer.models import Job


@extend_schema(tags=["Optimizing"])
class JobViewSet(ApiViewSet):
    required_permissions = {"GET": Permission.READ_OWN_JOBS, "POST": Permission.CALL}

    @extend_schema("list_jobs", responses={200: page_schema("JobList", schemas.JobSummary)})
    def list(self, request: AuthenticatedRequest) -> Response:
        """List jobs, newest first."""
        page = self.paginate_queryset(Job.objects.visible_to(request.user).defer("progress"))
        return self.get_paginated_response([schemas.summary(job, request.user) for job in page])

    @extend_schema("cancel_job", responses={200: schemas.JobState})
    @action(["post"], detail=True)
    def cancel(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Stop a job, and keep its best plan so far.

        A job that has already ended stays as it is.
        """
        return Response(schemas.state(ending.cancel(id, actor=request.user), request.user))
