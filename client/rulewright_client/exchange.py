"""One request, with its retries.

Nothing here does I/O. A flow is a generator that yields each request to send and each pause to take, and is sent what
came of it. The clients only carry out those steps, so sync and async code share every line of logic.
"""

import random
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx

from rulewright_client import exact
from rulewright_client.errors import Unavailable, refusal
from rulewright_client.replies import Json

T = TypeVar("T")
Step = httpx.Request | float
Arrival = httpx.Response | httpx.RequestError | None
Flow = Generator[Step, Arrival, T]

# Below the idle limit of common proxies.
LONGEST_POLL = 25.0
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 8.0


def path(*parts: object) -> str:
    """Each part stays one segment, whatever it holds."""
    return "/".join(quote(str(part), safe="").replace(".", "%2E") for part in parts)


def polls(seconds: float) -> Iterator[float]:
    """How long each request should wait, until the time is up. There is always one."""
    deadline = time.monotonic() + seconds
    yield min(max(seconds, 0), LONGEST_POLL)
    while (left := deadline - time.monotonic()) > 0.01:
        yield min(left, LONGEST_POLL)


@dataclass(frozen=True)
class Api:
    """Where the server is, and how hard to try."""

    url: str
    build: Callable[..., httpx.Request]
    timeout: float
    retries: int
    patience: float

    def get(self, route: str, *, wait: float = 0) -> Flow[Json]:
        return self._exchange(self._request("GET", route, wait, None))

    def post(
        self, route: str, body: object = None, *, key: str | None = None, wait: float = 0, reference: str | None = None
    ) -> Flow[Json]:
        headers = {"Idempotency-Key": key or str(uuid4()), "Content-Type": "application/json"}
        content = exact.write({} if body is None else body)
        return self._exchange(self._request("POST", route, wait, reference, headers=headers, content=content))

    def _request(self, method: str, route: str, wait: float, reference: str | None, **parts: Any) -> httpx.Request:
        query = {"reference": reference, "wait": f"{wait:.3f}" if wait else None}
        params = {name: value for name, value in query.items() if value}
        timeout = httpx.Timeout(self.timeout, read=self.timeout + wait)
        return self.build(method, f"{self.url}/api/v1/{route}", params=params, timeout=timeout, **parts)

    def _exchange(self, request: httpx.Request) -> Flow[Json]:
        """Send the very same request, key included, until the server answers it."""
        failures, paused = 0, 0.0
        while True:
            reply = yield request
            cause, pause = repr(reply), None
            if isinstance(reply, httpx.Response):
                body = _body(reply)
                if body is not None and reply.is_success:
                    return body
                if body and not _is_transient(reply, body):
                    raise refusal(body)
                cause = body["detail"] if body else f"HTTP {reply.status_code}, with a reply that is not Rulewright's."
                pause = _retry_after(reply)
            if pause is None:
                failures += 1
                pause = min(FIRST_PAUSE * 2 ** (failures - 1), LONGEST_PAUSE) * random.uniform(0.5, 1)  # noqa: S311
            paused += pause
            if failures > self.retries or paused > self.patience:
                key = request.headers.get("Idempotency-Key")
                raise Unavailable(f"Rulewright at {self.url} gave no answer: {cause}", key)
            yield pause


def _body(reply: httpx.Response) -> Json | None:
    """The reply, if it is Rulewright's and not, say, a proxy's page."""
    try:
        body = exact.read(reply.content)
    except ValueError:
        return None
    ours = isinstance(body, dict) and (reply.is_success or body.keys() >= {"status", "code", "detail"})
    return body if ours else None


def _is_transient(reply: httpx.Response, body: Json) -> bool:
    busy = reply.status_code == 409 and body["code"] == "key_in_use"
    return busy or reply.status_code == 429 or reply.is_server_error


def _retry_after(reply: httpx.Response) -> float | None:
    seconds = reply.headers.get("Retry-After", "")
    return max(float(seconds), FIRST_PAUSE) if seconds.isdecimal() else None
