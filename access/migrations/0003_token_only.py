from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0002_alter_receipt_body"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="only",
            field=models.JSONField(default=list),
        ),
    ]
