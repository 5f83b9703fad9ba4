"""Pages and lists with a million records, against a tenth of that: `python -m benchmarks.scale`.

Two web processes, one on each database, are asked in turn, and each figure is the best of the rounds.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from uuid import UUID

import httpx

from benchmarks.harness import listening, new_server
from benchmarks.scale_data import DAYS, fill
from tests.production.database import sql
from tests.server import Server

SIGN_IN = """
from django.test import Client
from access.models import Account
for name in ("admin", "approver1"):
    client = Client()
    client.force_login(Account.objects.get(username=name))
    print(client.cookies["rulewright_session"].value)
"""
# Who asks, and for what. `agent` and `payments` have most rows; `agent2` and the queue `legal` have next to none.
ASKED = {
    "admin": """
        / /rulesets/ /rulesets/?q=nothing /rulesets/payments/ /rulesets/payments/versions/ /rulesets/payments/publish/
        /rulesets/payments/calls/ /rulesets/payments/editor/fired /rulesets/set-7/calls/
        /records/ /records/?ruleset=payments /records/?ruleset=set-7 /records/?caller=agent2 /records/?status=error
        /records/?fact=amount&value=7 /records/?before={day} /records/{record}/ /records/{record}/explanation/
        /approvals/ /approvals/all/ /approvals/all/?status=rejected /approvals/all/?status=expired
        /audit/ /audit/?actor=agent2 /audit/?action=version /audit/?action=approval /audit/?subject=ruleset:payments
        /audit/?since={today} /audit/?until={day} /audit/?since={day}&until={day}
        /jobs/ /tokens/ /toolsets/ /notifications/ /admin/access/account/
    """,
    "approver1": """
        /approvals/ /approvals/all/ /approvals/{approval}/ /approvals/?q=nothing /approvals/all/?q=nothing
        /approvals/all/?requester=agent2 /approvals/all/?queue=legal /jobs/ /api/v1/approvals
    """,
    "agent": "/api/v1/records /api/v1/records?ruleset=set-7 /api/v1/approvals /api/v1/jobs",
    "agent2": "/api/v1/records /api/v1/approvals /api/v1/jobs",
    "auditor": "/api/v1/rulesets /api/v1/records /api/v1/rulesets/payments/versions",
}

type Asker = Callable[[str, str], float]


@contextmanager
def site(rulesets: int, on_postgresql: bool) -> Iterator[Asker]:
    """Only the web process runs, so that nothing changes the rows."""
    with new_server(on_postgresql=on_postgresql) as server, httpx.Client(timeout=60, trust_env=False) as client:
        server.run("setup").check_returncode()
        tokens = server.tokens
        sessions = dict(zip(("admin", "approver1"), server.python(SIGN_IN).split(), strict=True))
        with listening([*server.program, "web", "--port", str(server.port)], server.port, server.env):
            fill(server, rulesets)
            now = datetime.now(UTC)
            names = {
                "record": _last(server, "decisions_record"),
                "approval": _last(server, "approvals_approval"),
                "today": now.date(),
                "day": (now - timedelta(days=DAYS // 2)).date(),
            }

            def ask(who: str, path: str) -> float:
                headers = {"Authorization": f"Bearer {tokens.get(who)}"}
                headers["Cookie"] = f"rulewright_session={sessions.get(who)}"
                response = client.get(server.url + path.format(**names), headers=headers).raise_for_status()
                return response.elapsed.total_seconds() * 1000

            yield ask


def _last(server: Server, table: str) -> UUID:
    return UUID(str(sql(server, f"SELECT id FROM {table} ORDER BY id DESC LIMIT 1")[0][0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--rounds", type=int, default=5)
    arguments, began = parser.parse_args(), time.monotonic()
    with site(100, arguments.postgresql) as tenth, site(1000, arguments.postgresql) as whole:
        print("| who | asks for | a tenth, ms | a million records, ms | ratio |\n|---|---|---|---|---|")
        ratios = []
        for who, paths in ASKED.items():
            for path in paths.split():
                rounds = [[ask(who, path) for ask in (tenth, whole)] for _ in range(arguments.rounds)]
                small, large = map(min, zip(*rounds, strict=True))
                ratios.append(large / small)
                print(f"| {who} | `{path}` | {small:.1f} | {large:.1f} | {ratios[-1]:.2f} |", flush=True)
    within = sum(ratio <= 2 for ratio in ratios)
    print(f"\n{within} of {len(ratios)} stay within twice their time. The worst ratio is {max(ratios):.2f}.")
    print(f"This took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
