"""A compiled model: what callers of the engine work with."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.compiler.checks import check_ids, check_names, check_retyped
from dmn.compiler.graph import Plan, report_cycles, top_decisions
from dmn.compiler.linker import Linker
from dmn.compiler.logic import cost
from dmn.compiler.measures import of_part
from dmn.compiler.normal_names import with_normal_names
from dmn.compiler.parts import CompiledPart, modules_of, value_type
from dmn.compiler.precision import check_precision
from dmn.compiler.runner import failing, runner
from dmn.compiler.single_table import Runner
from dmn.compiler.site import Report, Site
from dmn.compiler.zones import zone_named
from dmn.errors import Error, Place, Problem
from dmn.facts.readers import tolerant_reader
from dmn.facts.signature import FactSpec, Signature, check_keys, spec_of, with_distinct_keys
from dmn.facts.usage import HOLDS, Consumer, Usage
from dmn.feel import ANY, ContextType, Names, Scope, Type, Value
from dmn.feel.messages import shortened
from dmn.holds import check_guarantees, compile_holds, fired_holds
from dmn.limits import MAX_PROBLEMS
from dmn.naming import normal_name
from dmn.outcome import FiredHold, Outcome
from dmn.step_limit import count_steps
from dmn.tables.table import CompiledTable

# A decision or a service, by name or id or as itself. None is the entry decision.
type Target = str | CompiledPart | None


class Model:
    """Compiles a document, which must not change afterwards. Its faults are in `problems`: this never raises.

    `entry` is the id of the decision that answers a call, or None where the author must choose one of
    `entry_choices`. `tables` holds the compiled table of each decision that is one, by the decision's id.
    Any number of threads may share a model.
    """

    def __init__(self, definitions: doc.Definitions) -> None:
        self.definitions = definitions = with_normal_names(definitions)
        self.tables: dict[str, CompiledTable] = {}
        self.functions = Scope({})
        self._runners: dict[Target, Runner] = {}
        self._signatures: dict[CompiledPart | None, Signature] = {}
        modules = modules_of(definitions)
        self._root = modules[0]
        self.parts = [part for module in modules for part in module.parts]
        for module in modules:
            Linker(module, self.functions, self.tables).compile()
            check_names(module)
            check_ids(module)
        check_retyped(self._root)
        self.zone = self._find_zone(self._root.site())
        report_cycles(self.parts)
        check_precision(self._root.parts)
        self._used = {other for part in self.parts for other in (*part.links, *part.given)}
        facts = with_distinct_keys({part: spec_of(part) for part in self.parts if isinstance(part.source, doc.Fact)})
        self._facts = {part: fact for part, fact in facts.items() if part.module is self._root or part in self._used}
        check_keys(self._facts)
        settings = Report()
        self.entry_choices = [part.id for part in top_decisions(self._root.parts)]
        self.entry = self._choose_entry(Site(definitions, Names(), settings))
        self._compile_conditions(settings)
        reports = [module.report for module in modules]
        reports += [kind.report for module in modules for kind in module.own_types.values()]
        reports += [*(part.report for part in self.parts), settings]
        problems = dict.fromkeys(problem for report in reports for problem in (*report.problems, *report.remarks))
        self.problems: list[Problem] = sorted(problems, key=lambda one: one.severity != "error")[:MAX_PROBLEMS]

    def decide(self, facts: Mapping[str, Any], now: datetime) -> tuple[Outcome, list[FiredHold]]:
        """One whole call at the moment `now`: the entry decision's outcome, and the holds that keep it back.

        An outcome with errors has no holds, since there is nothing to approve.
        """
        count_steps(self._fixed_steps)
        outcome = self.evaluate(facts, None, now)
        return outcome, [] if outcome.errors else self.holds(facts, outcome.result, now)

    def evaluate(self, facts: Mapping[str, Any], decision: Target = None, now: datetime | None = None) -> Outcome:
        """Runs a decision or a service, given by name or id, or else the entry decision.

        Facts go by name or by key, and those that the decision does not need are ignored. `now` is the moment of
        the call. Nothing that is wrong with the model or the facts raises: it is in the outcome's `errors`.
        """
        return (self._runners.get(decision) or self._runner(decision))(facts, now)

    def find_decision(self, id: str) -> Target:
        """The decision or service with this id, or None, to pass as a `decision`. A text is first taken for a name."""
        found = (part for part in self.parts if part.id == id and isinstance(part.source, doc.Decision | doc.Service))
        return next(found, None)

    def clock(self, now: datetime | None = None) -> datetime | None:
        """That moment, or else the present one, in the model's time zone. A model that names none takes it as it is."""
        if not self.definitions.zone:
            return now
        if now is None:
            return datetime.now(self.zone)
        return now.replace(tzinfo=self.zone) if now.tzinfo is None else now.astimezone(self.zone)

    def signature(self, decision: Target = None) -> Signature:
        """Raises `dmn.Error` for an unknown decision. With no entry decision, it asks for every fact."""
        target = None if decision is None and self.entry is None else self._target(decision)
        if target not in self._signatures:
            self._signatures[target] = self._sign(target)
        return self._signatures[target]

    def holds(self, facts: Mapping[str, Any], result: Any, now: datetime | None = None) -> list[FiredHold]:
        """The holds that keep this outcome back. Facts are as for `evaluate`, and one that is missing is null."""
        if not self._holds:
            return []
        return fired_holds(self._holds, self._read_held_on(facts), result, self.clock(now))

    def undecided_holds(self) -> list[FiredHold]:
        """All of them, for a call that could not be judged."""
        return [replace(hold, undecided=True) for _, hold in self._holds]

    def plan(self, decision: Target = None) -> Plan:
        """The facts and decisions behind a decision. Raises `dmn.Error` for an unknown one."""
        return Plan(self._target(decision))

    def scope(self, variables: dict[str, Value], now: datetime | None = None) -> Scope:
        """A scope for running a piece of the model by itself. `variables` go by each part's `key`."""
        return Scope(variables, self.clock(now), self.functions)

    @cached_property
    def _fixed_steps(self) -> int:
        """About what a call takes apart from its loops and functions, which count their own steps."""
        holds = sum(len(hold.when) for hold in self.definitions.holds) // 4
        return holds + sum(cost(part.logic) for part in self.parts if not part.is_function)

    def _find_zone(self, site: Site) -> tzinfo:
        try:
            return zone_named(self.definitions.zone)
        except Error as error:
            site.at("Time zone", field="zone").note(error)
            return UTC

    def _choose_entry(self, site: Site) -> str | None:
        chosen = self._root.by_id.get(self.definitions.entry)
        if chosen and isinstance(chosen.source, doc.Decision | doc.Service):
            self.entry_choices += [] if chosen.id in self.entry_choices else [chosen.id]
            return chosen.id
        if not self.entry_choices:
            site.error("no_decision", "The model has no decision.", "Add one.")
        return self.entry_choices[0] if len(self.entry_choices) == 1 else None

    def _compile_conditions(self, report: Report) -> None:
        variables: dict[str, Type | None] = {fact.name: fact.feel_type for fact in self._facts.values()}
        entry = self._target(None) if self.entry else None
        variables["result"] = self._result_type(entry) if entry else None
        self.hold_names = Names(variables, fields=self._root.fields(), types=self._root.types)
        site = Site(self.definitions, self.hold_names, report)
        self._holds = compile_holds(self.definitions.holds, site)
        self._held_on = {part for part, fact in self._facts.items() if fact.name in report.uses}
        check_guarantees(self.definitions.guarantees, site)
        self._usage = Usage({fact.name: part for part, fact in self._facts.items()}, self.parts, entry, site)
        self._read_held_on = tolerant_reader([self._fact(part, ()).as_field() for part in self._held_on])

    def _target(self, decision: Target) -> CompiledPart:
        if isinstance(decision, CompiledPart):
            return decision
        if decision is None:
            if self.entry is None:
                names = ", ".join(f"`{self._root.by_id[id].source.name}`" for id in self.entry_choices[:20])
                hint = f"Choose one of: {names}." if names else ""
                raise Error("no_entry", "It is not settled which decision answers a call.", hint=hint)
            return self._root.by_id[self.entry]
        for part in (self._root.visible.get(normal_name(decision)), self._root.by_id.get(decision)):
            if part and isinstance(part.source, doc.Decision | doc.Service):
                return part
        known = {name: part for name, part in self._root.visible.items() if not isinstance(part.source, doc.Fact)}
        if (part := known.get(" ".join(decision.split()))) and not isinstance(part.source, doc.KnowledgeModel):
            return part
        message = f"The model has no decision `{shortened(decision)}`."
        raise Error("unknown_decision", message, hint=feel.near_name_hint(decision, known.keys() - {decision}))

    def _fact(self, part: CompiledPart, consumers: Collection[Consumer]) -> FactSpec:
        """As a call needs it in which these decisions run."""
        return (self._facts.get(part) or spec_of(part)).with_type(self._usage.type_of(part, consumers))

    def _runner(self, decision: Target) -> Runner:
        try:
            plan = self.plan(decision)
        except Error as error:
            return failing([Problem(code=error.code, message=error.message, hint=error.hint, place=Place())])
        inputs = [self._fact(part, plan.order) for part in plan.inputs]
        made = runner(plan, inputs, self.tables.get(plan.target.id), self.functions, self.clock)
        return self._runners.setdefault(decision, made)

    def _sign(self, target: CompiledPart | None) -> Signature:
        if target is None:
            return Signature([self._fact(part, [*self.parts, HOLDS]) for part in self._facts], ANY)
        plan = Plan(target)
        wanted = {*plan.inputs, *self._held_on}
        parts = [part for part in self._facts if part in wanted or part not in self._used]
        parts += [part for part in plan.inputs if part not in self._facts]
        consumers: list[Consumer] = [*plan.order, HOLDS] if target.id == self.entry else [*plan.order]
        facts = [self._fact(part, consumers) for part in parts]
        return Signature(facts, self._result_type(target), of_part(target))

    def _result_type(self, part: CompiledPart) -> Type:
        if isinstance(part.source, doc.Service):
            fields = {output.source.name: self._result_type(output) for output in part.links}
            return next(iter(fields.values())) if len(fields) == 1 else ContextType(fields)
        if part.id in self.tables and part.type.structure in (ANY, self.tables[part.id].type.structure):
            return self.tables[part.id].type
        return value_type(part)
