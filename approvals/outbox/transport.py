"""One POST to an address that somebody typed: only to a permitted IP address, in bounded time, reading no body."""

import asyncio
import re
import socket
import ssl
from collections.abc import Mapping
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus

import httpx
from django.conf import settings
from django.utils import timezone

from approvals.outbox import addresses
from approvals.outbox.models import Delivery, SendResult

TOTAL_SECONDS = 15.0
CONNECT_SECONDS = 5.0
LONGEST_PAUSE = timedelta(days=1)

_tls = cache(httpx.create_ssl_context)


def post(url: str, body: bytes, headers: Mapping[str, str]) -> SendResult:
    headers = {"Content-Type": "application/json", "User-Agent": "Rulewright", **headers}
    try:
        # Asynchronous for the sake of one deadline: a socket's own timeout starts anew with each byte that arrives.
        return asyncio.run(asyncio.wait_for(_post(httpx.URL(url), body, headers), TOTAL_SECONDS))
    except TimeoutError:
        return SendResult(f"No answer within {TOTAL_SECONDS:g} seconds.")
    except socket.gaierror:
        return SendResult("The host name was not found.")
    except (httpx.HTTPError, OSError):
        # The error's own text may quote the reply.
        return SendResult("The connection broke, or the reply was not valid HTTP.")


async def _post(url: httpx.URL, body: bytes, headers: Mapping[str, str]) -> SendResult:
    host = url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    candidates = [str(entry[4][0]) for entry in found]
    result = SendResult(addresses.refusal(candidates[0]))
    # A bare transport has no proxy, follows no redirect, and does not log the address as a client would.
    async with httpx.AsyncHTTPTransport(verify=_tls()) as transport:
        for address in candidates:
            if not addresses.is_permitted(address, settings.WEBHOOK_NETWORKS):
                continue
            # To the very address that was checked, so that a second look-up cannot give another.
            request = httpx.Request(
                "POST",
                url.copy_with(host=address),
                headers={"Host": url.netloc.decode(), **headers},
                content=body,
                extensions={"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}},
            )
            try:
                response = await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                result = SendResult(f"Could not connect: {_cause(error)}.")
                continue
            await response.aclose()
            return _result_of(response)
    return result


def _cause(error: BaseException | None) -> str:
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
        if isinstance(error, ssl.SSLError):
            return "it does not speak TLS as expected"
        error = error.__cause__ or error.__context__
    return "nothing answers at that host and port"


def _result_of(response: httpx.Response) -> SendResult:
    code = response.status_code
    answer = f"{code} {httpx.codes.get_reason_phrase(code)}".strip()
    if response.is_success:
        return SendResult(answer, Delivery.Status.SENT)
    if code == HTTPStatus.GONE:
        return SendResult(f"{answer}. The endpoint was switched off.", Delivery.Status.FAILED, gone=True)
    if response.is_redirect:
        answer += ". Redirects are not followed: give the final address."
    return SendResult(answer, pause=retry_after(response.headers.get("Retry-After", "")))


def retry_after(header: str) -> timedelta:
    """The pause that a Retry-After header asks for, in seconds, which may have a fraction, or as a date."""
    try:
        if re.fullmatch(r"\d+\.?\d*|\.\d+", header.strip()):
            seconds = float(header)
        else:
            moment = parsedate_to_datetime(header)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - timezone.now()).total_seconds()
    except (ValueError, OverflowError):
        seconds = 0
    return timedelta(seconds=min(max(seconds, 0), LONGEST_PAUSE.total_seconds()))
