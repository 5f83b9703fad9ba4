"""Functions as values."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dmn.errors import Error
from dmn.feel.messages import near_name_hint, shortened
from dmn.feel.scope import Evaluator, Scope
from dmn.feel.types import ANY, Invocable, Type, coerce
from dmn.feel.values import Value
from dmn.limits import MAX_RECURSION

CALL_STEPS = 6

# A FEEL call takes several Python frames, so Python's usual limit would be met long before ours. Since Python 3.12
# these frames lie on the heap, and the C stack has a guard of its own.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_RECURSION))


class Parameter(NamedTuple):
    name: str
    type: Type = ANY


def too_deep() -> Error:
    hint = "Look for a function that calls itself without end."
    return Error("limit", f"Functions call each other too deeply: the limit is {MAX_RECURSION} calls.", hint=hint)


@dataclass(eq=False, repr=False, slots=True)
class Function(Invocable):
    """A lambda, a knowledge model or a decision service.

    `body` gets a new dict of the arguments by name, coerced to their types, and the caller's scope. It should run in
    a scope with the caller's budget, which has the clock, but not the caller's variables. Its result is coerced
    to `returns`. Recursion and steps are counted here.
    """

    parameters: Sequence[Parameter]
    body: Callable[[dict[str, Value], Scope], Value]
    name: str = ""
    returns: Type = ANY

    @property
    def title(self) -> str:
        return f"`{self.name}`" if self.name else "The function"

    def signature(self) -> tuple[Sequence[Type], Type]:
        return [parameter.type for parameter in self.parameters], self.returns

    def call(self, arguments: Sequence[Value], scope: Scope) -> Value:
        if len(arguments) != len(self.parameters):
            names = ", ".join(parameter.name for parameter in self.parameters)
            raise Error("arguments", f"{self.title} takes ({names}), but got {len(arguments)} in all.")
        budget = scope.budget
        budget.spend(CALL_STEPS + len(arguments))
        if budget.depth >= MAX_RECURSION:
            raise too_deep()
        named = {
            name: value if kind is ANY else _coerced(value, kind, f"`{name}`", scope)
            for (name, kind), value in zip(self.parameters, arguments, strict=True)
        }
        budget.depth += 1
        try:
            result = self.body(named, scope)
        except RecursionError:
            raise too_deep() from None
        finally:
            budget.depth -= 1
        return result if self.returns is ANY else _coerced(result, self.returns, "The function's result", scope)

    def call_named(self, arguments: Mapping[str, Value], scope: Scope) -> Value:
        """A parameter that is left out is null."""
        names = [parameter.name for parameter in self.parameters]
        self.check_names(list(arguments), names)
        return self.call([arguments.get(name) for name in names], scope)

    def check_names(self, given: Sequence[str], known: Sequence[str]) -> None:
        for name in given:
            if name not in known:
                hint = near_name_hint(name, known) or f"It has: {', '.join(dict.fromkeys(known)) or 'none'}."
                raise Error("arguments", f"{self.title} has no parameter `{shortened(name)}`.", hint=hint)

    def __repr__(self) -> str:
        return f"<function {self.name}({', '.join(parameter.name for parameter in self.parameters)})>"


def definition(parameters: Sequence[Parameter], body: Evaluator, steps: int, returns: Type = ANY) -> Evaluator:
    """Gives a function that sees the variables where it is defined, and has its caller's clock and budget."""

    def define(home: Scope) -> Value:
        def run(arguments: dict[str, Value], caller: Scope) -> Value:
            budget = caller.budget
            budget.spend(steps)
            return body(Scope(arguments, None, home, budget))

        return Function(parameters, run, returns=returns)

    return define


def _coerced(value: Value, kind: Type, what: str, scope: Scope) -> Value:
    scope.spend_on(value)
    return coerce(value, kind, what)
