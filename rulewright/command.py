"""The `rulewright` command."""

import os
import sys
from importlib.metadata import version

from dmn import commands as file_commands

SERVER_COMMANDS = {
    "serve": "run everything: the web server, the workers and the sweep",
    "token": "print a new API token, creating the account if it is new",
    "password": "give a person a new random password",
    "audit": "check the audit log",
    "backup": "write all data and the secret key to one file, while the server runs",
    "restore": "fill an empty database from a backup",
    "move": "move the embedded SQLite database to the PostgreSQL of DATABASE_URL",
    "setup": "prepare the database and the first administrator",
    "web": "run the web server alone",
    "worker": "run one Celery worker; with --jobs, one that solves",
    "sweep": "look for work that is due, and wake a worker for it",
}
# These may be the first command ever run on a data folder.
_MIGRATE_FIRST = {"token", "password", "audit"}


def main() -> None:
    name, *words = sys.argv[1:] or ["--help"]
    if name in ("--help", "-h"):
        print("usage: rulewright COMMAND [--help]\n")
        for command, summary in (SERVER_COMMANDS | file_commands.SUMMARIES).items():
            print(f"  {command:10}{summary}")
        print("\n`rulewright help` lists Django's commands too.")
    elif name == "--version":
        print(version("rulewright"))
    elif name in file_commands.SUMMARIES:
        sys.exit(file_commands.main(name, words))
    else:
        _run_with_django(name, words)


def _run_with_django(name: str, words: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    # Not setdefault: the variable may be left over from another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "rulewright.settings"
    try:
        django.setup()
        if name in _MIGRATE_FIRST:
            from rulewright.startup import migrate

            migrate()
        execute_from_command_line(["rulewright", name, *words])
    except ImproperlyConfigured as error:
        sys.exit(f"rulewright: {error}")
    except DatabaseError as error:
        sys.exit(f"rulewright: Cannot use the database: {str(error).splitlines()[0]}")
    except KeyboardInterrupt:
        sys.exit(130)
