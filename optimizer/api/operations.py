"""One typed OpenAPI operation for each kind of problem, and the other routes of the front."""

from functools import cache
from typing import Any

from access.api.openapi import (
    IDEMPOTENCY_KEY,
    PROBLEM,
    REFERENCE,
    TOOL_WAIT,
    WAIT,
    Schema,
    json_content,
    parameter,
    schema_of,
)
from access.models import Account
from optimizer import job_requests
from optimizer.api import endpoints, schemas
from optimizer.kinds import KINDS, Conflict, Kind

_TAGS = ["Optimizing"]
_RULESET = {"type": "string", "description": "The slug of a rule set that says who may do what, and at what cost."}
_HOLD = {"type": "boolean", "description": "True to have a person approve the plan before you get it."}
# A tool has no query.
_IN_THE_BODY = {
    "wait": {"type": "number", **TOOL_WAIT, "description": "Seconds to wait for the plan, such as 20."},
    job_requests.REFERENCE: REFERENCE["schema"] | {"description": REFERENCE["description"]},
}
_AS_TOOL = "If the status is `queued` or `running`, call collect_job. If there is an `approval`, call collect_approval."


def describe_routes(caller: Account, *, as_tools: bool = False) -> Schema:
    """The operations are shared: do not change them."""
    if not (kinds := {name: kind for name, kind in KINDS.items() if caller.scopes.allow("kind", name)}):
        return {}
    paths = {f"/optimize/{name}": {"post": _optimize(kind, as_tools)} for name, kind in kinds.items()}
    if not as_tools:
        paths |= {f"/optimize/{name}/check": {"post": _check(kind)} for name, kind in kinds.items()}
        paths["/jobs/{id}"] = {"get": _show()}
    return paths | {endpoints.COLLECT_PATH: {"post": _collect()}}


def _with(schema: Schema, **properties: Schema) -> Schema:
    return schema | {"properties": schema["properties"] | properties}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _job_replies(plan: Schema) -> Schema:
    job = _with(schema_of(schemas.JobState), plan=_or_null(plan), conflict=_or_null(schema_of(Conflict)))
    return {
        "200": json_content("The job has ended.", job),
        "202": json_content("The job is queued or running.", job),
        "default": PROBLEM,
    }


def _body(description: str, schema: Schema, example: object = None) -> Schema:
    body = {"required": True, **json_content(description, schema)}
    if example:
        body["content"]["application/json"]["example"] = example
    return body


@cache
def _optimize(kind: Kind[Any, Any], as_tool: bool) -> Schema:
    problem = _with(kind.problem_schema(), ruleset=_RULESET, hold=_HOLD, **(_IN_THE_BODY if as_tool else {}))
    return {
        "operationId": f"optimize_{kind.name}",
        "summary": f"Find the best plan: {kind.name}",
        "description": f"{kind.description} {_AS_TOOL}" if as_tool else kind.description,
        "tags": _TAGS,
        "parameters": [] if as_tool else [WAIT, REFERENCE, IDEMPOTENCY_KEY],
        "requestBody": _body("The problem.", problem, None if as_tool else kind.example()),
        "responses": _job_replies(kind.plan_schema()),
    }


@cache
def _check(kind: Kind[Any, Any]) -> Schema:
    asked = _with(kind.problem_schema(), plan=kind.plan_schema(), ruleset=_RULESET)
    example = kind.example() | {"plan": kind.example_plan()}
    return {
        "operationId": f"check_{kind.name}",
        "summary": f"Check your own plan: {kind.name}",
        "description": "Says what is wrong with the plan, and what it costs. No solver takes part.",
        "tags": _TAGS,
        "parameters": [REFERENCE, IDEMPOTENCY_KEY],
        "requestBody": _body(
            "The problem, with a `plan`.", asked | {"required": [*asked["required"], "plan"]}, example
        ),
        "responses": {
            "200": json_content("What the check found.", schema_of(schemas.Checked)),
            "202": json_content("It is held for people.", schema_of(schemas.CheckHeld)),
            "default": PROBLEM,
        },
    }


@cache
def _show() -> Schema:
    return {
        "operationId": "get_job",
        "summary": "See how a job stands, with its best plan so far",
        "tags": _TAGS,
        "parameters": [parameter("id", "path", "The job's id.", type="string", format="uuid"), WAIT],
        "responses": {"200": _job_replies({"type": "object"})["200"] | {"description": "The job."}, "default": PROBLEM},
    }


@cache
def _collect() -> Schema:
    return {
        "operationId": "collect_job",
        "summary": "Wait for a planning job to end, and get its plan",
        "description": "Use it while a job's status is `queued` or `running`. If the job then has an `approval`, its "
        "plan is held for a person: call collect_approval.",
        "tags": _TAGS,
        "requestBody": _body("The job.", schema_of(endpoints.Collect)),
        "responses": _job_replies({"type": "object"}),
    }
