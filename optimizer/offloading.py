"""Work for a request that must not hold up a web process's other callers.

A thread is not enough for large input: decoding a million numbers keeps the interpreter's lock throughout.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from access.refusals import TooLarge
from dmn.subprocesses import Child, TimedOut

MAX_BYTES = 2 * 1024**3
# Above the time that a rule set may take for all pairs, which has a clearer message.
MAX_SECONDS = 180

_light = ThreadPoolExecutor(4, thread_name_prefix="light")
_heavy = ThreadPoolExecutor(2, thread_name_prefix="heavy")


def submit[T](work: Callable[..., T], *args: object, heavy: bool) -> Future[T]:
    """`work` must be free of Django. If it is heavy it gets a process of its own, which gives its memory back too."""
    return _heavy.submit(_in_child, work, *args) if heavy else _light.submit(work, *args)


def _in_child(work: Callable[..., Any], *args: object) -> Any:
    try:
        with Child(f"{work.__module__}:{work.__name__}", memory=MAX_BYTES) as child:
            return child.call(*args, seconds=MAX_SECONDS)
    except (MemoryError, TimedOut):
        limits = f"{MAX_SECONDS} seconds or {MAX_BYTES // 1024**2:,} MiB of memory"
        raise TooLarge("too_large", f"This request needs more than {limits}. Send a smaller problem.") from None
