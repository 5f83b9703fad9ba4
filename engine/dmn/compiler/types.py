"""A model's types, with their allowed values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from dmn import feel
from dmn.compiler.site import Report, Site
from dmn.document import Fact, ItemDefinition
from dmn.errors import Error
from dmn.feel import ANY, ContextType, FunctionType, ListType, NamedType, Scope, Type, Value, syntax
from dmn.feel.messages import shortened
from dmn.feel.numbers import is_whole
from dmn.feel.types import field_type
from dmn.limits import MAX_NESTING
from dmn.measures import Measure, has_at_most, say_limit
from dmn.tables.sets import ValueSet, literals, value_set


class Allowed:
    """Allowed values, written as unary tests. `listed` holds them if they are an enumeration."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tests = feel.parse_tests(text)
        self._test = feel.compile_tests(self.tests)
        self.values: ValueSet | None = value_set(self.tests)
        self.listed: list[Value] | None = None
        items = self.tests.items
        if len(items) == 1 and isinstance(items[0], syntax.ListOf):
            items = items[0].items
        if items and not self.tests.negated and all(isinstance(item, syntax.Literal) for item in items):
            self.listed = [item.value for item in items if isinstance(item, syntax.Literal) and item.value is not None]
        self._ranks = {(type(value), value): rank for rank, value in reversed(list(enumerate(self.listed or ())))}

    def __call__(self, value: Value) -> bool:
        if self.listed is not None and type(value) not in (list, dict):
            return (type(value), value) in self._ranks
        try:
            if self.values is not None and feel.family(value) == self.values.family:
                return value in self.values
            return self._test(value, Scope({}))
        except Error:
            return False

    def rank(self, value: Value) -> int:
        """A value's priority, from 0 for the highest."""
        if self.listed is not None:
            last = len(self.listed)
            return last if type(value) in (list, dict) else self._ranks.get((type(value), value), last)
        items = self.tests.items
        tests = (feel.compile_tests(syntax.Tests((item,), False, item.span)) for item in items)
        return next((rank for rank, test in enumerate(tests) if test(value, Scope({}))), len(items))


class ModelType(NamedType):
    """A type that the model names or narrows."""

    def __init__(self, name: str, base: Type = ANY, allowed: Allowed | None = None, description: str = "") -> None:
        super().__init__(name, base, allowed)
        self.allowed = allowed
        self.description = description


class DefinedType(ModelType):
    """An item definition. Its faults stop only the calls that involve it."""

    def __init__(self, item: ItemDefinition) -> None:
        super().__init__(item.name, description=item.description)
        self.report = Report()


def type_reports(reports: Iterable[Report]) -> list[Report]:
    """The reports of all the types that these name, directly or not."""
    found = list(reports)
    seen: set[Type] = set()
    start = len(found)
    for report in found:
        fresh = sorted(report.types - seen, key=lambda kind: kind.name)
        found += [kind.report for kind in fresh if isinstance(kind, DefinedType)]
        seen.update(fresh)
    return found[start:]


class FactType(NamedType):
    """The type of a fact that states its own allowed values."""


class Measured(NamedType):
    """Numbers with a unit, or with no more than so many decimals."""

    def __init__(self, base: Type, measure: Measure) -> None:
        most = measure.decimals
        super().__init__(base.name, base, None if most is None else lambda number: has_at_most(number, most))
        self.measure = measure


class Unless(NamedTuple):
    """The `values` of another `field` of the same object with which no rule reads a field, so that it may be absent."""

    field: str
    values: tuple[str | bool, ...]


# The fields that a caller must send.
type Required = Mapping[str, Unless | None]


class Structure(ContextType):
    """A structure of the model's. In the type of a fact, it knows the fields that are `required`."""

    def __init__(self, fields: Mapping[str, Type], required: Required) -> None:
        super().__init__(fields)
        self.required = required


class OpenContext(Structure):
    """A structure whose fields were inferred from use. A caller's value may well have others."""


class FullList(ListType):
    """A list in which a caller may send no null."""


class Inferred(NamedType):
    """The type that the logic needs of a value for which none is declared."""


class Local(NamedType):
    """A time, or a date and time, that the logic compares with one that has no time zone."""


class Undeclared(NamedType):
    """What the logic needs of a value whose type says too little. It holds for the value, or for each item of it.

    An object must have the `required` ones of the `fields`. Text is read as the type `leaf`, if there is one.
    A list that is `full` has no null.
    """

    def __init__(
        self, base: Type, fields: Mapping[str, Type], required: Required, *, full: bool, leaf: Type | None
    ) -> None:
        super().__init__(base.name, base)
        self.fields, self.required, self.full, self.leaf = fields, required, full, leaf


INTEGER = NamedType("integer", feel.NUMBER, lambda value: type(value) is Decimal and is_whole(value))
BUILT_IN: dict[str, Type] = {**feel.TYPES, "integer": INTEGER}


def layers(kind: Type) -> Iterator[Type]:
    """The type, the one that it narrows, and so on."""
    while isinstance(kind, NamedType):
        yield kind
        kind = kind.base


def innermost(kind: Type) -> Type:
    """The type itself or, for a list, that of its items."""
    for _ in range(MAX_NESTING):  # a list may be a list of itself
        if not isinstance(kind.structure, ListType):
            break
        kind = kind.structure.item
    return kind


def undeclared(kind: Type) -> Undeclared | None:
    return next((layer for layer in layers(kind) if isinstance(layer, Undeclared)), None)


def fields_of(kind: Type) -> Mapping[str, Type]:
    """The fields of a structure, or those that the logic reads where none is declared."""
    found = undeclared(kind) or kind.structure
    return found.fields if isinstance(found, Undeclared | ContextType) else {}


def required_fields(kind: Type) -> frozenset[str]:
    """Those of `fields_of` that a caller must send, and not as null, but for calls in which nothing reads them."""
    return frozenset(requirements(kind))


def requirements(kind: Type) -> Required:
    found = undeclared(kind) or kind.structure
    return found.required if isinstance(found, Undeclared | Structure) else {}


def constraints(kind: Type) -> list[Allowed]:
    return [layer.allowed for layer in layers(kind) if isinstance(layer, ModelType) and layer.allowed]


def enumeration(kind: Type) -> list[Value] | None:
    listed = next((allowed.listed for allowed in constraints(kind) if allowed.listed is not None), None)
    return None if listed is None else [value for value in dict.fromkeys(listed) if kind.conforms(value)]


def description_of(kind: Type) -> str:
    return next((layer.description for layer in layers(kind) if isinstance(layer, ModelType) and layer.description), "")


def measure_of(kind: Type) -> Measure:
    """That of a number, or of the numbers in a list."""
    item = innermost(kind)
    unit = next((one.measure.unit for one in layers(item) if isinstance(one, Measured) and one.measure.unit), "")
    return Measure(unit, decimals_allowed(item) if any(isinstance(one, Measured) for one in layers(item)) else None)


def decimals_allowed(kind: Type) -> int | None:
    """The most that a number of this type can have. None where there is no limit."""
    limits = [one.measure.decimals for one in layers(kind) if isinstance(one, Measured)]
    limits += [0] * (INTEGER in layers(kind))
    return min((limit for limit in limits if limit is not None), default=None)


def keeps_decimals(kind: Type, limiting: Type) -> bool:
    """Whether no number of the first type has more decimals than the second allows."""
    own, most = decimals_allowed(kind), decimals_allowed(limiting)
    return most is None or (own is not None and own <= most)


def base_name(kind: Type) -> str:
    """`number`, `integer`, `list`, `context` and so on, whatever the model calls the type."""
    return "integer" if INTEGER in layers(kind) else kind.structure.name.partition("<")[0]


def resolve(name: str, site: Site) -> Type:
    """The type of that name. An unknown one is reported, and stands for any."""
    if found := (site.names.types.get(name) or BUILT_IN.get(name or "Any")):
        site.report.types.add(found)
        return found
    if name.startswith("list<") and name.endswith(">") and name.count("<") < MAX_NESTING:
        return ListType(resolve(name[5:-1].strip(), site))
    hint = feel.near_name_hint(name, [*site.names.types, *BUILT_IN])
    site.at(field="type").error("unknown_type", f"The type `{shortened(name)}` is not known here.", hint)
    return ANY


def type_at(path: tuple[str, ...], site: Site) -> Type:
    """The declared type of a name and its fields, as far as it is known."""
    kind = (site.names.type_of(path[0]) if path else None) or ANY
    return reduce(field_type, path[1:], kind)


def narrowed(kind: Type, text: str, site: Site) -> Type:
    """The type, with only the values that the text allows."""
    if text.strip() in ("", "-"):
        return kind
    try:
        allowed = Allowed(text)
        if not isinstance(kind.structure, ListType):
            check_literals(allowed.tests, kind, "The values here")
    except Error as error:
        site.at("allowed values", field="allowed").note(error)
        return kind
    if isinstance(kind.structure, ListType) and allowed.values is not None:
        return ListType(ModelType(kind.structure.item.name, kind.structure.item, allowed))
    return ModelType(kind.name, kind, allowed)


def measured(kind: Type, part: Fact | ItemDefinition) -> Type:
    """The type with the part's unit and decimals, which mean nothing where it is no number."""
    measure = Measure(part.unit, part.decimals)
    if measure and type(kind) is ListType:
        return ListType(measured(kind.item, part))
    if part.unit and kind is ANY:
        return Measured(kind, Measure(part.unit))
    return Measured(kind, measure) if measure and kind.structure is feel.NUMBER else kind


def check_literals(tests: syntax.Tests, kind: Type, subject: str) -> None:
    """Raises at the first literal that could not be compared with a value of the type."""
    for literal in literals(tests):
        if not kind.structure.conforms(literal.value):
            raise wrong_literal(literal, kind, subject)


def wrong_literal(literal: syntax.Literal, kind: Type, subject: str) -> Error:
    text, name = shortened(feel.to_text(literal.value)), base_name(kind)
    if name == "number" and type(literal.value) is Decimal and (most := decimals_allowed(kind)) is not None:
        return Error("type_mismatch", f"{subject} have {say_limit(most)}, but `{text}` has more.", span=literal.span)
    hint = ""
    if name == "string":
        hint = "Text is written in quotes."
    elif type(literal.value) is str and name in ("number", "integer", "boolean"):
        hint = f"Write it like {'`true`' if name == 'boolean' else '12'}, with no quotes."
    elif name in ("date", "time", "date and time"):
        example = {"date": "2024-12-31", "time": "09:30:00"}.get(name, "2024-12-31T09:30:00")
        hint = f'Write it like `{name}("{example}")`.'
    message = f"{subject} are of type {name}, but `{text}` is {feel.values.described(literal.value)}."
    return Error("type_mismatch", message, hint=hint, span=literal.span)


def define(items: Sequence[ItemDefinition], site: Site) -> None:
    """Fills in the model's types, which `site` already knows by name so that they can refer to each other."""
    # The first round finds each type's structure, which the second needs to check the allowed values.
    for first in (True, False):
        for item in items:
            named = site.names.types[item.name]
            if isinstance(named, DefinedType):
                here = replace(site.at(f"Type {shortened(item.name)}"), report=Report() if first else named.report)
                base = _build(item, here)
                if named in layers(base):
                    here.error("cycle", f"The type `{shortened(item.name)}` is defined by itself.")
                elif sum(1 for _ in layers(base)) > MAX_NESTING:
                    here.error("limit", f"Types are nested more than {MAX_NESTING} levels deep.")
                else:
                    named.base = base


def _build(item: ItemDefinition, site: Site) -> Type:
    kind: Type
    if site.depth > MAX_NESTING:
        site.error("limit", f"Types are nested more than {MAX_NESTING} levels deep.")
        return ANY
    if item.fields:
        fields = {field.name: _field(field, site.at(f"field {field.name}")) for field in item.fields}
        kind = (OpenContext if item.open else Structure)(fields, {})
    elif item.parameters is not None:
        kind = FunctionType([resolve(p.type, site) for p in item.parameters] or None, resolve(item.returns, site))
    elif item.type == item.name and item.type in BUILT_IN and site.depth == 1:  # such as a type `date`, of dates
        kind = BUILT_IN[item.type]
    else:
        kind = resolve(item.type, site)
    kind = narrowed(measured(kind, item), item.allowed, site)
    return narrowed(ListType(kind) if item.collection else kind, item.constraint, site)


def _field(item: ItemDefinition, site: Site) -> Type:
    kind = _build(item, site)
    return ModelType(kind.name, kind, description=item.description) if item.description else kind
