"""What one agent's slow rules cost another agent: `python -m benchmarks.fairness`.

The first sends a burst of calls, by each route in turn, to a rule that takes nearly all the steps that a call may.
Meanwhile the second makes trivial calls, one after the other. Its worst wait is given as a share of the burst.
"""

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import httpx

import dmn
from benchmarks.guard import set_tool
from benchmarks.harness import WORKLOAD, main
from dmn.document import Decision, Definitions, Fact, LiteralExpression
from tests.server import Server

# More than the server has threads of any one kind.
CALLS = 12
FACTS = {"amount": 240}
PARAMETERS = {"type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}
_RULE = 'if sum(for i in 1..160000 return i * i / 7) > amount then "allow" else "deny"'
SLOW = Definitions(
    facts=[Fact(id="amount", name="amount", type="number")],
    decisions=[Decision(id="slow", name="slow", type="string", logic=LiteralExpression(id="rule", text=_RULE))],
)

type Send = Callable[[], httpx.Response]


def bursts(server: Server) -> dict[str, list[Send]]:
    post = server.api("agent").post
    call = {"name": "decide_slow", "arguments": FACTS}
    mcp = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accept, key = {"Accept": "application/json, text/event-stream"}, {"Idempotency-Key": "burst"}
    return {
        "a keyed batch": [partial(post, "/decisions/slow/batch", json={"items": [FACTS] * CALLS}, headers=key)],
        "single calls": [partial(post, "/decisions/slow", json=FACTS)] * CALLS,
        "guard calls": [partial(post, "/toolsets/slow/guard", json={"call": call | {"name": "slow"}})] * CALLS,
        "`missing`": [partial(post, "/decisions/slow/missing", json={})] * CALLS,
        "MCP": [partial(post, f"{server.url}/mcp", json=mcp, headers=accept)] * CALLS,
    }


def timed(send: Send) -> float:
    start = time.perf_counter()
    response = send()
    if response.is_error or re.search('"isError":true|"held"|"denied"', response.text):
        raise SystemExit(f"A call got no answer: {response.text}")
    return time.perf_counter() - start


def worst_wait(burst: Sequence[Send], trivial: Send) -> tuple[float, float]:
    """The seconds of the burst, and of the slowest trivial call during it."""
    with ThreadPoolExecutor(len(burst)) as threads:
        running, waits = [threads.submit(timed, send) for send in burst], []
        while wait(running, timeout=0.01).not_done:
            waits.append(timed(trivial))
    return max(each.result() for each in running), max(waits, default=0)


def compare(server: Server) -> None:
    server.publish("slow", dmn.write(SLOW))
    set_tool(server, "slow", PARAMETERS)
    trivial = partial(server.api("agent2").post, "/decisions/price", json=WORKLOAD.calls[0])
    timed(trivial)
    print("| burst | seconds | another's worst wait, ms | share of the burst |\n|---|---|---|---|")
    for name, burst in bursts(server).items():
        seconds, worst = worst_wait(burst, trivial)
        print(f"| {name} | {seconds:.1f} | {worst * 1000:,.0f} | {worst / seconds:.3f} |", flush=True)


if __name__ == "__main__":
    main(__doc__, {"sqlite": compare, "postgresql": compare})
