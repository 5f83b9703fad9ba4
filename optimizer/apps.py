from django.apps import AppConfig


class OptimizerConfig(AppConfig):
    name = "optimizer"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds, staffing
        from audit import states
        from optimizer import held, tracked
        from optimizer.kinds import KINDS

        kinds.register(held.JOB, held.HeldJob())
        kinds.register(held.CHECK, held.HeldCheck())
        staffing.register(held.active_holds)
        states.register(tracked.JOBS)
        states.register(tracked.REQUIREMENTS)
        scopes.register("kind", KINDS.keys)
