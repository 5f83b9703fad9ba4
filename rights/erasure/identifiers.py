"""Telling whether a call's data is about one person."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from django.db.models import Q

from access.text import leaves
from dmn import key_of

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


def _lowered(text: str) -> str:
    """Stricter than a search's `fold`, which takes Strauß for Strauss: what is erased cannot be brought back."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _plain(name: str) -> str:
    """`customerId`, `customer_id` and `Customer ID` are one name."""
    return key_of(name.strip()).replace("_", "").lower()


class Identifier:
    """A value that stands for a person, and perhaps the name of the fact, argument or field that has it."""

    def __init__(self, value: str, fact: str = "") -> None:
        self.fact = fact.strip()
        self._given, self._text = unicodedata.normalize("NFC", value), _lowered(value)
        self._number = Decimal(self._text) if _NUMBER.fullmatch(self._text) else None

    def may_be_in(self, *columns: str) -> Q:
        """A quick first sieve, which the database can apply to JSON text. It knows the case of ASCII letters only."""
        text = self._text.partition(".")[0] if self._number is not None else self._given
        run = max(re.findall(r"[A-Za-z0-9]+", text), key=len, default="")
        return Q(*((f"{column}__icontains", run) for column in columns), _connector=Q.OR) if run else Q()

    def names_in(self, facts: object) -> Iterator[str]:
        """The dotted names under which this JSON has the whole value, in any case."""
        for path, value in leaves(facts):
            is_number = type(value) in (int, Decimal) and value == self._number
            if is_number or (isinstance(value, str) and _lowered(value) == self._text):
                yield ".".join(step for step in path if isinstance(step, str))

    def fits(self, name: str) -> bool:
        """`email` fits `customer.email`, but not `customer_email`."""
        wanted, found = ([_plain(step) for step in each.split(".")] for each in (self.fact, name))
        return not self.fact or found[-len(wanted) :] == wanted

    def is_mentioned_in(self, *values: object) -> bool:
        """As a whole within any of their texts."""
        texts = (value for _, value in leaves(values) if isinstance(value, str))
        return self.is_distinctive and any(self._mention.search(_lowered(text)) for text in texts)

    @cached_property
    def is_distinctive(self) -> bool:
        """A single word or a short number turns up in texts by chance. An address, a code or a full name does not."""
        if self._number is not None:
            return len(self._text.partition(".")[0]) >= 9
        return len(self._text) >= 5 and bool(re.search(r"[\d@ ]", self._text))

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Not `jo.ann@example.org` for `ann@example.org`, nor `C-1042-7` for `C-1042`."""
        before = r"(?<!\w)(?<!\w[.+'-])" if "@" in self._text else r"(?<![^\W_])"
        return re.compile(rf"{before}{re.escape(self._text)}(?![^\W_]|[.@-][^\W_])")
