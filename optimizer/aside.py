"""Work for a request that must not hold up a web process's other callers.

A thread is not enough for large input: decoding a million numbers keeps the interpreter's lock throughout.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from access.refusals import Refusal

_light = ThreadPoolExecutor(4, thread_name_prefix="light")
_heavy = ThreadPoolExecutor(2, thread_name_prefix="heavy")


def start[T](work: Callable[..., T], *args: object, heavy: bool) -> Future[T]:
    """`work` must be free of Django. If it is heavy it gets a process of its own, which gives its memory back too."""
    return _heavy.submit(_in_child, work, args) if heavy else _light.submit(work, *args)


def _in_child(work: Callable[..., Any], args: tuple[object, ...]) -> Any:
    done = subprocess.run(  # noqa: S603 - this very module
        [sys.executable, "-m", __name__],
        input=pickle.dumps((work, args)),
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[1],
        start_new_session=True,
        check=True,
    )
    result, refused = pickle.loads(done.stdout)  # noqa: S301 - our own child wrote it
    if refused:
        refusal, code, detail, errors = refused
        raise refusal(code, detail, errors=errors)
    return result


def _main() -> None:
    work, args = pickle.load(sys.stdin.buffer)  # noqa: S301 - our own parent wrote it
    try:
        answer: tuple[object, object] = work(*args), None
    except Refusal as refusal:
        answer = None, (type(refusal), refusal.code, refusal.detail, refusal.errors)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
