"""A server's database, read past the server."""

import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg


def connect(server):
    if url := server.env.get("DATABASE_URL"):
        password = server.env.get("PGPASSWORD")
        return closing(psycopg.connect(url, password=password, options="-c timezone=UTC", autocommit=True))
    file = Path(server.env["RULEWRIGHT_DATA"], "rulewright.sqlite3")
    return closing(sqlite3.connect(file, timeout=20, autocommit=True))


def sql(server, statement):
    with connect(server) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def verified(server, *options, **env):
    done = server.run("audit", "verify", *options, **env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
