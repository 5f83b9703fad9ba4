from django.apps import AppConfig


class OptimizerConfig(AppConfig):
    name = "optimizer"

    def ready(self) -> None:
        from access import limits
        from approvals import kinds
        from optimizer import held
        from optimizer.kinds import KINDS

        kinds.register(held.JOB, held.HeldJob())
        kinds.register(held.CHECK, held.HeldCheck())
        limits.register("kind", KINDS.keys)
