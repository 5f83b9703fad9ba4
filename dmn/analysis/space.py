"""The axes of one model, or of two that are compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy

from dmn import document as doc
from dmn import feel
from dmn.analysis.axes import Axis, bounds, limits
from dmn.analysis.scales import FAMILIES
from dmn.analysis.terms import Term
from dmn.engine.types import constraints
from dmn.engine.units import Unit
from dmn.errors import Error
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, Names, Type, Value, syntax
from dmn.model import Model
from dmn.tables.columns import InputColumn

# A type that leaves the family open, and the family to take if no rule settles it.
_USUAL = {"duration": "days and time duration"}


class Space:
    """A fact's axis is cut at the bounds of its own columns. Every axis is also cut at all `shared` values, which are
    the constants that a fact may meet by way of a result, a formula or a hold.
    """

    def __init__(self, models: Sequence[Model], facts: Sequence[FactSpec]) -> None:
        self.facts = {fact.name: fact for fact in facts}
        self.terms = {fact.name: Term.fact((fact.name,), fact.feel_type) for fact in facts}
        self.shared: dict[str, set[Value]] = {}
        self._own: dict[tuple[str, ...], dict[str, set[Value]]] = {}
        self._axes: dict[tuple[str, ...], Axis] = {}
        self._computed: dict[tuple[str, str | None], Axis] = {}
        for model in models:
            self._survey(model)

    def fork(self) -> Space:
        """The same axes for facts, and none yet for what is computed, so that a space that is kept does not grow."""
        other = copy(self)
        other._computed = {}
        return other

    def axis(self, term: Term, family: str | None = None) -> Axis:
        """`family` is that of the values which the term is to be compared with."""
        if not term.path:
            if (term.key, family) not in self._computed:
                self._computed[term.key, family] = Axis(term, family, self.shared.get(family or "", ()), nullable=True)
            return self._computed[term.key, family]
        if term.path not in self._axes:
            own, fact = self._own.get(term.path, {}), self.facts[term.path[0]]
            family = _family(term.kind, [*own, *filter(None, [family]), *self.shared])
            cuts = {*own.get(family or "", ()), *self.shared.get(family or "", ())}
            # A structure's fields can always be left out.
            nullable = len(term.path) > 1 or (not fact.required and fact.default is None)
            self._axes.setdefault(term.path, Axis(term, family, cuts, nullable=nullable))
        return self._axes[term.path]

    def term_of(self, unit: Unit, path: tuple[str, ...]) -> Term | None:
        """The fact, or the field of one, that a decision knows by these names."""
        bound = unit.bindings.get(path[0]) if path else None
        term = self.terms.get(bound[0].key) if bound else None
        for name in path[1:]:
            term = term and term.field(name)
        return term if term and term.path else None

    def _survey(self, model: Model) -> None:
        read = {other for unit in model.units for other in unit.reads}
        for hold in model.definitions.holds:
            self._share_text(hold.when, model.hold_names)
        for unit in model.units:
            logic = getattr(unit.source, "logic", None)
            if isinstance(logic, doc.LiteralExpression):
                self._share_text(logic.text, unit.names)
            if not isinstance(unit.source, doc.Fact):
                self._share_limits(unit.type)
            if (table := model.tables.get(unit.id)) is None:
                continue
            for column, source in zip(table.inputs, table.table.inputs, strict=True):
                self._survey_column(unit, column, source)
            for position, output in enumerate(table.outputs):
                self._share_limits(output.type)
                cells = dict(zip(map(id, output.cells), enumerate(output.cells), strict=True))
                for row, cell in cells.values():
                    if cell.run:
                        self._share_text("".join(table.table.rules[row].then[position : position + 1]), unit.names)
                    elif unit in read:
                        _add(self.shared, [cell.value])

    def _survey_column(self, unit: Unit, column: InputColumn, source: doc.Input) -> None:
        cuts = self.shared
        if term := self.term_of(unit, column.path):
            cuts = self._own.setdefault(term.path, {})
        else:
            self._share_text(source.expression, unit.names)
        for cell in {id(cell): cell for cell in column.cells}.values():
            if cell.test is None:
                _add(cuts, bounds(cell.values))
            else:
                self._share_text(cell.text, unit.names.extended({source.variable or "?": None}), tests=True)
        if column.checked:
            self._share_text(source.allowed, unit.names, tests=True)

    def _share_text(self, text: str, names: Names, *, tests: bool = False) -> None:
        try:
            tree = feel.parse_tests(text, names) if tests else feel.parse(text, names)
        except Error:
            return  # it is among the model's problems
        _add(self.shared, [part.value for part in feel.walk(tree) if type(part) is syntax.Literal])

    def _share_limits(self, kind: Type) -> None:
        _add(self.shared, list(_limits(kind)))


def _limits(kind: Type) -> Iterator[Value]:
    return (end for allowed in constraints(kind) for end in limits(allowed))


def _add(cuts: dict[str, set[Value]], values: list[Value]) -> None:
    for value in values:
        if value is not None:
            cuts.setdefault(feel.family(value), set()).add(value)


def _family(kind: Type, met: list[str]) -> str | None:
    """The family of a fact's values. Where its type allows several, its allowed values and then the rules choose."""
    name = kind.structure.name
    met = [*(feel.family(end) for end in _limits(kind)), *met]
    if kind.structure is ANY:
        return next((one for one in met if one in FAMILIES), "number")
    if name in FAMILIES or name in _USUAL:
        return next((one for one in met if one.removesuffix(" with a time zone") == name), None) or next(
            (one for one in met if name in _USUAL and name in one), _USUAL.get(name, name)
        )
    return None
