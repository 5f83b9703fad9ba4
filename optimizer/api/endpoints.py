"""The routes that take a problem, or wait for a job."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Annotated, Any
from uuid import UUID

import msgspec

from access.api.openapi import REFERENCE, TOOL_WAIT, WAIT, parameter
from access.api.replies import Reply, reply
from access.api.requests import DEFAULT_TOOL_WAIT, MAX_TOOL_WAIT
from access.api.threads import in_slow_thread, in_thread
from access.authorization import Permission, authorize
from access.endpoints import Body, Endpoint, EndpointRequest
from access.endpoints.long_polling import Watcher
from access.refusals import Invalid
from optimizer import job_requests
from optimizer.actions import plan_checks, submitting
from optimizer.api import schemas, variants
from optimizer.job_requests import JobRequest
from optimizer.models import OPEN, Job

_WAIT = msgspec.Meta(ge=0, extra_json_schema=TOOL_WAIT, description="Seconds to wait for its end.")


class Collect(msgspec.Struct, forbid_unknown_fields=True):
    """Which job to wait for."""

    job_id: Annotated[UUID, msgspec.Meta(description="The `id` of the job.")]
    wait: Annotated[int, _WAIT] = DEFAULT_TOOL_WAIT


_watcher = Watcher(Job.objects.open)


async def _decode(request: EndpointRequest[Any], *, with_plan: bool = False) -> tuple[JobRequest, object]:
    read = await asyncio.wrap_future(job_requests.read(request.params["kind"], request.body, with_plan=with_plan))
    if request.reference and read.reference not in ("", request.reference):
        detail = "The reference must be the same in the body as in the query."
        raise Invalid.at(f"/{job_requests.REFERENCE}", "bad_name", detail)
    if read.wait and not request.wait:
        request.query = {**request.query, "wait": str(min(read.wait, MAX_TOOL_WAIT))}
    read = replace(read, reference=read.reference or request.reference)
    return read, [read.digest, read.reference]


_PROBLEM = Body({"type": "object"}, "The problem.", max_bytes=job_requests.MAX_BODY, decode=_decode)


def _state(request: EndpointRequest[Any], id: UUID) -> schemas.JobState:
    caller = request.admit()
    job = Job.objects.find(caller, id)
    authorize(caller, request.endpoint.permission, job)
    return schemas.state(job, caller)


async def _await_end(request: EndpointRequest[Any], id: UUID, seconds: float) -> schemas.JobState:
    state = await in_thread(_state, request, id)
    if seconds and state.status in OPEN:
        await _watcher.wait(id, seconds, request)
        state = await in_thread(_state, request, id)
    return state


def _job_reply(state: schemas.JobState) -> Reply:
    return reply(state, 202 if state.status in OPEN else 200)


async def _optimize(request: EndpointRequest[JobRequest]) -> Reply:
    submit = partial(submitting.submit, request.data, actor=request.caller, key=request.idempotency.scope)
    # A rule set is tried on one pair first.
    job, repeat = await (in_slow_thread(request.caller.pk, submit) if request.data.ruleset else in_thread(submit))
    state = await _await_end(request, job.id, request.wait)
    state.repeat = repeat
    return _job_reply(state)


OPTIMIZE = Endpoint(
    path="/optimize/{kind}",
    handler=_optimize,
    permission=Permission.CALL,
    resource="kind",
    parameters=[WAIT, REFERENCE],
    body=_PROBLEM,
    replies=variants.job_replies(),
    name="optimize_{kind}",
    summary="Find the best plan: {kind}",
    tag="Optimizing",
    tool=True,
    expand=variants.optimize_for_each_kind,
)


async def _check_plan(request: EndpointRequest[JobRequest]) -> Reply:
    start = partial(plan_checks.start, request.data, actor=request.caller)
    version, checking = await in_slow_thread(request.caller.pk, start)
    findings = await asyncio.wrap_future(checking)

    def commit() -> Reply:
        answer = plan_checks.commit(request.data, version, findings, actor=request.caller)
        return reply(answer, 202 if isinstance(answer, schemas.CheckHeld) else 200)

    return await in_thread(request.idempotency.commit, commit)


CHECK_PLAN = Endpoint(
    path="/optimize/{kind}/check",
    handler=_check_plan,
    permission=Permission.CALL,
    resource="kind",
    parameters=[REFERENCE],
    body=replace(_PROBLEM, description="The problem, with a `plan`.", decode=partial(_decode, with_plan=True)),
    replies={200: ("What the check found.", schemas.Checked), 202: ("It is held for people.", schemas.CheckHeld)},
    name="check_{kind}",
    summary="Check your own plan: {kind}",
    description="Says what is wrong with the plan, and what it costs. No solver takes part.",
    tag="Optimizing",
    expand=variants.check_for_each_kind,
)


async def _get_job(request: EndpointRequest[None]) -> Reply:
    return reply(await _await_end(request, request.params["id"], request.wait))


GET_JOB = Endpoint(
    method="GET",
    path="/jobs/{id:uuid}",
    handler=_get_job,
    permission=Permission.READ_OWN_JOBS,
    parameters=[parameter("id", "path", "The job's id.", type="string", format="uuid"), WAIT],
    replies={200: ("The job.", variants.job_schema())},
    name="get_job",
    summary="See how a job stands, with its best plan so far",
    tag="Optimizing",
    expand=variants.if_any_kind,
)


async def _collect_job(request: EndpointRequest[Collect]) -> Reply:
    return _job_reply(await _await_end(request, request.data.job_id, min(request.data.wait, MAX_TOOL_WAIT)))


COLLECT_JOB = Endpoint(
    path="/tools/collect_job",
    handler=_collect_job,
    read_only=True,
    permission=Permission.CALL,
    body=Body(Collect, "The job."),
    replies=variants.job_replies(),
    name="collect_job",
    summary="Wait for a planning job to end, and get its plan",
    description="Use it while a job's status is `queued` or `running`. If the job then has an `approval`, its plan is "
    "held for a person: call collect_approval.",
    tag="Optimizing",
    tool=True,
    expand=variants.if_any_kind,
)

ENDPOINTS = [OPTIMIZE, CHECK_PLAN, GET_JOB, COLLECT_JOB]
