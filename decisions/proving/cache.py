"""Results of the analysis, kept by the digest of the content that they are about."""

import threading
from collections.abc import Callable, Hashable

from cachetools import TTLCache, cached

_KEPT = 128
_UNSETTLED_SECONDS = 60
_SETTLED_SECONDS = 3600  # An example of rules that read the clock suits the present for only so long.


class ResultCache[T]:
    """A `settled` result serves later requests. Any other may be owed to a busy moment or to a short time limit,
    so it is kept only briefly, and only for that limit."""

    def __init__(self, settled: Callable[[T], bool]) -> None:
        self._is_settled = settled
        self._settled: TTLCache[Hashable, T] = TTLCache(_KEPT, _SETTLED_SECONDS)
        self._lock = threading.Lock()

        # Requests that come while the work is under way wait for it.
        @cached(TTLCache(_KEPT, _UNSETTLED_SECONDS), key=lambda key, work: key, condition=threading.Condition())
        def once(key: Hashable, work: Callable[[], T]) -> T:
            return work()

        self._once = once

    def get(self, key: Hashable, seconds: float, work: Callable[[], T]) -> T:
        with self._lock:
            if (kept := self._settled.get(key)) is not None:
                return kept
        result = self._once((key, seconds), work)
        if self._is_settled(result):
            with self._lock:
                self._settled[key] = result
        return result
