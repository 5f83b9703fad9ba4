"""Listing jobs, and cancelling one."""

from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from access.api.replies import Reply, reply
from access.api.schemas import AFTER, schema_of
from access.api.views import ApiView
from access.paging import page
from access.roles import CALLERS
from optimizer.actions import ending
from optimizer.api import shapes
from optimizer.api.front import READERS
from optimizer.models import Job


@extend_schema(tags=["Optimizing"])
class JobsView(ApiView):
    roles = {"GET": READERS}

    @extend_schema("list_jobs", [AFTER], responses={200: schema_of(shapes.JobList)}, summary="List jobs, newest first")
    def get(self, request: Request) -> Reply:
        found = page(Job.objects.visible_to(self.caller).defer("progress"), self.call.query.get("after"))
        return reply(shapes.JobList([shapes.summary(job, self.caller) for job in found.items], found.next))


@extend_schema(tags=["Optimizing"], request=None, responses={200: schema_of(shapes.JobState)})
class CancelView(ApiView):
    roles = {"POST": CALLERS}

    @extend_schema(
        "cancel_job",
        summary="Stop a job, and keep its best plan so far",
        description="A job that has already ended stays as it is.",
    )
    def post(self, request: Request, id: UUID) -> Reply:
        return reply(shapes.state(ending.cancel(id, actor=self.caller), self.caller))


urlpatterns = [path("jobs", JobsView.as_view()), path("jobs/<uuid:id>/cancel", CancelView.as_view())]
