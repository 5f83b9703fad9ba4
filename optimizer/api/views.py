"""Listing jobs, and cancelling one."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.authorization import Permission
from access.db.pagination import page
from optimizer.actions import ending
from optimizer.api import schemas
from optimizer.models import Job


@extend_schema(tags=["Optimizing"])
class JobsView(ApiView):
    permissions = {"GET": Permission.READ_OWN_JOBS}

    @extend_schema("list_jobs", [AFTER], responses={200: schema_of(schemas.JobList)}, summary="List jobs, newest first")
    def get(self, request: Request) -> Reply:
        found = page(Job.objects.visible_to(self.caller).defer("progress"), self.call.query.get("after"))
        return reply(schemas.JobList([schemas.summary(job, self.caller) for job in found.items], found.next))


@extend_schema(tags=["Optimizing"], request=None, responses={200: schema_of(schemas.JobState)})
class CancelView(ApiView):
    permissions = {"POST": Permission.CALL}

    @extend_schema(
        "cancel_job",
        summary="Stop a job, and keep its best plan so far",
        description="A job that has already ended stays as it is.",
    )
    def post(self, request: Request, id: UUID) -> Reply:
        return reply(schemas.state(ending.cancel(id, actor=self.caller), self.caller))


urlpatterns = [path("jobs", JobsView.as_view()), path("jobs/<uuid:id>/cancel", CancelView.as_view())]
