from django.apps import AppConfig
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate

from audit import triggers


def _after_migrating(**_: object) -> None:
    from audit import scrubbing, states

    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        states.begin()
        scrubbing.scrub_older_file()


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        post_migrate.connect(triggers.install)
        post_migrate.connect(_after_migrating, sender=self)
