from django.db import models

from approvals.models import Approval
from decisions.models import Record


class Review(models.Model):
    """A request that a person look again at a recorded decision. What was asked and found is in its approval."""

    approval = models.OneToOneField(Approval, models.PROTECT, primary_key=True, related_name="review")
    record = models.ForeignKey(Record, models.PROTECT, related_name="reviews")
    # Set once people have approved it. That stands even if nobody ever collects the outcome.
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"the review of {self.record_id}"
