from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from access.pages.decorators import person
from approvals.durations import WordedDurationField
from approvals.kinds import HoldReason
from approvals.staffing import Roster
from optimizer.actions import requirements
from optimizer.models import Requirement


class RequirementForm(forms.ModelForm[Requirement]):
    expires_in = WordedDurationField(initial=timedelta(days=1), help_text="How long they have.")

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        if data.get("queue") and not self.errors:
            hold_reason = HoldReason("", data["approvals"], data["queue"].hold_name, data["expires_in"])
            if hold_reason.queue and (why := Roster().shortfall(hold_reason)):
                self.add_error("approvals", f"This hold can never be met. {why}")


@admin.register(Requirement)
class RequirementAdmin(admin.ModelAdmin[Requirement]):
    form = RequirementForm
    list_display = ["__str__", "approvals", "queue", "reason"]
    # Deleting several at once would pass by the audit log.
    actions = None

    def save_model(self, request: HttpRequest, obj: Requirement, form: Any, change: bool) -> None:
        requirements.require(obj, actor=person(request))

    def delete_model(self, request: HttpRequest, obj: Requirement) -> None:
        requirements.lift(obj, actor=person(request))
