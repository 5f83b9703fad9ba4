from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from access.pages import person
from optimizer.actions import requiring
from optimizer.models import Requirement


@admin.register(Requirement)
class RequirementAdmin(admin.ModelAdmin[Requirement]):
    list_display = ["__str__", "approvals", "queue", "reason"]
    # Deleting several at once would pass by the audit log.
    actions = None

    def save_model(self, request: HttpRequest, obj: Requirement, form: Any, change: bool) -> None:
        requiring.require(obj, actor=person(request))

    def delete_model(self, request: HttpRequest, obj: Requirement) -> None:
        requiring.lift(obj, actor=person(request))
