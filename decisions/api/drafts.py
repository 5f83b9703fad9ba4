"""The draft: its download, upload and preview as a file, and its holds and guarantees."""

from collections.abc import Sequence
from typing import Annotated, Any

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from msgspec.structs import replace
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

import dmn
from access.authorization import Permission
from access.refusals import Invalid, Refusal, Stale, WrongMediaType
from access.rest.serializers import QueryParameter, QuerySerializer, StrictSerializer
from access.rest.views import AuthenticatedRequest
from decisions import checks, files
from decisions.actions import drafts, uploads
from decisions.api.rulesets import IF_MATCH, BaseRuleSetViewSet, Summary, etag
from decisions.compiled import draft_model
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.staged_upload import MAX_QUESTIONS, StagedUpload
from dmn.compare import Comparison
from dmn.document import Guarantee, Hold
from dmn.formats import sheets
from dmn.formats.sheets import Question

# Holds, or guarantees, in one request.
MAX_CONDITIONS = 1000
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


class Draft(Summary):
    """The draft is saved. Problems whose severity is `error` block publishing."""

    problems: list[dmn.Problem]
    assumptions: Annotated[list[str], Meta(description="What was assumed in reading a spreadsheet.")]


class Preview(Struct):
    """What an upload would do. Nothing is saved."""

    errors: Annotated[list[str], Meta(description="Why the upload would be refused.")]
    questions: Annotated[list[Question], Meta(description="What the layout's `answers` must settle first.")]
    answered: Annotated[list[Question], Meta(description="The other questions, each with its `answer`.")]
    assumptions: list[str]
    layout: Annotated[sheets.Layout | None, Meta(description="How the file is read. Change it, and send it back.")]
    problems: list[dmn.Problem]
    changes: Comparison | None


class HoldSerializer(StrictSerializer):
    when = serializers.CharField(help_text="A FEEL condition on the facts and `result`.")
    reason = serializers.CharField(required=False, allow_blank=True)
    approvals = serializers.IntegerField(required=False, min_value=1, max_value=dmn.MAX_APPROVALS)
    expires_in = serializers.CharField(required=False, help_text="An ISO 8601 duration. The default is P1D.")
    queue = serializers.CharField(required=False, allow_blank=True)


class GuaranteeSerializer(StrictSerializer):
    name = serializers.CharField(required=False, allow_blank=True)
    when = serializers.CharField()
    then = serializers.CharField()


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
            dmn.zone_named(zone)
        return zone

    def validate_replace(self, text: str) -> bool:
        if text not in ("true", "false"):
            raise Invalid.at("", "bad_values", "`replace` must be `true` or `false`.")
        return text == "true"


def _draft_response(ruleset: RuleSet, status: int = 200, assumptions: Sequence[str] = ()) -> Response:
    draft = Draft.of(ruleset, checks.problems(draft_model(ruleset)), list(assumptions))
    return Response(draft, status, headers={"ETag": etag(ruleset)})


class DraftViewSet(BaseRuleSetViewSet):
    required_permissions = {"GET": Permission.READ_RULES, "PUT": Permission.EDIT_RULES, "POST": Permission.EDIT_RULES}
    query_serializers = {"draft": DownloadQuery, "upload": UploadQuery, "preview": UploadQuery}
    parser_classes = [MultiPartParser]
    max_bytes = files.MAX_UPLOAD

    @extend_schema("get_draft", responses=DOWNLOADS)
    @action(["get"], detail=True)
    def draft(self, request: AuthenticatedRequest, slug: str) -> HttpResponse:
        """Download the draft."""
        ruleset = drafts.with_draft(self.get_object())
        response = exports.download(ruleset, ruleset.draft, slug, self.validated_query.get("format"))
        response["ETag"] = etag(ruleset)
        return response

    @extend_schema("put_draft", [IF_MATCH], request=_UPLOADS, responses={200: Draft, 201: Draft})
    @draft.mapping.put
    def upload(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Upload a file as the draft.

        Creates the rule set if it is new. Further `file` parts are the models that the first imports. An export is
        merged with what the draft has gained since. A refusal with the code `question` lists `questions`, which the
        layout's `answers` settle.
        """
        uploaded, ruleset = self._uploaded(request), self.get_queryset().filter(slug=slug).first()
        if ruleset is None and "If-Match" in request.headers:
            raise Stale("draft_changed", f"There is no rule set `{slug}` for If-Match to match.")
        staged = self._stage(*uploaded, ruleset)
        try:
            ruleset = uploads.upload(staged, slug, revision=self.revision)
        except Stale:
            # Somebody may have saved while the file was read. Under the lock that cannot happen again.
            with transaction.atomic():
                staged = self._stage(*uploaded, drafts.locked(self.get_object(), self.revision))
                ruleset = uploads.upload(staged, slug)
        return _draft_response(ruleset, 200 if staged.ruleset else 201, staged.assumptions)

    @extend_schema("preview_draft", request=_UPLOADS, responses={200: Preview})
    @action(["post"], detail=True, url_path="draft/preview", slow=True)
    def preview(self, request: AuthenticatedRequest, slug: str) -> Response:
        """See what an upload would change.

        The rule set need not exist. Where it does, the reply's ETag is the draft's, for If-Match.
        """
        staged = self._stage(*self._uploaded(request), self.get_queryset().filter(slug=slug).first())
        reading, questions = staged.reading, staged.questions[:MAX_QUESTIONS]
        # A stated column is not asked about, so the reading's own tables are given only once nothing is open.
        layout = staged.layout if reading.questions else replace(staged.layout, tables=reading.tables)
        preview = Preview(
            errors=[*map(str, staged.errors or questions)],
            questions=questions,
            answered=staged.answered[:MAX_QUESTIONS],
            assumptions=staged.assumptions,
            layout=layout if questions or layout.tables or layout.answers else None,
            problems=dmn.Model(staged.draft).problems if staged.draft else [],
            changes=staged.comparison,
        )
        return Response(preview, headers={"ETag": etag(staged.ruleset)} if staged.ruleset else None)

    def _stage(self, file: files.File, layout: sheets.Layout | None, ruleset: RuleSet | None) -> StagedUpload:
        merge, zone = not self.validated_query.get("replace"), self.validated_query.get("zone", "")
        return StagedUpload(file, ruleset, layout, actor=self.request.user, merge=merge, recall=merge, zone=zone)

    def _uploaded(self, request: AuthenticatedRequest) -> tuple[files.File, sheets.Layout | None]:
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


class ConditionsViewSet(BaseRuleSetViewSet):
    required_permissions = {"PUT": Permission.EDIT_RULES}
    max_items = {"": MAX_CONDITIONS}

    @extend_schema("put_holds", [IF_MATCH], responses={200: Draft})
    @action(["put"], detail=True, url_path="draft/holds", serializer_class=HoldSerializer)
    def holds(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Set the draft's holds."""
        return self._replace(holds=[Hold(**each) for each in self.validated_data])

    @extend_schema("put_guarantees", [IF_MATCH], responses={200: Draft})
    @action(["put"], detail=True, url_path="draft/guarantees", serializer_class=GuaranteeSerializer)
    def guarantees(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Set the draft's guarantees."""
        return self._replace(guarantees=[Guarantee(**each) for each in self.validated_data])

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        if "data" in kwargs and not self.request.body.strip():
            # DRF would take an empty form for an empty list, and so remove every item.
            raise Refusal("bad_json", "The body is empty. Send a JSON object.")
        return super().get_serializer(*args, many=True, **kwargs)

    def _replace(self, **lists: Any) -> Response:
        ruleset = drafts.change_draft(self.get_object(), actor=self.request.user, revision=self.revision, **lists)
        return _draft_response(ruleset)
