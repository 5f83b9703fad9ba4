import django.utils.timezone
from django.db import migrations, models

import audit.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("actor", models.CharField(max_length=150)),
                ("action", models.CharField(max_length=50)),
                ("subject", models.CharField(max_length=200)),
                ("summary", models.TextField()),
                ("before", audit.fields.ExactJSONField()),
                ("after", audit.fields.ExactJSONField()),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["subject", "id"], name="audit_entry_subject_391875_idx"),
                    models.Index(fields=["actor", "id"], name="audit_entry_actor_bd4146_idx"),
                    models.Index(fields=["action", "id"], name="audit_entry_action_fd0519_idx"),
                ],
            },
        ),
    ]
