"""Findings, impact and replays over the API."""

from functools import partial
from typing import Annotated, Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct, convert
from rest_framework.decorators import action
from rest_framework.response import Response

import dmn
from access.authorization import Permission
from access.refusals import Conflict, NotFound
from access.rest.serializers import PageQuery
from access.rest.views import AuthenticatedRequest
from decisions.actions import publishing
from decisions.api.rulesets import BaseRuleSetViewSet
from decisions.api.versions import ComparisonQuery
from decisions.proving import replays
from decisions.proving.models import Replay
from decisions.proving.tally import Shift, Status
from decisions.publish_report import between
from dmn.analysis import Finding, GuaranteeResult, Impact


class Findings(Struct):
    revision: int
    publishable: bool
    problems: Annotated[list[dmn.Problem], Meta(description="Faults in the texts, and failing test cases.")]
    findings: list[Finding]
    guarantees: list[GuaranteeResult]


class AnalysisViewSet(BaseRuleSetViewSet):
    required_permissions = {"GET": Permission.READ_RULES}
    query_serializers = {"impact": ComparisonQuery}

    @extend_schema("get_findings", responses={200: Findings})
    @action(["get"], detail=True, url_path="draft/findings")
    def findings(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Analyze the draft."""
        report = publishing.draft_report(self.get_object())
        found = report.soundness
        return Response(
            Findings(report.ruleset.revision, not report.errors, report.faults, found.findings, found.guarantees)
        )

    @extend_schema("get_impact", responses={200: Impact})
    @action(["get"], detail=True)
    def impact(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Say whose outcome a change affects."""
        report = between(self.get_object(), **self.validated_query)
        if report.impact is None:
            raise Conflict("no_earlier_version", "There is no earlier version to compare with.")
        return Response(report.impact)


class CallEnding(Struct):
    """`refused` means that the content does not accept the call's facts. `detail` explains that, or an error."""

    status: Status
    result: Any
    detail: str


class ChangedCall(Struct):
    record: UUID
    facts: dict[str, Any]
    before: CallEnding
    after: CallEnding


class ReplayState(Struct):
    """The totals so far. `cases` is a page of the changed calls, newest first."""

    id: UUID
    status: Annotated[str, Meta(extra_json_schema={"enum": Replay.Status.values})]
    done: int
    total: int | None
    changed: int
    shifts: list[Shift]
    sums: dict[str, Annotated[Any, Meta(description="The numbers `before` and `after`, and their `unit` if any.")]]
    cases: list[ChangedCall]
    next: str | None


def _state(replay: Replay, after: str = "") -> ReplayState:
    tally = replays.tally_of(replay)
    calls, following = replays.cases(replay, tally, after)
    ending = partial(convert, type=CallEnding, from_attributes=True)
    cases = [ChangedCall(one.id, one.listed_facts, ending(one.before), ending(one.after)) for one in calls]
    return ReplayState(
        replay.id, replay.status, tally.done, replay.total, tally.changed, tally.shifts, tally.sums, cases, following
    )


class ReplayViewSet(BaseRuleSetViewSet):
    required_permissions = {"GET": Permission.REPLAY_RECORDS, "POST": Permission.REPLAY_RECORDS}
    query_serializers = {"replay": PageQuery}

    @extend_schema("replay", responses={202: ReplayState})
    @action(["post"], detail=True, url_path="draft/replay", slow=True)
    def start(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Replay the recorded calls on the draft."""
        ruleset = self.get_object()
        return Response(_state(replays.start(ruleset, ruleset.draft, actor=request.user)), 202)

    @extend_schema("get_replay", responses={200: ReplayState})
    @action(["get"], detail=True, url_path="replays/<uuid:id>")
    def replay(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Read a replay of yours."""
        replay = replays.replays_of(self.get_object(), request.user).filter(pk=id).first()
        if replay is None:
            raise NotFound("no_replay", "There is no such replay, or it is not yours. Only your latest one is kept.")
        return Response(_state(replay, self.validated_query.get("after", "")))
