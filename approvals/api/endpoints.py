"""The two approval routes that can wait."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from uuid import UUID
from weakref import WeakValueDictionary

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from starlette.requests import Request

from access.api.authentication import Authenticator
from access.api.batching import Batcher
from access.api.endpoints import in_thread, route
from access.api.idempotency import Idempotency
from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, WAIT, Schema, json_content, parameter, schema_of
from access.api.replies import Reply, failure, reply
from access.api.requests import ApiRequest
from access.api.waiting import Watcher
from access.authorization import Permission
from access.models import Account
from access.refusals import Refusal
from approvals.actions import collecting, steps
from approvals.api.schemas import ApprovalState, Redeemed
from approvals.models import Approval, Status


def _not_pending(ids: tuple[UUID, ...]) -> Iterable[UUID]:
    waiting = Q(status=Status.PENDING, expires_at__gt=timezone.now())
    return Approval.objects.filter(~waiting, pk__in=ids).values_list("pk", flat=True)


_watcher = Watcher(_not_pending)


def find(account: Account, id: UUID) -> Approval:
    approval = Approval.objects.visible_to(account).select_related("requester").filter(pk=id).first()
    if approval is None:
        raise steps.missing()
    return approval


def _look_all(asked: Sequence[tuple[ApiRequest, UUID]]) -> list[ApprovalState | Reply]:
    gate, ids = Authenticator(), defaultdict[str, set[UUID]](set)
    for call, id in asked:
        ids[call.authorization].add(id)

    @cache
    def visible(authorization: str, caller: Account) -> dict[UUID, Approval]:
        rows = Approval.objects.visible_to(caller).select_related("requester").prefetch_related("requirements", "votes")
        return rows.in_bulk(ids[authorization])

    def look(call: ApiRequest, id: UUID) -> ApprovalState | Reply:
        try:
            caller = gate.admit(call.authorization, Permission.READ_OWN_CALLS)
            approval = visible(call.authorization, caller).get(id)
            return ApprovalState.shown_to(caller, approval) if approval else failure(steps.missing())
        except Refusal as refusal:
            return failure(refusal)

    return [look(call, id) for call, id in asked]


# Agents that come, or wake, at the same time share their queries.
_looker = Batcher[tuple[ApiRequest, UUID], ApprovalState](_look_all)


async def show(request: Request, call: ApiRequest) -> Reply:
    id = request.path_params["id"]
    state = await _looker.submit((call, id))
    may_wait = isinstance(state, ApprovalState) and call.wait and state.status == Status.PENDING
    if may_wait and await _watcher.wait(id, call.wait, request):
        state = await _looker.submit((call, id))
    return state if isinstance(state, Reply) else reply(state)


def _claim(call: ApiRequest, id: UUID) -> tuple[Idempotency, Reply | None, bool]:
    """The attempt, the reply that it gets instead of acting, and whether there is anything to wait for."""
    caller = Authenticator().admit(call.authorization, Permission.CALL)
    approval = find(caller, id)
    collecting.check_collector(approval, caller)
    attempt = Idempotency(call, caller)
    return attempt, attempt.begin(call.wait), approval.state == Status.PENDING


def _collect(call: ApiRequest, id: UUID, attempt: Idempotency) -> Reply:
    try:
        # Again, because the token may have been revoked during the wait.
        caller = Authenticator().admit(call.authorization, Permission.CALL)
        with transaction.atomic():
            try:
                approval = collecting.redeem(id, actor=caller)
            except Refusal as refusal:
                return attempt.finish(failure(refusal))
            if approval.status == Status.REDEEMED:
                return attempt.finish(reply(Redeemed.of(approval)))
        return reply(ApprovalState.shown_to(caller, approval), 202)
    finally:
        attempt.abandon()


@dataclass
class _Copies:
    """Copies of an agent that redeem one approval at once. A 409 is final, so the rest need not ask the database."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    refusal: Reply | None = None


_copies: WeakValueDictionary[tuple[str, UUID], _Copies] = WeakValueDictionary()


async def redeem(request: Request, call: ApiRequest) -> Reply:
    return await collect(request, call, request.path_params["id"])


async def collect(request: Request, call: ApiRequest, id: UUID) -> Reply:
    attempt, earlier, pending = await in_thread(_claim, call, id)
    if earlier:
        return earlier
    if call.wait and pending and not await _watcher.wait(id, call.wait, request):
        # Nobody is listening, and an outcome that is handed out only once must not be spent on a dead connection.
        await in_thread(attempt.abandon)
        return reply({"status": Status.PENDING.value}, 202)
    copies = _copies.setdefault((call.authorization, id), _Copies())
    async with copies.turn:
        if copies.refusal is None:
            answer = await in_thread(_collect, call, id, attempt)
            copies.refusal = answer if answer.status == 409 else None
            return answer
    return await in_thread(attempt.finish, copies.refusal)


routes = [
    route("GET", "/approvals/{id:uuid}", show, query=["wait"]),
    route("POST", "/approvals/{id:uuid}/redeem", redeem, query=["wait"]),
]


def describe_routes() -> Schema:
    """These routes as OpenAPI paths."""
    id = parameter("id", "path", "The approval's id.", type="string", format="uuid")
    state = json_content("The approval.", schema_of(ApprovalState))
    return {
        "/approvals/{id}": {
            "get": {
                "operationId": "get_approval",
                "summary": "See how an approval stands",
                "tags": ["Approvals"],
                "parameters": [id, WAIT],
                "responses": {"200": state, "default": PROBLEM},
            }
        },
        "/approvals/{id}/redeem": {
            "post": {
                "operationId": "redeem_approval",
                "summary": "Collect an approved outcome, once",
                "description": "For the requester only. After a rejection, an expiry or a redemption it gives 409.",
                "tags": ["Approvals"],
                "parameters": [id, WAIT, IDEMPOTENCY_KEY],
                "responses": {
                    "200": json_content("The outcome.", schema_of(Redeemed)),
                    "202": state | {"description": "It is still pending. Ask again."},
                    "default": PROBLEM,
                },
            }
        },
    }
