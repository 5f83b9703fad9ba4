"""What can go wrong, and where."""

from importlib.util import find_spec
from typing import Literal

import msgspec

# For each extra of the distribution: what needs it, and the modules that it installs.
_EXTRAS = {
    "spreadsheets": ("Reading or writing a spreadsheet", ("ftfy", "openpyxl", "xlrd", "xlsxwriter")),
    "proofs": ("This question takes the prover, which", ("z3",)),
}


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


class MissingExtra(Error):
    """A fault of the installation. It says nothing about the model, so it never becomes a finding or a result."""


def require_extra(extra: str) -> None:
    task, modules = _EXTRAS[extra]
    if not all(map(find_spec, modules)):
        hint = f'Install it with: pip install "rulewright-dmn[{extra}]"'
        raise MissingExtra("missing_extra", f"{task} needs the extra `{extra}`.", hint=hint)
