"""The two approval routes that can wait."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from starlette.requests import Request

from access.api.calls import Call
from access.api.front import in_thread, route
from access.api.gate import Gate
from access.api.idempotency import Attempt
from access.api.replies import Reply, failure, reply
from access.api.schemas import IDEMPOTENCY_KEY, PROBLEM, WAIT, Schema, json_content, parameter, schema_of
from access.api.waiting import Watcher
from access.models import Account
from access.refusals import Refusal
from access.roles import CALLERS, Role
from approvals.actions import collecting, steps
from approvals.api.shapes import ApprovalState, Redeemed
from approvals.models import Approval, Status

READERS = (*CALLERS, Role.AUDITOR)


def _not_pending(ids: tuple[UUID, ...]) -> Iterable[UUID]:
    return set(ids).difference(Approval.objects.filter(pk__in=ids).pending().values_list("pk", flat=True))


_watcher = Watcher(_not_pending)


def find(account: Account, id: UUID) -> Approval:
    approval = Approval.objects.visible_to(account).select_related("requester").filter(pk=id).first()
    if approval is None:
        raise steps.missing()
    return approval


def _look(call: Call, id: UUID) -> ApprovalState:
    caller = Gate().admit(call.authorization, READERS)
    call.accept_only("wait")
    return ApprovalState.shown_to(caller, find(caller, id))


async def show(request: Request, call: Call) -> Reply:
    id = request.path_params["id"]
    state = await in_thread(_look, call, id)
    if call.wait and state.status == Status.PENDING:
        await _watcher.wait(id, call.wait, request)
        state = await in_thread(_look, call, id)
    return reply(state)


def _claim(call: Call, id: UUID) -> tuple[Attempt, Reply | None, bool]:
    """The attempt, the reply that it gets instead of acting, and whether there is anything to wait for."""
    caller = Gate().admit(call.authorization, CALLERS)
    call.accept_only("wait")
    approval = find(caller, id)
    collecting.check_requester(approval, caller)
    attempt = Attempt(call, caller)
    return attempt, attempt.begin(call.wait), approval.state == Status.PENDING


def _collect(call: Call, id: UUID, attempt: Attempt) -> Reply:
    try:
        # Again, because the token may have been revoked during the wait.
        caller = Gate().admit(call.authorization, CALLERS)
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


async def redeem(request: Request, call: Call) -> Reply:
    return await collect(request, call, request.path_params["id"])


async def collect(request: Request, call: Call, id: UUID) -> Reply:
    attempt, earlier, pending = await in_thread(_claim, call, id)
    if earlier:
        return earlier
    if call.wait and pending and not await _watcher.wait(id, call.wait, request):
        # Nobody is listening, and an outcome that is handed out only once must not be spent on a dead connection.
        await in_thread(attempt.abandon)
        return reply({"status": Status.PENDING.value}, 202)
    return await in_thread(_collect, call, id, attempt)


routes = [route("GET", "/approvals/{id:uuid}", show), route("POST", "/approvals/{id:uuid}/redeem", redeem)]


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
