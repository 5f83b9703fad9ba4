"""The routes that take a problem, or wait for a job."""

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated
from uuid import UUID

import msgspec
from starlette.requests import Request

from access.api.authentication import Authenticator
from access.api.endpoints import in_thread, read_body, route
from access.api.idempotency import Idempotency
from access.api.openapi import TOOL_WAIT
from access.api.replies import Reply, failure, reply
from access.api.requests import MAX_TOOL_WAIT, ApiRequest
from access.api.waiting import Watcher
from access.authorization import Permission
from access.models import Account
from access.refusals import Invalid, Refusal
from dmn import jsontext
from optimizer import job_requests
from optimizer.actions import checking, submitting
from optimizer.api import schemas
from optimizer.models import OPEN, Job

COLLECT_PATH = "/tools/collect_job"


class Collect(msgspec.Struct, forbid_unknown_fields=True):
    """Which job to wait for."""

    job_id: Annotated[UUID, msgspec.Meta(description="The `id` of the job.")]
    wait: Annotated[
        int, msgspec.Meta(ge=0, extra_json_schema=TOOL_WAIT, description="Seconds to wait for its end.")
    ] = 20


def _ended(ids: tuple[UUID, ...]) -> Iterable[UUID]:
    return set(ids).difference(Job.objects.open().filter(pk__in=ids).values_list("pk", flat=True))


watcher = Watcher(_ended)


async def _take_order(
    request: Request, call: ApiRequest, caller: Account, *, with_plan: bool = False
) -> tuple[job_requests.JobRequest | Refusal, Idempotency]:
    """The attempt knows the body by a digest, so that a large one is decoded only once."""
    caller.scopes.check("kind", request.path_params["kind"])
    body = await read_body(request, job_requests.MAX_BODY)
    try:
        order = await asyncio.wrap_future(job_requests.read(request.path_params["kind"], body, with_plan=with_plan))
        if call.reference and order.reference not in ("", call.reference):
            detail = "The reference must be the same in the body as in the query."
            raise Invalid.at(f"/{job_requests.REFERENCE}", "bad_name", detail)
    except Refusal as refusal:
        digest = await asyncio.to_thread(hashlib.sha256, body)
        return refusal, Idempotency(replace(call, body=jsontext.write(digest.hexdigest())), caller)
    order = replace(order, reference=order.reference or call.reference)
    return order, Idempotency(replace(call, body=jsontext.write([order.digest, order.reference])), caller)


def _refuse(attempt: Idempotency, refusal: Refusal) -> Reply:
    return attempt.run(lambda: failure(refusal))


def _look(call: ApiRequest, permission: Permission, id: UUID) -> schemas.JobState:
    """It admits the caller each time, because the token may have been revoked during a wait."""
    caller = Authenticator().admit(call.authorization, permission)
    return schemas.state(Job.objects.find(caller, id), caller)


def _outcome(state: schemas.JobState) -> Reply:
    return reply(state, 202 if state.status in OPEN else 200)


async def optimize(request: Request, call: ApiRequest) -> Reply:
    caller = await in_thread(Authenticator().admit, call.authorization, Permission.CALL)
    wait = call.wait
    order, attempt = await _take_order(request, call, caller)
    if isinstance(order, Refusal):
        return await in_thread(_refuse, attempt, order)
    wait = wait or min(order.wait or 0, MAX_TOOL_WAIT)
    if earlier := await in_thread(attempt.begin, wait):
        return earlier
    try:
        try:
            job, repeat = await in_thread(submitting.submit, order, actor=caller, key=attempt.scope)
        except Refusal as refusal:
            return await in_thread(attempt.finish, failure(refusal))
        if wait and job.is_open:
            await watcher.wait(job.id, wait, request)
        state = await in_thread(_look, call, Permission.CALL, job.id)
        state.repeat = repeat
        return await in_thread(attempt.finish, _outcome(state))
    finally:
        await in_thread(attempt.abandon)


def _commit(check: checking.Check, caller: Account) -> Reply:
    told = schemas.verdict(check, checking.commit(check, actor=caller))
    return reply(told, 202 if isinstance(told, schemas.CheckHeld) else 200)


async def check_plan(request: Request, call: ApiRequest) -> Reply:
    caller = await in_thread(Authenticator().admit, call.authorization, Permission.CALL)
    order, attempt = await _take_order(request, call, caller, with_plan=True)
    if isinstance(order, Refusal):
        return await in_thread(_refuse, attempt, order)
    try:
        check = await in_thread(checking.start, order, actor=caller)
        await asyncio.wrap_future(check.judged)
    except Refusal as refusal:
        return await in_thread(_refuse, attempt, refusal)
    return await in_thread(attempt.run, lambda: _commit(check, caller))


async def _await_end(
    request: Request, call: ApiRequest, permission: Permission, id: UUID, wait: float
) -> schemas.JobState:
    state = await in_thread(_look, call, permission, id)
    if wait and state.status in OPEN:
        await watcher.wait(id, wait, request)
        state = await in_thread(_look, call, permission, id)
    return state


async def show(request: Request, call: ApiRequest) -> Reply:
    return reply(await _await_end(request, call, Permission.READ_OWN_JOBS, request.path_params["id"], call.wait))


async def collect(request: Request, call: ApiRequest) -> Reply:
    """It changes nothing, so a retry needs no Idempotency-Key."""
    await in_thread(Authenticator().admit, call.authorization, Permission.CALL)
    asked = call.read(Collect)
    return _outcome(await _await_end(request, call, Permission.CALL, asked.job_id, min(asked.wait, MAX_TOOL_WAIT)))


routes = [
    route("POST", "/optimize/{kind}", optimize, query=["wait", "reference"], reads_body=False),
    route("POST", "/optimize/{kind}/check", check_plan, query=["reference"], reads_body=False),
    route("GET", "/jobs/{id:uuid}", show, query=["wait"]),
    route("POST", COLLECT_PATH, collect),
]
