import os
from typing import Any

from django.core.management.base import BaseCommand
from kombu.transport import sqlalchemy

from rulewright import processes
from rulewright.celery import app


class Command(BaseCommand):
    help = "Run one Celery worker."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        processes.follow_supervisor()
        # Celery warns of root because of pickled messages, and ours are JSON.
        os.environ.setdefault("C_FORCE_ROOT", "1")
        # The embedded broker is polled, by default once a second, and it crashes on the option that changes that.
        sqlalchemy.Transport.polling_interval = 0.25
        options = ["--pool=threads", "--concurrency=4", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", *options])
