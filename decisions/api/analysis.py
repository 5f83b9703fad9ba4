"""Findings, impact and replays over the API."""

from typing import Annotated, Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request

import dmn
from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.authorization import Permission
from access.refusals import Conflict, NotFound
from decisions.actions import drafts, publishing
from decisions.api.rulesets import RuleSetView
from decisions.api.versions import OLD_AND_NEW
from decisions.proving import replaying
from decisions.proving.models import Replay
from decisions.proving.tally import Ending, Shift, Status
from decisions.publish_report import between
from dmn.analysis import Finding, Impact
from dmn.analysis.proofs import Verdict


class Findings(Struct):
    revision: int
    publishable: bool
    problems: Annotated[list[dmn.Problem], Meta(description="Faults in the texts, and failing test cases.")]
    findings: list[Finding]
    guarantees: list[Verdict]


class FindingsView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema("get_findings", responses={200: schema_of(Findings)}, summary="Analyze the draft")
    def get(self, request: Request, slug: str) -> Reply:
        briefing, revision = publishing.brief_draft(drafts.find(slug))
        found = briefing.soundness
        return reply(Findings(revision, not briefing.errors, briefing.faults, found.findings, found.guarantees))


class ImpactView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema(
        "get_impact",
        OLD_AND_NEW,
        responses={200: schema_of(Impact)},
        summary="Say whose outcome a change affects",
    )
    def get(self, request: Request, slug: str) -> Reply:
        briefing = between(drafts.find(slug), self.call.query.get("old", ""), self.call.query.get("new", ""))
        if briefing.impact is None:
            raise Conflict("no_earlier_version", "There is no earlier version to compare with.")
        return reply(briefing.impact)


class CallEnding(Struct):
    """`refused` means that the content does not accept the call's facts. `detail` explains that, or an error."""

    status: Status
    result: Any
    detail: str

    @classmethod
    def of(cls, ending: Ending) -> "CallEnding":
        return cls(ending.status, ending.result, ending.detail)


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
    tally = replaying.tally_of(replay)
    ids, following = replaying.page_of(tally, after)
    cases = [
        ChangedCall(one.id, one.listed_facts, CallEnding.of(one.before), CallEnding.of(one.after))
        for one in replaying.cases(replay, ids)
    ]
    return ReplayState(
        replay.id, replay.status, tally.done, replay.total, tally.changed, tally.shifts, tally.sums, cases, following
    )


class StartReplayView(RuleSetView):
    permissions = {"POST": Permission.REPLAY_RECORDS}
    slow = True

    @extend_schema(
        "replay",
        request=None,
        responses={202: schema_of(ReplayState)},
        summary="Replay the recorded calls on the draft",
    )
    def post(self, request: Request, slug: str) -> Reply:
        ruleset = drafts.find(slug)
        return reply(_state(replaying.start(ruleset, ruleset.draft, actor=self.caller)), 202)


class ReplayView(RuleSetView):
    permissions = {"GET": Permission.REPLAY_RECORDS}

    @extend_schema("get_replay", [AFTER], responses={200: schema_of(ReplayState)}, summary="Read a replay of yours")
    def get(self, request: Request, slug: str, id: UUID) -> Reply:
        replay = replaying.replays_of(drafts.find(slug), self.caller).filter(pk=id).first()
        if replay is None:
            raise NotFound("no_replay", "There is no such replay, or it is not yours. Only your latest one is kept.")
        return reply(_state(replay, self.call.query.get("after", "")))
