import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.fields


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0002_record_erased_by_record_salt_record_sealed_by_and_more"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="record",
            name="status",
            field=models.CharField(
                choices=[
                    ("decided", "Decided"),
                    ("no_match", "No match"),
                    ("held", "Held"),
                    ("error", "Error"),
                    ("inquiry", "Inquiry"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Replay",
            fields=[
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("claimed_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("claims", models.PositiveIntegerField(default=0)),
                ("stalls", models.PositiveIntegerField(default=0)),
                ("cursor", models.UUIDField(default=audit.fields.new_id)),
                ("total", models.PositiveIntegerField(null=True)),
                ("tally", audit.fields.ExactJSONField(default=dict)),
                ("digest", models.CharField(max_length=64)),
                ("content", models.TextField()),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "ruleset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="replays", to="decisions.ruleset"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["status", "claimed_until"], name="decisions_r_status_3ded70_idx"),
                    models.Index(fields=["asked_at"], name="decisions_r_asked_a_3abece_idx"),
                ],
            },
        ),
    ]
