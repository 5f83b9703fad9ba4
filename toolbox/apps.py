from django.apps import AppConfig


class ToolboxConfig(AppConfig):
    name = "toolbox"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds
        from audit import states
        from decisions import checks
        from decisions.actions import lifecycle
        from toolbox import tracked
        from toolbox.guard import approval_kinds, evaluation
        from toolbox.models import Toolset
        from toolbox.toolsets.changes.checks import dependents_of, unfed_by_tools

        kinds.register(evaluation.CALL, approval_kinds.ToolCallKind())
        kinds.register(evaluation.QUESTION, approval_kinds.QuestionKind())
        scopes.register("toolset", lambda: Toolset.objects.current().values_list("slug", flat=True))
        checks.register(unfed_by_tools)
        lifecycle.register(dependents_of)
        states.register(tracked.TOOLSETS)
        states.register(tracked.PROTECTIONS)
