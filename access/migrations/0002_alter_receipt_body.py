from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="receipt",
            name="body",
            field=models.TextField(default=""),
        ),
    ]
