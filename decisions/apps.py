from django.apps import AppConfig


class DecisionsConfig(AppConfig):
    name = "decisions"

    def ready(self) -> None:
        from approvals import kinds
        from decisions.actions.deciding import KIND
        from decisions.held import HeldDecision

        kinds.register(KIND, HeldDecision())
