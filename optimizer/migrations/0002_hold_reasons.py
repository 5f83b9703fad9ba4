"""A rename in Python only. The column keeps its name."""

from django.db import migrations

import audit.fields


class Migration(migrations.Migration):
    dependencies = [("optimizer", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("Job", "grounds", audit.fields.ExactJSONField(default=list, db_column="grounds")),
                migrations.RenameField("Job", "grounds", "hold_reasons"),
            ]
        )
    ]
