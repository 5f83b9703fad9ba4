"""Tables that lie inside other logic, such as a function that is called for each line of an order.

The analysis cannot follow a loop. So such a table is taken out as a model of its own, and what is found there is
traced back by trying its values in whole calls.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.results import Example
from dmn.analysis.samples import item_of, values_of
from dmn.analysis.search import Check, Search, passes
from dmn.engine.types import fields_of, required_fields, undeclared
from dmn.engine.units import Unit
from dmn.feel import ANY, ListType, Type
from dmn.formats.infer import infer
from dmn.model import Model

type Path = tuple[str | int, ...]

_ALONE = "the table alone"
_DEEPEST = 4
_PLACINGS = 60
_BACKGROUNDS = 8


class Nested(NamedTuple):
    """`unit` is the decision or function that holds the table. `around` are the boxes around it, outermost first."""

    unit: Unit
    table: doc.Table
    around: list[doc.Logic]

    @property
    def name(self) -> str:
        return self.unit.module.prefix + self.unit.source.name


def nested_tables(model: Model) -> Iterator[Nested]:
    for unit in model.units:
        boxes = [] if unit.id in model.tables else list(doc.boxes(getattr(unit.source, "logic", None)))
        for table in (box for box in boxes if isinstance(box, doc.Table)):
            around = [box for box in boxes if box is not table and any(one is table for one in doc.boxes(box))]
            yield Nested(unit, table, around)


def alone(model: Model, nested: Nested) -> Model:
    """A model that the table answers. The names that it gets from the boxes around it are facts there."""
    own = nested.unit.module.definitions
    types, given = list(own.types), dict[str, doc.Fact]()

    def give(name: str, kind: str = "", items: str = "") -> None:
        item = None if items.partition(".")[0].strip() in given else _item(model, own, items, types)
        given[name] = replace(item or doc.Fact(id="", name="", type=kind, optional=True), id=f"given {name}", name=name)

    for box in nested.around:
        if isinstance(box, doc.Function | doc.Context):
            for one in box.parameters if isinstance(box, doc.Function) else box.entries:
                give(one.name, one.type)
        elif isinstance(box, doc.Loop):
            give("partial")
            give(box.variable or "item", items=box.items.text if isinstance(box.items, doc.LiteralExpression) else "")
    if each := nested.table.each:
        give(each.variable, items=each.items)
    given.pop("", None)
    # A name of the boxes' hides a part of the model.
    parts: dict[str, Any] = {
        field: [part for part in getattr(own, field) if part.name not in given]
        for field in ("facts", "decisions", "knowledge", "services")
    }
    parts["facts"] += given.values()
    parts["decisions"].append(doc.Decision(id=_ALONE, name=_ALONE, logic=replace(nested.table, each=None)))
    whole = replace(own, **parts, types=types, imported=model.definitions.imported, entry=_ALONE)
    whole = replace(whole, holds=[], guarantees=[], cases=[], kept={}, zone=model.definitions.zone)
    needed = {_ALONE, *(unit.id for unit in Model(whole).plan().needed)}
    small = deepcopy(replace(whole, **{field: [one for one in parts[field] if one.id in needed] for field in parts}))
    untyped = [fact for fact in small.facts if fact.name in given and not fact.type]
    infer(small, new_facts=False, settled={fact.id for fact in small.facts if fact not in untyped})
    for fact in untyped:
        fact.optional, fact.allowed = True, ""
    return Model(small)


def _item(model: Model, own: doc.Definitions, items: str, types: list[doc.ItemDefinition]) -> doc.Fact | None:
    """An item of the list `items` as a fact, if that is a fact or a field of a declared type. It adds to `types`."""
    root, *fields = (part.strip() for part in items.split("."))
    fact = next((one for one in own.facts if one.name == root), None)
    sent = next((one.feel_type for one in model.signature().facts if one.name == root), None)
    named = {one.name: one for one in types}
    kind = named.get(fact.type) if fact else None
    for name in [*fields, None]:
        for _ in named:  # a type may name another
            kind = named.get(kind.type) if kind and not kind.collection and not kind.fields else kind
        if kind and sent and name is not None:
            kind, sent = next((one for one in kind.fields if one.name == name), None), fields_of(sent).get(name)
    if kind is None or sent is None or not kind.collection:
        return None
    types.append(replace(kind, id=f"item {len(types)}", name=f"item{len(types)}", collection=False, constraint=""))
    required = dict(_requirements(item_of(sent), ""))
    return doc.Fact(
        id="",
        name="",
        type=types[-1].name,
        required_fields=[path for path in required if required[path]],
        optional_fields=[path for path in required if not required[path]],
    )


def _requirements(kind: Type, above: str) -> Iterator[tuple[str, bool]]:
    for name, field in fields_of(kind).items() if above.count(".") < _DEEPEST else ():
        yield above + name, name in required_fields(kind)
        yield from _requirements(field, f"{above}{name}.")


def call_with(search: Search, values: Example, check: Check) -> Example | None:
    """A whole call that passes the check, made by putting the values of an example of `alone` in likely places."""
    space, chance = search.space, Random(0)  # noqa: S311 - the same model always gives the same examples
    wanted = [(path, value) for path, value in _leaves(values, ()) if value is not None]
    for attempt in range(_BACKGROUNDS):
        facts = as_example(space, facts_in(space, {}, chance if attempt else None))
        numbers = [feel.to_feel(chance.randint(1, 10**attempt))]
        call = {one.key: _filled(facts[one.key], one.feel_type, numbers, 0) for one in space.facts.values()}
        places = dict(_leaves(call, ()))
        for placing in islice(product(*(_places_for(path, value, places) for path, value in wanted)), _PLACINGS):
            search.clock.check()
            example = deepcopy(call)
            for place, (_, value) in zip(placing, wanted, strict=True):
                if place:
                    _put(example, place, value)
            if passes(check, example):
                return example
    return None


def _filled(value: Any, kind: Type, known: list[feel.Value], depth: int) -> Any:
    """The value with one item in each of its lists."""
    needs = undeclared(kind)
    if depth > _DEEPEST:
        return value
    if isinstance(kind.structure, ListType) or (type(value) is list and needs):
        items = values_of(item_of(kind), known)
        return [_filled(feel.to_json(items[0]), item_of(kind), known, depth + 1)] if items else value
    if type(value) is dict:
        return {name: _filled(one, fields_of(kind).get(name, ANY), known, depth + 1) for name, one in value.items()}
    return value


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if type(value) is dict or (type(value) is list and value):
        for step, inner in value.items() if type(value) is dict else enumerate(value):
            yield from _leaves(inner, (*path, step))
    else:
        yield path, value


def _places_for(path: Path, value: Any, places: Mapping[Path, Any]) -> list[Path]:
    """The likeliest first. The empty path leaves the value out."""
    name = _last_name(path)
    if named := [place for place in places if _last_name(place) == name]:
        return [*sorted(named, key=lambda place: (place != path, -len(place))), ()]
    alike = [place for place, usual in places.items() if usual is None or type(usual) is type(value)]
    return [*sorted(alike, key=lambda place: (_last_name(place) not in name, -len(place))), ()]


def _last_name(path: Path) -> str:
    return next(step for step in reversed(path) if isinstance(step, str)).casefold()


def _put(whole: Any, path: Path, value: Any) -> None:
    for step in path[:-1]:
        whole = whole[step]
    whole[path[-1]] = value
