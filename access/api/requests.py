"""A request as both sides of the API see it, and the reading of its parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from access.refusals import Invalid, Refusal, TooLarge
from dmn import Error, jsontext

PREFIX = "/api/v1"
MAX_BODY = 1024 * 1024
MAX_WAIT = 60
# MCP clients give up on a call after 60 seconds.
MAX_TOOL_WAIT = 50
MAX_NAME = 255
# In a request's scope: whether it is the call of a tool, handed on to the tool's route.
BY_TOOL = "rulewright.by_tool"


@dataclass(slots=True)
class ApiRequest:
    path: str
    query: Mapping[str, str]
    authorization: str
    idempotency_key: str | None
    body: bytes
    by_tool: bool = False

    def json(self) -> Any:
        """The body, whatever its Content-Type says: a bare `curl -d` calls JSON a form."""
        if not self.body.strip():
            raise Refusal("bad_json", "The body is empty. Send a JSON object.")
        try:
            return jsontext.read(self.body)
        except jsontext.BadValue as error:
            raise Invalid.at(error.pointer, error.code, error.message) from None
        except Error as error:
            raise Refusal(error.code, error.message) from None

    def read[S: msgspec.Struct](self, shape: type[S]) -> S:
        """The body as a tool's arguments. Models send null for what they leave out, and 20.0 for 20."""
        given = self.json()
        if not isinstance(given, dict):
            raise Invalid.at("", "bad_values", "Send the arguments as one JSON object.")
        fields = {field.name: field for field in msgspec.structs.fields(shape)}
        unknown = f"There is no such argument. The arguments are {', '.join(fields)}."
        faults = {name: unknown for name in list(given)[:100] if name not in fields}
        values = {}
        for name, field in fields.items():
            if (value := given.get(name)) is not None:
                try:
                    values[name] = msgspec.convert(_whole(value), field.type)
                except msgspec.ValidationError as error:
                    faults[name] = f"{error}."
            elif field.required:
                faults[name] = "It is required."
        if errors := [{"pointer": jsontext.pointer(n), "detail": f"`{n[:100]}`: {why}"} for n, why in faults.items()]:
            raise Invalid("bad_values", " ".join(each["detail"] for each in errors[:10]), errors=errors)
        return shape(**values)

    @property
    def wait(self) -> float:
        """Seconds to wait for an outcome. Asking for more than the limit gets the limit."""
        try:
            seconds = float(self.query.get("wait", 0))
        except ValueError:
            seconds = -1
        if not seconds >= 0:
            raise Invalid.at("", "bad_wait", f"`wait` must be a number of seconds, from 0 to {MAX_WAIT}.")
        return min(seconds, MAX_WAIT)

    @property
    def reference(self) -> str:
        return checked_name("`reference`", self.query.get("reference", ""))


def _whole(value: object) -> object:
    return int(value) if isinstance(value, Decimal) and value.adjusted() < 18 and value == int(value) else value


def checked_name(what: str, name: str) -> str:
    if len(name) > MAX_NAME or not name.isprintable():
        raise Invalid.at("", "bad_name", f"{what} must be at most {MAX_NAME} printable characters.")
    return name


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge("too_large", f"The body is too large: this route takes at most {limit:,} bytes.")
