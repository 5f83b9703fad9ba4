import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0002_shorter_tool_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="DraftChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("key", models.CharField(max_length=64)),
                ("before", models.CharField(max_length=64)),
                ("after", models.CharField(max_length=64)),
                ("delta", models.TextField()),
                (
                    "ruleset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="decisions.ruleset"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("ruleset", "revision"), name="one_change_per_revision")
                ],
            },
        ),
    ]
