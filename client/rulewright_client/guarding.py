"""A Python function behind the guard."""

import copy
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from rulewright_client import calls, exact
from rulewright_client.errors import Denied
from rulewright_client.exchange import Api, Flow
from rulewright_client.replies import Held, Json

# A caller may pass 240 where the function expects a float, and an approver then change it to 99.5.
_ANNOTATED: dict[object, object] = {float: 0.0, "float": 0.0, Decimal: Decimal(), "Decimal": Decimal()}


@dataclass(frozen=True)
class Guarded:
    """How the calls of one function become tool calls, and come back."""

    toolset: str
    tool: str
    signature: inspect.Signature
    wait: float
    local: Collection[str]
    reference: Callable[..., str] | None
    message: Callable[..., str] | None

    def __post_init__(self) -> None:
        parameters = self.signature.parameters
        if any(each.kind is each.VAR_POSITIONAL for each in parameters.values()):
            raise TypeError(f"{self.tool} cannot be guarded: a tool's arguments have names, and *args have none.")
        if unknown := set(self.local).difference(parameters):
            raise TypeError(f"{self.tool} has no parameter {min(unknown)!r}, which `local` names.")

    def clear(self, api: Api, args: tuple[Any, ...], kwargs: Json) -> Flow[inspect.BoundArguments]:
        """The arguments that the function may run with. In every other case this raises."""
        given = self._by_name(args, kwargs)
        kept = {name: given.pop(name) for name in self._local_names() if name in given}
        sent = copy.deepcopy(given)
        verdict = yield from calls.guard(
            api,
            self.toolset,
            {"tool": self.tool, "args": sent},
            message=self.message(*args, **kwargs) if self.message else "",
            reference=self.reference(*args, **kwargs) if self.reference else None,
        )
        call = (yield from calls.redeem(api, verdict, wait=self.wait)).call if isinstance(verdict, Held) else verdict
        if call is None or call.tool != self.tool:
            raise Denied(f"The server handed back no call of {self.tool}.")
        for name in sent.keys() - call.args.keys():
            if name in self.signature.parameters and self.signature.parameters[name].default is not None:
                raise Denied(f"An approver removed `{name}`, and {self.tool} cannot run without a value for it.")
        cleared = {name: exact.restore(value, self._like(name, sent)) for name, value in call.args.items()}
        return self._bound(cleared | kept)

    def _local_names(self) -> list[str]:
        first = next(iter(self.signature.parameters), "")
        return [*self.local, *([first] if first in ("self", "cls") else [])]

    def _by_name(self, args: tuple[Any, ...], kwargs: Json) -> Json:
        """Defaults are included, for they run too. A None that is the default means that the argument is absent."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        named: Json = {}
        for name, value in bound.arguments.items():
            parameter = self.signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                named |= value
            elif value is not None or parameter.default is not None:
                named[name] = value
        return named

    def _like(self, name: str, sent: Json) -> object:
        value, parameter = sent.get(name), self.signature.parameters.get(name)
        if parameter and (value is None or type(value) is int):
            return next((like for kind, like in _ANNOTATED.items() if kind == parameter.annotation), value)
        return value

    def _bound(self, named: Json) -> inspect.BoundArguments:
        unnamed = [each for each in self.signature.parameters.values() if each.kind is each.POSITIONAL_ONLY]
        leading = [named.pop(each.name, each.default) for each in unnamed]
        return self.signature.bind(*leading, **named)
