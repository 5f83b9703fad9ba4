"""Whether a tool's arguments reach the facts of its rule set. Rules that go without a fact may allow anything."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import dmn
from access.api.openapi import Schema
from access.db.batch_cache import once_per_batch
from access.refusals import Invalid
from dmn import jsontext, types
from dmn.engine.spelling import normal_name
from dmn.feel import Type
from toolbox.guard import json_schema, members
from toolbox.guard.arguments import Path, label
from toolbox.models import Tool

MAX_NAMED = 20


@dataclass(frozen=True)
class _Fact:
    """A fact, or a field of one. `path` holds the names that lead to it."""

    path: tuple[str, ...]
    key: str
    type: Type
    required: bool = False

    @property
    def spellings(self) -> tuple[str, str]:
        return self.key, self.path[-1]

    @cached_property
    def fields(self) -> "_Facts":
        """Its own, or those of a list's items."""
        return _Facts(
            _Fact((*self.path, field.name), field.key, field.type, field.required and not field.unless)
            for field in types.members(self.type)
        )


class _Facts:
    """Those of a model, or the fields of one of them."""

    def __init__(self, facts: Iterable[_Fact]) -> None:
        self.all = list(facts)
        self.by_spelling = {spelling: each for each in self.all for spelling in each.spellings}

    def __bool__(self) -> bool:
        return bool(self.all)

    def named(self, argument: str) -> _Fact | None:
        return self.by_spelling.get(normal_name(argument))

    @cached_property
    def by_folded_key(self) -> dict[str, _Fact]:
        return {folded(each.key): each for each in self.all}


@once_per_batch
def _facts(model: dmn.Model) -> _Facts:
    return _Facts(_Fact((fact.name,), fact.key, fact.feel_type, fact.required) for fact in model.signature().facts)


class Unfed(NamedTuple):
    """A fact or a field that no argument feeds. Both names are written like `order.amount`."""

    fact: str
    nearest: str
    # Whether the tool may say that it goes without: the fact is optional, and no argument looks like it.
    dispensable: bool
    # The name of the whole fact in the rule set.
    name: str

    def worded(self, tool: str) -> str:
        nearest = f"Its nearest argument is `{self.nearest}`." if self.nearest else "It lists no such arguments."
        return f"No argument of the tool `{tool}` feeds the fact `{self.fact}`. {nearest}"

    @property
    def hint(self) -> str:
        way_out = " If the tool never has this fact, list it among the tool's absent facts." * self.dispensable
        return f"Give the fact and the argument exactly the same name.{way_out}"


def folded(name: str) -> str:
    """The same for names that differ only in letter case, accents or separators."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name


def alike(args: Iterable[str], facts: Iterable[str]) -> list[str]:
    """The arguments that bear the name of one of these facts, in any spelling."""
    wanted = set(map(folded, facts))
    return [name for name in args if folded(name) in wanted] if wanted else []


def facts_of(tool: Tool, args: Mapping[str, Any], model: dmn.Model) -> dict[str, Any]:
    """What the rules get. For an argument that is left out, the tool will use its schema's default, and so do they."""
    root, facts = json_schema.prepare(tool.parameters), _facts(model)

    def filled(wanted: _Facts, listed: dict[str, list[Any]], value: Any) -> Any:
        if isinstance(value, list):
            return [filled(wanted, listed, item) for item in value]
        if not isinstance(value, dict):
            return value
        value, given = dict(value), {normal_name(name) for name in value}
        for name, inner in listed.items():
            if not (fact := wanted.named(name)):
                continue
            if name in value:
                if fact.fields:
                    value[name] = filled(fact.fields, members.listed(root, inner), value[name])
            elif given.isdisjoint(fact.spellings) and (default := _default(root, inner, name)) is not None:
                value[name] = default
        return value

    whole = filled(facts, members.listed(root, [root]), dict(args))
    return {name: value for name, value in whole.items() if facts.named(name)}


def _default(root: Schema, own: list[Any], name: str) -> Any:
    stated = [part["default"] for part in members.parts(root, own) if "default" in part]
    if len(set(map(jsontext.canonical, stated))) > 1:
        raise Invalid("bad_facts", f"`{name}` is left out, and the tool's schema gives it more than one default.")
    return stated[0] if stated else None


def unseen(tool: Tool, model: dmn.Model) -> list[str]:
    """The arguments that the rules do not get."""
    facts = _facts(model)
    return [name for name in members.arguments(tool.parameters) if not facts.named(name)]


def unfed(tool: Tool, model: dmn.Model) -> list[Unfed]:
    """An open schema feeds only what it lists: what a model calls the rest is anybody's guess."""
    root, seen = json_schema.prepare(tool.parameters), set[object]()

    def walk(wanted: _Facts, own: list[Any], keys: tuple[str, ...]) -> Iterator[Unfed]:
        listed: dict[str, list[Any]] = {}
        for name, inner in members.listed(root, own).items():
            listed.setdefault(normal_name(name), []).extend(inner)
        spare = [name for name in listed if name not in wanted.by_spelling]
        alike = {folded(name): name for name in spare}
        for each in wanted.all:
            if given := [name for name in each.spellings if name in listed]:
                inner = [schema for name in given for schema in listed[name]]
                # A type and a schema may both contain themselves.
                visit = (each.type, *map(id, inner))
                if each.fields and visit not in seen:
                    seen.add(visit)
                    yield from walk(each.fields, inner, (*keys, each.key))
                continue
            fact, twin = ".".join((*keys, each.key)), alike.get(folded(each.key))
            dispensable = not each.required and not twin
            if not dispensable or {fact, ".".join(each.path)}.isdisjoint(map(normal_name, tool.absent_facts)):
                nearest = twin or _nearest(each.key, spare or listed)
                yield Unfed(fact, nearest and ".".join((*keys, nearest)), dispensable, each.path[0])

    return list(islice(walk(_facts(model), [root], ()), MAX_NAMED))


def strays(args: Mapping[str, Any], model: dmn.Model) -> list[str]:
    """Values of one call under a name that is almost a fact's. The tool may well act on them."""

    def walk(wanted: _Facts, value: Any, path: Path) -> Iterator[str]:
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from walk(wanted, item, (*path, index))
        elif isinstance(value, dict):
            for name, item in value.items():
                own = wanted.named(name)
                if not own and (fact := wanted.by_folded_key.get(folded(name))):
                    yield f"The rules do not see {label((*path, name))}, since they call it `{fact.key}`."
                elif own and isinstance(item, dict | list) and own.fields:
                    yield from walk(own.fields, item, (*path, name))

    return list(islice(walk(_facts(model), args, ()), MAX_NAMED))


def _nearest(name: str, names: Collection[str]) -> str:
    by_fold = {folded(each)[:100]: each for each in names}
    return next((by_fold[each] for each in get_close_matches(folded(name)[:100], by_fold, 1, 0)), "")
