import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0002_outbox"),
        ("decisions", "0002_record_erased_by_record_salt_record_sealed_by_and_more"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Toolset",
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
                ("revision", models.PositiveIntegerField(default=1)),
                ("edited_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "edited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=64)),
                ("description", models.TextField(blank=True)),
                ("examples", audit.fields.ExactJSONField(default=list)),
                ("parameters", audit.fields.ExactJSONField(default=dict)),
                (
                    "risk",
                    models.CharField(
                        choices=[
                            ("high", "High risk: a person approves each call"),
                            ("low", "Low risk: a valid call is allowed"),
                            ("rules", "A rule set decides"),
                        ],
                        default="high",
                        max_length=5,
                    ),
                ),
                ("ruleset", models.CharField(blank=True, max_length=57)),
                (
                    "toolset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tools", to="toolbox.toolset"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("toolset", "name"), name="one_tool_per_name")],
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revision", models.PositiveIntegerField(null=True)),
                ("tool", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[("allowed", "Allowed"), ("denied", "Denied"), ("held", "Held")], max_length=10
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=255)),
                ("proposed", audit.fields.ExactJSONField()),
                ("call", audit.fields.ExactJSONField()),
                ("message", audit.fields.ExactJSONField()),
                ("reason", audit.fields.ExactJSONField()),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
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
                    "record",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="decisions.record"
                    ),
                ),
                (
                    "toolset",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="toolbox.toolset",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["toolset", "id"], name="toolbox_ver_toolset_1e4d6b_idx"),
                    models.Index(fields=["caller", "id"], name="toolbox_ver_caller__e5b844_idx"),
                ],
            },
        ),
    ]
