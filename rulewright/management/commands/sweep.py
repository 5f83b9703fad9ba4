import logging
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.base import BaseCommand, CommandParser
from django.db import close_old_connections
from django.utils.module_loading import module_has_submodule

from rulewright import broker, processes

EVERY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class PeriodicTask:
    """One thing that the sweep does again and again. Its failure holds up no other."""

    def __init__(self, work: Callable[[], None], interval: float = 0) -> None:
        self._work, self._interval, self._throttle = work, interval, broker.WakeupThrottle()
        self._due = time.monotonic() + interval

    def do_if_due(self) -> None:
        if time.monotonic() < self._due:
            return
        pause = self._interval
        try:
            with self._throttle.sweeping():
                self._work()
        except Exception as error:
            logger.warning("The sweep of %s failed, and will be tried again: %r", self._work.__module__, error)
            pause += broker.REPEAT_SECONDS
        self._due = time.monotonic() + pause
        close_old_connections()


class Command(BaseCommand):
    help = "Keep looking for work that is due or abandoned, and wake a worker for it."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--heartbeat", type=Path, metavar="FILE", help="touch this file after each round")

    def handle(self, *, heartbeat: Path | None, **_: Any) -> None:
        """Each app's `tasks` module has a `sweep()`, which must be cheap when idle. Several sweeps may run at once."""
        processes.follow_supervisor()
        stop = processes.stop_signal()
        with_tasks = [app for app in apps.get_app_configs() if app.module and module_has_submodule(app.module, "tasks")]
        periodic = [PeriodicTask(import_module(f"{app.name}.tasks").sweep) for app in with_tasks]
        if broker.is_embedded():
            periodic.append(PeriodicTask(broker.forget_delivered, interval=10))
        while not stop.wait(EVERY_SECONDS):
            for task in periodic:
                task.do_if_due()
            processes.beat(heartbeat)
