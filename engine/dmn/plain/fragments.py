"""A piece of a formula on its way from Excel's spelling to FEEL, and the conversions that Excel makes unasked."""

from collections.abc import Sequence
from typing import NamedTuple

from dmn import feel
from dmn.feel.parser import COMPARISON, POSTFIX, SUM
from dmn.feel.types import NamedType

# The level of `if … then … else …`, which takes in all that follows it.
LOOSEST = 0

# FEEL writes the number 2.50 with its zero, and Excel does not.
_LAST_ZEROS = r'"\\.0+$|(\\.\\d*[1-9])0+$", "$1"'
_YES_AND_NO = {'"yes"': "true", '"no"': "false"}


class Declared(NamedType):
    """The type of a name in a formula, with its unit and the only texts that it can hold, if it has such."""

    def __init__(self, base: feel.Type, unit: str = "", choices: tuple[str, ...] = ()) -> None:
        super().__init__(base.name, base)
        self.unit, self.choices = unit, choices


class Fragment(NamedTuple):
    """FEEL text. `level` says how tightly it binds, `type` is its type if known, and `gap` the space before it.

    `choices` are those of a `Declared` name.
    """

    text: str
    level: int = POSTFIX
    type: str = ""
    gap: str = ""
    is_operator: bool = False
    choices: tuple[str, ...] = ()

    def at(self, level: int) -> str:
        """The text as an operand that must bind at least this tightly."""
        return self.text if self.level >= level else f"({self.text})"

    @property
    def is_quoted(self) -> bool:
        return self.level == POSTFIX and self.text.startswith('"')

    def as_number(self) -> "Fragment":
        if self.type != "boolean":
            return self
        return Fragment(f"(if {self.text} then 1 else 0)", type="number", gap=self.gap)

    def as_condition(self) -> "Fragment":
        return Fragment(f"{self.at(SUM)} != 0", COMPARISON, "boolean") if self.type == "number" else self

    def as_text(self) -> "Fragment":
        if self.type == "string":
            return self
        text = f"string({self.text})"
        forms = {"boolean": f"upper case({text})", "number": f"replace({text}, {_LAST_ZEROS})"}
        return Fragment(f'"{self.text}"' if self.text.isdecimal() else forms.get(self.type, text), type="string")


def listed(items: Sequence[Fragment]) -> str:
    return ", ".join(item.text for item in items)


def concatenated(terms: Sequence[Fragment]) -> Fragment:
    return Fragment(" + ".join(term.as_text().at(SUM) for term in terms), SUM, "string")


def comparable(left: Fragment, right: Fragment) -> tuple[Fragment, Fragment]:
    """The two sides of `=` as Excel sees them, to which capitals do not count."""
    if left.is_quoted and not right.is_quoted:
        return comparable(right, left)[::-1]
    if left.type == "boolean" and (answer := _YES_AND_NO.get(right.text.lower())):
        return left, Fragment(answer, type="boolean", gap=right.gap)
    if right.type != "string" or left.type not in ("string", "") or (right.is_quoted and _has_no_case(right.text)):
        return left, right
    alike = [text for text in map(feel.to_text, left.choices) if text.lower() == right.text.lower()]
    # The checks can follow a plain comparison further than one in lower case.
    if len(alike) == 1:
        return left, right._replace(text=alike[0])
    return _lowered(left), _lowered(right)


def _has_no_case(text: str) -> bool:
    return text.lower() == text.upper()


def _lowered(term: Fragment) -> Fragment:
    if term.is_quoted and "\\" not in term.text:
        return term._replace(text=term.text.lower())
    is_lower = term.level == POSTFIX and term.text.startswith("lower case(")
    return term if is_lower else Fragment(f"lower case({term.text})", type="string", gap=term.gap)
