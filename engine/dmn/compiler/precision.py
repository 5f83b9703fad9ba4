"""How many decimals a calculation can give. A result is never rounded, so more than it states is a warning."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from math import inf

from dmn import document as doc
from dmn import feel
from dmn.compiler.for_each import item_site
from dmn.compiler.parts import CompiledPart
from dmn.compiler.references import path_of
from dmn.compiler.site import Report, Site
from dmn.compiler.types import INTEGER, decimals_allowed, innermost
from dmn.errors import Error
from dmn.feel import ANY, NUMBER, Type
from dmn.feel import syntax as s
from dmn.feel.messages import shortened
from dmn.feel.numbers import CONTEXT
from dmn.feel.types import field_type
from dmn.measures import decimals_of, say_decimals

_ROUNDING = {"decimal", "floor", "ceiling", "round up", "round down", "round half up", "round half down"}
_KEEPING = {"abs", "sum", "min", "max", "modulo"}
_DIVIDING = {"mean", "median", "stddev", "sqrt", "log", "exp"}
_MAX_LINKS = 10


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


class Precision:
    """The most decimals that a model's expressions can give.

    If it must be `sure`, what it cannot tell may have any number of them. Otherwise that has none, and a decision that
    states its decimals is taken at its word, since it has a warning of its own.
    """

    def __init__(self, *, sure: bool) -> None:
        self._sure, self._unknown = sure, inf if sure else 0
        self._given: dict[tuple[CompiledPart, str], float] = {}
        self._links = 0

    def of_texts(self, part: CompiledPart, texts: Iterable[str]) -> dict[str, float]:
        """For expressions in a decision's own table, or for its formula."""
        names, local = part.names, {}
        if isinstance(logic := part.logic, doc.Table) and logic.each:
            names = item_site(logic.each, replace(part.site(names), report=Report())).names
            local = {logic.each.variable: names.type_of(logic.each.variable) or ANY}
        # A function of the model's may have a built-in one's name, and a service may be given any decision's value.
        if (self._sure and part.module.definitions.services) or not feel.BUILTINS.keys().isdisjoint(part.bindings):
            return dict.fromkeys(texts, self._unknown)

        def count(text: str) -> float:
            whole, _, fraction = text.partition(".")
            if (whole + fraction or "0").isdecimal():  # most cells, and a table may have very many
                return len(fraction.rstrip("0"))
            try:
                return most_decimals(feel.parse(text, names), partial(self._of_part, part, local))
            except Error:
                return self._unknown

        return {text: count(text) for text in set(texts)}

    def _of_part(self, part: CompiledPart, local: Mapping[str, Type], node: s.Node) -> float:
        if isinstance(node, s.For):
            for loop in node.loops:
                local = {**local, loop.name: INTEGER if loop.end else _type_at(part, local, path_of(loop.source))}
            return most_decimals(node.body, partial(self._of_part, part, local))
        name, *fields = path = path_of(node) or ("",)
        other, column = part.bindings.get(name, (None, None))
        if other and name not in local and isinstance(other.source, doc.Decision):
            return self._of_decision(other, ".".join(filter(None, [column, *fields])))
        if (kind := _type_at(part, local, path)).structure is not NUMBER:
            return self._unknown
        return inf if (allowed := decimals_allowed(kind)) is None else allowed

    def _of_decision(self, part: CompiledPart, field: str) -> float:
        if (part, field) not in self._given and self._links < _MAX_LINKS:
            self._given[part, field] = self._unknown  # for decisions that need each other
            self._links += 1
            self._given[part, field] = self._of_logic(part, field)
            self._links -= 1
        return self._given.get((part, field), self._unknown)

    def _of_logic(self, part: CompiledPart, field: str) -> float:
        results: list[tuple[str, list[str], int | None]] = []
        if isinstance(logic := part.logic, doc.LiteralExpression):
            results = [("", [logic.text], getattr(part.source, "decimals", None))]
        elif isinstance(logic, doc.Table) and logic.aggregation != "COUNT":
            results = [
                (column.name * (len(logic.outputs) > 1), [*_cells(logic, position), column.default], column.decimals)
                for position, column in enumerate(logic.outputs)
            ]
        for name, texts, stated in results:
            if name == field:
                return max(self.of_texts(part, texts).values()) if stated is None or self._sure else stated
        return self._unknown


def _type_at(part: CompiledPart, local: Mapping[str, Type], path: tuple[str, ...]) -> Type:
    """That of a name and its fields. A list stands for its items."""
    kind = innermost((local.get(path[0]) or part.names.type_of(path[0]) or ANY) if path else ANY)
    for field in path[1:]:
        kind = innermost(field_type(kind, field))
    return kind


def check_precision(parts: Iterable[CompiledPart]) -> None:
    precision = Precision(sure=False)
    for part in parts:
        match part.source:
            case doc.Decision(logic=doc.LiteralExpression(text=text), decimals=int(decimals)):
                if precision.of_texts(part, [text])[text] > decimals:
                    _warn(part.site().at(field="text"), "The formula", decimals)
            case doc.Decision(logic=doc.Table() as table):
                for position in range(len(table.outputs)):
                    _check_column(precision, part, table, position)


def _check_column(precision: Precision, part: CompiledPart, table: doc.Table, position: int) -> None:
    column = table.outputs[position]
    if (decimals := column.decimals) is None:
        return
    title, texts, site = shortened(column.label or column.name or "result"), _cells(table, position), part.site()
    counts = precision.of_texts(part, [*texts, column.default])
    if rows := [row for row, text in enumerate(texts) if counts[text] > decimals]:
        here = site.at(f"rule {rows[0] + 1}, column {title}", rule=table.rules[rows[0]].id, column=column.id)
        others = f", like {len(rows) - 1:,} more in this column," if rows[1:] else ""
        _warn(here, f"`{shortened(texts[rows[0]])}`{others}", decimals)
    elif counts[column.default] > decimals:
        _warn(site.at(f"column {title}, default", column=column.id, field="default"), "The default", decimals)


def _warn(site: Site, subject: str, decimals: int) -> None:
    more = f"more than {say_decimals(decimals)}" if decimals else "a number with decimals"
    message = f"{subject} can give {more}. Nothing rounds it, so callers get every digit."
    site.warn("not_rounded", message, f"To round it, write `=ROUND(…, {decimals})` around it.")


def _cells(table: doc.Table, position: int) -> list[str]:
    return [rule.then[position] if position < len(rule.then) else "" for rule in table.rules]
