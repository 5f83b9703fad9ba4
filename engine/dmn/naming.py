"""The names, keys and ids of a model's parts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from dmn import feel
from dmn.errors import Error
from dmn.parsing import try_parse

_PATH = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)+")
_COMPUTES = re.compile(r"[a-z]\(.*\)| [*+] |^[$#]\{")
_NOT_IN_A_NAME = re.compile(r"[^\w'-]+|(?<!\w)['-]|['-](?!\w)")


def normal_name(name: str) -> str:
    with suppress(Error):  # each use of such a name is reported
        return feel.normal(name)
    return name


def key_of(name: str) -> str:
    """The name itself if it is an identifier, and else its snake_case form."""
    if name.isidentifier():
        return name
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", re.sub("['\u2019]", "", name)).lower())
    key = "_".join(words)
    return key if key.isidentifier() else f"_{key}"


def name_from(heading: str) -> str:
    """`Amount (EUR)` gives `Amount EUR`."""
    name = " ".join(_NOT_IN_A_NAME.sub(" ", heading.replace("%", " percent ")).split())
    return f"_{name}" if name[:1].isdigit() or name in ("true", "false", "null") else name


def is_expression(heading: str) -> bool:
    """Whether a heading is FEEL, such as `order.total` or `count(items)`, and not one name."""
    if _PATH.fullmatch(heading) or heading.startswith(("${", "#{")):
        return True
    if (tree := try_parse(heading)) is None:
        return False
    called = [part.function for part in feel.walk(tree) if isinstance(part, feel.syntax.Call)]
    return bool(_COMPUTES.search(heading)) and all(getattr(one, "name", "") in feel.BUILTINS for one in called)


class UniqueNames:
    """Hands out names or ids that are not taken yet."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)
        self._last: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        while True:
            self._last[stem] += 1
            if (found := f"{stem}{self._last[stem]}") not in self.taken:
                self.taken.add(found)
                return found

    def like(self, wanted: str, joint: str = "_") -> str:
        if wanted in self.taken:
            self._last[wanted + joint] = self._last[wanted + joint] or 1
            return self.numbered(wanted + joint)
        self.taken.add(wanted)
        return wanted
