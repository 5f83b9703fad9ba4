from django.apps import AppConfig


class ToolboxConfig(AppConfig):
    name = "toolbox"

    def ready(self) -> None:
        from approvals import kinds
        from toolbox.guard import held, judging

        kinds.register(judging.CALL, held.HeldCall())
        kinds.register(judging.QUESTION, held.Question())
