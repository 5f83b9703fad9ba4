"""Looking for what somebody typed, in texts and in JSON values."""

import unicodedata
from collections.abc import Iterator
from typing import Any

type Path = tuple[str | int, ...]


def fold(text: str) -> str:
    """The same in any letter case and Unicode form. It is done in Python: SQLite knows the case of ASCII alone."""
    return unicodedata.normalize("NFKC", text).casefold()


def fold_words(text: str) -> str:
    """The same however it is spaced, too."""
    return " ".join(fold(text).split())


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each plain value in some JSON, with the names and positions that lead to it."""
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value
