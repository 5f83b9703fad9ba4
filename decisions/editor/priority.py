"""Lets short requests, such as a save, overtake the checks of a large draft in the same process."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL_SECONDS = sys.getswitchinterval()
_BRIEF_SECONDS = 0.0003

_lock = threading.Lock()
_running: set[int] = set()


@contextmanager
def giving_way() -> Iterator[None]:
    """Around seconds of work in Python.

    A request lets go of the interpreter's lock at each step of each query, and a busy thread then keeps it for a whole
    switch interval. At the usual 5 ms, that adds up to more than the request's own work.
    """
    with _lock:
        _running.add(threading.get_ident())
        sys.setswitchinterval(_BRIEF_SECONDS)
    try:
        yield
    finally:
        with _lock:
            _running.discard(threading.get_ident())
            if not _running:
                sys.setswitchinterval(_USUAL_SECONDS)
