"""Boxed expressions as symbols. It follows `dmn.compiler.logic`."""

from dataclasses import replace
from functools import partial

from dmn import document as doc
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.expressions import ExpressionEncoder
from dmn.analysis.proofs.solver.functions import SPELLERS
from dmn.analysis.proofs.solver.symbols import Symbol, Truth
from dmn.analysis.proofs.solver.tables import TableEncoding
from dmn.analysis.proofs.solver.types import coerce, type_key
from dmn.compiler.logic import compile_logic, field_names, fitted
from dmn.compiler.site import Report
from dmn.compiler.types import resolve
from dmn.feel import ANY, Evaluator, Scope, Type, Value
from dmn.tables.table import CompiledTable


def translate(encoder: ExpressionEncoder, logic: doc.Logic | None, declared: Type = ANY) -> Symbol:
    if logic is None:
        return s.NOTHING
    own = resolve(logic.type, encoder.site)
    value = _box(encoder, logic, declared if own is ANY else own)
    if value is None:
        return _untranslated(encoder, logic, declared)
    for kind in dict.fromkeys((own, declared)):
        value = coerce(encoder, value, fitted(logic, kind))
    return value


def _box(encoder: ExpressionEncoder, logic: doc.Logic, declared: Type) -> Symbol | None:
    site = encoder.site
    match logic:
        case doc.LiteralExpression():
            return encoder.at(site.at(field="text")).text(logic.text)
        case doc.Table(each=None):
            return TableEncoding(encoder, CompiledTable(logic, declared, site)).result
        case doc.Context() if not any(map(_defines_function, logic.entries)):
            return _context(encoder, logic)
        case doc.List():
            return encoder.visited(s.listing((True, translate(encoder, item)) for item in logic.items))
        case doc.Conditional():
            truth = Truth.of(translate(encoder, logic.condition))
            chosen = s.branch(truth.yes, translate(encoder, logic.then), translate(encoder, logic.otherwise))
            return chosen.failing(truth.error)
        case doc.Invocation(function=doc.LiteralExpression(text=name)) if function := encoder.function(name.strip()):
            given = {
                entry.name: translate(encoder, entry.logic, resolve(entry.type, site)) for entry in logic.arguments
            }
            return encoder.inline(function, given) if len(given) == len(logic.arguments) else None
    return None


def _defines_function(entry: doc.Entry) -> bool:
    logic = entry.logic
    return isinstance(logic, doc.Function) or (isinstance(logic, doc.LiteralExpression) and "function" in logic.text)


def _context(encoder: ExpressionEncoder, context: doc.Context) -> Symbol:
    fields: dict[str, Symbol] = {}
    for entry in context.entries:
        here = encoder.at(encoder.site.at(f"entry {entry.name}" if entry.name else "result"))
        value = translate(here, entry.logic, resolve(entry.type, here.site))
        if not entry.name:
            return value.failing(*(field.error for field in fields.values()))
        fields[entry.name] = value
        encoder = encoder.seeing({entry.name: value.unfailing()}, field_names(entry.logic))
    return encoder.visited(s.context(fields))


def _untranslated(encoder: ExpressionEncoder, logic: doc.Logic, declared: Type) -> Symbol:
    site = replace(encoder.site, report=Report(), local=frozenset())
    run = compile_logic(logic, site, declared)
    encoder.env.site = encoder.site
    names = [name for name in site.report.uses if name in encoder.values]
    # Its types may differ between two models, whatever its text.
    key = (repr(logic), type_key(encoder, declared), encoder.library if site.report.types - {ANY} else None)
    opaque = partial(encoder.opaque, names=names, by_value=SPELLERS.isdisjoint(site.report.uses))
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
