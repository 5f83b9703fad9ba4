"""What can be done, and the roles that may do it. Nothing else in the code names a role to allow something."""

# ruff: noqa: PIE796 - members with the same roles stay apart, by `__new__`

from enum import Enum
from typing import Self

from access.roles import PEOPLE, Role

# A call writes a record and may open an approval, so the roles that only read or manage cannot make one.
_CALLERS = (Role.AGENT, Role.AUTHOR, Role.PUBLISHER, Role.APPROVER)
_EDITORS = (Role.AUTHOR, Role.PUBLISHER)
_READERS = (*_EDITORS, Role.AUDITOR)


class Permission(Enum):
    roles: tuple[Role, ...]

    USE_API = tuple(Role)
    USE_PAGES = PEOPLE
    # Decide, guard, select, start a job, and collect what comes of those.
    CALL = _CALLERS

    READ_RULES = _READERS
    EDIT_RULES = Role.AUTHOR
    SUBMIT_RULES = _EDITORS
    REPLAY_RECORDS = _EDITORS
    PUBLISH_RULES = Role.PUBLISHER

    READ_TOOLSETS = _READERS
    TEST_SELECTION = _EDITORS
    EDIT_TOOLSETS = Role.PUBLISHER

    READ_OWN_CALLS = (*_CALLERS, Role.SUPPORT, Role.AUDITOR)
    READ_ALL_CALLS = (*_READERS, Role.SUPPORT)
    # Only of others' calls: whoever is to collect a held outcome gets it by redeeming it.
    READ_HELD_OUTCOMES = PEOPLE
    REQUEST_OWN_REVIEW = (*_CALLERS, Role.SUPPORT)
    REQUEST_ANY_REVIEW = (*_EDITORS, Role.SUPPORT)

    READ_OWN_APPROVALS = (*_CALLERS, Role.SUPPORT, Role.AUDITOR)
    CANCEL_OWN_APPROVALS = (*_CALLERS, Role.SUPPORT)
    READ_QUEUE = (Role.APPROVER, Role.AUDITOR)
    READ_ALL_APPROVALS = Role.AUDITOR
    APPROVE = Role.APPROVER

    READ_OWN_JOBS = (*_CALLERS, Role.AUDITOR)
    READ_ALL_JOBS = _READERS
    BROWSE_JOBS = (*_EDITORS, Role.APPROVER, Role.AUDITOR)
    START_JOBS_BY_HAND = (*_EDITORS, Role.APPROVER)

    READ_AUDIT_LOG = Role.AUDITOR
    READ_METRICS = (Role.AUDITOR, Role.ADMIN)
    MANAGE_ACCOUNTS = Role.ADMIN
    MANAGE_SETTINGS = Role.ADMIN
    ERASE = Role.ADMIN

    def __new__(cls, *roles: Role) -> Self:
        # Numbered, or two permissions of the same roles would be one member.
        permission = object.__new__(cls)
        permission._value_, permission.roles = len(cls.__members__), roles
        return permission
