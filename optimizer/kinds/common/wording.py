"""Conflicts, and the words for them and for violations."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

_LISTED = 12


class Reason(NamedTuple):
    """One demand of a problem, as a sentence."""

    text: str
    names: Sequence[str] = ()
    rules: Sequence[str] = ()


class Conflict(msgspec.Struct, frozen=True):
    """Why there is no plan: `reasons` that cannot all hold, with the caller's `names` and the `rules` in them.

    `message` says it all in one text. If it is not `proved`, it only tells what the search could not fit in.
    """

    message: str
    reasons: list[str] = []
    names: list[str] = []
    rules: list[str] = []
    proved: bool = True


def listed(names: Iterable[str], last: str = "and") -> str:
    shown = list(names)
    if len(shown) > _LISTED:
        shown[_LISTED - 1 :] = [f"{len(shown) - _LISTED + 1:,} others"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def cited(rules: Iterable[str]) -> str:
    """What follows a statement that a rule set caused: " (rules R1 and R2)"."""
    ids = list(dict.fromkeys(rules))
    return f" ({'rule' if len(ids) == 1 else 'rules'} {listed(ids)})" if ids else ""


def conflict(reasons: Sequence[Reason], *, proved: bool = True) -> Conflict:
    texts = list(dict.fromkeys(reason.text for reason in reasons))
    opening = "No plan meets all of this." if proved else "No plan was found in time, though one may exist."
    rest = [f"There are {len(texts) - _LISTED:,} more reasons."] if len(texts) > _LISTED + 1 else texts[_LISTED:]
    return Conflict(
        " ".join([opening, *texts[:_LISTED], *rest]),
        texts,
        list(dict.fromkeys(name for reason in reasons for name in reason.names)),
        list(dict.fromkeys(rule for reason in reasons for rule in reason.rules)),
        proved,
    )
