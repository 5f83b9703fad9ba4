from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from access.models import Account
from access.pages import person
from access.roles import Role
from approvals.actions.queues import save_queue
from approvals.models import Queue


class QueueForm(forms.ModelForm[Queue]):
    class Meta:
        model = Queue
        fields = ["name", "members", "remind_after", "escalate_after", "escalate_to"]
        widgets = {"members": forms.CheckboxSelectMultiple}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        approvers = [account.pk for account in Account.objects.all() if account.may(Role.APPROVER)]
        self.fields["members"].queryset = Account.objects.filter(pk__in=approvers)  # type: ignore[attr-defined]
        if self.instance.name == Queue.DEFAULT:
            self.fields["members"].disabled = True
            self.initial["members"] = approvers
            self.fields["members"].help_text = "Every approver belongs to the default queue."
        else:
            self.fields["members"].required = True


@admin.register(Queue)
class QueueAdmin(admin.ModelAdmin[Queue]):
    """Published holds know a queue by its name, so it is neither renamed nor deleted."""

    form = QueueForm

    def get_readonly_fields(self, request: HttpRequest, obj: Queue | None = None) -> list[str]:
        return ["name"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Queue | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Queue, form: QueueForm, change: bool) -> None:
        save_queue(obj, form.cleaned_data["members"], actor=person(request))
