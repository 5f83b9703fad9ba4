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
        ("decisions", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Backend",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("local", "The local model: no key, and requests stay on this server"),
                            ("openai", "OpenAI's Decisions API"),
                            ("systemone", "Jev or Strands Decider (/v1/systemone)"),
                        ],
                        default="local",
                        max_length=10,
                    ),
                ),
                ("url", models.CharField(blank=True, max_length=500)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("key", models.CharField(blank=True, max_length=500)),
                ("max_choices", models.PositiveSmallIntegerField(default=255)),
                ("seconds", models.PositiveSmallIntegerField(default=10)),
            ],
        ),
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
            name="Pick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("request", models.TextField()),
                ("choice", models.CharField(max_length=100)),
                ("confidence", models.FloatField()),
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
                    "toolset",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="toolbox.toolset",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["toolset", "id"], name="toolbox_pic_toolset_2cb18a_idx")],
            },
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("request", models.TextField()),
                ("key", models.CharField(max_length=64)),
                ("tool", models.CharField(max_length=100)),
                (
                    "teacher",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "toolset",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="toolbox.toolset",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["toolset", "key"], name="toolbox_les_toolset_52e804_idx"),
                    models.Index(fields=["toolset", "id"], name="toolbox_les_toolset_7ba103_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("salt", models.CharField(default=audit.models.new_salt, editable=False, max_length=24)),
                ("sealed_by", models.BigIntegerField(editable=False, null=True)),
                ("erased_by", models.BigIntegerField(editable=False, null=True)),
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
                    models.Index(condition=models.Q(("sealed_by", None)), fields=["id"], name="verdict_unsealed"),
                    models.Index(fields=["toolset", "id"], name="toolbox_ver_toolset_1e4d6b_idx"),
                    models.Index(fields=["caller", "id"], name="toolbox_ver_caller__e5b844_idx"),
                ],
            },
        ),
    ]
