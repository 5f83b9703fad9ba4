from django.conf import settings
from django.db import migrations, models

import audit.models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0003_approval_erased_at"),
        ("decisions", "0004_ruleset_sensitive"),
        ("toolbox", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="verdict",
            name="erased_by",
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="verdict",
            name="salt",
            field=models.CharField(default=audit.models.new_salt, editable=False, max_length=24),
        ),
        migrations.AddField(
            model_name="verdict",
            name="sealed_by",
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(condition=models.Q(("sealed_by", None)), fields=["id"], name="verdict_unsealed"),
        ),
    ]
