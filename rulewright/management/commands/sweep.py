import logging
import time
from importlib import import_module
from types import ModuleType
from typing import Any

from django.apps import apps
from django.core.management.base import BaseCommand
from django.db import close_old_connections
from django.utils.module_loading import module_has_submodule

from rulewright import processes
from rulewright.waking import REPEAT_SECONDS, Pacer

EVERY_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Keep looking for work that is due or abandoned, and wake a worker for it."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        """Each app's `tasks` module has a `sweep()`, which must be cheap when idle. Several sweeps may run at once."""
        processes.follow_supervisor()
        stop = processes.stop_signal()
        with_tasks = [app for app in apps.get_app_configs() if app.module and module_has_submodule(app.module, "tasks")]
        pacers = {import_module(f"{app.name}.tasks"): Pacer() for app in with_tasks}
        failed_at: dict[ModuleType, float] = {}
        while not stop.wait(EVERY_SECONDS):
            for module, pacer in pacers.items():
                if module in failed_at and time.monotonic() - failed_at[module] < REPEAT_SECONDS:
                    continue
                try:
                    with pacer.look():
                        module.sweep()
                except Exception as error:
                    logger.warning("The sweep of %s failed, and will be tried again: %r", module.__name__, error)
                    failed_at[module] = time.monotonic()
                close_old_connections()
