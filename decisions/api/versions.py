"""Reading versions over the API."""

from datetime import datetime

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.rest.pagination import page_schema
from access.rest.serializers import PageQuery, QueryParameter, QuerySerializer
from access.rest.views import AuthenticatedRequest
from decisions.api.drafts import DOWNLOADS, DownloadQuery
from decisions.api.rulesets import BaseRuleSetViewSet
from decisions.api.submissions import Breaking, Change, changes
from decisions.authorship import version_editors
from decisions.publish_report import between
from decisions.uploads import exports
from dmn.compare import Comparison


class VersionState(Struct):
    version: int
    live: bool
    note: str
    digest: str
    restores: int | None
    edited_by: list[str]
    published_by: str
    published_at: datetime


class Compared(Struct):
    summary: str
    breaking_changes: Breaking
    comparison: Comparison
    changes: list[Change]


class ComparisonQuery(QuerySerializer):
    old = QueryParameter("A version's number. Left out, it is the one before `new`.")
    new = QueryParameter("A version's number. Left out, it is the draft.")


class VersionViewSet(BaseRuleSetViewSet):
    required_permissions = {"GET": Permission.READ_RULES}
    query_serializers = {"versions": PageQuery, "download": DownloadQuery, "comparison": ComparisonQuery}
    ordering = "-number"

    @extend_schema("list_versions", responses={200: page_schema("VersionList", VersionState)})
    @action(["get"], detail=True)
    def versions(self, request: AuthenticatedRequest, slug: str) -> Response:
        """List the versions."""
        ruleset = self.get_object()
        rows = ruleset.versions.select_related("published_by").defer("content", "signature")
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
            for each in self.paginate_queryset(rows)
        ]
        return self.get_paginated_response(items)

    @extend_schema("get_version", responses=DOWNLOADS)
    @action(["get"], detail=True, url_path="versions/<int:number>")
    def download(self, request: AuthenticatedRequest, slug: str, number: int) -> HttpResponse:
        """Download a version."""
        ruleset = self.get_object()
        content = ruleset.version(number).content
        return exports.download(ruleset, content, f"{slug}-{number}", self.validated_query.get("format"))

    @extend_schema("compare_versions", responses={200: Compared})
    @action(["get"], detail=True)
    def comparison(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Compare two versions cell by cell."""
        report = between(self.get_object(), **self.validated_query)
        comparison = report.comparison
        return Response(Compared(comparison.summary, report.breaking, comparison, changes(report)))
