"""Call Rulewright from an agent: decisions, approvals, the guard, tool selection and planning."""

from rulewright_client.clients import AsyncClient, Client
from rulewright_client.errors import (
    AlreadyRedeemed,
    Cancelled,
    Denied,
    Error,
    Expired,
    Invalid,
    Pending,
    Refused,
    Rejected,
    Unavailable,
)
from rulewright_client.replies import (
    Approval,
    Call,
    Candidate,
    Decision,
    Held,
    Job,
    Missing,
    Redeemed,
    Rule,
    Selection,
)

__all__ = [
    "AlreadyRedeemed",
    "Approval",
    "AsyncClient",
    "Call",
    "Cancelled",
    "Candidate",
    "Client",
    "Decision",
    "Denied",
    "Error",
    "Expired",
    "Held",
    "Invalid",
    "Job",
    "Missing",
    "Pending",
    "Redeemed",
    "Refused",
    "Rejected",
    "Rule",
    "Selection",
    "Unavailable",
]
