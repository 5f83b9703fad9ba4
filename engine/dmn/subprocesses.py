"""Runs a function in a child process, bounded in time and memory.

    with Child("package.module:function", memory=2 * 1024**3) as child:
        result = child.call(argument, seconds=10)

A thread cannot be stopped or held to a memory limit, and native code in it may keep the interpreter's lock. Arguments
and results are pickled. The memory limit holds on Linux only. A child dies with its parent.

The child runs this file as a script, so it loads only the standard library and the function's own module.
"""

import atexit
import ctypes
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, cast

__all__ = ["Child", "Died", "Pool", "TimedOut"]

_PR_SET_PDEATHSIG = 1
_IDLE_CHILDREN = 2
_USES_PER_CHILD = 200  # Native libraries give little memory back.


class Died(Exception):
    """The child ended without an answer. Native code that runs out of memory ends this way too."""


class TimedOut(Died):
    """The child was killed, because its time was over."""


class Child(AbstractContextManager["Child"]):
    """A process that runs one function, for one call at a time. The parent need not import that function."""

    def __init__(self, function: str, *, memory: int) -> None:
        """`function` is written as `module:name`, and `memory` is in bytes."""
        self.uses = 0
        self._watchdog = threading.Timer(0, self._time_out)  # Each call starts one of its own.
        self._timed_out = False
        # Linux takes the thread that starts a process for its parent, so that thread must last as long as the child.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="child")
        self._process = self._thread.submit(_spawn, function, memory).result()

    @property
    def is_alive(self) -> bool:
        # The watchdog may strike just as the answer arrives, and the process takes a moment to end.
        return not self._timed_out and self._process.poll() is None

    def call(self, *args: object, seconds: float) -> Any:
        """The function's result. Raises what the function raised, `MemoryError` included, or `Died` or `TimedOut`."""
        future = self.submit(*args, seconds=seconds)
        try:
            return future.result()
        finally:
            if not future.done():  # The wait was interrupted, as by Ctrl-C.
                self.close()

    def submit(self, *args: object, seconds: float, on_report: Callable[[Any], object] | None = None) -> Future[Any]:
        """Like `call`, without waiting.

        With `on_report`, the function gets the keyword `report`. What it passes to that reaches `on_report` at once,
        in another thread.
        """
        return self._thread.submit(self._exchange, args, seconds, on_report)

    def set_time_limit(self, seconds: float) -> None:
        """Replaces the limit of the call under way, counting from now. It is for use in `on_report`."""
        self._watchdog.cancel()
        self._watchdog = threading.Timer(seconds, self._time_out)
        self._watchdog.daemon = True
        self._watchdog.start()

    def _time_out(self) -> None:
        self._timed_out = True
        self._process.kill()

    def _exchange(self, args: tuple[object, ...], seconds: float, on_report: Callable[[Any], object] | None) -> Any:
        self.set_time_limit(seconds)
        try:
            _write(cast(IO[bytes], self._process.stdin), (args, on_report is not None))
            while True:
                tag, value = pickle.load(cast(IO[bytes], self._process.stdout))  # noqa: S301 - our own child wrote it
                if on_report is None or tag != "report":
                    break
                on_report(value)
        except Exception as error:
            self._process.kill()  # What it still sends would be taken for the answer to the next call.
            status = self._process.wait()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise TimedOut if self._timed_out else Died(f"The child ended with status {status}.") from error
            raise
        finally:
            self._watchdog.cancel()
        if tag == "raised":
            # Pickle would call the class with its `args`, which fails if it has a constructor of its own.
            kind, error_args, attributes = value
            raised = kind.__new__(kind, *error_args)
            vars(raised).update(attributes)
            raise raised
        return value

    def close(self) -> None:
        """Kills it. That works whatever the function is doing, and cannot be lost as a request to stop can."""
        self._process.kill()
        self._thread.shutdown()
        with suppress(OSError), self._process:  # Leaving closes the pipes.
            self._process.wait()

    def __exit__(self, *raised: object) -> None:
        self.close()


class Pool:
    """At most `size` children at work. Starting one may take most of a second, so they are used again."""

    def __init__(self, function: str, *, memory: int, size: int) -> None:
        self._start, self._size = partial(Child, function, memory=memory), size
        self._reset()
        atexit.register(self._close_idle)
        if sys.platform != "win32":  # A forked process must not talk to its parent's children.
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._idle: list[Child] = []
        self._places = threading.BoundedSemaphore(self._size)

    def _close_idle(self) -> None:
        for child in self._idle:
            child.close()

    def acquire(self, seconds: float) -> Child | None:
        """None if no place came free in that time."""
        if not self._places.acquire(timeout=seconds):
            return None
        with suppress(IndexError):
            while not (child := self._idle.pop()).is_alive:
                child.close()
            return child
        try:
            return self._start()
        except BaseException:
            self._places.release()
            raise

    def release(self, child: Child) -> None:
        child.uses += 1
        if child.is_alive and child.uses < _USES_PER_CHILD and len(self._idle) < _IDLE_CHILDREN:
            self._idle.append(child)
        else:
            child.close()
        self._places.release()


def _spawn(function: str, memory: int) -> subprocess.Popen[bytes]:
    # It imports from where we do. NumPy would reserve memory for a thread on each core.
    env = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(  # noqa: S603 - this very file
        [sys.executable, "-P", __file__, function, str(memory)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | env,
        start_new_session=True,  # Ctrl-C is for the parent, which must not mistake it for the child's failure.
    )


def _write(pipe: IO[bytes], message: object) -> None:
    """In one write, so that the messages of several threads do not mix."""
    pipe.write(pickle.dumps(message))
    pipe.flush()


# The child's side.


def _serve(function: str, memory: int) -> None:
    # Native code prints too, so standard output is moved out of its reach.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _confine(memory)
    requests = SimpleQueue[tuple[tuple[object, ...], bool]]()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        args, reports = requests.get()
        keywords = {"report": lambda value: _write(replies, ("report", value))} if reports else {}
        try:
            _write(replies, ("returned", pkgutil.resolve_name(function)(*args, **keywords)))
        except Exception as error:
            error.add_note(f"In the child process:\n{traceback.format_exc()}")
            _write(replies, ("raised", (type(error), error.args, vars(error))))


def _listen(requests: SimpleQueue[Any]) -> None:
    """The parent keeps our standard input open for as long as it lives."""
    with open(0, "rb") as pipe:
        try:
            while True:
                requests.put(pickle.load(pipe))  # noqa: S301 - our own parent wrote it
        except Exception as error:
            if not isinstance(error, EOFError):
                traceback.print_exc()
            os._exit(1)


def _confine(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":
            # This works even while native code holds the interpreter's lock, which `_listen` cannot.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            with suppress(ValueError):  # A lower limit is in force already.
                resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
