"""Renames in Python only. Tables and columns keep their names."""

from django.db import migrations, models

import audit.fields

INDEX = "approvals_a_likenes_7f7657_idx"


class Migration(migrations.Migration):
    dependencies = [("approvals", "0004_erased_references")]

    operations = [
        migrations.AlterModelTable("Need", "approvals_need"),
        migrations.RenameModel("Need", "ApprovalRequirement"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "ApprovalRequirement",
                    "approval",
                    models.ForeignKey("approvals.approval", models.CASCADE, related_name="requirements"),
                ),
                migrations.AlterField("Approval", "handout", audit.fields.ExactJSONField(db_column="handout")),
                migrations.RenameField("Approval", "handout", "payload"),
                migrations.RemoveIndex("Approval", INDEX),
                migrations.AlterField("Approval", "likeness", models.CharField(max_length=64, db_column="likeness")),
                migrations.RenameField("Approval", "likeness", "similarity_key"),
                migrations.AddIndex("Approval", models.Index(fields=["similarity_key", "id"], name=INDEX)),
            ]
        ),
    ]
