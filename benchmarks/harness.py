"""What the benchmarks of the server share: its processes on loopback, load from wrk, and a command line."""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import dmn
from benchmarks.engine_models import one_table
from tests.server import Server
from tests.services import Postgres, eventually, is_listening

WORKLOAD = one_table(100)
CONNECTIONS = 32
_SCRIPT = """
local bodies, requests, at = {%s}, {}, 0
init = function()
  local headers = {["Content-Type"] = "application/json", Authorization = "Bearer %s"}
  for i, body in ipairs(bodies) do requests[i] = wrk.format("POST", nil, headers, body) end
end
request = function() at = at %% #requests + 1; return requests[at] end
done = function(summary, latency)
  local e = summary.errors
  print(string.format("RESULT %%d %%d %%d %%d", summary.requests, summary.duration, latency:percentile(99),
    e.status + e.connect + e.read + e.write + e.timeout))
end
"""
_UNSEALED = """
from decisions.models import Record
from toolbox.models import Verdict
print(sum(each.objects.filter(sealed_by=None).count() for each in (Record, Verdict)))
"""


class Run(NamedTuple):
    requests: int
    per_second: float
    p99_ms: float


def wrk(url: str, token: str, bodies: Sequence[object], seconds: int) -> Run:
    """POST these bodies in turn. Any reply that is no success ends the benchmark."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(_SCRIPT % (", ".join(f"[==[{json.dumps(body)}]==]" for body in bodies), token), file=script, flush=True)
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", "-s", script.name, url]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    requests, microseconds, p99, failures = map(int, re.findall(r"RESULT (.+)", output)[0].split())
    if failures or not requests:
        raise SystemExit(f"{url}: {failures} of {requests} requests failed.")
    return Run(requests, requests / microseconds * 1e6, p99 / 1000)


def in_turns(server: Server, contenders: Mapping[str, Callable[[int], Run]], seconds: int, rounds: int) -> list[Run]:
    """The medians of each contender's rounds, after one that warms it up."""
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for length in [2] + [seconds] * rounds:
        for name, contender in contenders.items():
            runs[name].append(contender(length))
            # Let the worker finish sealing, so that it takes nothing from the next contender.
            eventually(lambda: server.python(_UNSEALED) == "0\n", 300)
    return [Run._make(map(median, zip(*each[1:], strict=True))) for each in runs.values()]


@contextmanager
def listening(command: Sequence[str], port: int, env: Mapping[str, str] | None = None) -> Iterator[None]:
    """Runs a command, from when it listens on the port."""
    with subprocess.Popen(command, env=env) as process:
        try:
            eventually(lambda: is_listening(port), 120)
            yield
        finally:
            process.terminate()


@contextmanager
def new_server(*, on_postgresql: bool) -> Iterator[Server]:
    """On an empty database of its own, with no rate limit. It is not yet started."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        env = {"RULEWRIGHT_RATE_LIMIT": "off"}
        if on_postgresql:
            postgres = Postgres().start()
            stack.callback(postgres.remove)
            env["DATABASE_URL"] = postgres.new_database()
        yield Server(Path(folder), **env)


def main(description: str | None, parts: Mapping[str, Callable[..., None]], **options: int) -> None:
    """Each part gets the options and a new `serve`, with WORKLOAD as `price`. Only `postgresql` is not on SQLite."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=parts)
    for option, default in options.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    arguments = vars(parser.parse_args())
    only = arguments.pop("only")
    for name in [only] if only else parts:
        print(f"\n{name}\n", flush=True)
        with new_server(on_postgresql=name == "postgresql") as server, server:
            server.publish("price", dmn.write(WORKLOAD.definitions))
            parts[name](server, **arguments)
