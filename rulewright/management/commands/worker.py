import warnings
from pathlib import Path
from typing import Any

from celery import bootsteps
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from kombu.transport import sqlalchemy

from optimizer.tasks import QUEUE
from rulewright import processes
from rulewright.celery import app


class Heartbeat(bootsteps.StartStopStep):
    """Beats while the worker is connected to the broker."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    file: Path | None = None
    _timer: Any = None

    def start(self, parent: Any) -> None:
        processes.beat(self.file)
        self._timer = parent.timer.call_repeatedly(5, processes.beat, [self.file])

    def stop(self, parent: Any) -> None:
        if self._timer:
            self._timer.cancel()


class Command(BaseCommand):
    help = "Run one Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--jobs", action="store_true", help="solve optimization jobs, and do nothing else")
        parser.add_argument("--heartbeat", type=Path, metavar="FILE", help="touch this file while all is well")

    def handle(self, *, jobs: bool, heartbeat: Path | None, **_: Any) -> None:
        processes.follow_supervisor()
        # Celery warns of root because of pickled messages, and ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        # The embedded broker is polled, by default once a second, and it crashes on the option that changes that.
        sqlalchemy.Transport.polling_interval = 0.25
        options = ["--pool=threads", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        options += [f"--queues={QUEUE}", f"--concurrency={settings.SOLVERS}"] if jobs else ["--concurrency=4"]
        if heartbeat:
            Heartbeat.file = heartbeat
            app.steps["consumer"].add(Heartbeat)
        app.worker_main(["--quiet", "worker", *options])
