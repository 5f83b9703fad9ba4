from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0002_outbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="erased_at",
            field=models.DateTimeField(null=True),
        ),
    ]
