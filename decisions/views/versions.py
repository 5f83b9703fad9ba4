"""A rule set's history, the comparison of any two versions, and how it is published."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from msgspec.structs import replace

import dmn
from access.authorization import Permission
from access.db.pagination import page
from access.pages.decorators import person, requires
from access.pages.forms import whole_number
from decisions.actions import drafts, four_eyes, publishing
from decisions.authorship import version_editors
from decisions.models import RuleSet, Submission
from decisions.publish_report import between
from decisions.uploads import exports

LISTED_SUBMISSIONS = 10


@requires(Permission.READ_RULES, RuleSet.objects.find)
def history(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    rows = ruleset.versions.select_related("published_by").defer("content", "signature")
    found = page(rows, request.GET.get("after"), order="-number")
    sources = {each.version: each for each in ruleset.submissions.filter(version__in=[v.number for v in found.items])}
    closed = ruleset.submissions.exclude(status__in=[*Submission.OPEN, Submission.Status.PUBLISHED])
    context = {
        "ruleset": ruleset,
        "page": found,
        "rows": [(version, sources.get(version.number), version_editors(version)) for version in found.items],
        "submissions": [*ruleset.open_submissions, *closed.order_by("-id")[:LISTED_SUBMISSIONS]],
    }
    return render(request, "decisions/versions.html", context)


@requires(Permission.READ_RULES, RuleSet.objects.find)
def comparison(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    new = request.GET.get("new", "")
    report = between(ruleset, request.GET.get("old", ""), new)
    context = {
        "ruleset": ruleset,
        "report": report,
        "new": None if new in ("", "draft") else ruleset.version(new),
        "numbers": ruleset.versions.order_by("-number").values_list("number", flat=True),
    }
    return render(request, "decisions/compare.html", context)


@requires(Permission.READ_RULES, RuleSet.objects.find)
def download(request: HttpRequest, ruleset: RuleSet, number: int) -> HttpResponse:
    name = f"{ruleset.slug}-{number}"
    return exports.download(ruleset, ruleset.version(number).content, name, request.GET.get("format"))


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
@require_POST
def copy_to_draft(request: HttpRequest, ruleset: RuleSet, number: int) -> HttpResponse:
    # Going back to older rules is no reason to take back a new name.
    content = replace(dmn.decode(ruleset.version(number).content), name=dmn.decode(ruleset.draft).name)
    drafts.save_draft(ruleset, content, actor=person(request), revision=whole_number(request.POST, "revision") or 0)
    messages.success(request, f"The draft is now the same as version {number}.")
    return redirect(ruleset)


@requires(Permission.SUBMIT_RULES, RuleSet.objects.find)
@require_POST
def two_people(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    four_eyes.set_two_people(ruleset, request.POST.get("required") != "no", actor=person(request))
    return redirect("versions", ruleset.slug)


@requires(Permission.PUBLISH_RULES, RuleSet.objects.find)
@require_POST
def retire(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    if publishing.retire(ruleset, actor=person(request)):
        messages.warning(request, "It is retired, and its schedule is cancelled.")
    return redirect("versions", ruleset.slug)
