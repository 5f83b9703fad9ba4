from django.apps import AppConfig


class ToolboxConfig(AppConfig):
    name = "toolbox"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds
        from audit import states
        from decisions import checks
        from decisions.actions import naming
        from toolbox import tracked
        from toolbox.guard import evaluation, held
        from toolbox.models import Toolset
        from toolbox.toolsets.changes.checks import reliance_on, unfed_by_tools

        kinds.register(evaluation.CALL, held.HeldCall())
        kinds.register(evaluation.QUESTION, held.Question())
        scopes.register("toolset", lambda: Toolset.objects.current().values_list("slug", flat=True))
        checks.register(unfed_by_tools)
        naming.register(reliance_on)
        states.register(tracked.TOOLSETS)
        states.register(tracked.PROTECTIONS)
