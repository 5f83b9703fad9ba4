"""Renames in Python only. Tables and columns keep their names."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("toolbox", "0004_shorter_tool_names")]

    operations = [
        migrations.AlterModelTable("Lesson", "toolbox_lesson"),
        migrations.RenameModel("Lesson", "Correction"),
    ]
