"""The wording of error messages."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 60


def shortened(text: str) -> str:
    """Text that is fit for a message: short, and free of the lone surrogates that no encoding takes."""
    short = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return short.encode(errors="replace").decode()


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def with_article(noun: str) -> str:
    if noun == "null":
        return noun
    return f"an {noun}" if noun[:1].lower() in "aeiou" else f"a {noun}"


def near_name_hint(name: str, known: Iterable[str]) -> str:
    """ "Did you mean `amount`?", or nothing if no known name comes close."""
    spellings = {other.lower(): other for other in known}
    close = get_close_matches(name[:LONGEST_QUOTE].lower(), spellings, n=1, cutoff=0.7)
    return f"Did you mean `{spellings[close[0]]}`?" if close else ""
