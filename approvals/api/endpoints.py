"""The two approval routes that can wait."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from access.api.openapi import WAIT, parameter
from access.api.replies import Reply, error_reply, reply
from access.api.threads import in_thread
from access.authorization import Permission, authorize
from access.db.batch_cache import batch_cache
from access.endpoints import Endpoint, EndpointRequest
from access.endpoints.batching import Batcher
from access.endpoints.long_polling import Watcher
from access.models import Account
from access.refusals import Refusal
from approvals.actions import redemption
from approvals.api.schemas import ApprovalState, Redeemed
from approvals.models import Approval, Status

_ID = parameter("id", "path", "The approval's id.", type="string", format="uuid")
_watcher = Watcher(Approval.objects.pending)


@batch_cache()
def _read_states(requests: Sequence[EndpointRequest[None]]) -> list[ApprovalState | Reply]:
    ids = defaultdict[str, set[UUID]](set)
    for request in requests:
        ids[request.authorization].add(request.params["id"])

    @cache
    def visible(authorization: str, caller: Account) -> dict[UUID, Approval]:
        rows = Approval.objects.visible_to(caller).select_related("requester").prefetch_related("requirements", "votes")
        return rows.in_bulk(ids[authorization])

    def state(request: EndpointRequest[None]) -> ApprovalState | Reply:
        try:
            caller = request.admit()
            if (approval := visible(request.authorization, caller).get(request.params["id"])) is None:
                raise Approval.objects.not_found(request.params["id"])
            authorize(caller, request.endpoint.permission, approval)
            return ApprovalState.shown_to(caller, approval)
        except Refusal as refusal:
            return error_reply(refusal)

    return [state(request) for request in requests]


# Agents that come, or wake, at the same time share their queries.
_states = Batcher[EndpointRequest[None], ApprovalState](_read_states)


async def _get_approval(request: EndpointRequest[None]) -> Reply:
    state = await _states.submit(request)
    may_wait = isinstance(state, ApprovalState) and request.wait and state.status == Status.PENDING
    if may_wait and await _watcher.wait(request.params["id"], request.wait, request):
        state = await _states.submit(request)
    return state if isinstance(state, Reply) else reply(state)


GET_APPROVAL = Endpoint(
    method="GET",
    path="/approvals/{id:uuid}",
    handler=_get_approval,
    mode="batched",
    permission=Permission.READ_OWN_APPROVALS,
    parameters=[_ID, WAIT],
    replies={200: ("The approval.", ApprovalState)},
    name="get_approval",
    summary="See how an approval stands",
    tag="Approvals",
)


def _own_approval(request: EndpointRequest[Any]) -> Approval:
    approval = Approval.objects.select_related("requester").find(request.caller, request.params["id"])
    redemption.check_collector(approval, request.caller)
    return approval


def _redeem_now(request: EndpointRequest[None]) -> Reply:
    caller = request.admit()

    def redeem() -> Reply:
        try:
            approval = redemption.redeem(request.params["id"], actor=caller)
        except Refusal as refusal:
            return error_reply(refusal)
        if approval.status == Status.REDEEMED:
            return reply(Redeemed.of(approval))
        request.idempotency.abandon()
        return reply(ApprovalState.shown_to(caller, approval), 202)

    return request.idempotency.commit(redeem)


@dataclass
class _Redeemers:
    """Copies of an agent that redeem one approval at once. A 409 is final, so the rest need not ask the database."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    conflict: Reply | None = None


_redeemers: WeakValueDictionary[tuple[str, UUID], _Redeemers] = WeakValueDictionary()


async def _redeem(request: EndpointRequest[None]) -> Reply:
    approval: Approval = request.resource
    may_wait = request.wait and approval.state == Status.PENDING
    if may_wait and not await _watcher.wait(approval.id, request.wait, request):
        # Nobody is listening, and an outcome that is handed out only once must not be spent on a dead connection.
        await in_thread(request.idempotency.abandon)
        return reply({"status": Status.PENDING.value}, 202)
    redeemers = _redeemers.setdefault((request.authorization, approval.id), _Redeemers())
    async with redeemers.lock:
        answer = redeemers.conflict or await in_thread(_redeem_now, request)
        redeemers.conflict = answer if answer.status == 409 else None
        return answer


REDEEM = Endpoint(
    path="/approvals/{id:uuid}/redeem",
    handler=_redeem,
    permission=Permission.CALL,
    resource=_own_approval,
    parameters=[_ID, WAIT],
    replies={200: ("The outcome.", Redeemed), 202: ("It is still pending. Ask again.", ApprovalState)},
    name="redeem_approval",
    summary="Collect an approved outcome, once",
    description="For the requester only. After a rejection, an expiry or a redemption it gives 409.",
    tag="Approvals",
)

ENDPOINTS = [GET_APPROVAL, REDEEM]
