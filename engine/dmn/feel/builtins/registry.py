"""How a built-in function is declared, and how its arguments are checked.

    @builtin("substring(string: string, start position: number, length?: number)")

`name?` may be left out. A null argument makes the result null, unless the type is `Any` or ends in `?`. `a|b` is
either type. `type...` takes one or more arguments; `list*` takes a list, or its items as arguments. One name may be
declared several times, and the first form that fits is used. A function that has a parameter `scope` is given it.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType

from dmn.errors import Error
from dmn.feel.functions import Function, Parameter
from dmn.feel.messages import with_article
from dmn.feel.numbers import failure
from dmn.feel.scope import CHARACTERS_PER_STEP, Scope
from dmn.feel.temporal import Date, DateTime
from dmn.feel.types import TYPES, Invocable
from dmn.feel.values import Value, described

_POINT = "number|string|date|time|date and time|duration"
_MISMATCH = object()


@dataclass(frozen=True, slots=True)
class ParameterSpec:
    name: str
    type_names: tuple[str, ...]
    classes: tuple[type, ...]
    optional: bool
    repeats: bool
    gathers: bool

    @classmethod
    def read(cls, text: str) -> "ParameterSpec":
        name, kind = text.split(": ")
        names = tuple(kind.rstrip("?.*").replace("point", _POINT).split("|"))
        classes = tuple(each for name in names for each in TYPES[name].classes) + (NoneType,) * kind.endswith("?")
        return cls(name.rstrip("?"), names, classes, name.endswith("?"), kind.endswith("..."), kind.endswith("*"))

    def convert(self, value: Value) -> Value:
        """DMN's implicit conversions, for a value that is not of the type."""
        if list in self.classes:
            return [value]
        if type(value) is list and len(value) == 1 and isinstance(value[0], self.classes):
            return value[0]
        return value.at_midnight() if type(value) is Date and DateTime in self.classes else _MISMATCH


class Overload:
    """One signature of a function, and the code behind it."""

    def __init__(self, signature: str, code: Callable[..., Value], steps: int, reads: bool) -> None:
        listed = signature[signature.index("(") + 1 : -1]
        self.slots = [ParameterSpec.read(text) for text in listed.split(", ")] if listed else []
        self.names = [slot.name for slot in self.slots]
        self.code, self.steps, self.reads = code, steps, reads
        self.wants_scope = "scope" in inspect.signature(code).parameters
        self.fewest = sum(not slot.optional for slot in self.slots)
        self.gathers = any(slot.gathers for slot in self.slots)
        self.unbounded = self.gathers or any(slot.repeats for slot in self.slots)

    def takes(self, count: int, names: Sequence[str] = ()) -> bool:
        """Whether it can be called with so many arguments, or with arguments of these `names`."""
        if not names:
            return count >= self.fewest and (self.unbounded or count <= len(self.slots))
        needed = [slot.name for slot in self.slots if not slot.optional and not isinstance(None, slot.classes)]
        return set(needed) <= set(names) <= set(self.names)

    def slots_for(self, count: int) -> list[ParameterSpec]:
        return self.slots[:count] + self.slots[-1:] * (count - len(self.slots))

    def fit(self, arguments: Sequence[Value], converting: bool) -> Sequence[Value] | None:
        """The arguments as the code wants them, or None if one is of the wrong type."""
        if self.gathers and len(arguments) > 1:
            return [list(arguments)]
        fitted = []
        for slot, value in zip(self.slots_for(len(arguments)), arguments, strict=True):
            if value is not None and not isinstance(value, slot.classes):
                value = slot.convert(value) if converting else _MISMATCH
                if value is _MISMATCH:
                    return None
            fitted.append(value)
        return fitted

    def run(self, arguments: Sequence[Value], scope: Scope) -> Value:
        steps = self.steps
        for position, value in enumerate(arguments):
            kind = type(value)
            if value is None:
                if not isinstance(None, self.slots[min(position, len(self.slots) - 1)].classes):
                    return None
            elif kind is str:
                steps += len(value) // CHARACTERS_PER_STEP
            elif self.reads and (kind is list or kind is dict):
                steps += len(value)
        scope.budget.spend(steps)
        try:
            result = self.code(*arguments, scope=scope) if self.wants_scope else self.code(*arguments)
        except ArithmeticError as cause:
            raise failure(cause) from None
        if type(result) is str:
            return scope.checked_text(result)
        if self.reads and (type(result) is list or type(result) is dict):
            scope.checked(result)
        return result


class Builtin(Function):
    __slots__ = ("_form_by_types", "forms", "is_condition")

    def __init__(self, name: str, first: Overload, is_condition: bool) -> None:
        parameters = [Parameter(name) for name in first.names]
        super().__init__(parameters, self.call_named, name=name)
        self.forms = [first]
        self._form_by_types: dict[tuple[type, ...], Overload] = {}
        self.is_condition = is_condition

    @property
    def takes_function(self) -> bool:
        return any(Invocable in slot.classes for form in self.forms for slot in form.slots)

    def check_call(self, count: int, names: Sequence[str] = ()) -> None:
        """Refuses a call that no form could take, whatever the values."""
        self.check_names(names, [name for form in self.forms for name in form.names])
        if not any(form.takes(count, names) for form in self.forms):
            usages = " or ".join(dict.fromkeys(f"`{self.name}({', '.join(form.names)})`" for form in self.forms))
            given = f"({', '.join(names)})" if names else f"{count} argument{'s' * (count != 1)}"
            raise Error("arguments", f"{self.title} cannot be called with {given}.", hint=f"Write {usages}.")

    def call(self, arguments: Sequence[Value], scope: Scope) -> Value:
        types = tuple(map(type, arguments))
        if form := self._form_by_types.get(types):
            return form.run(arguments, scope)
        offers = [(form, arguments) for form in self.forms if form.takes(len(arguments))]
        if not offers:
            self.check_call(len(arguments))
        # Most calls need no conversion, and then the types alone choose the form.
        form = offers[0][0]
        if len(types) <= len(form.slots) and form.fit(arguments, converting=False) is not None:
            self._form_by_types[types] = form
        return self._run_first(offers, scope)

    def call_named(self, arguments: Mapping[str, Value], scope: Scope) -> Value:
        if not arguments:
            return self.call([], scope)
        scope.spend(20)
        offers = []
        for form in self.forms:
            if form.takes(len(arguments), list(arguments)):
                count = max(form.fewest, *(form.names.index(name) + 1 for name in arguments))
                offers.append((form, [arguments.get(name) for name in form.names[:count]]))
        if not offers:
            self.check_call(len(arguments), list(arguments))
        return self._run_first(offers, scope)

    def _run_first(self, offers: Sequence[tuple[Overload, Sequence[Value]]], scope: Scope) -> Value:
        for converting in (False, True):
            for form, arguments in offers:
                if (fitted := form.fit(arguments, converting)) is not None:
                    return form.run(fitted, scope)
        form, arguments = offers[0]
        slot, value = next(
            (slot, value)
            for slot, value in zip(form.slots_for(len(arguments)), arguments, strict=True)
            if value is not None and not isinstance(value, slot.classes) and slot.convert(value) is _MISMATCH
        )
        wanted = " or ".join(map(with_article, slot.type_names))
        raise Error("type_mismatch", f"{self.title} needs {wanted} as `{slot.name}`, but got {described(value)}.")


BUILTINS: dict[str, Builtin] = {}


def builtin[F: Callable[..., Value]](
    *signatures: str, steps: int = 8, reads: bool = True, into: dict[str, Builtin] = BUILTINS
) -> Callable[[F], F]:
    """`steps` is the cost of a call. `reads=False` is for functions that neither visit a list's items nor make one."""

    def declare(code: F) -> F:
        is_condition = inspect.signature(code).return_annotation in (bool, bool | None)
        for signature in signatures:
            name, form = signature[: signature.index("(")], Overload(signature, code, steps, reads)
            if name in into:
                into[name].forms.append(form)
            else:
                into[name] = Builtin(name, form, is_condition)
        return code

    return declare


def require_items(function: str, items: list[Value], kind: type, plural: str) -> None:
    """Raises unless each item is null or of this class."""
    for item in items:
        if item is not None and type(item) is not kind:
            raise Error("type_mismatch", f"`{function}` needs a list of {plural}, but one item is {described(item)}.")
