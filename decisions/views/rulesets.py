"""The list of rule sets, a new one, and one rule set's files and settings."""

from django import forms
from django.contrib import messages
from django.db.models import Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form, search_text, whole_number
from access.pages.timezones import ZonedForm
from access.refusals import Conflict, Refusal
from decisions import files
from decisions.actions import drafts, lifecycle
from decisions.models import MAX_SLUG, RuleSet, Submission, validate_slug
from decisions.uploads import exports
from decisions.views import imports
from decisions.views.imports import FilesField, Upload


class NewForm(ZonedForm):
    name = forms.CharField(
        max_length=lifecycle.MAX_NAME, widget=forms.TextInput({"autofocus": True, "placeholder": "Travel expenses"})
    )
    file = FilesField(
        required=False,
        label="Start from a file",
        help_text="A spreadsheet (.xlsx, .xls, .ods or .csv), or a .dmn file from any tool. "
        "With none, you get an empty table to type or paste into.",
    )
    slug = forms.CharField(
        max_length=MAX_SLUG,
        required=False,
        validators=[validate_slug],
        label="Address",
        help_text="Agents call the rule set by this, so it never changes. Leave it empty to make it from the name.",
    )


class UploadForm(forms.Form):
    file = FilesField(
        help_text="A spreadsheet (.xlsx, .xls, .ods or .csv) gets a preview first. A .dmn file goes into the draft. "
        "Holds, guarantees and test cases stay, unless the file brings its own."
    )
    revision = forms.IntegerField(widget=forms.HiddenInput)


class RenameForm(forms.Form):
    name = forms.CharField(max_length=lifecycle.MAX_NAME)


@requires(Permission.READ_RULES)
def index(request: HttpRequest) -> HttpResponse:
    waiting = Prefetch("submissions", Submission.objects.filter(status__in=Submission.OPEN), to_attr="waiting")
    rows = RuleSet.objects.visible_to(person(request)).select_related("edited_by").prefetch_related(waiting)
    if words := search_text(request):
        rows = rows.filter(Q(name__icontains=words) | Q(slug__icontains=words))
    found = page(rows, request.GET.get("after"), order="slug")
    return render(request, "decisions/index.html", {"page": found, "words": words})


@requires(Permission.EDIT_RULES)
def new(request: HttpRequest) -> HttpResponse:
    form = NewForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        name, file, zone = (form.cleaned_data[field] for field in ("name", "file", "zone"))
        slug = form.cleaned_data["slug"] or slugify(name.replace("_", " "))[:MAX_SLUG].strip("-")
        try:
            if file is None:
                return redirect(drafts.create(slug, files.with_zone(drafts.starter(name), zone), actor=person(request)))
            # Said before the preview, so that nobody checks a sheet in vain.
            if not slug or RuleSet.objects.filter(slug=slug).exists():
                raise Conflict("slug_taken", f"Another rule set has the address `{slug}`. Choose another.")
            if response := imports.start(request, form, Upload(file, name=name, slug=slug, zone=zone)):
                return response
        except Refusal as refusal:
            form.add_error("slug", refusal.detail if slug else "Give an address, in the letters a to z.")
    return render(request, "decisions/new.html", {"form": form})


@requires(Permission.READ_RULES, RuleSet.objects.find, to_post=Permission.EDIT_RULES)
def draft_files(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None, initial={"revision": ruleset.revision})
    if form.is_valid():
        data = form.cleaned_data
        if response := imports.start(request, form, Upload(data["file"], ruleset), data["revision"]):
            return response
    return render(request, "decisions/files.html", {"ruleset": ruleset, "form": form})


@requires(Permission.READ_RULES, RuleSet.objects.find)
def download_draft(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    return exports.download(ruleset, ruleset.draft, ruleset.slug, request.GET.get("format"))


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
def settings(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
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
