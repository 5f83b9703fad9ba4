"""Load from wrk, on loopback."""

import json
import re
import subprocess
import tempfile
from collections.abc import Sequence
from typing import NamedTuple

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


class Run(NamedTuple):
    requests: int
    per_second: float
    p99_ms: float


def wrk(url: str, token: str, bodies: Sequence[object], seconds: int, connections: int = CONNECTIONS) -> Run:
    """POST these bodies in turn. Any reply that is no success ends the benchmark."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(_SCRIPT % (", ".join(f"[==[{json.dumps(body)}]==]" for body in bodies), token), file=script, flush=True)
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", script.name, url]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    requests, microseconds, p99, failures = map(int, re.findall(r"RESULT (.+)", output)[0].split())
    if failures or not requests:
        raise SystemExit(f"{url}: {failures} of {requests} requests failed.")
    return Run(requests, requests / microseconds * 1e6, p99 / 1000)
