"""The time that an analysis has left."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class OutOfReach(Exception):
    """The time is up, or the job is too large. The text says which, as the end of a sentence."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._end = monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - monotonic(), 0)

    def check(self) -> None:
        if monotonic() >= self._end:
            raise OutOfReach("the time ran out")

    @contextmanager
    def shared(self, jobs: int) -> Iterator[None]:
        """Lends time to the first of several jobs. It gets more than an even share, since most jobs end early."""
        end = self._end
        self._end = monotonic() + self.left * min(1, 2 / (jobs + 1)) if jobs > 1 else end
        try:
            yield
        finally:
            self._end = end
