from django.apps import AppConfig


class DecisionsConfig(AppConfig):
    name = "decisions"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds, staffing
        from audit import states
        from decisions import tracked
        from decisions.actions.deciding import KIND
        from decisions.held import HeldDecision
        from decisions.models import RuleSet
        from decisions.staffing import demands

        kinds.register(KIND, HeldDecision())
        staffing.register(demands)
        states.register(tracked.RULESETS)
        states.register(tracked.VERSIONS)
        scopes.register("ruleset", lambda: RuleSet.objects.values_list("slug", flat=True))
