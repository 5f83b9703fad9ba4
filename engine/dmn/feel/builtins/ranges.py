"""How points and ranges lie to each other, and `range`, which reads one from text."""

import re
from collections.abc import Callable

from dmn.errors import Error
from dmn.feel import iso
from dmn.feel.builtins.registry import builtin
from dmn.feel.messages import quoted
from dmn.feel.numbers import number
from dmn.feel.scope import Scope
from dmn.feel.tokens import Token, string_value, tokenize
from dmn.feel.values import Range, Value, check_ordered

# An edge sorts by its value, then by whether it lies just above or below that value. A point is two equal edges.
type Edge = tuple[int] | tuple[int, Value, int]
type Relation = Callable[[Edge, Edge, Edge, Edge], bool]

_POINTS = "point1: point, point2: point"
_POINT_RANGE = "point: point, range: range"
_RANGE_POINT = "range: range, point: point"
_RANGES = "range1: range, range2: range"
_ALL = (_POINTS, _POINT_RANGE, _RANGE_POINT, _RANGES)

# Each relation of a..b to c..d.
RELATIONS: dict[str, tuple[tuple[str, ...], Relation]] = {
    "before": (_ALL, lambda a, b, c, d: b < c),
    "after": (_ALL, lambda a, b, c, d: a > d),
    "meets": ((_RANGES,), lambda a, b, c, d: b == c),
    "met by": ((_RANGES,), lambda a, b, c, d: a == d),
    "overlaps": ((_RANGES,), lambda a, b, c, d: b >= c and a <= d),
    "overlaps before": ((_RANGES,), lambda a, b, c, d: a < c <= b <= d),
    "overlaps after": ((_RANGES,), lambda a, b, c, d: c < a <= d <= b),
    "finishes": ((_POINT_RANGE, _RANGES), lambda a, b, c, d: b == d and a >= c),
    "finished by": ((_RANGE_POINT, _RANGES), lambda a, b, c, d: b == d and a <= c),
    "includes": ((_RANGE_POINT, _RANGES), lambda a, b, c, d: a <= c and b >= d),
    "during": ((_POINT_RANGE, _RANGES), lambda a, b, c, d: a >= c and b <= d),
    "starts": ((_POINT_RANGE, _RANGES), lambda a, b, c, d: a == c and b <= d),
    "started by": ((_RANGE_POINT, _RANGES), lambda a, b, c, d: a == c and b >= d),
    "coincides": ((_POINTS, _RANGES), lambda a, b, c, d: a == c and b == d),
}


def _edges(value: Value) -> tuple[Edge, Edge] | None:
    """None where an end is null, and so not known."""
    if type(value) is not Range:
        return (0, value, 0), (0, value, 0)
    if value.operator == "!=":
        raise Error("invalid_value", "A test with `!=` has no start and end.")
    if value.operand is None or (not value.operator and None in (value.low, value.high)):
        return None
    low: Edge = (-1,) if value.low is None else (0, value.low, 0 if value.low_closed else 1)
    high: Edge = (1,) if value.high is None else (0, value.high, 0 if value.high_closed else -1)
    return low, high


def _declare(name: str, forms: tuple[str, ...], relation: Relation) -> None:
    @builtin(*(f"{name}({form})" for form in forms), steps=20)
    def relate(one: Value, other: Value, *, scope: Scope) -> bool | None:
        first, second = _edges(one), _edges(other)
        if first is None or second is None:
            return None
        scope.spend_on(one)
        check_ordered(*(value.operand if type(value) is Range else value for value in (one, other)))
        return relation(*first, *second)


for _name, (_forms, _relation) in RELATIONS.items():
    _declare(_name, _forms, _relation)

# The shape of an end, with N for a number and S for a string, and what reads its value.
_ENDS: dict[str, Callable[[str], Value]] = {
    "N": number,
    "- N": lambda digits: number(f"-{digits}"),
    "S": str,
    "@ S": iso.read_temporal,
    **{f"{name} ( S )": read for name, read in iso.READERS.items()},
}
_SHAPE = re.compile(r"([\[(\]]) ?(.*?) \.\. ?(.*?) ([\])\[]) ")


def _shape(token: Token) -> str:
    return {"number": "N", "string": "S"}.get(token.kind, token.text.lower())


@builtin("range(from: string)", steps=80)
def range_from(text: str, *, scope: Scope) -> Range:
    """Only literals may be its ends: the text is data, and is never run."""
    scope.spend(4 * len(text))
    wrong = Error("invalid_value", f"{quoted(text)} is not a range.", hint='Write it like "[1..10)".')
    try:
        tokens = tokenize(text)
        literals = [string_value(t) if t.kind == "string" else t.text for t in tokens if t.kind in ("number", "string")]
    except Error:
        raise wrong from None
    shape = _SHAPE.fullmatch(" ".join(map(_shape, tokens))) if len(tokens) < 20 else None
    if not shape or not literals or any(end and end not in _ENDS for end in shape.group(2, 3)):
        raise wrong
    low = _ENDS[shape[2]](literals[0]) if shape[2] else None
    high = _ENDS[shape[3]](literals[-1]) if shape[3] else None
    low_closed, high_closed = shape[1] == "[", shape[4] == "]"
    if low is None and not low_closed:
        return Range.of_comparison("<=" if high_closed else "<", high)
    if high is None and not high_closed:
        return Range.of_comparison(">=" if low_closed else ">", low)
    interval = Range.between(low, high, low_closed, high_closed)
    if low is None or high is None or low > high:
        raise wrong
    return interval
