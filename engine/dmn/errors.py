"""What can go wrong, and where."""

from typing import Literal

import msgspec


class Place(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where a problem lies. Parts of the model are named by id; holds, guarantees and cases by position from 0.

    `field` names the attribute at fault, such as `default` or `when`, and `span` the characters in its text.
    """

    decision: str | None = None
    rule: str | None = None
    column: str | None = None
    fact: str | None = None
    hold: int | None = None
    guarantee: int | None = None
    case: int | None = None
    field: str | None = None
    span: tuple[int, int] | None = None


class Problem(msgspec.Struct, frozen=True, kw_only=True):
    """One located fault. `where` is the place in the author's words, such as "Refund, rule 3, column amount"."""

    code: str
    message: str
    hint: str = ""
    severity: Literal["error", "warning"] = "error"
    place: Place = Place()
    where: str = ""

    def __str__(self) -> str:
        text = f"{self.message} {self.hint}".strip()
        return f"{self.where}: {text}" if self.where else text


class Error(Exception):
    """The root of everything that this package raises."""

    def __init__(self, code: str, message: str, *, hint: str = "", span: tuple[int, int] | None = None) -> None:
        super().__init__(f"{message} {hint}".strip())
        self.code = code
        self.message = message
        self.hint = hint
        self.span = span
