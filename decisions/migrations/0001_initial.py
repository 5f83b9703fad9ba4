import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.fields
import audit.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RuleSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.CharField(
                        max_length=57,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z0-9]+([-_][a-z0-9]+)*\\Z",
                                "Use small letters and digits, with hyphens between words, such as parking-permit.",
                            )
                        ],
                    ),
                ),
                ("tool", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("draft_digest", models.CharField(max_length=64)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("edited_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("retired_at", models.DateTimeField(null=True)),
                ("editors", models.JSONField(default=dict)),
                ("two_people", models.BooleanField(default=False)),
                ("sensitive", models.JSONField(default=list)),
                ("draft", models.TextField()),
                (
                    "edited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "lift_asked_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("note", models.TextField(blank=True)),
                ("published_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("restores", models.PositiveIntegerField(null=True)),
                ("signature", audit.fields.ExactJSONField()),
                ("content", models.TextField()),
                (
                    "published_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "ruleset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="decisions.ruleset"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="ruleset",
            name="live",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="decisions.version"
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
        migrations.CreateModel(
            name="Record",
            fields=[
                ("salt", models.CharField(default=audit.models.new_salt, editable=False, max_length=24)),
                ("sealed_by", models.BigIntegerField(editable=False, null=True)),
                ("erased_by", models.BigIntegerField(editable=False, null=True)),
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("at", models.DateTimeField()),
                ("version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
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
                ("reference", models.CharField(blank=True, max_length=255)),
                ("facts", audit.fields.ExactJSONField()),
                ("result", audit.fields.ExactJSONField()),
                ("rules", audit.fields.ExactJSONField(default=list)),
                ("errors", audit.fields.ExactJSONField(default=list)),
                (
                    "approval",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="records",
                        to="approvals.approval",
                    ),
                ),
                (
                    "caller",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ruleset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="records",
                        to="decisions.ruleset",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("sealed_by", None)), fields=["id"], name="record_unsealed"),
                    models.Index(fields=["ruleset", "id"], name="decisions_r_ruleset_f1ea57_idx"),
                    models.Index(fields=["caller", "id"], name="decisions_r_caller__c505be_idx"),
                    models.Index(
                        condition=models.Q(("approval__isnull", False)), fields=["approval"], name="held_records"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waits for review"),
                            ("scheduled", "Scheduled"),
                            ("published", "Published"),
                            ("returned", "Sent back"),
                            ("withdrawn", "Withdrawn"),
                            ("failed", "Not published when due"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("submitted_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.PositiveIntegerField(null=True)),
                ("editors", models.JSONField(default=list)),
                ("restores", models.PositiveIntegerField(null=True)),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("comment", models.TextField(blank=True)),
                ("base", models.PositiveIntegerField(null=True)),
                ("publish_at", models.DateTimeField(null=True)),
                ("version", models.PositiveIntegerField(null=True)),
                ("digest", models.CharField(max_length=64)),
                ("content", models.TextField()),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ruleset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="submissions", to="decisions.ruleset"
                    ),
                ),
                (
                    "submitted_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["status", "publish_at"], name="decisions_s_status_27b2d2_idx")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "scheduled")), fields=("ruleset",), name="one_schedule"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("ruleset", "number"), name="one_version_per_number"),
        ),
    ]
