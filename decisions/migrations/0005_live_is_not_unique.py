import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0004_ruleset_sensitive"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ruleset",
            name="live",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="decisions.version"
            ),
        ),
    ]
