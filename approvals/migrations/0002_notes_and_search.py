from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from approvals.search import keywords


def fill_keywords(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("approvals", "Approval").objects.filter(erased_at=None).order_by("pk")
    page = list(rows.prefetch_related("amendments")[:200])
    while page:
        for approval in page:
            call = approval.details.get("call") or approval.handout.get("call") or {}
            facts = dict(approval.details.get("facts") or call.get("args") or {})
            changes = [pair for each in approval.amendments.all() for pair in each.changes.items()]
            facts |= {name: change["from"] for name, change in reversed(changes) if name in facts}
            approval.keywords = keywords(approval.reference, facts)
            approval.amended_keywords = keywords(*(change["to"] for _, change in changes))
        rows.bulk_update(page, ["keywords", "amended_keywords"])
        page = list(rows.filter(pk__gt=page[-1].pk).prefetch_related("amendments")[:200])
    if schema_editor.connection.vendor == "postgresql":
        # A restore runs all migrations in one transaction, and a table with checks pending cannot be altered.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="amendment",
            name="escalations",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="approval",
            name="amended_keywords",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="approval",
            name="keywords",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="approval",
            name="recipient",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="need",
            name="condition",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="need",
            name="hold",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="vote",
            name="for_customer",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="vote",
            name="note",
            field=models.TextField(default=""),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                condition=models.Q(("recipient__isnull", False)),
                fields=["recipient", "id"],
                name="approvals_for_others",
            ),
        ),
        migrations.RunPython(fill_keywords, migrations.RunPython.noop),
    ]
