"""Renames in Python only. Tables and columns keep their names."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("access", "0002_refused_sign_ons")]

    operations = [
        migrations.AlterModelTable("Receipt", "access_receipt"),
        migrations.RenameModel("Receipt", "IdempotencyRecord"),
    ]
