"""The threads that async code borrows: for the database, and for seconds of work in Python."""

import asyncio
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from weakref import WeakValueDictionary

from django.db import close_old_connections

SLOW_THREADS = 6
SLOW_THREADS_PER_CALLER = 2
_USUAL_SWITCH_SECONDS = sys.getswitchinterval()
_BRIEF_SWITCH_SECONDS = 0.0003

database_threads = ThreadPoolExecutor(8, thread_name_prefix="database")
_slow_threads = ThreadPoolExecutor(SLOW_THREADS, thread_name_prefix="slow")
_shares: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
_lock = threading.Lock()
_giving_way: set[int] = set()


async def in_thread[**P, T](work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For short work only: every call needs one of these threads."""
    return await start_on(database_threads, partial(work, *args, **kwargs))


async def in_slow_thread[T](caller: Hashable, work: Callable[[], T]) -> T:
    """A caller's work waits for that caller's share of the threads, so its queue stands in nobody else's way."""
    async with _shares.setdefault(caller, asyncio.Semaphore(SLOW_THREADS_PER_CALLER)):
        return await start_on(_slow_threads, giving_way()(work))


def start_on[T](threads: Executor, work: Callable[[], T]) -> asyncio.Future[T]:
    def run() -> T:
        try:
            return work()
        finally:
            close_old_connections()

    return asyncio.get_running_loop().run_in_executor(threads, copy_context().run, run)


@contextmanager
def giving_way() -> Iterator[None]:
    """Around seconds of work in Python, so that short requests in the same process overtake it.

    A request lets go of the interpreter's lock at each step of each query, and a busy thread then keeps it for a whole
    switch interval. At the usual 5 ms, that adds up to more than the request's own work.
    """
    with _lock:
        _giving_way.add(threading.get_ident())
        sys.setswitchinterval(_BRIEF_SWITCH_SECONDS)
    try:
        yield
    finally:
        with _lock:
            _giving_way.discard(threading.get_ident())
            if not _giving_way:
                sys.setswitchinterval(_USUAL_SWITCH_SECONDS)
