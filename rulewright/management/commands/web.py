import argparse
import gc
import socket
from types import FrameType
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from access.endpoints.long_polling import stop_waiting
from rulewright import processes


class Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        stop_waiting()
        super().handle_exit(sig, frame)


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        processes.add_web_options(parser)
        parser.add_argument("--fd", type=int, help=argparse.SUPPRESS)

    def handle(self, *, host: str, port: int, workers: int, fd: int | None, **_: Any) -> None:
        processes.follow_supervisor()
        listener = processes.listen(host, port) if fd is None else socket.socket(fileno=fd)
        if workers != 1:
            stop = processes.stop_signal()
            with processes.Supervisor(processes.web_commands(listener, workers), listener) as supervisor:
                supervisor.keep_running(stop)
            return
        config = uvicorn.Config(
            "rulewright.asgi:application",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=settings.PROXIES,
            # Longer than proxies and clients keep an idle connection, so that we never close one as they reuse it.
            timeout_keep_alive=75,
            # For a second after SIGTERM each reply closes its connection, so that no caller has one cut under a call.
            timeout_lame_duck=1,
            timeout_graceful_shutdown=processes.GRACE_SECONDS - 3,
        )
        config.load()
        # A full collection would walk all that is loaded, and stop every call for a tenth of a second.
        gc.freeze()
        gc.set_threshold(20_000)
        Server(config).run([listener])
