import ipaddress
import os
import socket
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import DatabaseError, connection

from audit import sealing
from optimizer.tasks import QUEUE
from rulewright import broker, environment, processes, startup


class Command(BaseCommand):
    help = "Prepare the database, then run the web server, two Celery workers and the sweep."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        processes.add_web_options(parser)
        parser.add_argument("--demo", action="store_true", help=startup.DEMO_HELP)

    def handle(self, *, host: str, port: int, workers: int, demo: bool, **_: Any) -> None:
        stop = processes.stop_signal()
        listener = processes.listen(host, port)
        commands = [*processes.web_commands(listener, workers), ["worker"], ["worker", "--jobs"], ["sweep"]]
        near = self._set_address(listener)
        lines = startup.prepare(with_demo=demo)
        connection.close()
        # No message of the embedded broker is needed, since the sweep finds what is due.
        (settings.DATA_DIR / environment.BROKER_FILE).unlink(missing_ok=True)
        if broker.is_embedded():
            # Asking makes its tables and queues, which processes that start together would race to make.
            for queue in ("", QUEUE):
                broker.backlog(queue)

        with processes.Supervisor(commands, listener) as supervisor:
            # The lines hold passwords that are shown only once, so they are printed even if we are stopped early.
            self._await_health(*near, supervisor, stop)
            print(f"Rulewright is running at {settings.SITE_URL}\n\n{'Data folder:':17}{settings.DATA_DIR}")
            print(*lines, "\nCtrl-C stops it.", sep="\n", flush=True)
            supervisor.keep_running(stop)
        with suppress(DatabaseError):
            sealing.seal_all(sealing.TURN_SECONDS)

    def _set_address(self, listener: socket.socket) -> tuple[str, int]:
        """Tell all processes where the site is, unless the operator has. Returns the address to reach it from here."""
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        near = ("::1" if address.version == 6 else "127.0.0.1") if address.is_unspecified else bound
        if not os.environ.get("RULEWRIGHT_URL"):
            name = f"[{near}]" if address.version == 6 else near
            os.environ["RULEWRIGHT_URL"] = settings.SITE_URL = f"http://{name}:{port}"
            if not address.is_loopback:
                # Others may know this machine by any name. No link is ever built from the Host header.
                os.environ.setdefault("RULEWRIGHT_HOSTS", "*")
        return near, port

    def _await_health(self, host: str, port: int, supervisor: processes.Supervisor, stop: threading.Event) -> None:
        while not stop.is_set():
            with closing(HTTPConnection(host, port, timeout=1)) as probe, suppress(OSError):
                probe.request("GET", "/healthz", headers={"Host": "localhost"})
                probe.getresponse().read()
                return
            supervisor.revive()
