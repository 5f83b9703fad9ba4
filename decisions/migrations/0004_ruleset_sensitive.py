from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0003_replays"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="sensitive",
            field=models.JSONField(default=list),
        ),
    ]
