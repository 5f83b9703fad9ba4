"""How many decimals a calculation can give. A result is never rounded, so more than it states is a warning."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from math import inf

from dmn import document as doc
from dmn import feel
from dmn.engine.each import item_site
from dmn.engine.references import path_of
from dmn.engine.site import Report, Site
from dmn.engine.types import decimals_allowed, innermost
from dmn.engine.units import Unit
from dmn.errors import Error
from dmn.feel import ANY, NUMBER, ContextType, Names
from dmn.feel import syntax as s
from dmn.feel.numbers import CONTEXT
from dmn.feel.wording import shortened
from dmn.measures import decimals_of, say_decimals

_ROUNDING = {"decimal", "floor", "ceiling", "round up", "round down", "round half up", "round half down"}
_KEEPING = {"abs", "sum", "min", "max", "modulo"}
_DIVIDING = {"mean", "median", "stddev", "sqrt", "log", "exp"}
_MAX_LINKS = 3


def most_decimals(node: s.Node, otherwise: Callable[[s.Node], float]) -> float:
    """How many decimals an expression's value can have. `otherwise` answers for each part that is no calculation."""
    within = partial(most_decimals, otherwise=otherwise)
    match node:
        case s.Literal(Decimal() as number):
            return decimals_of(number)
        case s.Negation(operand):
            return within(operand)
        case s.Arithmetic("+" | "-", one, other) | s.If(_, one, other):
            return max(within(one), within(other))
        case s.Arithmetic("*", one, other):
            return within(one) + within(other)
        case s.Arithmetic("/", one, s.Literal(Decimal() as divisor)) if divisor and abs(divisor.adjusted()) < 10:
            return within(one) + decimals_of(CONTEXT.divide(1, divisor))
        case s.Arithmetic(operator, base) if operator == "/" or within(base):
            return inf
        case s.Call(s.Name(name), [_], ()) if name in _ROUNDING:
            return 0
        case s.Call(s.Name(name), [_, s.Literal(Decimal() as scale)], ()) if name in _ROUNDING:
            return max(float(scale), 0)
        case s.Call(s.Name(name), parts) if name in _KEEPING:
            return max(map(within, parts), default=0)
        case s.Call(s.Name(name)) if name in _DIVIDING:
            return inf
        case s.ListOf(parts):
            return max(map(within, parts), default=0)
    return otherwise(node)


def check_precision(unit: Unit) -> None:
    if not isinstance(decision := unit.source, doc.Decision):
        return
    site = unit.site(unit.names)
    if isinstance(formula := decision.logic, doc.LiteralExpression) and decision.decimals is not None:
        if _Counter(unit).in_text(formula.text) > decision.decimals:
            _warn(site.at(field="text"), "The formula", decision.decimals)
    elif isinstance(table := decision.logic, doc.Table):
        for position, column in enumerate(table.outputs):
            if column.decimals is not None:
                _check_column(unit, table, position, column.decimals, site)


def _check_column(unit: Unit, table: doc.Table, position: int, decimals: int, site: Site) -> None:
    column, counter = table.outputs[position], _Counter(unit)
    title = shortened(column.label or column.name or "result")
    texts = _cells(table, position)
    longer = {text for text in {*texts, column.default} if counter.in_text(text) > decimals}
    if rows := [row for row, text in enumerate(texts) if text in longer]:
        here = site.at(f"rule {rows[0] + 1}, column {title}", rule=table.rules[rows[0]].id, column=column.id)
        others = f", like {len(rows) - 1:,} more in this column," if rows[1:] else ""
        _warn(here, f"`{shortened(texts[rows[0]])}`{others}", decimals)
    elif longer:
        _warn(site.at(f"column {title}, default", column=column.id, field="default"), "The default", decimals)


def _warn(site: Site, subject: str, decimals: int) -> None:
    message = f"{subject} can give a longer number than one with {say_decimals(decimals)}. Callers get every digit."
    site.warn("not_rounded", message, f"To round it, write `=ROUND(…, {decimals})` around it.")


def _cells(table: doc.Table, position: int) -> list[str]:
    return [rule.then[position] if position < len(rule.then) else "" for rule in table.rules]


class _Counter:
    """The most decimals that a decision's expressions can give. What it cannot tell counts as none."""

    def __init__(self, unit: Unit, links: int = 0) -> None:
        self.unit, self.links = unit, links
        self.names: Names = unit.names
        self._paths: dict[tuple[str, ...], float] = {}
        if isinstance(logic := getattr(unit.source, "logic", None), doc.Table) and logic.each:
            self.names = item_site(logic.each, replace(unit.site(unit.names), report=Report())).names

    def in_text(self, text: str) -> float:
        whole, _, fraction = text.partition(".")
        if (whole + fraction).isdecimal():  # most cells, and a table may have very many
            return len(fraction.rstrip("0"))
        try:
            return most_decimals(feel.parse(text, self.names), self._in)
        except Error:
            return 0

    def _in(self, node: s.Node) -> float:
        if isinstance(node, s.For):
            return most_decimals(node.body, self._in)
        if (path := path_of(node)) and path not in self._paths:
            self._paths[path] = self._at(*path)
        return self._paths.get(path, 0)

    def _at(self, name: str, *fields: str) -> float:
        other, column = self.unit.bindings.get(name, (None, None))
        if other and isinstance(other.source, doc.Decision):
            return self._given_by(other, other.source, column or ".".join(fields)) if self.links < _MAX_LINKS else 0
        kind = innermost(self.names.type_of(name) or ANY)
        for field in fields:
            kind = innermost(kind.structure.fields.get(field, ANY)) if isinstance(kind.structure, ContextType) else ANY
        if kind.structure is not NUMBER:
            return 0
        return inf if (allowed := decimals_allowed(kind)) is None else allowed

    def _given_by(self, unit: Unit, decision: doc.Decision, name: str) -> float:
        """One that states its decimals is taken at its word, since it has a warning of its own."""
        counter = _Counter(unit, self.links + 1)
        if isinstance(formula := decision.logic, doc.LiteralExpression) and not name:
            return counter.in_text(formula.text) if decision.decimals is None else decision.decimals
        if isinstance(table := decision.logic, doc.Table) and table.aggregation != "COUNT":
            for position, column in enumerate(table.outputs):
                if len(table.outputs) == 1 or column.name == name:
                    texts = {*_cells(table, position), column.default}
                    return max(map(counter.in_text, texts)) if column.decimals is None else column.decimals
        return 0
