"""A rule set's name, and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form, whole_number
from decisions.actions import lifecycle
from decisions.models import RuleSet


class RenameForm(forms.Form):
    name = forms.CharField(max_length=lifecycle.MAX_NAME)


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
def page(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    form = RenameForm(request.POST or None, initial={"name": ruleset.name})
    if form.is_valid():
        with refusal_to_form(form, "name"):
            ruleset = lifecycle.rename(ruleset, form.cleaned_data["name"], actor=person(request))
            messages.success(request, f"The rule set is called {ruleset}.")
            return redirect("ruleset-settings", ruleset.slug)
    context = {"ruleset": ruleset, "form": form, "obstacles": list(lifecycle.obstacles(ruleset))}
    return render(request, "decisions/settings.html", context)


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
@require_POST
def delete(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    ruleset = lifecycle.delete(ruleset, actor=person(request), revision=whole_number(request.POST, "revision") or 0)
    messages.success(request, f"The rule set {ruleset} is deleted.")
    return redirect("rulesets")
