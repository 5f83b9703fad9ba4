"""The named parts of a model and of all that it imports, and the names by which each model knows them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from dmn import document as doc
from dmn.compiler.for_each import combined_type
from dmn.compiler.logic import field_names, fitted
from dmn.compiler.site import Report, Site
from dmn.compiler.types import DefinedType, FactType, define, measured, narrowed, resolve
from dmn.errors import Error
from dmn.feel import ANY, Names, Scope, Type
from dmn.feel.messages import shortened
from dmn.feel.names import NO_NAMES
from dmn.limits import MAX_IMPORTS
from dmn.tables.table import Decide, result_type

type Source = doc.Fact | doc.Decision | doc.KnowledgeModel | doc.Service


@dataclass(eq=False, slots=True)
class CompiledPart:
    """A fact, decision, knowledge model or service.

    `id` is `namespace#id` for an imported part. `key` is the variable that holds its value during a call: its name,
    wherever that is unambiguous, so that most logic runs in the call's own scope.
    """

    source: Source
    module: Module
    id: str
    key: str
    report: Report = field(default_factory=Report)
    type: Type = ANY
    links: dict[CompiledPart, None] = field(default_factory=dict)  # what it needs, declared or used
    reads: set[CompiledPart] = field(default_factory=set)  # of those, what its logic really uses
    given: list[CompiledPart] = field(default_factory=list)  # a service's parameters
    decide: Decide | None = None
    enter: Callable[[Scope], Scope] | None = None  # adds the other names by which its logic reads what it needs
    names: Names = field(default_factory=Names)  # those that its logic sees
    # What each name that its logic reads stands for: a part, or one result column of it.
    bindings: dict[str, tuple[CompiledPart, str | None]] = field(default_factory=dict)

    @property
    def is_function(self) -> bool:
        return isinstance(self.source, doc.KnowledgeModel | doc.Service)

    @property
    def logic(self) -> doc.Logic | None:
        return getattr(self.source, "logic", None)

    def site(self, names: Names = NO_NAMES) -> Site:
        title = self.module.prefix + shortened(self.source.name or self.source.id)
        site = Site(self.module.definitions, names, self.report)
        if isinstance(self.source, doc.Fact):
            return site.at(f"Fact {title}", fact=self.id)
        return site.at(title, decision=self.id)


class Module:
    """One model. `visible` holds its own parts by name, and those of its imports as `import.name`."""

    def __init__(self, definitions: doc.Definitions, prefix: str = "") -> None:
        self.definitions = definitions
        self.prefix = prefix  # how the outermost model names this one
        self.report = Report()
        self.own_types = {item.name: DefinedType(item) for item in definitions.types}
        self.types: dict[str, Type] = dict(self.own_types)
        self.parts: list[CompiledPart] = []
        self.visible: dict[str, CompiledPart] = {}
        self.by_id: dict[str, CompiledPart] = {}
        self.imports: list[tuple[str, Module]] = []

    @cached_property
    def type_names(self) -> Names:
        """Ask only once the imports' types have been added."""
        return Names(types=self.types)

    def site(self) -> Site:
        return Site(self.definitions, Names(types=self.types), self.report, self.prefix.removesuffix("."))

    def fields(self) -> list[str]:
        return [name for part in self.visible.values() for name in field_names(part.logic)]


def modules_of(definitions: doc.Definitions) -> list[Module]:
    """The model itself, and then those that it imports, each with its names and its types."""
    modules = _gather(definitions)
    keys = {source.name for source in doc.all_parts(definitions)}
    for module in modules:
        for source in doc.all_parts(module.definitions):
            id = source.id if module is modules[0] else f"{module.definitions.namespace}#{source.id}"
            key = source.name if module is modules[0] else id
            if module is not modules[0] and isinstance(source, doc.Fact):  # callers must be able to name it
                key = next((name for name in (source.name, module.prefix + source.name) if name not in keys), id)
                keys.add(key)
            part = CompiledPart(source, module, id, key)
            module.parts.append(part)
            module.visible.setdefault(source.name, part)
            module.by_id.setdefault(source.id, part)
    for module in reversed(modules):
        for name, other in module.imports:
            _import(module, name, other)
        define(module.definitions.types, module.site())
    for module in modules:
        for part in module.parts:
            part.type = _declared_type(part, part.site(module.type_names))
    return modules


def _gather(definitions: doc.Definitions) -> list[Module]:
    modules = [Module(definitions)]
    contents = {model.namespace: model for model in definitions.imported[:MAX_IMPORTS]}
    found = {definitions.namespace: modules[0]}
    for module in modules:
        for entry in module.definitions.imports:
            if entry.namespace in contents and entry.namespace not in found:
                prefix = module.prefix + (f"{entry.name}." if entry.name else "")
                found[entry.namespace] = Module(contents[entry.namespace], prefix)
                modules.append(found[entry.namespace])
            if other := found.get(entry.namespace):
                module.imports.append((entry.name, other))
            else:
                message = f"The imported model `{shortened(entry.name or entry.namespace)}` is missing."
                hint = "Put its file beside this one, or upload both together."
                module.site().remark(Error("missing_import", message, hint=hint))
    return modules


def _import(module: Module, name: str, other: Module) -> None:
    prefix = f"{name}." if name else ""
    for part in other.parts:
        module.visible.setdefault(prefix + part.source.name, part)
        module.by_id.setdefault(part.id, part)
    for type_name, kind in other.own_types.items():
        module.types.setdefault(prefix + type_name, kind)


def _declared_type(part: CompiledPart, site: Site) -> Type:
    source = part.source
    kind = resolve(source.type, site)
    kind = measured(kind, source) if isinstance(source, doc.Fact) else kind
    if isinstance(source, doc.Fact) and (allowed := narrowed(kind, source.allowed, site)) is not kind:
        return FactType(kind.name, allowed)
    return fitted(source.logic, kind) if isinstance(source, doc.Decision) else kind


def value_type(part: CompiledPart) -> Type:
    """What is known of a part's value before its logic is compiled."""
    if (logic := part.logic) is None or part.is_function or part.type.structure is not ANY:
        return part.type
    # Compiling the logic reports whatever is wrong with these.
    quiet = Site(part.module.definitions, part.module.type_names, Report())
    if isinstance(logic, doc.Table):
        outputs = [narrowed(resolve(column.type, quiet), column.allowed, quiet) for column in logic.outputs]
        row = result_type(logic, outputs)
        return combined_type(logic.each, row) if logic.each else row
    return fitted(logic, resolve(logic.type, quiet))
