"""Reading versions over the API."""

from datetime import datetime

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework.request import Request

from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.authorization import Permission
from access.db.pagination import page
from decisions.actions import drafts
from decisions.api.drafts import DOWNLOADS, FORMAT
from decisions.api.rulesets import RuleSetView
from decisions.api.submissions import Breaking, Change, changes
from decisions.authorship import version_editors
from decisions.publish_report import between
from decisions.uploads import exports
from dmn.compare import Comparison

OLD_AND_NEW = [
    OpenApiParameter("old", description="A version's number. Left out, it is the one before `new`."),
    OpenApiParameter("new", description="A version's number. Left out, it is the draft."),
]


class VersionState(Struct):
    version: int
    live: bool
    note: str
    digest: str
    restores: int | None
    edited_by: list[str]
    published_by: str
    published_at: datetime


class VersionList(Struct):
    items: list[VersionState]
    next: str | None


class Compared(Struct):
    summary: str
    breaking_changes: Breaking
    comparison: Comparison
    changes: list[Change]


class ListView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema("list_versions", [AFTER], responses={200: schema_of(VersionList)}, summary="List the versions")
    def get(self, request: Request, slug: str) -> Reply:
        ruleset = drafts.find(slug)
        rows = ruleset.versions.select_related("published_by").defer("content", "signature")
        found = page(rows, self.call.query.get("after"), order="-number")
        items = [
            VersionState(
                version=each.number,
                live=each.pk == ruleset.live_id,
                note=each.note,
                digest=each.digest,
                restores=each.restores,
                edited_by=version_editors(each),
                published_by=str(each.published_by),
                published_at=each.published_at,
            )
            for each in found.items
        ]
        return reply(VersionList(items, found.next))


class FileView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema("get_version", [FORMAT], responses=DOWNLOADS, summary="Download a version")
    def get(self, request: Request, slug: str, number: int) -> HttpResponse:
        ruleset = drafts.find(slug)
        content = ruleset.version(number).content
        return exports.download(ruleset, content, f"{slug}-{number}", self.call.query.get("format"))


class ComparisonView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema(
        "compare_versions",
        OLD_AND_NEW,
        responses={200: schema_of(Compared)},
        summary="Compare two versions cell by cell",
    )
    def get(self, request: Request, slug: str) -> Reply:
        briefing = between(drafts.find(slug), self.call.query.get("old", ""), self.call.query.get("new", ""))
        return reply(Compared(briefing.comparison.summary, briefing.breaking, briefing.comparison, changes(briefing)))
