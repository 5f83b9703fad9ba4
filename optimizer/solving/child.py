"""The solving process: python -m optimizer.solving.child KIND MEMORY CORES. `watcher` describes the exchange."""

import ctypes
import gc
import os
import resource
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any

import msgspec

from optimizer.kinds import KINDS
from optimizer.kinds.common.search import Search, SolverUpdate

_PR_SET_PDEATHSIG = 1


class _Reports:
    def __init__(self) -> None:
        # Solvers print from C++ too, so standard output is moved out of their reach.
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._encoder = msgspec.json.Encoder(decimal_format="number")
        self._lock = threading.Lock()

    def send(self, news: SolverUpdate[Any]) -> None:
        with self._lock:
            self._pipe.write(self._encoder.encode(news) + b"\n")
            self._pipe.flush()


def _exit_with_parent() -> None:
    """The parent keeps our standard input open for as long as it lives."""
    os.read(0, 1)
    os._exit(1)


def main(name: str, memory: str, cores: str) -> None:
    reports = _Reports()
    if sys.platform == "linux":
        # This works even while a solver holds the GIL, which the thread below cannot.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        gc.disable()  # Loading makes many objects and no garbage.
        kind = KINDS[name]
        solver = kind.solver()
        line = sys.stdin.buffer.readline()
        if not line.endswith(b"\n"):
            return
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        problem = kind.restore(line)
        gc.freeze()
        gc.enable()
        reports.send(SolverUpdate())
        solver(problem, Search(float(problem.time_limit), int(cores), reports.send))
    except MemoryError:
        reports.send(SolverUpdate(error=f"The solver needed more than its {int(memory) // 1024**2:,} MiB of memory."))
    except Exception as error:
        traceback.print_exc()
        reports.send(
            SolverUpdate(error=f"The solver failed with {type(error).__name__}. The worker's log has the details.")
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # There is nothing to save, and freeing a large model takes long.
