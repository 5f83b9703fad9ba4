"""Recorded decisions a second, beside two peers: `python -m benchmarks.serving`. It needs wrk.

One web process of each answers 32 connections on the same 100-rule table. Ours is a whole `serve`, whose worker seals
the records meanwhile. The contenders take turns, and each figure is the median of the rounds.
"""

import argparse
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import batched
from pathlib import Path

from msgspec.structs import replace

import dmn
from benchmarks.engine_models import one_table
from benchmarks.load import Run, wrk
from dmn.document import Hold
from tests.server import Server
from tests.services import Postgres, eventually, free_port

WORKLOAD = one_table(100)
DATABASES = ("sqlite", "postgresql")
BATCH = 500
WAITERS = 500
LOOK, REDEEM = "GET /api/v1/approvals/{}", "POST /api/v1/approvals/{}/redeem"
UNSEALED = """
from decisions.models import Record
from toolbox.models import Verdict
print(sum(each.objects.filter(sealed_by=None).count() for each in (Record, Verdict)))
"""


@contextmanager
def ours(**env: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), RULEWRIGHT_RATE_LIMIT="off", **env) as server:
        server.publish("price", dmn.write(WORKLOAD.definitions))
        yield server


@contextmanager
def database(name: str) -> Iterator[dict[str, str]]:
    """The settings of a server on it."""
    if name == "sqlite":
        yield {}
        return
    postgres = Postgres().start()
    try:
        yield {"DATABASE_URL": postgres.new_database()}
    finally:
        postgres.remove()


def for_each_database(measure: Callable[[Server], None], description: str | None) -> None:
    """The whole command of a benchmark that needs only a server."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=DATABASES)
    only = parser.parse_args().only
    for name in [only] if only else DATABASES:
        print(f"\n{name}\n", flush=True)
        with database(name) as env, ours(**env) as server:
            measure(server)


@contextmanager
def peer(command: str, env: Mapping[str, str] | None = None) -> Iterator[str]:
    port = free_port()

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, "-m", *command.format(port=port).split()], env=env) as process:
        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}/decide"
        finally:
            process.terminate()


def decide(server: Server, seconds: int) -> Run:
    return wrk(f"{server.url}/api/v1/decisions/price", server.tokens["agent"], WORKLOAD.calls, seconds)


def decide_batches(server: Server, seconds: int) -> Run:
    bodies = [{"items": some} for some in batched(WORKLOAD.calls, BATCH)]
    run = wrk(f"{server.url}/api/v1/decisions/price/batch", server.tokens["agent"], bodies, seconds)
    return run._replace(per_second=run.per_second * BATCH)


def settle(server: Server) -> None:
    """Let the worker finish sealing, so that it takes nothing from the next contender."""
    eventually(lambda: server.python(UNSEALED) == "0\n", 300)


def compare(seconds: int, rounds: int, **env: str) -> None:
    gunicorn = "gunicorn benchmarks.peers.plain_drf --bind 127.0.0.1:{port} --threads 4 --log-level error"
    uvicorn = "uvicorn benchmarks.peers.zen_fastapi:application --port {port} --log-level error --no-access-log"
    with ours(**env) as server, peer(gunicorn, server.env) as drf, peer(uvicorn) as zen:
        token = server.tokens["agent"]
        contenders: dict[str, Callable[[int], Run]] = {
            "plain DRF view": lambda seconds: wrk(drf, token, WORKLOAD.calls, seconds),
            "ZEN behind FastAPI": lambda seconds: wrk(zen, token, WORKLOAD.calls, seconds),
            "Rulewright": lambda seconds: decide(server, seconds),
            f"Rulewright, batches of {BATCH}": lambda seconds: decide_batches(server, seconds),
        }
        runs: dict[str, list[Run]] = {name: [] for name in contenders}
        for length in [2] + [seconds] * rounds:
            for name, contender in contenders.items():
                runs[name].append(contender(length))
                if "ZEN" not in name:
                    settle(server)
    rates = {name: statistics.median(run.per_second for run in each[1:]) for name, each in runs.items()}
    print("| | decisions a second | 99th percentile, ms | times DRF | times ZEN |\n|---|---|---|---|---|")
    for name, rate in rates.items():
        p99 = statistics.median(run.p99_ms for run in runs[name][1:])
        ratios = f"{rate / rates['plain DRF view']:.1f} | {rate / rates['ZEN behind FastAPI']:.2f}"
        print(f"| {name} | {rate:,.0f} | {p99:,.1f} | {ratios} |", flush=True)


def web_megabytes(server: Server) -> float:
    pid = subprocess.check_output(["pgrep", "-P", str(server.process.pid), "-f", "rulewright web"], text=True).strip()
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def memory(seconds: int, rounds: int) -> None:
    with ours() as server:
        calls = 0
        while calls < 1_000_000:
            calls += decide(server, seconds).requests
            print(f"{calls:,} calls: {web_megabytes(server):.0f} MB", flush=True)


def waiting(seconds: int, rounds: int) -> None:
    """What agents that wait cost the others, and how soon they wake."""
    with ours() as server:
        server.publish("held", dmn.write(replace(WORKLOAD.definitions, holds=[Hold(when="true")])))
        agent, approver = server.api("agent"), server.api("approver1")
        shares, wakes, crowds = [], [], []
        for _ in range(rounds):
            held = agent.post("/decisions/held/batch", json={"items": WORKLOAD.calls[:WAITERS]}).json()["items"]
            ids = [each["approval"]["id"] for each in held]
            time.sleep(2)
            alone = decide(server, seconds).per_second
            with ExitStack() as stack:
                waiters = [stack.enter_context(_wait_for(server, id)) for id in ids]
                time.sleep(2)
                shares.append(decide(server, seconds).per_second / alone)
                for id, waiter in list(zip(ids, waiters, strict=True))[:5]:
                    approver.post(f"/approvals/{id}/approve")
                    wakes.append(_seconds_to_hear([waiter]))
        for id, line in ((ids[-1], LOOK), (ids[-2], REDEEM)):
            with ExitStack() as stack:
                waiters = [stack.enter_context(_wait_for(server, id, line)) for _ in ids]
                time.sleep(5)
                approver.post(f"/approvals/{id}/approve")
                crowds.append(_seconds_to_hear(waiters))
    print(f"With {WAITERS} waiting, the others keep {statistics.median(shares):.0%} of their rate.")
    print(f"One wakes within {max(wakes):.2f} s of its verdict.")
    print(f"All {WAITERS} on one verdict wake within {crowds[0]:.2f} s, or {crowds[1]:.2f} s if they redeem.")


def _wait_for(server: Server, id: str, line: str = LOOK) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = f"Host: localhost\r\nAuthorization: Bearer {server.tokens['agent']}"
    connection.sendall(f"{line.format(id)}?wait=60 HTTP/1.1\r\n{head}\r\n\r\n".encode())
    return connection


def _seconds_to_hear(waiters: list[socket.socket]) -> float:
    start = time.perf_counter()
    for waiter in waiters:
        if not waiter.recv(12).endswith((b"200", b"409")):
            raise SystemExit("A waiting agent got an error.")
    return time.perf_counter() - start


def on_postgresql(seconds: int, rounds: int) -> None:
    with database("postgresql") as env:
        compare(seconds, rounds, **env)


def main() -> None:
    parts: dict[str, Callable[[int, int], None]] = {
        "sqlite": compare,
        "postgresql": on_postgresql,
        "waiting": waiting,
        "memory": memory,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        print(f"\n{name}\n", flush=True)
        parts[name](arguments.seconds, arguments.rounds)


if __name__ == "__main__":
    main()
