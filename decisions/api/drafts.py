"""The draft as a file: download, upload and preview."""

from typing import Annotated

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from msgspec.structs import replace
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

import dmn
from access.api.openapi import schema_of
from access.authorization import Permission
from access.refusals import Invalid, Stale, WrongMediaType
from access.rest.serializers import QueryParameter, QuerySerializer
from access.rest.views import AuthenticatedRequest
from decisions import files
from decisions.actions import drafts, uploads
from decisions.api.rulesets import IF_MATCH, Draft, RuleSetView, etag
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.proposal import MAX_QUESTIONS, Proposal
from dmn.compare import Comparison
from dmn.engine.zones import zone_named
from dmn.formats import sheets
from dmn.formats.sheets.questions import Question

_FILE = {"type": "string", "format": "binary"}
DOWNLOADS = {(200, media_type): _FILE for media_type in files.MEDIA_TYPES.values()}
_LAYOUT = {
    "type": "string",
    "description": "How to read a spreadsheet, and the `answers` to questions: JSON, like the `layout` of a preview.",
}
_UPLOADS = {
    **dict.fromkeys(files.READ_TYPES.values(), _FILE),
    "multipart/form-data": {"type": "object", "properties": {"file": _FILE, "layout": _LAYOUT}, "required": ["file"]},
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


class DownloadQuery(QuerySerializer):
    format = QueryParameter("The default is `dmn`.", enum=list(files.MEDIA_TYPES))


class UploadQuery(QuerySerializer):
    zone = QueryParameter(
        "The rule set's time zone, such as `Europe/Paris`. "
        "The default is the one that the file names, or else the draft's, or else UTC."
    )
    replace = QueryParameter(
        "With `true`, the file replaces the draft as it is: nothing is merged, and no earlier choice is used.",
        enum=["true", "false"],
    )

    def validate_zone(self, zone: str) -> str:
        with files.refusing():
            zone_named(zone)
        return zone

    def validate_replace(self, text: str) -> bool:
        if text not in ("true", "false"):
            raise Invalid.at("", "bad_values", "`replace` must be `true` or `false`.")
        return text == "true"


class UploadView(RuleSetView):
    parser_classes = [MultiPartParser]
    max_bytes = files.MAX_UPLOAD

    def proposal(self, file: files.File, layout: sheets.Layout | None, ruleset: RuleSet | None) -> Proposal:
        merge, zone = not self.validated_query.get("replace"), self.validated_query.get("zone", "")
        return Proposal(file, ruleset, layout, actor=self.request.user, merge=merge, recall=merge, zone=zone)

    def uploaded(self, request: AuthenticatedRequest) -> tuple[files.File, sheets.Layout | None]:
        media_type = request.content_type.partition(";")[0].strip().lower()
        if media_type.endswith(("/xml", "+xml")):
            return files.File(request.body, "model.dmn"), None
        for format, known in files.READ_TYPES.items():
            if media_type == known:
                return files.File(request.body, f"model.{format}"), None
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
    required_permissions = {"GET": Permission.READ_RULES, "PUT": Permission.EDIT_RULES}
    query_serializers = {"GET": DownloadQuery, "PUT": UploadQuery}

    @extend_schema("get_draft", responses=DOWNLOADS)
    def get(self, request: AuthenticatedRequest, slug: str) -> HttpResponse:
        """Download the draft."""
        ruleset = drafts.with_draft(self.get_object())
        response = exports.download(ruleset, ruleset.draft, slug, self.validated_query.get("format"))
        response["ETag"] = etag(ruleset)
        return response

    @extend_schema("put_draft", [IF_MATCH], request=_UPLOADS, responses={200: schema_of(Draft), 201: schema_of(Draft)})
    def put(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Upload a file as the draft.

        Creates the rule set if it is new. Further `file` parts are the models that the first imports. An export is
        merged with what the draft has gained since. A refusal with the code `question` lists `questions`, which the
        layout's `answers` settle.
        """
        uploaded, ruleset = self.uploaded(request), self.get_queryset().filter(slug=slug).first()
        if ruleset is None and "If-Match" in request.headers:
            raise Stale("draft_changed", f"There is no rule set `{slug}` for If-Match to match.")
        proposal = self.proposal(*uploaded, ruleset)
        try:
            ruleset = uploads.upload(proposal, slug, revision=self.revision)
        except Stale:
            # Somebody may have saved while the file was read. Under the lock that cannot happen again.
            with transaction.atomic():
                proposal = self.proposal(*uploaded, drafts.locked(self.get_object(), self.revision))
                ruleset = uploads.upload(proposal, slug)
        return self.draft_response(ruleset, 200 if proposal.ruleset else 201, proposal.assumptions)


class PreviewView(UploadView):
    required_permissions = {"POST": Permission.EDIT_RULES}
    query_serializers = {"POST": UploadQuery}
    slow = True

    @extend_schema("preview_draft", request=_UPLOADS, responses={200: schema_of(Preview)})
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """See what an upload would change.

        The rule set need not exist. Where it does, the reply's ETag is the draft's, for If-Match.
        """
        proposal = self.proposal(*self.uploaded(request), self.get_queryset().filter(slug=slug).first())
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
        return Response(preview, headers={"ETag": etag(proposal.ruleset)} if proposal.ruleset else None)
