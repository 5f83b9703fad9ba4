import os
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from kombu.transport import sqlalchemy

from optimizer.tasks import QUEUE
from rulewright import processes
from rulewright.celery import app


class Command(BaseCommand):
    help = "Run one Celery worker."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--jobs", action="store_true", help="solve optimization jobs, and do nothing else")

    def handle(self, *, jobs: bool, **_: Any) -> None:
        processes.follow_supervisor()
        # Celery warns of root because of pickled messages, and ours are JSON.
        os.environ.setdefault("C_FORCE_ROOT", "1")
        # The embedded broker is polled, by default once a second, and it crashes on the option that changes that.
        sqlalchemy.Transport.polling_interval = 0.25
        options = ["--pool=threads", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        options += [f"--queues={QUEUE}", f"--concurrency={settings.SOLVERS}"] if jobs else ["--concurrency=4"]
        app.worker_main(["--quiet", "worker", *options])
