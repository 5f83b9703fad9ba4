from django.apps import AppConfig


class DecisionsConfig(AppConfig):
    name = "decisions"

    def ready(self) -> None:
        from access import limits
        from approvals import kinds
        from decisions.actions.deciding import KIND
        from decisions.held import HeldDecision
        from decisions.models import RuleSet

        kinds.register(KIND, HeldDecision())
        limits.register("ruleset", lambda: RuleSet.objects.values_list("slug", flat=True))
