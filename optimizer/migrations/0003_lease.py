from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("optimizer", "0002_hold_reasons")]

    operations = [migrations.AddField(model_name="job", name="lease", field=models.UUIDField(null=True))]
