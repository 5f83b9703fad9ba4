"""How an action says no. The API shows a refusal as an RFC 9457 problem, and a page as a message."""

from collections.abc import Mapping, Sequence
from typing import Any


class Refusal(Exception):
    status = 400

    def __init__(
        self,
        code: str,
        detail: str,
        *,
        errors: Sequence[Mapping[str, Any]] = (),
        retry_after: int | None = None,
        **members: object,
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.errors = errors
        self.retry_after = retry_after
        self.members = members


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class WrongMethod(Refusal):
    status = 405


class Conflict(Refusal):
    status = 409


class Stale(Refusal):
    status = 412


class TooLarge(Refusal):
    status = 413


class WrongMediaType(Refusal):
    status = 415


class Invalid(Refusal):
    status = 422

    @classmethod
    def at(cls, pointer: str, code: str, detail: str) -> "Invalid":
        """One bad value. An empty pointer means the whole request."""
        return cls(code, detail, errors=[{"pointer": pointer, "detail": detail}])


class TooMany(Refusal):
    status = 429


class Failed(Refusal):
    status = 500


class Unavailable(Refusal):
    status = 503
