from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse

from access.authorization import Permission, holders_of, is_allowed
from access.models import Account
from access.pages.decorators import person
from approvals.actions.queues import save_queue
from approvals.durations import WordedDurationField
from approvals.models import Queue
from approvals.staffing import Roster, understaffed_holds


class MembersField(forms.ModelMultipleChoiceField[Account]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Account) -> str:
        """With the reason why they cannot approve at present, if so."""
        why = "not an approver" if obj.is_active else "switched off"
        return str(obj) if is_allowed(obj, Permission.APPROVE) else f"{obj} ({why})"


class QueueForm(forms.ModelForm[Queue]):
    members = MembersField(Account.objects.none())
    remind_after = WordedDurationField(
        required=False, initial=Queue.REMIND_AFTER, help_text="How often to remind them. Leave it empty for never."
    )
    escalate_after = WordedDurationField(required=False)

    class Meta:
        model = Queue
        fields = ["name", "members", "remind_after", "escalate_after", "escalate_to"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        approvers = [account.pk for account in holders_of(Permission.APPROVE, Account.objects.all())]
        members: Any = self.fields["members"]
        if self.instance.name == Queue.DEFAULT:
            members.disabled, members.required = True, False
            members.help_text = "Every approver belongs to the default queue."
            self.initial["members"] = offered = approvers
        else:
            # Those who cannot approve at present are offered too, or saving would drop them.
            offered = [*approvers, *(each.pk for each in self.initial.get("members", ()))]
        members.queryset = Account.objects.filter(pk__in=offered).order_by("username")


@admin.register(Queue)
class QueueAdmin(admin.ModelAdmin[Queue]):
    """Published holds know a queue by its name, so it is neither renamed nor deleted."""

    form = QueueForm
    list_display = ["name", "can_approve"]

    @admin.display(description="people who can approve")
    def can_approve(self, queue: Queue) -> int:
        return len(Roster().approvers(queue.pk))

    def get_readonly_fields(self, request: HttpRequest, obj: Queue | None = None) -> list[str]:
        return ["name"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Queue | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        _warn_of_shortfalls(request)
        return super().changelist_view(request, extra_context)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if queue := kwargs.get("obj"):
            _warn_of_shortfalls(request, queue)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Queue, form: QueueForm, change: bool) -> None:
        save_queue(obj, form.cleaned_data["members"], actor=person(request))

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """The action has saved the members."""


def _warn_of_shortfalls(request: HttpRequest, queue: Queue | None = None) -> None:
    for hold, why in understaffed_holds():
        if queue is None or queue.name == (hold.hold_reason.queue or Queue.DEFAULT):
            messages.warning(request, f"{hold.what} can never be met. {why.replace('`', '')}")
