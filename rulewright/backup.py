"""A whole database as lines of JSON, which SQLite and PostgreSQL both write and read, in constant memory.

The first line names the migrations. Then each table has a line with its name and columns, and an array for each row.
Tables are those of the models as these migrations left them, so a later release can read the lines too.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Any, Literal
from uuid import UUID

import msgspec
from django.core.management import call_command
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import DataError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

# The column types that JSON has no type for.
_TYPES: dict[str, Any] = {
    "BinaryField": bytes,
    "DateField": date,
    "DateTimeField": datetime,
    "DecimalField": Decimal,
    "DurationField": timedelta,
    "TimeField": time,
    "UUIDField": UUID,
}
# Few, because one row may hold a draft of many megabytes.
_ROWS_AT_ONCE = 50


class Head(msgspec.Struct):
    format: Literal["rulewright-1"]
    migrations: list[tuple[str, str]]
    secret_key: str


class Table(msgspec.Struct):
    table: str
    columns: list[str]


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def _models(loader: MigrationLoader, migrations: Sequence[tuple[str, str]]) -> dict[str, type[Model]]:
    if unknown := sorted(set(migrations).difference(loader.graph.nodes)):
        raise CommandError(f"This data is from a later release, which has the migration {'.'.join(unknown[0])}.")
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def dump(alias: str, secret_key: str) -> Iterator[bytes]:
    """Call it within a snapshot."""
    loader = MigrationLoader(connections[alias])
    if not (migrations := sorted(loader.applied_migrations)):
        raise CommandError("This database holds nothing. Check RULEWRIGHT_DATA and DATABASE_URL.")
    yield _line(Head("rulewright-1", migrations, secret_key))
    for table, model in _models(loader, migrations).items():
        fields = model._meta.local_concrete_fields
        yield _line(Table(table, [str(field.column) for field in fields]))
        rows = model._base_manager.using(alias).order_by().values_list(*map(_as_stored, fields))
        yield from map(_line, rows.iterator(_ROWS_AT_ONCE))


def _as_stored(field: Field[Any, Any]) -> Cast | str:
    """JSON stays the text that it is: the audit log's hashes cover its very bytes."""
    is_text = field.get_internal_type() in ("TextField", "JSONField")
    return Cast(field.attname, TextField()) if is_text else field.attname


def read_head(lines: Iterator[bytes]) -> Head:
    return msgspec.json.decode(next(lines, b""), type=Head)


def load(head: Head, lines: Iterator[bytes], before_commit: Callable[[], None] = lambda: None) -> int:
    """Fill the empty database from the lines after the head, wholly or not at all. Returns the number of rows."""
    count = 0
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.introspection.table_names():
            raise CommandError(
                f"The database {connection.settings_dict['NAME']} is not empty, so nothing was changed. "
                "Name a new data folder or a new database, and run no other command on it first."
            )
        executor = MigrationExecutor(connection)
        models = _models(executor.loader, head.migrations)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
        executor.migrate(None, [step for step in plan if (step[0].app_label, step[0].name) in head.migrations])
        # On PostgreSQL this leaves all foreign keys deferred. A migration that adds one makes it immediate.
        connection.check_constraints()
        missing = set(models)
        for is_row, group in groupby(lines, lambda line: line.startswith(b"[")):
            if not is_row:
                tables = [msgspec.json.decode(line, type=Table) for line in group]
                missing.difference_update(each.table for each in tables)
            else:
                count += _insert(models[tables[-1].table], tables[-1].columns, group)
        if missing:
            raise CommandError(f"The table {min(missing)} is missing, so nothing was changed.")
        connection.check_constraints()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
        # This also puts the append-only triggers in place.
        call_command("migrate", verbosity=0, interactive=False)
        before_commit()
    return count


def _insert(model: type[Model], columns: Sequence[str], lines: Iterable[bytes]) -> int:
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    fields = [_referred(by_column[column]) for column in columns]
    types = [_TYPES.get(field.get_internal_type()) for field in fields]
    shape: Any = tuple.__class_getitem__(tuple(each | None if each else Any for each in types))
    rows = map(msgspec.json.Decoder(shape).decode, lines)
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    database = connections["default"]

    def for_sqlite(row: Sequence[object]) -> list[object]:
        values = zip(fields, types, row, strict=True)
        return [field.get_db_prep_value(value, database) if typed else value for field, typed, value in values]

    try:
        with database.cursor() as cursor, database.wrap_database_errors:
            if database.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", map(for_sqlite, rows))  # type: ignore[arg-type]  # noqa: S608
            return int(cursor.rowcount)
    except DataError as error:
        cause = str(error).splitlines()[0]
        raise CommandError(f"A row of {model._meta.db_table} does not fit, so nothing was changed: {cause}.") from None


def _referred(field: Any) -> Any:
    """A foreign key has the type of the column that it refers to."""
    return _referred(field.target_field) if field.is_relation else field
