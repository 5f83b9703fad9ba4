from django.apps import AppConfig


class DecisionsConfig(AppConfig):
    name = "decisions"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds, staffing
        from audit import states
        from decisions import tracked
        from decisions.actions.deciding import KIND
        from decisions.approval_kind import DecisionKind
        from decisions.models import RuleSet
        from decisions.staffing import active_holds

        kinds.register(KIND, DecisionKind())
        staffing.register(active_holds)
        states.register(tracked.RULESETS)
        states.register(tracked.VERSIONS)
        scopes.register("ruleset", lambda: RuleSet.objects.values_list("slug", flat=True))
