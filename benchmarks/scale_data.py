"""A large database in seconds: the product makes one row of each kind, and SQL copies it with changes.

For each rule set there are 1,000 records, 100 approvals, 300 audit entries and 10 jobs, spread evenly over DAYS.
The copies are not sealed into the audit chain, so `audit verify` would refuse them.
"""

import time
from typing import Any

from tests.production.database import connect
from tests.server import Server

DAYS = 28
_PREPARE = """
from access.models import Account
from approvals.models import Queue
from tests import rules
rules.publish(rules.payments(), Account.objects.get(username="editor"))
Queue.objects.create(name="legal")
"""


class Copier:
    """Expressions see the number of the copy as `n`."""

    def __init__(self, connection: Any, *, is_postgresql: bool) -> None:
        self.run, self._is_postgresql = connection.execute, is_postgresql
        self._start = int(time.time()) - DAYS * 86_400 - 60

    def _milliseconds(self, count: int) -> str:
        return f"({self._start * 1000} + n * {DAYS * 86_400_000 // count})"

    def id(self, count: int) -> str:
        """Ids begin with the time."""
        if self._is_postgresql:
            return f"(lpad(to_hex({self._milliseconds(count)}), 12, '0') || repeat('0', 20))::uuid"
        return f"printf('%012x%020x', {self._milliseconds(count)}, 0)"

    def time(self, count: int, later: int = 0) -> str:
        seconds = f"{self._milliseconds(count)} / 1000 + {later}"
        return f"to_timestamp({seconds})" if self._is_postgresql else f"datetime({seconds}, 'unixepoch')"

    def copy(self, table: str, count: int, which: str = "TRUE", **changes: str) -> None:
        columns = [each[0] for each in self.run(f"SELECT * FROM {table} LIMIT 0").description]
        values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
        numbers = f"SELECT CAST(1 AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}"
        seed = f"SELECT * FROM {table} WHERE {which} LIMIT 1"
        self.run(
            f"WITH RECURSIVE numbers(n) AS ({numbers}), seed AS MATERIALIZED ({seed}) "
            f"INSERT INTO {table} SELECT {values} FROM numbers CROSS JOIN seed"
        )


def _seed(server: Server) -> None:
    server.python(_PREPARE)
    problem = {"resources": ["a"], "tasks": ["x"], "costs": [[1]]}
    for name in ("agent", "agent2"):
        agent = server.api(name)
        for amount in (50, 200):
            agent.post("/decisions/payments", json={"amount": amount}).raise_for_status()
        agent.post("/optimize/assignment", json=problem).raise_for_status()


def fill(server: Server, rulesets: int) -> None:
    _seed(server)
    is_postgresql = "DATABASE_URL" in server.env
    with connect(server) as connection:
        copier = Copier(connection, is_postgresql=is_postgresql)
        copier.run("SET session_replication_role = replica" if is_postgresql else "PRAGMA cache_size = -500000")
        copier.run("BEGIN")
        agent = "(SELECT id FROM access_account WHERE username = 'agent')"
        _rule_sets(copier, rulesets - 1)
        _records(copier, 1000 * rulesets, rulesets, agent)
        _approvals(copier, 100 * rulesets, agent)
        _entries(copier, 300 * rulesets)
        jobs = 10 * rulesets
        ended = {"status": "'optimal'", "created_at": copier.time(jobs), "finished_at": copier.time(jobs, 1)}
        copier.copy("optimizer_job", jobs, id=copier.id(jobs), requester_id=agent, **ended)
        copier.run("COMMIT")
        # On PostgreSQL, what autovacuum would have done by now.
        copier.run("VACUUM ANALYZE" if is_postgresql else "PRAGMA wal_checkpoint(TRUNCATE)")


def _rule_sets(copier: Copier, count: int) -> None:
    names = {"slug": "'set-' || n", "tool": "'decide_set_' || n", "name": "'Set ' || n"}
    copier.copy("decisions_ruleset", count, id="n + 1", live_id="n + 1", **names)
    copier.copy("decisions_version", count, id="n + 1", ruleset_id="n + 1")


def _records(copier: Copier, count: int, rulesets: int, agent: str) -> None:
    """Every second one is of `payments`."""
    copier.copy(
        "decisions_record",
        count,
        "status = 'decided'",
        id=copier.id(count),
        at=copier.time(count),
        caller_id=agent,
        ruleset_id=f"CASE WHEN n % 2 = 0 THEN 1 ELSE 1 + n / 2 % {rulesets} END",
        facts="""'{"amount":' || (20 + n % 80) || ',"Sales Channel":"web","remark":null}'""",
        sealed_by="1",
    )


def _approvals(copier: Copier, count: int, agent: str) -> None:
    """The last fiftieth of them wait. Of the others, one in ten was rejected."""
    id, digest = copier.id(count), "'digest-' || n"
    copier.copy(
        "approvals_approval",
        count,
        id=id,
        requester_id=agent,
        reference="'ticket-' || n",
        status=f"CASE WHEN n > {count * 49 // 50} THEN 'pending' WHEN n % 10 = 0 THEN 'rejected' ELSE 'redeemed' END",
        created_at=copier.time(count),
        expires_at=copier.time(count, 86_400),
        **dict.fromkeys(("asked", "content", "first_content"), digest),
    )
    copier.copy("approvals_need", count, id="n + 100", approval_id=id, remind_at="NULL")


def _entries(copier: Copier, count: int) -> None:
    copier.copy(
        "audit_entry",
        count,
        "action = 'approval.requested'",
        id="n + 1000",
        at=copier.time(count),
        actor="'agent'",
        action="CASE n % 3 WHEN 0 THEN 'approval.requested' WHEN 1 THEN 'approval.redeemed' ELSE 'audit.sealed' END",
        subject="'approval:' || n / 3",
    )
