"""Look-ups that the calls of one batch share. Nothing outlives the batch, so a change counts from the next one."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

_results: ContextVar[dict[Hashable, Any] | None] = ContextVar("batch_cache", default=None)


@contextmanager
def batch_cache() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once_per_batch[*Keys, T](look_up: Callable[[*Keys], T]) -> Callable[[*Keys], T]:
    """Outside `batch_cache`, it runs every time."""

    @wraps(look_up)
    def shared(*keys: *Keys) -> T:
        if (results := _results.get()) is None:
            return look_up(*keys)
        if (key := (look_up, keys)) not in results:
            results[key] = look_up(*keys)
        result: T = results[key]
        return result

    return shared
