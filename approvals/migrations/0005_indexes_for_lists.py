import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0004_approval_about"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="approval",
            name="requester",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["requester", "id"], name="approvals_a_request_55d53a_idx"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["title", "id"], name="approvals_a_title_458b4b_idx"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["reference"], name="approvals_a_referen_88a1dc_idx"),
        ),
    ]
