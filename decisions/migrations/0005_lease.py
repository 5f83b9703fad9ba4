from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("decisions", "0004_uploads")]

    operations = [
        migrations.RemoveField(model_name="replay", name="claims"),
        migrations.AddField(model_name="replay", name="lease", field=models.UUIDField(null=True)),
    ]
