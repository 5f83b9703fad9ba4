"""The roles. `authorization.permissions` says what each may do."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import models


class Role(models.TextChoices):
    AGENT = "agent", "Agent: a machine that calls the API; combines with no other role"
    AUTHOR = "author", "Author: edits drafts"
    PUBLISHER = "publisher", "Publisher: publishes drafts"
    APPROVER = "approver", "Approver: decides on held outcomes"
    SUPPORT = "support", "Support: finds and explains decisions, and asks for reviews"
    AUDITOR = "auditor", "Auditor: reads everything"
    ADMIN = "admin", "Administrator: manages accounts"


PEOPLE = tuple(role for role in Role if role != Role.AGENT)


def validate_roles(roles: Collection[str]) -> None:
    if unknown := set(roles) - set(Role.values):
        raise ValidationError(f"`{min(unknown)}` is not a role. The roles are {', '.join(Role.values)}.")
    if Role.AGENT in roles and len(set(roles)) > 1:
        raise ValidationError("The agent role combines with no other role.")
