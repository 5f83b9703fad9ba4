"""Publishing, and the history of versions."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from access.pages import person, requires
from access.paging import page
from access.refusals import Refusal
from access.roles import RULE_READERS, Role
from decisions import checks, files
from decisions.actions import drafts, publishing
from decisions.compiled import draft_model


class PublishForm(forms.Form):
    note = forms.CharField(
        max_length=publishing.MAX_NOTE,
        widget=forms.Textarea({"rows": 2, "autofocus": True}),
        help_text="What changed, and why. It stays with the version.",
    )
    confirm_holds = forms.BooleanField(required=False)
    revision = forms.IntegerField()


@requires(Role.PUBLISHER)
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    ruleset = drafts.find(slug)
    form = PublishForm(request.POST or None)
    if form.is_valid():
        try:
            version = publishing.publish(ruleset, actor=person(request), **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
        else:
            messages.success(request, f"Version {version.number} is live. It answers from the next call on.")
            return redirect("versions", slug)
    model = draft_model(ruleset)
    problems = checks.problems(model)
    context = {
        "ruleset": ruleset,
        "form": form,
        "errors": [problem for problem in problems if problem.severity == "error"],
        "warnings": [problem for problem in problems if problem.severity == "warning"],
        "lost": checks.lost_safeguards(ruleset, model.definitions),
    }
    return render(request, "decisions/publish.html", context)


@requires(*RULE_READERS)
def history(request: HttpRequest, slug: str) -> HttpResponse:
    ruleset = drafts.find(slug)
    rows = ruleset.versions.select_related("published_by").defer("content", "signature")
    found = page(rows, request.GET.get("after"), order="-number")
    return render(request, "decisions/versions.html", {"ruleset": ruleset, "page": found})


@requires(*RULE_READERS)
def download(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    version = get_object_or_404(drafts.find(slug).versions, number=number)
    return files.download(version.content, f"{slug}-{number}")
