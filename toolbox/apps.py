from django.apps import AppConfig


class ToolboxConfig(AppConfig):
    name = "toolbox"

    def ready(self) -> None:
        from access import limits
        from approvals import kinds
        from toolbox.guard import held, judging
        from toolbox.models import Toolset

        kinds.register(judging.CALL, held.HeldCall())
        kinds.register(judging.QUESTION, held.Question())
        limits.register("toolset", lambda: Toolset.objects.values_list("slug", flat=True))
