from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0003_approval_erased_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="about",
            field=models.CharField(blank=True, max_length=80),
        ),
        migrations.AddField(
            model_name="approval",
            name="steered_by",
            field=models.CharField(blank=True, max_length=80),
        ),
    ]
