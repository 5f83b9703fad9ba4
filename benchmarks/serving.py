"""Recorded decisions a second, beside two peers: `python -m benchmarks.serving`. It needs wrk.

One web process of each answers 32 connections on the same 100-rule table. Ours is a whole `serve`, whose worker seals
the records meanwhile. The contenders take turns, and each figure is the median of the rounds.
"""

import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import batched
from pathlib import Path

from msgspec.structs import replace

import dmn
from benchmarks.harness import WORKLOAD, Run, in_turns, listening, main, wrk
from dmn.document import Hold
from tests.server import Server
from tests.services import free_port

BATCH = 500
WAITERS = 500
LOOK, REDEEM = "GET /api/v1/approvals/{}", "POST /api/v1/approvals/{}/redeem"


@contextmanager
def peer(command: str, env: Mapping[str, str] | None = None) -> Iterator[str]:
    port = free_port()
    with listening([sys.executable, "-m", *command.format(port=port).split()], port, env):
        yield f"http://127.0.0.1:{port}/decide"


def decide(server: Server, seconds: int) -> Run:
    return wrk(f"{server.url}/api/v1/decisions/price", server.tokens["agent"], WORKLOAD.calls, seconds)


def decide_batches(server: Server, seconds: int) -> Run:
    bodies = [{"items": some} for some in batched(WORKLOAD.calls, BATCH)]
    run = wrk(f"{server.url}/api/v1/decisions/price/batch", server.tokens["agent"], bodies, seconds)
    return run._replace(per_second=run.per_second * BATCH)


def compare(server: Server, seconds: int, rounds: int) -> None:
    gunicorn = "gunicorn benchmarks.peers.plain_drf --bind 127.0.0.1:{port} --threads 4 --log-level error"
    uvicorn = "uvicorn benchmarks.peers.zen_fastapi:application --port {port} --log-level error --no-access-log"
    with peer(gunicorn, server.env) as drf_url, peer(uvicorn) as zen_url:
        contenders: dict[str, Callable[[int], Run]] = {
            "plain DRF view": partial(wrk, drf_url, server.tokens["agent"], WORKLOAD.calls),
            "ZEN behind FastAPI": partial(wrk, zen_url, server.tokens["agent"], WORKLOAD.calls),
            "Rulewright": partial(decide, server),
            f"Rulewright, batches of {BATCH}": partial(decide_batches, server),
        }
        runs = in_turns(server, contenders, seconds, rounds)
    drf, zen = runs[:2]
    print("| | decisions a second | 99th percentile, ms | times DRF | times ZEN |\n|---|---|---|---|---|")
    for name, (_, rate, p99) in zip(contenders, runs, strict=True):
        print(f"| {name} | {rate:,.0f} | {p99:,.1f} | {rate / drf.per_second:.1f} | {rate / zen.per_second:.2f} |")


def web_megabytes(server: Server) -> float:
    pid = subprocess.check_output(["pgrep", "-P", str(server.process.pid), "-f", "rulewright web"], text=True).strip()
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def memory(server: Server, seconds: int, rounds: int) -> None:
    calls = 0
    while calls < 1_000_000:
        calls += decide(server, seconds).requests
        print(f"{calls:,} calls: {web_megabytes(server):.0f} MB", flush=True)


def waiting(server: Server, seconds: int, rounds: int) -> None:
    """What agents that wait cost the others, and how soon they wake."""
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


if __name__ == "__main__":
    main(__doc__, {"sqlite": compare, "postgresql": compare, "waiting": waiting, "memory": memory}, seconds=5, rounds=3)
