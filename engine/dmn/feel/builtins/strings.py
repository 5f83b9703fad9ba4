"""Functions of text. Positions count characters from 1, or from -1 at the end."""

import base64
from decimal import Decimal

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin, require_items
from dmn.feel.numbers import integer
from dmn.feel.scope import check_length
from dmn.feel.values import Value


@builtin("substring(string: string, start position: number, length?: number?)")
def substring(text: str, start: Decimal, length: Decimal | None = None) -> str:
    position = integer(start)
    if position == 0:
        raise Error("invalid_value", "Positions in a text count from 1, or from -1 at its end.")
    if length is not None and length < 0:
        raise Error("invalid_value", "A length cannot be negative.")
    rest = text[position - (position > 0) :]
    return rest if length is None else rest[: integer(length)]


@builtin("string length(string: string)")
def string_length(text: str) -> Decimal:
    return Decimal(len(text))


@builtin("upper case(string: string)")
def upper_case(text: str) -> str:
    return text.upper()


@builtin("lower case(string: string)")
def lower_case(text: str) -> str:
    return text.lower()


@builtin("substring before(string: string, match: string)")
def substring_before(text: str, match: str) -> str:
    return text[: max(text.find(match), 0)]


@builtin("substring after(string: string, match: string)")
def substring_after(text: str, match: str) -> str:
    return text.partition(match)[2] if match else text


@builtin("contains(string: string, match: string)")
def contains(text: str, match: str) -> bool:
    return match in text


@builtin("starts with(string: string, match: string)")
def starts_with(text: str, match: str) -> bool:
    return text.startswith(match)


@builtin("ends with(string: string, match: string)")
def ends_with(text: str, match: str) -> bool:
    return text.endswith(match)


@builtin(
    "string join(list: list, delimiter?: string?)",
    "string join(list: list, delimiter: string?, prefix: string, suffix: string)",
)
def string_join(items: list[Value], delimiter: str | None = "", prefix: str = "", suffix: str = "") -> str:
    require_items("string join", items, str, "strings")
    texts, delimiter = [item for item in items if item is not None], delimiter or ""
    check_length(sum(map(len, texts)) + len(delimiter) * (len(texts) - 1))
    return prefix + delimiter.join(texts) + suffix


@builtin("trim(string: string)")
def trim(text: str) -> str:
    return text.strip()


@builtin("is blank(string: string)")
def is_blank(text: str) -> bool:
    return not text.strip()


@builtin("to base64(value: string)")
def to_base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


@builtin("from base64(value: string)")
def from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        raise Error("invalid_value", "The value is not text in Base64.") from None
