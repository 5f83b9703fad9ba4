"""Compiles each decision, knowledge model and service, and links it to the parts that it needs."""

from functools import cache, reduce
from typing import NamedTuple

from dmn import document as doc
from dmn.compiler.graph import Plan
from dmn.compiler.logic import compile_logic, cost, fitted, function_parts
from dmn.compiler.parts import CompiledPart, Module, value_type
from dmn.compiler.references import Use
from dmn.compiler.site import FIRED, Site
from dmn.compiler.table_runs import mark_item
from dmn.compiler.types import layers, resolve
from dmn.errors import Error
from dmn.feel import ANY, Evaluator, Function, ListType, Names, Parameter, Scope, Type, Value
from dmn.feel.messages import shortened
from dmn.feel.types import field_type
from dmn.tables.table import CompiledTable, Decide


class Binding(NamedTuple):
    """A name that stands for a part's value or, with `output`, for one result column of it."""

    name: str
    part: CompiledPart
    output: str | None = None

    def pick(self, value: Value) -> Value:
        if self.output is None or value is None:
            return value
        return [row[self.output] for row in value] if type(value) is list else value[self.output]


class Linker:
    """Compiles one module. `functions` is the scope, shared by all calls, that holds knowledge models and services."""

    def __init__(self, module: Module, functions: Scope, tables: dict[str, CompiledTable]) -> None:
        self.module = module
        self.functions = functions
        self.tables = tables
        self.types = {name: value_type(part) for name, part in module.visible.items() if name}
        fields = module.fields()
        self.names = Names(self.types, fields=fields, types=module.types)
        callable_names = {name: kind for name, kind in self.types.items() if module.visible[name].is_function}
        self.function_names = Names(callable_names, fields=fields, types=module.types)
        declared = [field.name for item in doc.all_types(module.definitions) for field in item.fields]
        self.field_names = {*fields, *declared}

    def compile(self) -> None:
        for part in self.module.parts:
            match part.source:
                case doc.Decision() as decision:
                    part.decide = self._decision(part, decision)
                case doc.KnowledgeModel() as knowledge:
                    self.functions.variables[part.key] = self._knowledge(part, knowledge)
                case doc.Service() as service:
                    self.functions.variables[part.key] = self._service(part, service)

    def _decision(self, part: CompiledPart, decision: doc.Decision) -> Decide:
        aliases = {name: found for name, id in decision.aliases.items() if (found := self._alias(name, id))}
        types = {name: _alias_type(alias) for name, alias in aliases.items()}
        site = part.site(self.names.extended(types) if types else self.names)
        decide = self._logic(part, decision.logic, site)
        bindings = self._link(part, decision.requires, aliases, site)
        if not bindings:
            return decide

        def enter(scope: Scope) -> Scope:
            return scope.child({b.name: b.pick(scope.get(b.part.key)) for b in bindings})

        part.enter = enter
        return lambda scope, fired: decide(enter(scope), fired)

    def _logic(self, part: CompiledPart, logic: doc.Logic | None, site: Site) -> Decide:
        if isinstance(logic, doc.Table) and not logic.each:
            own = fitted(logic, resolve(logic.type, site))
            try:
                self.tables[part.id] = table = CompiledTable(logic, part.type if own is ANY else own, site)
                return _typed_table(table, [own, part.type], site)
            except Error as error:
                run = site.broken(error)
        elif logic is None:
            run = self._no_logic(part, site)
        else:
            run = compile_logic(logic, site, part.type)
        return lambda scope, fired: run(scope)

    def _no_logic(self, part: CompiledPart, site: Site) -> Evaluator:
        error = Error("missing_logic", "The decision has no table or expression.", hint="Give it one.")
        if not any(part.source.id in service.input_decisions for service in self.module.definitions.services):
            return site.broken(error)
        site.warn(error.code, error.message, "Only a service that takes its value from the caller can use it.")
        return site.failing(error)

    def _alias(self, name: str, id: str) -> Binding | None:
        if id in self.module.by_id:
            return Binding(name, self.module.by_id[id])
        for part in self.module.parts:
            if isinstance(part.source, doc.Decision) and isinstance(table := part.source.logic, doc.Table):
                for column in table.outputs:
                    if column.id == id:
                        return Binding(name, part, column.name if len(table.outputs) > 1 else None)
        return None

    def _link(self, part: CompiledPart, requires: list[str], aliases: dict[str, Binding], site: Site) -> list[Binding]:
        """Links it to what it declares and what its logic has used. Gives the names that a scope lacks."""
        # A declared link to a part that is gone is harmless: if the logic uses it, that is reported.
        declared = [self.module.by_id[id] for id in requires if id in self.module.by_id]
        part.links = dict.fromkeys(other for other in declared if other.is_function or not part.is_function)
        bindings = []
        for name, use in part.report.uses.items():
            other = aliases[name].part if name in aliases else self.module.visible.get(name)
            if other is None or (part.is_function and not other.is_function):
                continue
            doubtful = use is Use.CALL or (use is Use.FILTER and (other is part or name in self.field_names))
            if use is Use.FILTER and doubtful and isinstance(other.source, doc.Fact) and other.key == name:
                part.links[other] = None  # it is there for items that lack the field, but a call may leave it out
            elif not doubtful or other.is_function or other in declared:
                part.links[other] = None
                part.reads.add(other)
                bindings.append(aliases.get(name) or Binding(name, other))
        part.names, part.bindings = site.names, {bound.name: (bound.part, bound.output) for bound in bindings}
        return [bound for bound in bindings if bound.name != bound.part.key or bound.output is not None]

    def _knowledge(self, part: CompiledPart, knowledge: doc.KnowledgeModel) -> Function:
        site = part.site(self.function_names)
        logic = knowledge.logic or doc.Function(id="")
        if logic.body is None and not logic.external:
            site.error("missing_logic", "The knowledge model has no table or expression.", "Give it one.")
        declared = part.type if part.type is not ANY else resolve(logic.type, site)
        parameters, body, returns = function_parts(logic, site, declared)
        bindings = self._link(part, knowledge.requires, {}, site)
        functions, steps = self.functions, cost(logic)

        def call(arguments: dict[str, Value], caller: Scope) -> Value:
            caller.spend(steps)
            for name, other, _ in bindings:
                arguments.setdefault(name, functions.variables[other.key])
            arguments[FIRED] = caller.get(FIRED, [])
            return body(Scope(arguments, None, functions, caller.budget))

        return Function(parameters, call, name=knowledge.name, returns=returns)

    def _service(self, part: CompiledPart, service: doc.Service) -> Function:
        site = part.site(self.names)
        given = self._members(service.input_facts, doc.Fact, site)
        given += self._members(service.input_decisions, doc.Decision, site)
        outputs = self._members(service.outputs, doc.Decision, site)
        if not outputs:
            site.warn("missing_output", "The service has no output decision.")
        part.links, part.given = dict.fromkeys(outputs), given
        planned = cache(lambda: Plan(part))  # at the first call, when every decision has been linked
        functions = self.functions

        def call(arguments: dict[str, Value], caller: Scope) -> Value:
            plan = planned()
            for fact in plan.needed.difference(given):
                message = f"The service needs `{fact.key}`, which is not among its inputs."
                raise site.failure(Error("missing_fact", message))
            caller.spend(sum(cost(step.logic) for step in plan.order))
            variables = {other.key: arguments[other.source.name] for other in given}
            fired = caller.get(FIRED, [])
            before = len(fired)
            result = plan.run(Scope(variables, None, functions, caller.budget), fired, {})
            mark_item(fired, before, caller.budget.item)
            return result

        return Function([Parameter(other.source.name, other.type) for other in given], call, name=service.name)

    def _members(self, ids: list[str], kind: type, site: Site) -> list[CompiledPart]:
        members = []
        for id in ids:
            if (part := self.module.by_id.get(id)) and isinstance(part.source, kind):
                members.append(part)
            else:
                message = f"The service names a {kind.__name__.lower()} that is gone: `{shortened(id)}`."
                site.error("unknown_part", message)
        return members


def _alias_type(alias: Binding) -> Type:
    kind = value_type(alias.part)
    if alias.output is None:
        return kind
    if isinstance(kind.structure, ListType):
        return ListType(field_type(kind.structure.item, alias.output))
    return field_type(kind, alias.output)


def _typed_table(table: CompiledTable, kinds: list[Type], site: Site) -> Decide:
    """The table's result columns check their own cells, so only a type that says more is checked again."""
    further = [kind for kind in dict.fromkeys(kinds) if kind not in (ANY, table.type.structure, *layers(table.type))]
    decide = table.decide
    if not further:
        return decide
    return lambda scope, fired: reduce(site.coerce, further, decide(scope, fired))
