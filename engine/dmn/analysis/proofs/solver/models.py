"""One model as formulas: its decisions, each translated when it is first needed, and its holds."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from functools import cache, cached_property

import msgspec
import z3

from dmn import document as doc
from dmn import feel
from dmn.analysis.proofs.counterexamples import all_facts
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.arithmetic import field
from dmn.analysis.proofs.solver.boxes import translate
from dmn.analysis.proofs.solver.clocks import Clock
from dmn.analysis.proofs.solver.expressions import ExpressionEncoder
from dmn.analysis.proofs.solver.facts import SymbolicFacts
from dmn.analysis.proofs.solver.formulas import Cond, Expr, any_of, both, either, ite, no
from dmn.analysis.proofs.solver.symbols import Symbol, Truth
from dmn.analysis.proofs.solver.tables import TableEncoding
from dmn.analysis.proofs.solver.types import coerce
from dmn.analysis.symbolic.evaluator import library_of
from dmn.analysis.symbolic.space import Space
from dmn.compiler.graph import Plan
from dmn.compiler.linker import Linker
from dmn.compiler.logic import fitted
from dmn.compiler.parts import CompiledPart
from dmn.compiler.site import Report, Site
from dmn.compiler.types import layers, resolve
from dmn.errors import Error
from dmn.feel import ANY, Function, FunctionType, Scope
from dmn.model import Model


def _reads_clock(model: Model) -> bool:
    conditions = [hold.when for hold in model.definitions.holds]
    conditions += [text for one in model.definitions.guarantees for text in (one.when, one.then)]
    names = {name for part in model.parts for name in part.report.uses} | set(re.findall(r"\w+", " ".join(conditions)))
    return not names.isdisjoint({"now", "today"})


class ModelEncoding:
    def __init__(self, model: Model, facts: SymbolicFacts) -> None:
        self.model, self.env = model, facts.env
        self.reads_clock = _reads_clock(model)
        self._knowledge = {id(model.functions.variables[part.key]): part for part in model.parts if part.is_function}
        self._calling: set[CompiledPart] = set()
        self._values: dict[CompiledPart, Symbol] = {}
        self.table, self.condition = cache(self._table), cache(self._condition)
        site = Site(model.definitions, model.hold_names, Report())
        clock = Clock(self.env, "" if model.zone is UTC else model.definitions.zone)
        self._top = ExpressionEncoder(self.env, site, {}, self._inline, library_of(model), clock, self.reads_clock)
        specs = all_facts(model)
        self.facts = facts.add(self._top, specs, Space([model], specs))
        self._given = {fact.id: self.facts[fact.name] for fact in specs}

    def value(self, part: CompiledPart) -> Symbol:
        """Given that the decisions before it have not failed."""
        self.env.budget = self
        if part.id in self._given:
            return self._given[part.id]
        if part.is_function:
            return self.env.function(self.model.functions.variables[part.key], (self._top.library, part.id, part.key))
        if part not in self._values:
            self._values[part] = self._decide(part)
        return self._values[part]

    def stopped_before(self, part: CompiledPart) -> Cond:
        plan, self.env.budget = Plan(part), self
        return bool(plan.errors) or any_of(self.value(other).error for other in plan.order if other is not part)

    def _encoder(self, part: CompiledPart) -> ExpressionEncoder:
        # A filter may fall back on a fact that is linked, but not bound.
        values = {other.key: self._given[other.id] for other in part.links if other.id in self._given}
        for name, (other, output) in part.bindings.items():
            value = self.value(other).unfailing()
            values[name] = value if output is None else field(self.env, value, output)
        return replace(self._top, site=replace(part.site(part.names), report=Report()), values=values)

    def _table(self, part: CompiledPart) -> TableEncoding:
        return TableEncoding(self._encoder(part), self.model.tables[part.id])

    def _decide(self, part: CompiledPart) -> Symbol:
        if not isinstance(part.source, doc.Decision) or part.source.logic is None or Plan(part).errors:
            return s.FAILURE
        if part.id not in self.model.tables:
            return translate(self._encoder(part), part.source.logic, part.type)
        table, logic = self.table(part), part.source.logic
        value, own = table.result, table.compiled.type
        for kind in dict.fromkeys((fitted(logic, resolve(logic.type, table.encoder.site)), part.type)):
            if kind not in (ANY, own.structure, *layers(own)):
                value = coerce(table.encoder, value, kind)
        return value

    def _inline(self, function: Function, arguments: Mapping[str, Symbol]) -> Symbol | None:
        part = self._knowledge.get(id(function))
        if part is None or part in self._calling or not isinstance(part.source, doc.KnowledgeModel):
            return None
        if not arguments.keys() <= {name for name, _ in function.parameters} or part.source.logic is None:
            return s.FAILURE
        site = replace(part.site(Linker(part.module, Scope({}), {}).function_names), report=Report())
        known = {name: self.value(other) for name, other in part.module.visible.items() if other.is_function}
        encoder = replace(self._top, site=site.seeing(dict(function.parameters)), values=known)
        given = {name: coerce(encoder, arguments.get(name, s.NOTHING), kind) for name, kind in function.parameters}
        encoder = replace(encoder, values=known | {name: value.unfailing() for name, value in given.items()})
        outer = self.env.site
        self._calling.add(part)
        result = coerce(encoder, translate(encoder, part.source.logic.body, function.returns), function.returns)
        self._calling.remove(part)
        self.env.site = outer
        return result.failing(*(value.error for value in given.values()))

    @cached_property
    def result(self) -> Symbol:
        if self.model.entry is None or (plan := self.model.plan()).errors:
            return s.FAILURE
        errors = [self.value(part).error for part in plan.order]
        errors.append(self._exhausted(self.model.definitions.decisions, self.facts))
        if not isinstance(plan.target.source, doc.Service):
            return self.value(plan.target).failing(*errors)
        outputs = {part.source.name: self.value(part) for part in plan.target.links}
        result = next(iter(outputs.values())) if len(outputs) == 1 else s.context(outputs)
        declared = plan.target.type.structure
        returns = declared.returns if isinstance(declared, FunctionType) else ANY
        return coerce(self._top, result, returns).failing(*errors)

    @cached_property
    def matched(self) -> Cond:
        """As `Outcome.matched`, given that the call does not fail."""
        target = self.model.plan().target if self.result.error is not True else None
        if target is None or target.id not in self.model.tables or self.model.tables[target.id].has_default:
            return True
        return any_of(self.table(target).matches)

    @cached_property
    def holds(self) -> list[Cond]:
        """Only a condition that is plainly false lets an outcome pass."""
        encoder = replace(self._top, values={**self.facts, "result": self.result.unfailing()})
        passes, self.env.budget = [], (self, "holds")
        for index, hold in enumerate(self.model.definitions.holds):
            here = encoder.at(encoder.site.at(f"Hold {index + 1}", hold=index, field="when"))
            passes.append(self._truth(here, hold.when).negated().surely)
        exhausted = self._exhausted(self.model.definitions.holds, encoder.values)
        return [both(no(self.result.error), either(no(one), exhausted)) for one in passes]

    def _exhausted(self, logic: object, values: Mapping[str, Symbol]) -> Cond:
        work = msgspec.json.encode(logic), self._top.library, self._top.clock.zone, self.model.entry
        return self.env.exhausted(work, values.values())

    def approvals(self, queue: str) -> Expr:
        """The approvals that a queue must give."""
        most = z3.IntVal(0)
        pairs = zip(self.model.definitions.holds, self.holds, strict=True)
        for hold, fires in sorted(pairs, key=lambda pair: pair[0].approvals):
            most = ite(hold.queue == queue and fires, z3.IntVal(max(hold.approvals, 1)), most)
        return most

    def _condition(self, text: str, where: str = "", **place: object) -> Truth:
        """One of a guarantee."""
        site = self._top.site.seeing({"held": feel.BOOLEAN}).at(where, **place)
        values = dict(self.facts)
        if "result" in text:
            values["result"] = s.branch(self.result.error, s.NOTHING, self.result.unfailing())
        if "held" in text:
            values["held"] = Truth.plain(any_of(self.holds)).symbol()
        self.env.budget = object()
        truth = self._truth(replace(self._top, site=site, values=values), text).failing(self._exhausted(text, values))
        del self.env.steps[self.env.budget]
        return truth

    def _truth(self, encoder: ExpressionEncoder, text: str) -> Truth:
        try:
            encoder.site.compile(text)
        except Error:
            return s.MISMATCH
        return Truth.of(encoder.text(text))
