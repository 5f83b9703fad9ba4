"""Tables that lie inside other logic, such as a function that is called for each line of an order.

The analysis cannot follow a loop. So such a table is taken out as a model of its own, and what is found there is
traced back by trying its values in whole calls.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.analysis.deadline import Inconclusive
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.nested.origins import Origin, origins
from dmn.analysis.results import Example
from dmn.analysis.samples import item_of, values_of
from dmn.analysis.search import Check, Search, overlaid, passes
from dmn.compiler.graph import dependency_order
from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import FullList, fields_of, innermost, required_fields, requirements, undeclared
from dmn.feel import ANY, ListType, Type
from dmn.formats.inference.infer import infer
from dmn.model import Model

type Path = tuple[str | int, ...]

_ALONE = "the table alone"
_DEEPEST = 4
_PLACINGS = 60
_BACKGROUNDS = 8


class NestedTable(NamedTuple):
    """`part` is the decision or function that holds the table. `around` are the boxes around it, outermost first."""

    part: CompiledPart
    table: doc.Table
    around: list[doc.Logic]

    @property
    def name(self) -> str:
        return self.part.module.prefix + self.part.source.name


def nested_tables(model: Model) -> Iterator[NestedTable]:
    for part in model.parts:
        boxes = [] if part.id in model.tables else list(doc.boxes(part.logic))
        for table in (box for box in boxes if isinstance(box, doc.Table)):
            around = [box for box in boxes if box is not table and any(one is table for one in doc.boxes(box))]
            yield NestedTable(part, table, around)


def extract_table(model: Model, nested: NestedTable) -> Model:
    """A model that the table answers. The names that it gets from the boxes around it are facts there."""
    own = nested.part.module.definitions
    types, given = list(own.types), dict[str, doc.Fact]()

    known = origins(model, *nested)

    def give(name: str, kind: str = "") -> None:
        fact = _part(model, known[name], types) if name in known else doc.Fact(id="", name="", optional=True)
        given[name] = replace(fact, id=f"given {name}", name=name, type=fact.type or kind)

    for box in nested.around:
        if isinstance(box, doc.Function | doc.Context):
            for one in box.parameters if isinstance(box, doc.Function) else box.entries:
                give(one.name, one.type)
        elif isinstance(box, doc.Loop):
            give("partial")
            give(box.variable or "item")
    if nested.table.each:
        give(nested.table.each.variable)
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
    reached = dependency_order([Model(whole).plan().target], into_services=True)
    for part in reached[:-1]:
        if name := next((one.source.name for one in part.links if one.source.name in given), None):
            raise Inconclusive(f"`{name}` means one thing in the table, and another in `{part.source.name}`")
    needed = {one.id for part in reached for one in (part, *part.given)}
    small = deepcopy(replace(whole, **{field: [one for one in parts[field] if one.id in needed] for field in parts}))
    untyped = [fact for fact in small.facts if fact.name in given and not fact.type]
    infer(small, new_facts=False, settled={fact.id for fact in small.facts if fact not in untyped})
    for fact in untyped:
        fact.optional, fact.allowed = given[fact.name].optional, given[fact.name].allowed
    # The table is not all that reads a fact, so it cannot tell which fields callers may leave out.
    sent = {spec.name: spec.feel_type for spec in model.signature().facts}
    for fact in small.facts:
        if fact.name not in given and (kind := sent.get(nested.part.module.prefix + fact.name)):
            _mark_fields(fact, kind)
    unknown = {fact.name: fact for fact in small.facts if fact.name in given and fact.name not in known}
    for spec in Model(small).signature().facts if unknown else ():
        if spec.name in unknown:  # what is computed may lack any field
            unknown[spec.name].optional_fields = [path for path, _ in _requirements(innermost(spec.feel_type), "")]
    return Model(small)


def _part(model: Model, origin: Origin, types: list[doc.ItemDefinition]) -> doc.Fact:
    """A fact's field or item as a fact of its own, as callers must send it. It adds to `types`."""
    root, *steps = origin
    spec = next((one for one in model.signature().facts if one.name == root), None)
    fact = next((one for one in model.definitions.facts if spec and one.id == spec.id), None)
    if spec is None or fact is None:
        return doc.Fact(id="", name="", optional=True)
    kind, optional = spec.feel_type, not spec.required and spec.default is None
    for step in steps:
        if isinstance(step, str):
            kind, optional = fields_of(kind).get(step, ANY), optional or step not in required_fields(kind)
        else:
            is_full = isinstance(kind.structure, FullList) or ((needs := undeclared(kind)) is not None and needs.full)
            kind, optional = item_of(kind), not is_full
    part = replace(doc.Fact(id="", name="") if steps else fact, optional=optional, default="")
    _mark_fields(part, kind)
    if steps and (declared := _definition_at(model.definitions, fact, steps)) and (declared.fields or declared.type):
        types.append(replace(declared, id=f"item {len(types)}", name=f"item{len(types)}"))
        part.type = types[-1].name
    return part


def _definition_at(model: doc.Definitions, fact: doc.Fact, steps: Iterable[str | int]) -> doc.ItemDefinition | None:
    """What the model declares about a part of a fact."""
    named, kind = {one.name: one for one in model.types}, doc.ItemDefinition(id="", name="", type=fact.type)
    for step in steps:
        for _ in named:  # a type may name another
            kind = kind if kind.collection or kind.fields else named.get(kind.type, kind)
        if isinstance(step, str):
            if kind.collection or (field := next((one for one in kind.fields if one.name == step), None)) is None:
                return None
            kind = field
        elif kind.collection:
            kind = replace(kind, collection=False, constraint="")
        elif kind.type.startswith("list<"):
            kind = replace(kind, type=kind.type[5:-1].strip())
        else:
            return None
    return kind


def _mark_fields(fact: doc.Fact, kind: Type) -> None:
    """A field that only some calls need stays unmarked, and so is needed wherever the table reads it."""
    required = dict(_requirements(innermost(kind), ""))
    fact.required_fields = [path for path in required if required[path]]
    fact.optional_fields = [path for path in required if required[path] is False]


def _requirements(kind: Type, above: str) -> Iterator[tuple[str, bool | None]]:
    """Each field's path, and whether it is required. None where that depends on another field."""
    for name, field in fields_of(kind).items() if above.count(".") < _DEEPEST else ():
        yield above + name, None if requirements(kind).get(name) else name in required_fields(kind)
        yield from _requirements(innermost(field), f"{above}{name}.")


def as_in_a_call(model: Model, nested: NestedTable, table: Model) -> Callable[[Example], Example]:
    """Puts the values of an example of the extracted `table` where a call has them, as far as that is known."""
    keys = {fact.name: fact.key for fact in model.signature().facts}
    known = {name: origin for name, origin in origins(model, *nested).items() if origin[0] in keys}
    places = {fact.key: known[fact.name] for fact in table.signature().facts if fact.name in known}

    def arranged(values: Example) -> Example:
        call = {key: value for key, value in values.items() if key not in places}
        for key, (root, *steps) in places.items():
            value = values[key]
            for step in reversed(steps):
                value = {step: value} if isinstance(step, str) else [value]
            call = overlaid(call, {keys[str(root)]: value})
        return call

    return arranged


def find_call(search: Search, values: Example, check: Check) -> Example | None:
    """A whole call that passes the check, made by putting an extracted table's example in likely places."""
    space, rng = search.space, Random(0)  # noqa: S311 - the same model always gives the same examples
    wanted = [(path, value) for path, value in _leaves(values, ()) if value is not None]
    for attempt in range(_BACKGROUNDS):
        facts = as_example(space, facts_in(space, {}, rng if attempt else None))
        numbers = [feel.to_feel(rng.randint(1, 10**attempt))]
        call = {one.key: _filled(facts[one.key], one.feel_type, numbers, 0) for one in space.facts.values()}
        example: Example = overlaid(call, {key: values[key] for key in call if key in values})
        if passes(check, example):
            return example
        places = dict(_leaves(call, ()))
        for placing in islice(product(*(_places_for(path, value, places) for path, value in wanted)), _PLACINGS):
            search.deadline.check()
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
