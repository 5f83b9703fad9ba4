import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.fields
import optimizer.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("approvals", "0001_initial"),
        ("decisions", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("kind", models.CharField(max_length=30)),
                ("size", models.CharField(max_length=200)),
                ("maximizes", models.BooleanField()),
                ("time_limit", models.FloatField()),
                ("reference", models.CharField(blank=True, max_length=255)),
                ("asked", models.CharField(max_length=64)),
                ("key", models.CharField(blank=True, max_length=64)),
                ("held", models.BooleanField(null=True)),
                ("grounds", audit.fields.ExactJSONField(default=list)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("optimal", "Optimal"),
                            ("feasible", "Feasible"),
                            ("infeasible", "Infeasible"),
                            ("timed_out", "Timed out"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("objective", audit.fields.ExactJSONField()),
                ("bound", audit.fields.ExactJSONField()),
                ("greedy", audit.fields.ExactJSONField()),
                ("progress", audit.fields.ExactJSONField(default=list)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(db_index=True, null=True)),
                ("claims", models.PositiveIntegerField(default=0)),
                ("runs", models.PositiveSmallIntegerField(default=0)),
                ("claimed_until", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="approvals.approval",
                    ),
                ),
                (
                    "requester",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="decisions.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="answer",
                        serialize=False,
                        to="optimizer.job",
                    ),
                ),
                ("plan", models.TextField(blank=True)),
                ("conflict", audit.fields.ExactJSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="statement",
                        serialize=False,
                        to="optimizer.job",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Requirement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=optimizer.models.kind_choices, max_length=30, unique=True)),
                ("reason", models.CharField(blank=True, help_text="Approvers see it with each plan.", max_length=500)),
                (
                    "approvals",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="How many people must agree.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                (
                    "expires_in",
                    models.DurationField(
                        default=datetime.timedelta(days=1),
                        help_text="How long they have, as hours:minutes:seconds or `2 days`.",
                        validators=[
                            django.core.validators.MinValueValidator(datetime.timedelta(seconds=1)),
                            django.core.validators.MaxValueValidator(datetime.timedelta(days=366)),
                        ],
                    ),
                ),
                (
                    "queue",
                    models.ForeignKey(
                        blank=True,
                        help_text="If left out, any approver decides.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="approvals.queue",
                    ),
                ),
            ],
            options={
                "verbose_name": "hold on a kind of job",
                "verbose_name_plural": "holds on kinds of job",
            },
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "claimed_until"], name="optimizer_j_status_b52841_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["requester", "asked"], name="optimizer_j_request_fc9f41_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["requester", "id"], name="optimizer_j_request_c278ab_idx"),
        ),
    ]
