"""The optimizer's endpoints as each kind of problem shows them: with its own problem, plan and name."""

from dataclasses import replace
from functools import cache
from typing import Any, cast

from access.api.openapi import TOOL_REFERENCE, TOOL_WAIT, Schema, nullable, schema_of, with_properties
from access.authorization import ResourceName, is_visible
from access.endpoints import Body, Endpoint
from access.models import Account
from optimizer import job_requests
from optimizer.api import schemas
from optimizer.kinds import KINDS
from optimizer.kinds.common.kind import Kind
from optimizer.kinds.common.wording import Conflict

_RULESET = {"type": "string", "description": "The slug of a rule set that says who may do what, and at what cost."}
_HOLD = {"type": "boolean", "description": "True to have a person approve the plan before you get it."}
# A tool has no query.
_IN_THE_BODY = {
    "wait": {"type": "number", **TOOL_WAIT, "description": "Seconds to wait for the plan, such as 20."},
    job_requests.REFERENCE: TOOL_REFERENCE,
}
_AS_TOOL = "If the status is `queued` or `running`, call collect_job. If there is an `approval`, call collect_approval."


def job_schema(kind: Kind[Any, Any] | None = None) -> Schema:
    plan = kind.plan_schema() if kind else {"type": "object"}
    return with_properties(schema_of(schemas.JobState), plan=nullable(plan), conflict=nullable(schema_of(Conflict)))


def job_replies(kind: Kind[Any, Any] | None = None) -> dict[int, tuple[str, Schema]]:
    job = job_schema(kind)
    return {200: ("The job has ended.", job), 202: ("The job is queued or running.", job)}


def _kinds(caller: Account) -> list[Kind[Any, Any]]:
    return [kind for name, kind in KINDS.items() if is_visible(caller, ResourceName("kind", name))]


def if_any_kind(endpoint: Endpoint, caller: Account, as_tool: bool) -> list[Endpoint]:
    return [endpoint] if _kinds(caller) else []


def optimize_for_each_kind(endpoint: Endpoint, caller: Account, as_tool: bool) -> list[Endpoint]:
    return [_optimize(endpoint, kind, as_tool) for kind in _kinds(caller)]


def check_for_each_kind(endpoint: Endpoint, caller: Account, as_tool: bool) -> list[Endpoint]:
    return [_check(endpoint, kind) for kind in _kinds(caller)]


def _for_kind(endpoint: Endpoint, kind: Kind[Any, Any], schema: Schema, example: object) -> Endpoint:
    return replace(
        endpoint,
        params={"kind": kind.name},
        name=endpoint.name.format(kind=kind.name),
        summary=endpoint.summary.format(kind=kind.name),
        body=replace(cast(Body, endpoint.body), shape=schema, example=example),
    )


@cache
def _optimize(endpoint: Endpoint, kind: Kind[Any, Any], as_tool: bool) -> Endpoint:
    problem = with_properties(kind.problem_schema(), ruleset=_RULESET, hold=_HOLD, **(_IN_THE_BODY if as_tool else {}))
    return replace(
        _for_kind(endpoint, kind, problem, None if as_tool else kind.example()),
        description=f"{kind.description} {_AS_TOOL}" if as_tool else kind.description,
        replies=job_replies(kind),
        tool=as_tool,
    )


@cache
def _check(endpoint: Endpoint, kind: Kind[Any, Any]) -> Endpoint:
    schema = with_properties(kind.problem_schema(), plan=kind.plan_schema(), ruleset=_RULESET)
    example = kind.example() | {"plan": kind.example_plan()}
    return _for_kind(endpoint, kind, schema | {"required": [*schema["required"], "plan"]}, example)
