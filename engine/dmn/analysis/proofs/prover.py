"""The prover. z3 can neither be stopped nor held to a memory limit safely from within, so it runs in a child."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from typing import Any

from dmn.analysis.deadline import Deadline
from dmn.analysis.proofs.claims import OUT_OF_TIME, Claim, ProverResult, Query
from dmn.errors import require_extra
from dmn.formats import encode
from dmn.limits import MAX_PROVER_BYTES, MAX_PROVERS
from dmn.model import Model
from dmn.subprocesses import Child, Died, Pool, TimedOut

_GRACE_SECONDS = 1.0  # The child watches the time itself, and is killed only if it fails to.
_START_SECONDS = 30.0
_A_WHILE = timedelta(hours=6)
_STOPPED = ProverResult(
    "unknown", reason="The proof needed more memory than it may have, or its process was stopped.", unfinished=True
)

_pool = Pool("dmn.analysis.proofs.solver.child:handle", memory=MAX_PROVER_BYTES, size=MAX_PROVERS)


class Prover(AbstractContextManager["Prover"]):
    """Questions about one model or two, for one thread. Nothing starts before the first; `close` frees the child.

    The models of a pair get the same value for facts of the same key. Valid facts are those that both accept.
    """

    def __init__(self, model: Model, other: Model | None = None, *, seconds: float = 10) -> None:
        self._models = [model] if other is None else [model, other]
        self._deadline = Deadline(seconds)
        self._child: Child | None = None

    @property
    def seconds_left(self) -> float:
        return self._deadline.left

    def find(
        self,
        claim: Claim,
        *,
        fixed: Mapping[str, Any] | None = None,
        apart: Collection[str] = (),
        near: Mapping[str, Any] | None = None,
        now: datetime | None = None,
        seconds: float | None = None,
        shown: bool = True,
    ) -> ProverResult:
        """Valid facts for which the claim is true. Facts go by key, as JSON data or FEEL values.

        `fixed` facts have just these values, which must be valid. The facts named in `apart` may differ between the
        two models. Those in `near` come as close to the given values as they can, in steps that people would use.
        Without `now`, the clock may show any time. `seconds` caps this question's share of the time. An example
        that is not to be `shown` need not be in round numbers, and is found sooner.
        """
        try:
            child = self._child or self._start()
            allowed = min(self.seconds_left, self.seconds_left if seconds is None else seconds)
            if child is None or allowed <= 0:
                return OUT_OF_TIME
            query = Query(claim, dict(fixed or {}), sorted(apart), dict(near or {}), now, allowed, shown)
            answer: ProverResult = child.call(query, seconds=allowed + _GRACE_SECONDS)
        except (Died, MemoryError) as error:
            self.close()
            return OUT_OF_TIME if isinstance(error, TimedOut) else _STOPPED
        return answer

    def find_for_the_present(
        self, claim: Claim, works: Callable[[ProverResult, datetime], bool], *, seconds: float
    ) -> ProverResult | None:
        """People try an example by the real clock. So this is one that `works` now and, if it can, for some hours."""
        present, best = datetime.now(UTC).replace(second=0, microsecond=0), None
        for now in (present, present + _A_WHILE):
            answer = self.find(claim, now=now, seconds=seconds)
            if answer.status == "found" and works(answer, datetime.now(UTC)):
                best = answer
            if best is None or works(best, present + _A_WHILE):
                break
        return best

    def _start(self) -> Child | None:
        require_extra("proofs")
        if (left := self.seconds_left) > 0 and (child := _pool.acquire(left)):
            self._child, left = child, self.seconds_left
            child.call([encode(model.definitions) for model in self._models], seconds=_START_SECONDS)
            self._deadline = Deadline(left)  # An answer should not depend on whether a child was at hand.
        return self._child

    def close(self) -> None:
        if self._child:
            child, self._child = self._child, None
            _pool.release(child)

    def __exit__(self, *raised: object) -> None:
        self.close()
