import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import audit.fields


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "style",
                    models.CharField(
                        choices=[("standard", "Signed webhook"), ("slack", "Slack-style chat message")],
                        default="standard",
                        max_length=10,
                    ),
                ),
                ("url", models.TextField()),
                ("events", models.JSONField(blank=True, default=list)),
                ("queues", models.JSONField(blank=True, default=list)),
                ("is_active", models.BooleanField(default=True, verbose_name="switched on")),
                ("secret", models.CharField(max_length=100)),
                ("former_secret", models.CharField(max_length=100)),
                ("former_secret_until", models.DateTimeField(null=True)),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("approval", models.UUIDField()),
                ("event", models.CharField(max_length=40)),
                ("queues", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(default=audit.fields.new_id, editable=False, primary_key=True, serialize=False),
                ),
                ("event", models.CharField(max_length=40)),
                ("data", audit.fields.ExactJSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("skipped", "Skipped"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("lease", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("tried_at", models.DateTimeField(null=True)),
                ("answer", models.TextField(blank=True)),
                (
                    "person",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="approvals.endpoint",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["status", "due_at"], name="approvals_d_status_3df602_idx"),
                    models.Index(fields=["endpoint", "status", "due_at"], name="approvals_d_endpoin_d70f26_idx"),
                    models.Index(fields=["endpoint", "id"], name="approvals_d_endpoin_add038_idx"),
                    models.Index(fields=["person", "tried_at"], name="approvals_d_person__ff9f0f_idx"),
                ],
            },
        ),
    ]
