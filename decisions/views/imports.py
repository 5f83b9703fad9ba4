"""Uploading a file from a page. It travels in the preview's form, so nothing is stored until the user confirms."""

import base64
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from msgspec.structs import replace

import dmn
from access.authorization import Permission
from access.pages.decorators import person, requires
from access.refusals import Invalid, Refusal
from decisions import files
from decisions.actions import lifecycle, uploads
from decisions.models import MAX_SLUG, RuleSet, digest_of, validate_slug
from decisions.uploads.staged_upload import StagedUpload
from decisions.views import layouts, questions
from dmn.document import decision_tables
from dmn.editing import with_origin
from dmn.formats import sheets

_MAX_PROBLEMS = 20


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = SeveralFiles({"accept": ",".join(f".{ending}" for ending in dmn.READ_FORMATS)})

    def clean(self, data: Any, initial: Any = None) -> files.File | None:
        clean = super().clean
        parts = [clean(part) for part in data] if data else clean(None)
        try:
            return files.file_of(parts) if parts else None
        except Refusal as refusal:
            raise forms.ValidationError(refusal.detail) from None


class ImportForm(forms.Form):
    """`seen` is the digest of the rules that the page showed, and `revision` the draft that it was compared with."""

    content = forms.CharField()
    filename = forms.CharField(max_length=255)
    seen = forms.CharField(required=False)
    revision = forms.IntegerField(required=False)
    name = forms.CharField(max_length=lifecycle.MAX_NAME, required=False)
    slug = forms.CharField(max_length=MAX_SLUG, required=False, validators=[validate_slug])
    zone = forms.CharField(required=False)
    replace = forms.BooleanField(required=False)

    def clean_content(self) -> bytes:
        try:
            return base64.b64decode(self.cleaned_data["content"], validate=True)
        except ValueError:
            raise forms.ValidationError("The file is damaged.") from None


class Upload(NamedTuple):
    """A file, and where it is to go: into a rule set's draft, or into a new one of this name, slug and zone."""

    file: files.File
    ruleset: RuleSet | None = None
    name: str = ""
    slug: str = ""
    zone: str = ""


class PreviewPage:
    """With no `layout`, it starts from the choices of the last upload."""

    def __init__(
        self, request: HttpRequest, upload: Upload, layout: sheets.Layout | None = None, *, merge: bool = True
    ) -> None:
        self.request, self.upload, self.merge = request, upload, merge
        self.staged = staged = StagedUpload(
            upload.file, upload.ruleset, layout, actor=person(request), merge=merge, recall=layout is None
        )
        if staged.draft and not upload.ruleset:
            staged.draft = files.with_zone(replace(staged.draft, name=upload.name), upload.zone)
        self.digest = self._digest(staged.draft) if staged.draft else ""

    def _digest(self, draft: dmn.Definitions) -> str:
        """Of all that the user's choices settle but names, which may be typed just before the click that saves."""
        chosen = [(one.id, one.answer) for one in self.staged.answered if one.choices]
        tables = [
            (
                (table.hit_policy, table.aggregation),
                [[column.type for column in side] for side in (table.inputs, table.outputs)],
                [(rule.when, rule.then, rule.reason) for rule in table.rules],
            )
            for _, table in decision_tables(draft)
        ]
        return digest_of(repr((self.merge, chosen, tables)))

    def render(self, notice: str = "") -> HttpResponse:
        upload, staged, reading = self.upload, self.staged, self.staged.reading
        excerpts = layouts.excerpts(reading, staged.layout) if staged.is_foreign_sheet else []
        names = [sheet.name for sheet in reading.sheets if sheet.name and sheet.rows]
        context: dict[str, Any] = {
            "upload": upload,
            "ruleset": staged.ruleset,
            "staged": staged,
            "content": base64.b64encode(self._content()).decode(),
            "digest": self.digest,
            "replaces": not self.merge,
            "notice": notice,
            "excerpts": excerpts,
            "lists_tables": bool(staged.layout.tables),
            "sheets": names,
            "unused": [name for name in names if all(one.layout.sheet != name for one in excerpts)] if excerpts else [],
            "comparison": staged.comparison,
            "problems": dmn.Model(staged.draft).problems[:_MAX_PROBLEMS] if staged.draft else [],
            **questions.shown(staged, self.request.POST),
            **layouts.CHOICES,
        }
        return render(self.request, "decisions/preview.html", context)

    def _content(self) -> bytes:
        """The form carries one file, so a model takes its imports along inside."""
        file, reading = self.upload.file, self.staged.reading
        with files.refusing():
            return dmn.write(with_origin(reading.model(), reading.origin)) if file.beside else file.content

    def save(self, revision: int | None) -> HttpResponse:
        ruleset = uploads.upload(self.staged, self.upload.slug, revision=revision or 0)
        if self.upload.ruleset:
            done = "The file's changes are in the draft." if self.staged.merges else "The file is now the draft."
            messages.success(self.request, done)
        return redirect(ruleset)


def start(request: HttpRequest, form: forms.Form, upload: Upload, revision: int | None = None) -> HttpResponse | None:
    """A DMN file is saved at once, unless it is to be merged. An unreadable file gives None, and a form's error."""
    try:
        preview = PreviewPage(request, upload)
    except Refusal as refusal:
        form.add_error("file", refusal.detail)
        return None
    if sheets.is_sheet(upload.file.name) or preview.staged.merges:
        return preview.render()
    return preview.save(revision)


@requires(Permission.EDIT_RULES, RuleSet.objects.find)
def confirm(request: HttpRequest, ruleset: RuleSet | None = None) -> HttpResponse:
    """Saves the rules that the page showed. If the choices or the draft have changed since, it is shown again."""
    if request.method != "POST":
        return redirect("files", ruleset.slug) if ruleset else redirect("new-ruleset")
    form = ImportForm(request.POST)
    if not form.is_valid():
        raise Invalid.at("", "bad_form", "The preview has lost its file. Upload it again.")
    data = form.cleaned_data
    upload = Upload(files.File(data["content"], data["filename"]), ruleset, data["name"], data["slug"], data["zone"])
    if "forget" in request.POST:
        return PreviewPage(request, upload, sheets.Layout(), merge=not data["replace"]).render()
    tables = layouts.stated_tables(request.POST, reshaped=questions.is_reshaped(request.POST))
    layout = sheets.Layout(tables=tables, answers=questions.answers(request.POST))
    preview = PreviewPage(request, upload, layout, merge=not data["replace"])
    if layouts.reads_nothing(request.POST):
        return preview.render("At least one table must be read, so all that were found are shown again.")
    if "save" not in request.POST or preview.staged.draft is None:
        return preview.render()
    if ruleset and data["revision"] != ruleset.revision:
        return preview.render(f"{ruleset.edited_by} has changed the draft meanwhile. Look at the changes again.")
    if data["seen"] != preview.digest:
        return preview.render("Your choices changed the rules. Look them over, and confirm again.")
    try:
        return preview.save(data["revision"])
    except Refusal as refusal:
        return preview.render(refusal.detail)
