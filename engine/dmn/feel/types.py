"""FEEL's types, and the conversions that DMN makes to meet one. Null conforms to every type."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from dmn.errors import Error
from dmn.feel.temporal import Date, DateTime, DaysDuration, Time, YearsDuration
from dmn.feel.values import Range, Value, described


class Invocable:
    """What a type needs to know of a function."""

    __slots__ = ()

    def signature(self) -> tuple[Sequence[Type], Type]:
        raise NotImplementedError


class Type:
    """A type whose values are those of some Python classes."""

    def __init__(self, name: str, *classes: type) -> None:
        self.name = name
        self.classes = classes

    @property
    def structure(self) -> Type:
        """The type behind any `NamedType`."""
        return self

    def conforms(self, value: Value, constraints: bool = True) -> bool:
        """`instance of` asks without the constraints, that is, without the allowed values."""
        return value is None or (isinstance(value, self.classes) and self._parts_conform(value, constraints))

    def _parts_conform(self, value: Value, constraints: bool) -> bool:
        return True

    def __repr__(self) -> str:
        return self.name


ANY = Type("Any", object)
BOOLEAN = Type("boolean", bool)
NUMBER = Type("number", Decimal)
STRING = Type("string", str)
DATE = Type(Date.kind, Date)
TIME = Type(Time.kind, Time)
DATE_TIME = Type(DateTime.kind, DateTime)
DAYS_DURATION = Type(DaysDuration.kind, DaysDuration)
YEARS_DURATION = Type(YearsDuration.kind, YearsDuration)


class ListType(Type):
    def __init__(self, item: Type = ANY) -> None:
        super().__init__(f"list<{item.name}>", list)
        self.item = item

    def _parts_conform(self, value: Value, constraints: bool) -> bool:
        return self.item is ANY or all(self.item.conforms(item, constraints) for item in value)


class RangeType(Type):
    def __init__(self, item: Type = ANY) -> None:
        super().__init__(f"range<{item.name}>", Range)
        self.item = item

    def _parts_conform(self, value: Value, constraints: bool) -> bool:
        return self.item.conforms(value.low, constraints) and self.item.conforms(value.high, constraints)


class ContextType(Type):
    """A value must have every one of the `fields`, if only as null, and may have more."""

    def __init__(self, fields: Mapping[str, Type]) -> None:
        listed = ", ".join(f"{key}: {kind.name}" for key, kind in fields.items())
        super().__init__(f"context<{listed}>" if fields else "context", dict)
        self.fields = fields

    def _parts_conform(self, value: Value, constraints: bool) -> bool:
        return all(key in value and kind.conforms(value[key], constraints) for key, kind in self.fields.items())


class FunctionType(Type):
    """With `parameters` None, any function."""

    def __init__(self, parameters: Sequence[Type] | None = None, returns: Type = ANY) -> None:
        listed = ", ".join(kind.name for kind in parameters or ())
        super().__init__("function" if parameters is None else f"function<{listed}> -> {returns.name}", Invocable)
        self.parameters = parameters
        self.returns = returns

    def _parts_conform(self, value: Value, constraints: bool) -> bool:
        if self.parameters is None:
            return True
        parameters, returns = value.signature()
        takes_them = len(parameters) == len(self.parameters) and all(map(_may_be, self.parameters, parameters))
        return takes_them and _may_be(returns, self.returns)


def _may_be(one: Type, other: Type) -> bool:
    """Whether two declared types are of one kind. A function's values are checked again as it is called."""
    one, other = one.structure, other.structure
    return ANY in (one, other) or one.classes == other.classes


class NamedType(Type):
    """An item definition. `base` may be set later, so that types can refer to each other and to themselves.

    `allows` gets each value of the base type but null, and says whether it is among the allowed values.
    """

    def __init__(self, name: str, base: Type = ANY, allows: Callable[[Value], bool] | None = None) -> None:
        super().__init__(name)
        self.base = base
        self.allows = allows

    @property
    def structure(self) -> Type:
        return self.base.structure

    def conforms(self, value: Value, constraints: bool = True) -> bool:
        if not self.base.conforms(value, constraints):
            return False
        return value is None or not constraints or self.allows is None or self.allows(value)


# The built-in types by name, with the spellings of DMN 1.1.
TYPES: dict[str, Type] = {
    **{kind.name: kind for kind in (ANY, BOOLEAN, NUMBER, STRING, DATE, TIME, DATE_TIME)},
    **{kind.name: kind for kind in (DAYS_DURATION, YEARS_DURATION)},
    "dateTime": DATE_TIME,
    "dayTimeDuration": DAYS_DURATION,
    "yearMonthDuration": YEARS_DURATION,
    "duration": Type("duration", DaysDuration, YearsDuration),
    "Null": Type("Null"),
    "list": ListType(),
    "range": RangeType(),
    "context": ContextType({}),
    "function": FunctionType(),
}


def field_type(kind: Type, name: str) -> Type:
    return structure.fields.get(name, ANY) if isinstance(structure := kind.structure, ContextType) else ANY


def coerce(value: Value, kind: Type, what: str = "The value") -> Value:
    """The value as one of this type, or an error about `what`.

    DMN converts an item to a list of one, a list of one to its item, and a date to its midnight in UTC.
    """
    if (type(kind) is Type and type(value) in kind.classes) or kind.conforms(value):
        return value
    candidates = [[value]]
    if type(value) is list and len(value) == 1:
        candidates.append(value[0])
    for candidate in candidates:
        if kind.conforms(candidate):
            return candidate
    if type(value) is Date and kind.conforms(value.at_midnight()):
        return value.at_midnight()
    raise Error("type_mismatch", f"{what} must be of type {kind.name}, but {_mismatch(value, kind)}.")


def _mismatch(value: Value, kind: Type, path: str = "") -> str:
    """Names the first part of the value that does not conform."""
    structure = kind.structure
    subject = f"`{path.removeprefix('.')}`" if path else "it"
    if isinstance(structure, ContextType) and type(value) is dict:
        for key, field in structure.fields.items():
            if key not in value:
                return f"{subject} lacks `{key}`"
            if not field.conforms(value[key]):
                return _mismatch(value[key], field, f"{path}.{key}")
    if isinstance(structure, ListType) and type(value) is list:
        for position, item in enumerate(value, 1):
            if not structure.item.conforms(item):
                return _mismatch(item, structure.item, f"{path}[{position}]")
    if kind.conforms(value, constraints=False):
        return f"{subject} is not among the allowed values"
    return f"{subject} is {described(value)}"
