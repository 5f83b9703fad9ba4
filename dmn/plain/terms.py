"""A piece of a formula on its way from Excel's spelling to FEEL."""

from collections.abc import Sequence
from typing import NamedTuple

from dmn.feel.parser import POSTFIX, SUM

# The level of `if … then … else …`, which takes in all that follows it.
LOOSEST = 0


class Term(NamedTuple):
    """FEEL text. `level` says how tightly it binds, `type` is its type if known, and `gap` the space before it."""

    text: str
    level: int = POSTFIX
    type: str = ""
    gap: str = ""
    is_operator: bool = False

    def at(self, level: int) -> str:
        """The text as an operand that must bind at least this tightly."""
        return self.text if self.level >= level else f"({self.text})"


def concatenated(terms: Sequence[Term]) -> Term:
    texts = [term.at(SUM) if term.type == "string" else f"string({term.text})" for term in terms]
    return Term(" + ".join(texts), SUM, "string")
