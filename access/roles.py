"""Who may do what."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import models


class Role(models.TextChoices):
    AGENT = "agent", "Agent: a machine that calls the API; combines with no other role"
    AUTHOR = "author", "Author: edits drafts"
    PUBLISHER = "publisher", "Publisher: publishes drafts"
    APPROVER = "approver", "Approver: decides on held outcomes"
    AUDITOR = "auditor", "Auditor: reads everything"
    ADMIN = "admin", "Administrator: manages accounts"


EVERYONE = tuple(Role)
PEOPLE = tuple(role for role in Role if role != Role.AGENT)
# A call writes a record and may open an approval, so the roles that only read or manage cannot make one.
CALLERS = (Role.AGENT, Role.AUTHOR, Role.PUBLISHER, Role.APPROVER)
RULE_READERS = (Role.AUTHOR, Role.PUBLISHER, Role.AUDITOR)


def validate_roles(roles: Collection[str]) -> None:
    if unknown := set(roles) - set(Role.values):
        raise ValidationError(f"`{min(unknown)}` is not a role. The roles are {', '.join(Role.values)}.")
    if Role.AGENT in roles and len(set(roles)) > 1:
        raise ValidationError("The agent role combines with no other role.")
