"""What later uploads are merged against. None of it decides a call, so the audit log does not track it."""

from django.db import models
from django.utils import timezone

from access.models import Account
from audit.fields import new_id


class Export(models.Model):
    """Content that was downloaded. Its files bear this id, which no other rule set or installation has."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    ruleset = models.ForeignKey("decisions.RuleSet", models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    downloaded_at = models.DateTimeField(default=timezone.now)
    # Empty where a version has the content, and for an old export of a draft.
    content = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "digest"], name="one_export_per_content")]

    def __str__(self) -> str:
        return str(self.id)


class UploadedExport(models.Model):
    """The export that somebody uploaded last, as they had edited it. They may go on editing that file."""

    ruleset = models.ForeignKey("decisions.RuleSet", models.CASCADE, related_name="+", db_index=False)
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    export = models.ForeignKey(Export, models.CASCADE, related_name="+")
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "account"], name="one_uploaded_export")]

    def __str__(self) -> str:
        return f"{self.account}'s upload of {self.export_id}"


class UploadedSheet(models.Model):
    """The last sheet of somebody's own making that was uploaded to a rule set."""

    ruleset = models.OneToOneField("decisions.RuleSet", models.CASCADE, primary_key=True, related_name="+")
    # How it was read: the JSON form of `dmn.formats.sheets.saved_choices.SavedChoices`.
    choices = models.TextField()
    # The model that it gave. Empty once another file has replaced the draft.
    content = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"The sheet of rule set {self.ruleset_id}"
