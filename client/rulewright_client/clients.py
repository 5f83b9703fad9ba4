"""The two clients. They differ only in how they carry out a flow's steps."""

import asyncio
import inspect
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Coroutine
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

import httpx

from rulewright_client import calls
from rulewright_client.exchange import Api, Arrival, Flow, Step
from rulewright_client.guarding import Guarded

P = ParamSpec("P")
T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

DEFAULT_URL = "http://127.0.0.1:8000"


class BaseClient(ABC, Generic[Http]):
    _http_class: type[Http]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 4,
        patience: float = 60,
        **httpx_options: Any,
    ) -> None:
        """`url` and `token` default to RULEWRIGHT_URL and RULEWRIGHT_TOKEN.

        A request that fails is sent up to `retries` more times, and as often as the server says Retry-After, while
        its pauses add up to no more than `patience` seconds. Other options, such as `verify`, go to httpx.
        """
        url = (url or os.environ.get("RULEWRIGHT_URL") or DEFAULT_URL).strip().rstrip("/").removesuffix("/api/v1")
        token = (token or os.environ.get("RULEWRIGHT_TOKEN", "")).strip()
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError(f"The server's URL must start with http:// or https://, as in {DEFAULT_URL}.")
        # httpx would quote a malformed header, and so the token, in its error.
        if not (token and token.isascii() and token.isprintable()):
            raise ValueError("Pass a token, or set RULEWRIGHT_TOKEN. `rulewright token NAME --role agent` makes one.")
        self._http: Http = self._http_class(**httpx_options)
        self._http.headers["Authorization"] = f"Bearer {token}"
        self.api: Api = Api(url, self._http.build_request, timeout, retries, patience)

    def guarded(
        self,
        toolset: str,
        *,
        tool: str | None = None,
        wait: float = 60,
        local: Collection[str] = (),
        reference: Callable[..., str] | None = None,
        message: Callable[..., str] | None = None,
    ) -> Callable[[Function], Function]:
        """Decorate a function, so that it runs only with arguments that the guard allowed or a person approved.

        It is the toolset's tool of its own name, or `tool`. A held call waits `wait` seconds, then raises Pending.
        The parameters in `local`, and `self`, are passed on unseen by the guard. `reference` and `message` get the
        function's arguments, and give your name for the request and the user's words.
        """

        def decorate(function: Function) -> Function:
            name = tool or function.__name__
            guard = Guarded(toolset, name, inspect.signature(function), wait, local, reference, message)

            async def awaited(*args: Any, **kwargs: Any) -> Any:
                cleared = await self.run_async(guard.clear(self.api, args, kwargs))
                return await function(*cleared.args, **cleared.kwargs)

            if inspect.iscoroutinefunction(function):
                return cast(Function, wraps(function)(awaited))
            if not isinstance(self, Client):
                raise TypeError(f"An AsyncClient guards only async functions. Use a Client for {name}.")

            def blocking(*args: Any, **kwargs: Any) -> Any:
                cleared = self.run(guard.clear(self.api, args, kwargs))
                return function(*cleared.args, **cleared.kwargs)

            return cast(Function, wraps(function)(blocking))

        return decorate

    async def run_async(self, flow: Flow[T]) -> T:
        """Carry out a flow without blocking the event loop."""
        arrival: Arrival = None
        while True:
            try:
                step = flow.send(arrival)
            except StopIteration as end:
                return cast(T, end.value)
            try:
                arrival = await (self._send(step) if isinstance(step, httpx.Request) else asyncio.sleep(step))
            except httpx.RequestError as error:
                arrival = error

    @abstractmethod
    async def _send(self, request: httpx.Request) -> httpx.Response: ...


def _blocking(call: Callable[Concatenate[Api, P], Flow[T]]) -> Callable[Concatenate["Client", P], T]:
    @wraps(call)
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.run(call(self.api, *args, **kwargs))

    return method


def _awaited(
    call: Callable[Concatenate[Api, P], Flow[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(call)
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.run_async(call(self.api, *args, **kwargs))

    return method


class Client(BaseClient[httpx.Client], AbstractContextManager["Client"]):
    """The blocking client. Threads can share one."""

    _http_class = httpx.Client

    decide = _blocking(calls.decide)
    decide_batch = _blocking(calls.decide_batch)
    missing = _blocking(calls.missing)
    approval = _blocking(calls.approval)
    redeem = _blocking(calls.redeem)
    cancel = _blocking(calls.cancel)
    guard = _blocking(calls.guard)
    ask_human = _blocking(calls.ask_human)
    select = _blocking(calls.select)
    optimize = _blocking(calls.optimize)
    job = _blocking(calls.job)
    cancel_job = _blocking(calls.cancel_job)

    def run(self, flow: Flow[T]) -> T:
        """Carry out a flow."""
        arrival: Arrival = None
        while True:
            try:
                step = flow.send(arrival)
            except StopIteration as end:
                return cast(T, end.value)
            arrival = self._take(step)

    def close(self) -> None:
        self._http.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, step: Step) -> Arrival:
        if not isinstance(step, httpx.Request):
            time.sleep(step)
            return None
        try:
            return self._http.send(step)
        except httpx.RequestError as error:
            return error

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return await asyncio.to_thread(self._http.send, request)


class AsyncClient(BaseClient[httpx.AsyncClient], AbstractAsyncContextManager["AsyncClient"]):
    """The client for asyncio. Its connections belong to one event loop."""

    _http_class = httpx.AsyncClient

    decide = _awaited(calls.decide)
    decide_batch = _awaited(calls.decide_batch)
    missing = _awaited(calls.missing)
    approval = _awaited(calls.approval)
    redeem = _awaited(calls.redeem)
    cancel = _awaited(calls.cancel)
    guard = _awaited(calls.guard)
    ask_human = _awaited(calls.ask_human)
    select = _awaited(calls.select)
    optimize = _awaited(calls.optimize)
    job = _awaited(calls.job)
    cancel_job = _awaited(calls.cancel_job)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return await self._http.send(request)
