"""Triggers by which the database itself refuses to change the rows of a model that sets `append_only`.

They are put back after every migration, because SQLite alters a table by rebuilding it, which drops its triggers.
"""

from django.apps import AppConfig
from django.db import connections

_STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS {{table}}_no_{verb} BEFORE {verb} ON {{table}} "
        "BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$",
        "CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        "EXECUTE FUNCTION refuse_change()",
    ],
}


def install(app_config: AppConfig, using: str, **_: object) -> None:
    connection = connections[using]
    tables = {model._meta.db_table for model in app_config.get_models() if getattr(model, "append_only", False)}
    with connection.cursor() as cursor:
        for table in tables.intersection(connection.introspection.table_names()):
            for statement in _STATEMENTS[connection.vendor]:
                cursor.execute(statement.format(table=table))
