"""The path of every call that runs rules: admit, prepare, commit, reply.

Calls that arrive together are prepared in one batch, and share one commit. Rules run before the transaction begins.
A call that proves slow leaves its batch, and is prepared again on a thread of its caller's, so it delays nobody else.
Only the place depends on that, and never the answer.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.db import transaction
from msgspec import Struct

from access.api.idempotency import Idempotency
from access.api.replies import Reply, error_reply
from access.api.threads import in_slow_thread
from access.db.batch_cache import batch_cache
from access.endpoints import EndpointRequest
from access.endpoints.batching import Batcher
from access.refusals import Refusal
from dmn import StepLimit, TooSlow

# What a call may take within a batch. Either comes to a few milliseconds.
QUICK_STEPS = 10_000
QUICK_BYTES = 64 * 1024


class Prepared[Write](Struct, gc=False):
    """What a call has to write, and how to reply once that is written. `reply` may raise a Refusal."""

    writes: Sequence[Write]
    reply: Callable[[], Reply]


class GroupCommit[Data, Write]:
    """Its `handle` is the handler of an endpoint whose `mode` is batched."""

    def __init__(
        self,
        prepare: Callable[[EndpointRequest[Data]], Prepared[Write]],
        commit: Callable[[Sequence[Write]], None],
        *,
        always_slow: bool = False,
    ) -> None:
        """`prepare` may run twice for a call, so it must change nothing. `commit` writes for many calls at once."""
        self._prepare, self._commit, self._always_slow = prepare, commit, always_slow
        self._batcher = Batcher[EndpointRequest[Data], Reply | None](self._answer_quick_calls)

    async def handle(self, request: EndpointRequest[Data]) -> Reply:
        return await self._batcher.submit(request) or await self._answer_slow_call(request)

    def _answer_quick_calls(self, requests: Sequence[EndpointRequest[Data]]) -> list[Reply | None]:
        """None stands for a call that is admitted, but slow."""
        replies: dict[int, Reply] = {}
        calls: dict[int, tuple[Idempotency, Prepared[Write]]] = {}
        with batch_cache(), StepLimit(0) as limit:
            for index, request in enumerate(requests):
                try:
                    request.admit()
                    if not self._always_slow and len(request.body) <= QUICK_BYTES:
                        limit.left = QUICK_STEPS
                        calls[index] = request.idempotency, self._prepared(request)
                except Refusal as refusal:
                    replies[index] = error_reply(refusal)
                except TooSlow:
                    continue
        if calls:
            replies.update(zip(calls, self._committed([*calls.values()]), strict=True))
        return [replies.get(index) for index in range(len(requests))]

    async def _answer_slow_call(self, request: EndpointRequest[Data]) -> Reply:
        def answer() -> Reply:
            return self._committed([(request.idempotency, self._prepared(request))])[0]

        caller = request.caller.pk
        if request.idempotency_key and len(request.body) > QUICK_BYTES:
            # Even the fingerprint of a large body is slow work.
            await in_slow_thread(caller, lambda: request.idempotency)
        return await request.idempotency.run_async(lambda: in_slow_thread(caller, answer), 0)

    def _prepared(self, request: EndpointRequest[Data]) -> Prepared[Write]:
        try:
            return self._prepare(request)
        except Refusal as refusal:
            # It is kept under the call's key, like any other reply.
            return Prepared((), partial(error_reply, refusal))

    @transaction.atomic
    def _committed(self, calls: Sequence[tuple[Idempotency, Prepared[Write]]]) -> list[Reply]:
        # In one order, or two batches that hold the same keys would wait for each other.
        keys = sorted([key for key, _ in calls if key.scope], key=lambda key: key.scope)
        earlier = {key: reply for key in keys if (reply := key.begin())}
        self._commit([write for key, prepared in calls if key not in earlier for write in prepared.writes])
        return [earlier.get(key) or key.finish(_reply(prepared)) for key, prepared in calls]


def _reply(prepared: Prepared[Any]) -> Reply:
    try:
        return prepared.reply()
    except Refusal as refusal:
        return error_reply(refusal)
