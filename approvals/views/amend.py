"""The page on which an approver changes a request's facts, or its outcome."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from access.authorization import Permission
from access.pages.decorators import person, requires
from access.refusals import Invalid, Refusal
from access.templatetags.access import words
from approvals import differences, kinds
from approvals.actions import voting
from approvals.eligibility import eligibility_of
from approvals.models import Approval, Status
from approvals.views import return_url
from approvals.views.changes_form import ChangesForm, Part
from approvals.views.forms import comment_field


class AmendForm(ChangesForm):
    comment = comment_field()
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, approval: Approval) -> None:
        self.described = kinds.describe(approval)
        schemas = kinds.of(approval).amendment_schemas(approval)
        super().__init__(data, self.described.amendable, schemas, revision=approval.revision)
        self.fields["comment"].label = "Why"
        self.fields["comment"].help_text = f"This goes to {approval.collector}."

    def _is_of_outcome(self, name: str) -> bool:
        others = self.described.also_amendable
        return name not in self.described.facts and (name in others or (bool(others) and name.startswith("result.")))

    def label_of(self, name: str) -> str:
        return differences.label_of(name) if self._is_of_outcome(name) else words(name)

    @property
    def outcome_parts(self) -> list[Part]:
        return [part for name, part in self.named_parts.items() if self._is_of_outcome(name)]

    @property
    def fact_parts(self) -> list[Part]:
        return [part for name, part in self.named_parts.items() if not self._is_of_outcome(name)]


def _amended_meanwhile(request: HttpRequest, approval: Approval) -> None:
    last = approval.amendments.last()
    if last and last.by == person(request):
        messages.info(request, "You have amended this already. Check how it stands, and amend it again if need be.")
    else:
        messages.warning(request, "Somebody amended this while you were at it, so your changes were not made.")


@requires(Permission.APPROVE, Approval.objects.find)
@never_cache
def amend(request: HttpRequest, approval: Approval) -> HttpResponse:
    me = person(request)
    page = f"{approval.get_absolute_url()}{return_url.query_for(return_url.list_url(request))}"
    if request.POST and request.POST.get("revision") != str(approval.revision):
        _amended_meanwhile(request, approval)
        return redirect(page)
    if approval.state != Status.PENDING:
        messages.warning(request, f"This request is {approval.state}, so it cannot be amended.")
        return redirect(page)
    if barred := eligibility_of(approval, me).refusal:
        raise barred
    if not kinds.of(approval).amendable:
        raise Invalid("not_amendable", "This kind of request cannot be amended. Approve it or reject it.")
    form = AmendForm(request.POST or None, approval)
    if form.is_valid():
        comment, revision = form.cleaned_data["comment"], form.cleaned_data["revision"]
        try:
            voting.amend(approval.pk, actor=me, changes=form.changes, comment=comment, revision=revision)
        except Refusal as refusal:
            if refusal.code == "amended":
                _amended_meanwhile(request, approval)
                return redirect(page)
            form.add_refusal(refusal)
        else:
            messages.success(request, "Amended. Check the new outcome: it still has to be approved.")
            return redirect(page)
    return render(request, "approvals/amend.html", {"approval": approval, "form": form, "page": page})
