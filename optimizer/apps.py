from django.apps import AppConfig


class OptimizerConfig(AppConfig):
    name = "optimizer"

    def ready(self) -> None:
        from access.authorization import scopes
        from approvals import kinds, staffing
        from audit import states
        from optimizer import approval_kinds, tracked
        from optimizer.kinds import KINDS

        kinds.register(approval_kinds.JOB, approval_kinds.HeldJob())
        kinds.register(approval_kinds.CHECK, approval_kinds.HeldCheck())
        staffing.register(approval_kinds.active_holds)
        states.register(tracked.JOBS)
        states.register(tracked.REQUIREMENTS)
        scopes.register("kind", KINDS.keys)
