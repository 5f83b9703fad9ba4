from importlib import import_module

from django.apps import AppConfig


class RulewrightConfig(AppConfig):
    name = "rulewright"

    def ready(self) -> None:
        import_module("rulewright.celery")
