"""Tells a slow call from a quick one early, by counting steps rather than by a clock, so that load has no say."""

from contextvars import ContextVar


class TooSlow(Exception):
    """The work passed its `StepLimit`. It is no `dmn.Error`, so that it never ends up in an outcome."""


class StepLimit:
    """Within `with StepLimit(n):`, the engine raises `TooSlow` once all its work together passes about `n` steps.

    Work that ends gives the same answer as it would without the limit. A step takes about a microsecond or less.
    """

    __slots__ = ("_token", "left")

    def __init__(self, steps: int) -> None:
        self.left = steps

    def __enter__(self) -> "StepLimit":
        self._token = _current.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.reset(self._token)


_current: ContextVar[StepLimit | None] = ContextVar("step_limit", default=None)


def count_steps(steps: int) -> None:
    if limit := _current.get():
        limit.left -= steps
        if limit.left < 0:
            raise TooSlow
