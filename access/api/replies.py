"""Replies as bytes, ready to send or to keep for a retry."""

import errno
import logging
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple

import msgspec
from django.db import InterfaceError, OperationalError

from access.refusals import Failed, Refusal, Unavailable
from dmn import jsontext

logger = logging.getLogger(__name__)


class Fault(msgspec.Struct):
    pointer: Annotated[str, msgspec.Meta(description="Where in the body, as an RFC 6901 pointer.")]
    detail: str


class Problem(msgspec.Struct, kw_only=True):
    """An error, as RFC 9457 lays out."""

    type: str
    title: str
    status: int
    code: Annotated[str, msgspec.Meta(description="A stable name for the cause.")]
    detail: str
    errors: list[Fault] = []


class Reply(NamedTuple):
    status: int
    body: bytes
    extra_headers: tuple[tuple[str, str], ...] = ()

    @property
    def headers(self) -> dict[str, str]:
        media_type = "application/json" if self.status < 400 else "application/problem+json"
        return {"Content-Type": media_type, "Cache-Control": "no-store", **dict(self.extra_headers)}


def reply(value: object, status: int = 200, **headers: str) -> Reply:
    return Reply(status, jsontext.write(value), tuple(headers.items()))


def problem(refusal: Refusal) -> dict[str, Any]:
    return {
        "type": "about:blank",
        "title": HTTPStatus(refusal.status).phrase,
        "status": refusal.status,
        "code": refusal.code,
        "detail": refusal.detail,
        **({"errors": refusal.errors} if refusal.errors else {}),
        **refusal.members,
    }


def is_outage(error: BaseException | None) -> bool:
    """Whether the database is away or a disk is full, so that the same request may work later."""
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return is_full or isinstance(error, OperationalError | InterfaceError)


def error_reply(error: Exception) -> Reply:
    """The reply for whatever went wrong. What we did not expect is logged, and the caller learns nothing of it."""
    if isinstance(error, Refusal):
        refusal = error
    elif is_outage(error):
        logger.error("Storage is unavailable: %s", error)
        refusal = Unavailable("unavailable", "The database cannot be used just now. Try again.", retry_after=2)
    else:
        logger.error("A call failed", exc_info=error)
        refusal = Failed("failed", "Something went wrong on our side. The server's log has the cause.")
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return reply(problem(refusal), refusal.status, **headers)
