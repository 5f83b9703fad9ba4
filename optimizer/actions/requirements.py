"""An administrator's hold on a kind. It counts for the jobs that are submitted while it stands."""

from django.db import transaction

from access.authorization import Permission, authorize
from access.models import Account
from audit import states
from audit.actions import log
from optimizer.models import Requirement


def _state(requirement: Requirement | None) -> dict[str, object] | None:
    return {"kind": requirement.kind, **requirement.hold_reason._asdict()} if requirement else None


@transaction.atomic
def require(requirement: Requirement, *, actor: Account) -> Requirement:
    authorize(actor, Permission.MANAGE_SETTINGS)
    before = _state(Requirement.objects.filter(pk=requirement.pk).first())
    with states.changing(requirement):
        requirement.save()
    summary = f"Required approval of every {requirement.kind} job"
    log("kind.held", f"kind:{requirement.kind}", summary, actor=actor, before=before, after=_state(requirement))
    return requirement


@transaction.atomic
def lift(requirement: Requirement, *, actor: Account) -> None:
    authorize(actor, Permission.MANAGE_SETTINGS)
    summary = f"Lifted the hold on {requirement.kind} jobs"
    with states.changing(requirement):
        requirement.delete()
    log("kind.released", f"kind:{requirement.kind}", summary, actor=actor, before=_state(requirement))
