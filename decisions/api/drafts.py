"""The draft as a file: download, upload and preview."""

from typing import Annotated

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from msgspec.structs import replace
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

import dmn
from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.authorization import Permission
from access.refusals import Invalid, Stale, WrongMediaType
from decisions import files
from decisions.actions import drafts, uploads
from decisions.api.rulesets import FILE, IF_MATCH, Draft, RuleSetView
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.proposal import MAX_QUESTIONS, Proposal
from dmn.compare import Comparison
from dmn.engine.zones import zone_named
from dmn.formats import sheets
from dmn.formats.sheets.questions import Question

FORMAT = OpenApiParameter("format", enum=list(files.MEDIA_TYPES), description="The default is `dmn`.")
ZONE = OpenApiParameter(
    "zone",
    description="The rule set's time zone, such as `Europe/Paris`. "
    "The default is the one that the file names, or else the draft's, or else UTC.",
)
REPLACE = OpenApiParameter(
    "replace",
    enum=["true", "false"],
    description="With `true`, the file replaces the draft as it is: nothing is merged, and no earlier choice is used.",
)
DOWNLOADS = {(200, media_type): FILE for media_type in files.MEDIA_TYPES.values()}
_LAYOUT = {
    "type": "string",
    "description": "How to read a spreadsheet, and the `answers` to questions: JSON, like the `layout` of a preview.",
}
_UPLOADS = {
    **dict.fromkeys(files.READ_TYPES.values(), FILE),
    "multipart/form-data": {"type": "object", "properties": {"file": FILE, "layout": _LAYOUT}, "required": ["file"]},
}


class Preview(Struct):
    """What an upload would do. Nothing is saved."""

    errors: Annotated[list[str], Meta(description="Why the upload would be refused.")]
    questions: Annotated[list[Question], Meta(description="What the layout's `answers` must settle first.")]
    answered: Annotated[list[Question], Meta(description="The other questions, each with its `answer`.")]
    assumptions: list[str]
    layout: Annotated[sheets.Layout | None, Meta(description="How the file is read. Change it, and send it back.")]
    problems: list[dmn.Problem]
    changes: Comparison | None


class UploadView(RuleSetView):
    parser_classes = [MultiPartParser]
    max_body = files.MAX_UPLOAD

    def proposal(self, file: files.File, layout: sheets.Layout | None, ruleset: RuleSet | None) -> Proposal:
        zone, replaces = self.call.query.get("zone", ""), self.call.query.get("replace", "false")
        with files.refusing():
            zone_named(zone)
        if replaces not in ("true", "false"):
            raise Invalid.at("", "bad_values", "`replace` must be `true` or `false`.")
        merge = replaces == "false"
        return Proposal(file, ruleset, layout, actor=self.caller, merge=merge, recall=merge, zone=zone)

    def sent(self, request: Request) -> tuple[files.File, sheets.Layout | None]:
        media_type = request.content_type.partition(";")[0].strip().lower()
        if media_type.endswith(("/xml", "+xml")):
            return files.File(self.call.body, "model.dmn"), None
        for format, known in files.READ_TYPES.items():
            if media_type == known:
                return files.File(self.call.body, f"model.{format}"), None
        if media_type != "multipart/form-data":
            raise WrongMediaType(
                "media_type", "Send a DMN file as application/xml, or a file as the multipart field `file`."
            )
        if not (parts := request.FILES.getlist("file")):
            raise Invalid.at("/file", "no_file", "The form has no part `file`.")
        text = b"".join(part.read() for part in request.FILES.getlist("layout")) or request.POST.get("layout")
        with files.refusing("/layout"):
            return files.file_of(parts), sheets.decode_layout(text) if text else None


class DraftView(UploadView):
    permissions = {"GET": Permission.READ_RULES, "PUT": Permission.EDIT_RULES}

    @extend_schema("get_draft", [FORMAT], responses=DOWNLOADS, summary="Download the draft")
    def get(self, request: Request, slug: str) -> HttpResponse:
        ruleset = RuleSet.objects.defer(None).get(pk=drafts.find(slug).pk)
        response = exports.download(ruleset, ruleset.draft, slug, self.call.query.get("format"))
        response["ETag"] = f'"{ruleset.revision}"'
        return response

    @extend_schema(
        "put_draft",
        [IF_MATCH, ZONE, REPLACE],
        request=_UPLOADS,
        responses={200: schema_of(Draft), 201: schema_of(Draft)},
        summary="Upload a file as the draft",
        description="Creates the rule set if it is new. Further `file` parts are the models that the first imports. "
        "An export is merged with what the draft has gained since. A refusal with the code `question` lists "
        "`questions`, which the layout's `answers` settle.",
    )
    def put(self, request: Request, slug: str) -> Reply:
        sent, ruleset = self.sent(request), RuleSet.objects.filter(slug=slug).first()
        if ruleset is None and "If-Match" in request.headers:
            raise Stale("draft_changed", f"There is no rule set `{slug}` for If-Match to match.")
        proposal = self.proposal(*sent, ruleset)
        try:
            ruleset = uploads.upload(proposal, slug, revision=self.revision)
        except Stale:
            # Somebody may have saved while the file was read. Under the lock that cannot happen again.
            with transaction.atomic():
                proposal = self.proposal(*sent, drafts.locked(drafts.find(slug), self.revision))
                ruleset = uploads.upload(proposal, slug)
        return self.saved(ruleset, 200 if proposal.ruleset else 201, proposal.assumptions)


class PreviewView(UploadView):
    permissions = {"POST": Permission.EDIT_RULES}
    slow = True

    @extend_schema(
        "preview_draft",
        [ZONE, REPLACE],
        request=_UPLOADS,
        responses={200: schema_of(Preview)},
        summary="See what an upload would change",
        description="The rule set need not exist. Where it does, the reply's ETag is the draft's, for If-Match.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        proposal = self.proposal(*self.sent(request), RuleSet.objects.filter(slug=slug).first())
        reading, questions = proposal.reading, proposal.questions[:MAX_QUESTIONS]
        # A stated column is not asked about, so the reading's own tables are given only once nothing is open.
        layout = proposal.layout if reading.questions else replace(proposal.layout, tables=reading.tables)
        preview = Preview(
            errors=[*map(str, proposal.errors or questions)],
            questions=questions,
            answered=proposal.answered[:MAX_QUESTIONS],
            assumptions=proposal.assumptions,
            layout=layout if questions or layout.tables or layout.answers else None,
            problems=dmn.Model(proposal.draft).problems if proposal.draft else [],
            changes=proposal.comparison,
        )
        return reply(preview, 200, ETag=f'"{proposal.ruleset.revision}"') if proposal.ruleset else reply(preview)
