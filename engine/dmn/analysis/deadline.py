"""The time that an analysis has left, and the ways in which it can stop short."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from dmn.errors import MissingExtra

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # A command prints no traceback; a server's own handlers get it.


class Inconclusive(Exception):
    """Something is beyond the analysis. The text says what, as the end of a sentence."""

    @property
    def sentence(self) -> str:
        return f"{str(self)[0].upper()}{str(self)[1:]}."


class Unfinished(Inconclusive):
    """The time is up, the job is too large, or the analysis itself has failed."""


@contextmanager
def inconclusive_on_crash() -> Iterator[None]:
    """A fault in the analysis leaves a question open. It must not take the editor or publishing down with it."""
    try:
        yield
    except (Inconclusive, MissingExtra):
        raise
    except Exception as fault:
        _log.exception("The analysis failed")
        raise Unfinished("the analysis failed on these rules") from fault


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - monotonic(), 0)

    def check(self) -> None:
        if monotonic() >= self._end:
            raise Unfinished("the time ran out")

    @contextmanager
    def shared(self, jobs: int) -> Iterator[None]:
        """Lends time to the first of several jobs. It gets more than an even share, since most jobs end early."""
        end = self._end
        self._end = monotonic() + self.left * min(1, 2 / (jobs + 1)) if jobs > 1 else end
        try:
            yield
        finally:
            self._end = end
