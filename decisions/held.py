"""A held decision, as the approval queue shows it."""

from approvals.kinds import Description
from approvals.models import Approval


class HeldDecision:
    def describe(self, approval: Approval) -> Description:
        details = approval.details
        return Description(
            outcome=approval.handout["result"],
            facts=details["facts"],
            reasons=[rule["reason"] or f"Rule {rule['id']}" for rule in details["rules"]],
            source=f"{approval.title}, version {details['version']}",
        )
