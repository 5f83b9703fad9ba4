"""What every back end is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

# Only this much of a request or an example is read, and kept.
READ_CHARACTERS = 2000


@dataclass(frozen=True)
class Option:
    """A tool, as selection sees it."""

    name: str
    description: str
    examples: Sequence[str] = ()
    # Requests that people corrected to this tool, newest first.
    learned: Sequence[str] = ()
    high_risk: bool = False
    # The characters that its definition takes in a prompt.
    size: int = 0

    @property
    def title(self) -> str:
        """`getHTTPStatus` as "get HTTP Status"."""
        return regex.sub(r"[_-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", self.name).strip()


@dataclass(frozen=True)
class Menu:
    options: Sequence[Option]
    # Requests of which people said that no tool fits, newest first.
    unfit: Sequence[str] = ()


@dataclass(frozen=True)
class Ranking:
    # None if no tool fits.
    choice: str | None
    # How likely it is that the choice is right.
    confidence: float
    # Best first: how likely each is the right tool, given that one is.
    candidates: Sequence[tuple[str, float]]


def normalized(request: str) -> str:
    """The same for two requests that differ only in letter case, spacing and punctuation."""
    text = request[:READ_CHARACTERS].casefold()
    return " ".join(regex.findall(r"\w+", text)) or text.strip()
