"""Truth, null and sameness."""

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin, require_items
from dmn.feel.messages import shortened
from dmn.feel.scope import Scope
from dmn.feel.temporal import Clocked
from dmn.feel.values import Value, same


@builtin("not(negand: boolean)")
def not_(negand: bool) -> bool:
    return not negand


def _decide(function: str, items: list[Value], deciding: bool) -> bool | None:
    if any(item is deciding for item in items):
        return deciding
    require_items(function, items, bool, "booleans")
    return None if None in items else not deciding


@builtin("all(list: list*)", "and(list: list*)")
def all_(items: list[Value]) -> bool | None:
    return _decide("all", items, False)


@builtin("any(list: list*)", "or(list: list*)")
def any_(items: list[Value]) -> bool | None:
    return _decide("any", items, True)


@builtin("is(value1: Any, value2: Any)")
def is_(one: Value, other: Value, *, scope: Scope) -> bool:
    """Unlike `=`, this tells one moment in two zones apart."""
    if isinstance(one, Clocked) and type(one) is type(other):
        return (one.nanos, one.zone) == (other.nanos, other.zone) and one == other
    scope.spend_on(one)
    scope.spend_on(other)
    return same(one, other)


@builtin("is defined(value: Any)", reads=False)
def is_defined(value: Value) -> bool:
    return value is not None


@builtin("get or else(value: Any, default: Any)", reads=False)
def get_or_else(value: Value, default: Value) -> Value:
    return default if value is None else value


@builtin("assert(value: Any, condition: boolean?, cause?: string?)", reads=False)
def assert_(value: Value, condition: bool | None, cause: str | None = None) -> Value:
    if not condition:
        raise Error("assertion", f"An assertion failed: {shortened(cause)}" if cause else "An assertion failed.")
    return value
