"""Values that depend on the facts. Wherever a FEEL value can stand, in a list or a context too, a `Term` can."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dmn import feel
from dmn.analysis.deadline import Inconclusive, Unfinished
from dmn.compiler.types import decimals_allowed
from dmn.feel import ANY, ContextType, Names, Type, Value, syntax
from dmn.feel.messages import shortened
from dmn.feel.values import identity
from dmn.limits import MAX_EXPRESSION_LENGTH
from dmn.parsing import try_parse

type Variables = Mapping[str, Value]


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """Terms with equal `key` have equal values, in any two models.

    `text` is FEEL over the facts if the term is `closed`, and else only for people. `path` is set for a fact or one of
    its fields, and `reads` names all the facts behind the value. `title` is what a column calls it. A calculated
    number has at most `decimals`, where that is known.
    """

    text: str
    key: str
    reads: frozenset[str] = frozenset()
    path: tuple[str, ...] = ()
    kind: Type = ANY
    closed: bool = True
    title: str = ""
    decimals: int | None = None

    @classmethod
    def fact(cls, path: tuple[str, ...], kind: Type) -> Term:
        return cls(".".join(path), ".".join(path), frozenset(path[:1]), path, kind)

    @property
    def fields(self) -> Mapping[str, Type]:
        return self.kind.structure.fields if isinstance(self.kind.structure, ContextType) else {}

    @property
    def most_decimals(self) -> int | None:
        return decimals_allowed(self.kind) if self.decimals is None else self.decimals

    def field(self, name: str) -> Term:
        kind = self.fields.get(name, ANY)
        if self.path and name in self.fields:
            return Term.fact((*self.path, name), kind)
        return Term(f"{operand(self)}.{name}", f"({self.key}).{name}", self.reads, (), kind, self.closed)


FAILED = object()  # stands for the value of whatever ends in an error


class Formula(NamedTuple):
    """A syntax tree, with the text and the names that it was read from."""

    tree: syntax.Node
    text: str
    names: Names

    @classmethod
    def of(cls, text: str, names: Names) -> Formula:
        text = text if text.strip() not in ("", "-") else "null"
        if (tree := try_parse(text, names)) is None:
            # A text that was put together from others may be too long, or nested too deeply.
            raise Inconclusive(f"`{shortened(text)}` is beyond the analysis")
        return cls(tree, text, names)

    def at(self, node: syntax.Node) -> Formula:
        return Formula(node, self.text, self.names)


def terms_in(value: Value) -> Iterator[Term]:
    if type(value) is Term:
        yield value
    elif type(value) in (list, dict):
        for item in value.values() if type(value) is dict else value:
            yield from terms_in(item)


def is_constant(value: Value) -> bool:
    return type(value) is not Term and (type(value) not in (list, dict) or next(terms_in(value), None) is None)


def key_of(value: Value) -> Hashable:
    """Equal for values that are sure to be the same."""
    if type(value) is Term:
        return ("term", value.key)
    if type(value) is list:
        return ("list", *map(key_of, value))
    if type(value) is dict:
        return frozenset((name, key_of(item)) for name, item in value.items())
    return identity(value)


def written(value: Value, *, keys: bool = False) -> str:
    """A value as FEEL text or, with `keys`, as part of a term's key."""
    if type(value) is Term:
        return f"({value.key})" if keys else value.text
    if type(value) is list:
        return f"[{', '.join(written(item, keys=keys) for item in value)}]"
    if type(value) is dict:
        return "{" + ", ".join(f"{feel.to_text(name)}: {written(v, keys=keys)}" for name, v in value.items()) + "}"
    return feel.to_text(value)


def operand(value: Value, *, keys: bool = False) -> str:
    """As `written`, but safe to put beside any operator."""
    text = written(value, keys=keys)
    compound = type(value) is Term and not (keys or value.path or text.isidentifier())
    return f"({text})" if compound or text.startswith("-") else text


def combined(text: str, key: str, parts: Value, *, closed: bool = True) -> Term:
    """A term that is computed from the values in `parts`."""
    if len(key) > MAX_EXPRESSION_LENGTH:
        raise Unfinished("the formulas of linked decisions grow too long")
    inner = list(terms_in(parts))
    reads = frozenset(name for term in inner for name in term.reads)
    return Term(text, key, reads, closed=closed and all(term.closed for term in inner))


def substituted(formula: Formula, variables: Variables, library: str) -> Term:
    """The formula with each variable's value in the place of its name. `?` counts as a variable.

    A function keeps its name, and `library` tells one model's functions from another's.
    """
    uses = [(name.span, name.name) for name in feel.free_names(formula.tree) if name.name in variables]
    uses += [(part.span, "?") for part in feel.walk(formula.tree) if type(part) is syntax.Input and "?" in variables]
    calls = {name for _, name in uses if isinstance(variables[name], feel.Function)}
    uses = sorted(use for use in uses if use[1] not in calls)
    (start, end), text, key = formula.tree.span, "", library if calls else ""
    for (first, last), name in uses:
        text += formula.text[start:first] + operand(variables[name])
        key += formula.text[start:first] + operand(variables[name], keys=True)
        start = last
    # A name in a filter may mean a field of the items, and then the new text means something else.
    sure = {name.span for name in feel.free_names(formula.tree, filters=False)}
    closed = not calls and all(span in sure or name in ("?", written(variables[name])) for span, name in uses)
    rest = formula.text[start:end]
    return combined(text + rest, key + rest, [variables[name] for _, name in uses], closed=closed)
