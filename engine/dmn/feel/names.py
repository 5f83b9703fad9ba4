"""The names in scope. A FEEL name may hold spaces and operators, so only these tell where one ends."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dmn.feel.tokens import Token, spelling
from dmn.feel.types import ContextType, FunctionType, ListType, Type
from dmn.feel.values import Value


class Spellings:
    """Names, found by their tokens."""

    __slots__ = ("_root",)

    def __init__(self, names: Iterable[str] = ()) -> None:
        # A tree of dicts by token. The key None holds the name that ends there.
        self._root: dict[str | None, Any] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        node = self._root
        for text in spelling(name):
            node = node.setdefault(text, {})
        node[None] = name

    def longest(self, tokens: Sequence[Token], start: int) -> tuple[int, str]:
        """The position after the longest name that begins at `start`, and that name; or `start`, if none does."""
        found, node, position = (start, ""), self._root, start
        while (node := node.get(tokens[position].text)) is not None:  # type: ignore[assignment]
            position += 1
            if None in node:
                found = (position, node[None])
        return found


class Names:
    """What an expression may refer to. Build it once, and use it for any number of expressions and threads.

    `variables` holds names, or maps each to its type (None if unknown). A structured type lets the compiler refuse a
    misspelled field. `types` holds the model's own types, for `instance of` and typed parameters. `fields` names any
    further fields of structures: those of the types are found, and others need naming only if they hold an operator
    or a keyword, as `date of birth/death` or `terms and conditions` do.
    """

    __slots__ = ("_variables", "field_spellings", "spellings", "type_spellings", "types")

    def __init__(
        self,
        variables: Iterable[str] | Mapping[str, Type | None] = (),
        *,
        fields: Iterable[str] = (),
        types: Mapping[str, Type] | None = None,
        parent: Names | None = None,
    ) -> None:
        own = dict(variables) if isinstance(variables, Mapping) else dict.fromkeys(variables)
        own_types = dict(types or {})
        inherited = parent.types if parent else {}
        self.types: Mapping[str, Type] = {**inherited, **own_types} if own_types else inherited
        # Each is a chain, innermost first, so that extending costs only as much as the new names.
        self._variables: tuple[Mapping[str, Type | None], ...] = (own, *(parent._variables if parent else ()))
        self.spellings: tuple[Spellings, ...] = (Spellings(own), *(parent.spellings if parent else ()))
        self.type_spellings: tuple[Spellings, ...] = (Spellings(own_types), *(parent.type_spellings if parent else ()))
        own_fields = Spellings([*fields, *_fields_of([*own.values(), *own_types.values()])])
        self.field_spellings: tuple[Spellings, ...] = (own_fields, *(parent.field_spellings if parent else ()))

    @classmethod
    def of_values(cls, values: Mapping[str, Value]) -> Names:
        """The names of these values, and of all the fields in them."""
        fields: set[str] = set()
        waiting = list(values.values())
        while waiting:
            value = waiting.pop()
            if type(value) is dict:
                fields.update(value)
                waiting.extend(value.values())
            elif type(value) is list:
                waiting.extend(value)
        return cls(list(values), fields=sorted(fields))

    def extended(self, variables: Iterable[str] | Mapping[str, Type | None], *, fields: Iterable[str] = ()) -> Names:
        """These names and some more, such as a function's parameters or a context's earlier entries."""
        return Names(variables, fields=fields, parent=self)

    def __contains__(self, name: str) -> bool:
        return name in self._variables[0] or any(name in variables for variables in self._variables)

    def all(self) -> list[str]:
        return [name for variables in self._variables for name in variables]

    def type_of(self, name: str) -> Type | None:
        return next((variables[name] for variables in self._variables if name in variables), None)


def _fields_of(types: list[Type | None]) -> Iterable[str]:
    seen = set()
    while types:
        kind = types.pop()
        if kind is None or kind in seen:
            continue
        seen.add(kind)
        structure = kind.structure
        if isinstance(structure, ContextType):
            yield from structure.fields
            types.extend(structure.fields.values())
        elif isinstance(structure, ListType):
            types.append(structure.item)
        elif isinstance(structure, FunctionType):
            types.append(structure.returns)


NO_NAMES = Names()
