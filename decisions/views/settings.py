"""A rule set's name, and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.pages.common import person, requires
from access.refusals import Invalid
from decisions.actions import naming
from decisions.models import RuleSet


class RenameForm(forms.Form):
    name = forms.CharField(max_length=naming.MAX_NAME)


class DeleteForm(forms.Form):
    revision = forms.IntegerField()


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
def page(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    form = RenameForm(request.POST or None, initial={"name": ruleset.name})
    if form.is_valid():
        try:
            ruleset = naming.rename(ruleset, form.cleaned_data["name"], actor=person(request))
        except Invalid as refusal:
            form.add_error("name", refusal.detail)
        else:
            messages.success(request, f"The rule set is called {ruleset}.")
            return redirect("ruleset-settings", ruleset.slug)
    context = {"ruleset": ruleset, "form": form, "obstacles": list(naming.obstacles(ruleset))}
    return render(request, "decisions/settings.html", context)


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
@require_POST
def delete(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    form = DeleteForm(request.POST)
    revision = form.cleaned_data["revision"] if form.is_valid() else 0
    ruleset = naming.delete(ruleset, actor=person(request), revision=revision)
    messages.success(request, f"The rule set {ruleset} is deleted.")
    return redirect("rulesets")
