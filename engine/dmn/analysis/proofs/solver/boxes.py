"""Boxed expressions as symbols. It follows `engine.logic`."""

from dataclasses import replace
from functools import partial

from dmn import document as doc
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.expressions import View
from dmn.analysis.proofs.solver.functions import SPELLERS
from dmn.analysis.proofs.solver.symbols import Symbol, Truth
from dmn.analysis.proofs.solver.tables import Table
from dmn.analysis.proofs.solver.types import coerce, type_key
from dmn.engine.logic import compile_logic, field_names, fitted
from dmn.engine.site import Report
from dmn.engine.types import resolve
from dmn.feel import ANY, Evaluator, Scope, Type, Value
from dmn.tables.table import CompiledTable


def translate(view: View, logic: doc.Logic | None, declared: Type = ANY) -> Symbol:
    if logic is None:
        return s.NOTHING
    own = resolve(logic.type, view.site)
    value = _box(view, logic, declared if own is ANY else own)
    if value is None:
        return _untranslated(view, logic, declared)
    for kind in dict.fromkeys((own, declared)):
        value = coerce(view, value, fitted(logic, kind))
    return value


def _box(view: View, logic: doc.Logic, declared: Type) -> Symbol | None:
    site = view.site
    match logic:
        case doc.LiteralExpression():
            return view.at(site.at(field="text")).text(logic.text)
        case doc.Table(each=None):
            return Table(view, CompiledTable(logic, declared, site)).result
        case doc.Context() if not any(map(_defines_function, logic.entries)):
            return _context(view, logic)
        case doc.List():
            return view.visited(s.listing((True, translate(view, item)) for item in logic.items))
        case doc.Conditional():
            truth = Truth.of(translate(view, logic.condition))
            chosen = s.branch(truth.yes, translate(view, logic.then), translate(view, logic.otherwise))
            return chosen.failing(truth.error)
        case doc.Invocation(function=doc.LiteralExpression(text=name)) if function := view.function(name.strip()):
            given = {entry.name: translate(view, entry.logic, resolve(entry.type, site)) for entry in logic.arguments}
            return view.inline(function, given) if len(given) == len(logic.arguments) else None
    return None


def _defines_function(entry: doc.Entry) -> bool:
    logic = entry.logic
    return isinstance(logic, doc.Function) or (isinstance(logic, doc.LiteralExpression) and "function" in logic.text)


def _context(view: View, context: doc.Context) -> Symbol:
    fields: dict[str, Symbol] = {}
    for entry in context.entries:
        here = view.at(view.site.at(f"entry {entry.name}" if entry.name else "result"))
        value = translate(here, entry.logic, resolve(entry.type, here.site))
        if not entry.name:
            return value.failing(*(field.error for field in fields.values()))
        fields[entry.name] = value
        view = view.seeing({entry.name: value.unfailing()}, field_names(entry.logic))
    return view.visited(s.context(fields))


def _untranslated(view: View, logic: doc.Logic, declared: Type) -> Symbol:
    site = replace(view.site, report=Report(), local=frozenset())
    run = compile_logic(logic, site, declared)
    view.world.site = view.site
    names = [name for name in site.report.uses if name in view.values]
    # Its types may differ between two models, whatever its text.
    key = (repr(logic), type_key(view, declared), view.library if site.report.types - {ANY} else None)
    opaque = partial(view.opaque, names=names, by_value=SPELLERS.isdisjoint(site.report.uses))
    if not isinstance(logic, doc.Table) or not logic.each or logic.each.combine == "LIST":
        return opaque(key, run, kinds=s.EVERY_KIND)
    # What is combined from the items of a list is never null.
    kinds = [s.NUMBER if logic.each.combine == "SUM" else s.BOOLEAN]
    if len(logic.outputs) == 1:
        return opaque(key, run, kinds=kinds)
    fields = [column.name for column in logic.outputs]
    return s.context({name: opaque((key, name), partial(_field, run, name), kinds=kinds) for name in fields})


def _field(run: Evaluator, name: str, scope: Scope) -> Value:
    return run(scope)[name]
