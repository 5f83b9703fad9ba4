from django.apps import AppConfig


class ToolboxConfig(AppConfig):
    name = "toolbox"

    def ready(self) -> None:
        from access import limits
        from approvals import kinds
        from audit import states
        from decisions import checks
        from decisions.actions import naming
        from toolbox import tracked
        from toolbox.changes.checks import reliance_on, unfed_by_tools
        from toolbox.guard import held, judging
        from toolbox.models import Toolset

        kinds.register(judging.CALL, held.HeldCall())
        kinds.register(judging.QUESTION, held.Question())
        limits.register("toolset", lambda: Toolset.objects.current().values_list("slug", flat=True))
        checks.register(unfed_by_tools)
        naming.register(reliance_on)
        states.register(tracked.TOOLSETS)
        states.register(tracked.PROTECTIONS)
