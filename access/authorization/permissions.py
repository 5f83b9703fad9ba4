"""What can be done, and the roles that may do it. Nothing else in the code names a role to allow something."""

from enum import StrEnum, auto

from access.roles import PEOPLE, Role


class Permission(StrEnum):
    USE_API = auto()
    USE_PAGES = auto()
    CALL = auto()

    READ_RULES = auto()
    EDIT_RULES = auto()
    SUBMIT_RULES = auto()
    REPLAY_RECORDS = auto()
    PUBLISH_RULES = auto()

    READ_TOOLSETS = auto()
    TEST_SELECTION = auto()
    EDIT_TOOLSETS = auto()

    READ_OWN_CALLS = auto()
    READ_ALL_CALLS = auto()
    REQUEST_OWN_REVIEW = auto()
    REQUEST_ANY_REVIEW = auto()
    READ_HELD_OUTCOMES = auto()

    READ_OWN_APPROVALS = auto()
    CANCEL_OWN_APPROVALS = auto()
    READ_QUEUE = auto()
    READ_ALL_APPROVALS = auto()
    APPROVE = auto()

    READ_OWN_JOBS = auto()
    READ_ALL_JOBS = auto()
    BROWSE_JOBS = auto()
    START_JOBS_BY_HAND = auto()

    READ_AUDIT_LOG = auto()
    READ_METRICS = auto()
    MANAGE_ACCOUNTS = auto()
    MANAGE_SETTINGS = auto()
    ERASE = auto()


# A call writes a record and may open an approval, so the roles that only read or manage cannot make one.
_CALLERS = (Role.AGENT, Role.AUTHOR, Role.PUBLISHER, Role.APPROVER)
_EDITORS = (Role.AUTHOR, Role.PUBLISHER)
_READERS = (*_EDITORS, Role.AUDITOR)

ROLES_WITH: dict[Permission, tuple[Role, ...]] = {
    Permission.USE_API: tuple(Role),
    Permission.USE_PAGES: PEOPLE,
    Permission.CALL: _CALLERS,
    Permission.READ_RULES: _READERS,
    Permission.EDIT_RULES: (Role.AUTHOR,),
    Permission.SUBMIT_RULES: _EDITORS,
    Permission.REPLAY_RECORDS: _EDITORS,
    Permission.PUBLISH_RULES: (Role.PUBLISHER,),
    Permission.READ_TOOLSETS: _READERS,
    Permission.TEST_SELECTION: _EDITORS,
    Permission.EDIT_TOOLSETS: (Role.PUBLISHER,),
    Permission.READ_OWN_CALLS: (*_CALLERS, Role.SUPPORT, Role.AUDITOR),
    Permission.READ_ALL_CALLS: (*_READERS, Role.SUPPORT),
    Permission.REQUEST_OWN_REVIEW: (*_CALLERS, Role.SUPPORT),
    Permission.REQUEST_ANY_REVIEW: (*_EDITORS, Role.SUPPORT),
    Permission.READ_HELD_OUTCOMES: PEOPLE,
    Permission.READ_OWN_APPROVALS: (*_CALLERS, Role.SUPPORT, Role.AUDITOR),
    Permission.CANCEL_OWN_APPROVALS: (*_CALLERS, Role.SUPPORT),
    Permission.READ_QUEUE: (Role.APPROVER, Role.AUDITOR),
    Permission.READ_ALL_APPROVALS: (Role.AUDITOR,),
    Permission.APPROVE: (Role.APPROVER,),
    Permission.READ_OWN_JOBS: (*_CALLERS, Role.AUDITOR),
    Permission.READ_ALL_JOBS: _READERS,
    Permission.BROWSE_JOBS: (*_EDITORS, Role.APPROVER, Role.AUDITOR),
    Permission.START_JOBS_BY_HAND: (*_EDITORS, Role.APPROVER),
    Permission.READ_AUDIT_LOG: (Role.AUDITOR,),
    Permission.READ_METRICS: (Role.AUDITOR, Role.ADMIN),
    Permission.MANAGE_ACCOUNTS: (Role.ADMIN,),
    Permission.MANAGE_SETTINGS: (Role.ADMIN,),
    Permission.ERASE: (Role.ADMIN,),
}
