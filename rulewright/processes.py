"""Running the server's processes together, as `serve` does."""

import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

# Longer than a write waits for SQLite's lock, so that a call which is under way gets its reply.
GRACE_SECONDS = 25
MAX_WEB_PROCESSES = 64
_MEMORY = Path("/dev/shm")  # noqa: S108
_SUPERVISED = "RULEWRIGHT_SUPERVISED"

logger = logging.getLogger(__name__)


def add_web_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; 0.0.0.0 for all")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="the number of web processes")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise ImproperlyConfigured(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from None


def stop_signal() -> threading.Event:
    """An event that SIGTERM and Ctrl-C set."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    return stop


def follow_supervisor() -> None:
    """In a child of `serve`: stop when it is gone, even if it was killed. Its end closes our standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, daemon=True).start()


def beat(heartbeat: Path | None) -> None:
    """Show a health check, by the file's age, that this process is doing its work."""
    if heartbeat:
        # A full disk must not stop the work.
        with suppress(OSError):
            heartbeat.touch()


def web_commands(listener: socket.socket, count: int) -> list[list[str]]:
    if not 1 <= count <= MAX_WEB_PROCESSES:
        raise ImproperlyConfigured(f"--workers must be from 1 to {MAX_WEB_PROCESSES}.")
    return [["web", "--fd", str(listener.fileno())]] * count


class Supervisor(AbstractContextManager["Supervisor"]):
    """Starts `rulewright` commands, starts again any that ends, and stops them all on leaving."""

    def __init__(self, commands: Sequence[Sequence[str]], shared: socket.socket) -> None:
        self._shared = shared
        # The web processes count requests into files there, so that each can report for all. These are mapped into
        # memory, and on a full disk the first count of a 503 would kill the process.
        self._counts = tempfile.TemporaryDirectory(prefix="rulewright-", dir=_MEMORY if _MEMORY.is_dir() else None)
        self._children = [(command, self._start(command)) for command in commands]

    def _start(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        # -P: a folder such as `audit` in the working directory must not stand in for our package of that name.
        return subprocess.Popen(  # noqa: S603
            [sys.executable, "-P", "-m", "rulewright", *command],
            stdin=subprocess.PIPE,
            pass_fds=[self._shared.fileno()] if command[0] == "web" else [],
            env=os.environ | {_SUPERVISED: "1", "PROMETHEUS_MULTIPROC_DIR": self._counts.name},
            # Ctrl-C reaches us alone, and we pass it on once.
            start_new_session=True,
        )

    def revive(self) -> None:
        for index, (command, child) in enumerate(self._children):
            if child.poll() is not None:
                logger.warning("The %s process ended with status %s. Starting it again.", command[0], child.returncode)
                child.communicate()
                self._children[index] = command, self._start(command)

    def keep_running(self, stop: threading.Event) -> None:
        while not stop.wait(1):
            self.revive()

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        self._shared.close()
        for _command, child in self._children:
            child.terminate()
        for command, child in self._children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                logger.warning("The %s process did not stop in %s seconds. Killing it.", command[0], GRACE_SECONDS)
                child.kill()
            child.communicate()
        self._counts.cleanup()
