from django.db import models


class DraftChange(models.Model):
    """One of a draft's last saves from the editor. Other editors fetch its `delta` in place of the whole draft."""

    ruleset = models.ForeignKey("RuleSet", models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    # The editor's own name for the save, by which a repeat is known after a lost reply.
    key = models.CharField(max_length=64)
    # The digests of the draft.
    before = models.CharField(max_length=64)
    after = models.CharField(max_length=64)
    # JSON, as decisions/editor/deltas.py reads it. Empty if it was too large to keep, or has been erased.
    delta = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["ruleset", "revision"], name="one_change_per_revision"),)

    def __str__(self) -> str:
        return f"Revision {self.revision}"
