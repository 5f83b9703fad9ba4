import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("toolbox", "0002_verdict_erased_by_verdict_salt_verdict_sealed_by_and_more"),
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
    ]
