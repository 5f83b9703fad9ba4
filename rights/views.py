from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from access.authorization import Permission
from access.pages.decorators import person, requires
from access.refusals import Refusal
from approvals.views.changes_form import ChangesForm
from decisions import amendments
from decisions.compiled import version_model
from decisions.models import Record
from decisions.records.final_outcome import final_outcomes
from rights import reviews
from rights.explanations import explain


class ReviewForm(ChangesForm):
    observations = forms.CharField(
        max_length=reviews.MAX_OBSERVATIONS, required=False, widget=forms.Textarea({"rows": 4})
    )


@requires(Permission.READ_ALL_CALLS, Record.objects.find)
def explanation(request: HttpRequest, record: Record) -> HttpResponse:
    context = {"record": record, "explanation": explain(record, person(request))}
    return render(request, "rights/explanation.html", context)


@requires(Permission.REQUEST_ANY_REVIEW, Record.objects.find)
def review(request: HttpRequest, record: Record) -> HttpResponse:
    me = person(request)
    [final] = final_outcomes([record], me)
    if not request.POST and (refusal := reviews.obstacle(final)):
        raise refusal
    model = version_model(record.ruleset.version(final.last.version))
    schemas = amendments.schemas(model, None)
    facts = {fact.name: schemas[fact.name] for fact in model.signature().facts}
    form = ReviewForm(request.POST or None, final.last.facts, facts)
    if form.is_valid():
        observations, corrected = form.cleaned_data["observations"], form.changes
        try:
            open_review = reviews.prepare_review(record, actor=me, observations=observations, corrected_facts=corrected)
            open_review()
        except Refusal as error:
            form.add_refusal(error)
        else:
            messages.success(request, "The review waits in the queue. Its result will show here.")
            return redirect("explanation", record.pk)
    return render(request, "rights/review.html", {"record": record, "form": form})


urlpatterns = [
    path("records/<uuid:id>/explanation/", explanation, name="explanation"),
    path("records/<uuid:id>/review/", review, name="ask-for-review"),
]
