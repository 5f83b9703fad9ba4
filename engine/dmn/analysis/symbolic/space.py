"""The axes of one model, or of two that are compared."""

from collections.abc import Collection, Sequence
from copy import copy
from typing import Self

from dmn import document as doc
from dmn import feel
from dmn.analysis.symbolic.axes import Axis, allowed_bounds, bounds
from dmn.analysis.symbolic.scales import families_of
from dmn.analysis.symbolic.terms import Term
from dmn.compiler.parts import CompiledPart
from dmn.compiler.references import references
from dmn.compiler.types import constraints, fields_of, required_fields
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, Names, Type, Value, syntax
from dmn.model import Model
from dmn.parsing import try_parse_cell
from dmn.tables.columns import InputColumn

_DEEPEST = 4
_NOW = "date and time with a time zone"


class Space:
    """A fact's axis is cut at the bounds of its own columns. Every axis is also cut at all `shared` values, which are
    the constants that a fact may meet by way of a result, a formula or a hold.

    An axis has values of one family. A value of another matches no cell that names a value, and fails it instead.
    So where such a call gets an answer, one with any value of the axis takes the same rules. Where failing matters,
    the prover must be asked about the facts that are `mixed`.
    """

    def __init__(self, models: Sequence[Model], facts: Sequence[FactSpec]) -> None:
        self.facts = {fact.name: fact for fact in facts}
        self.terms = {fact.name: Term.fact((fact.name,), fact.feel_type) for fact in facts}
        self.shared: dict[str, set[Value]] = {}
        self._own: dict[tuple[str, ...], dict[str, set[Value]]] = {}
        self._beside_now: set[str] = set()
        self._axes: dict[tuple[str, ...], Axis] = {}
        self._computed: dict[tuple[str, str | None], Axis] = {}
        for model in models:
            self._survey(model)

    def fork(self) -> Self:
        """The same axes for facts, and none yet for what is computed, so that a space that is kept does not grow."""
        other = copy(self)
        other._computed = {}
        return other

    def axis(self, term: Term, family: str | None = None) -> Axis:
        """`family` is that of the values which the term is to be compared with."""
        if not term.path:
            if (term.key, family) not in self._computed:
                ends = [end for end in self.shared.get(family or "", ()) if not _is_seasonal(end)]
                self._computed[term.key, family] = Axis(term, family, ends, nullable=True)
            return self._computed[term.key, family]
        if term.path not in self._axes:
            own, beside_now = self._own.get(term.path, {}), [_NOW] * (term.path[0] in self._beside_now)
            family = _family(term.kind, [*own, *beside_now, *filter(None, [family]), *self.shared])
            cuts = {*own.get(family or "", ()), *self.shared.get(family or "", ())}
            *outer, optional = self._optional(term.path)
            axis = Axis(term, family, cuts, nullable=optional or any(outer), tied=not optional and any(outer))
            self._axes.setdefault(term.path, axis)
        return self._axes[term.path]

    def _optional(self, path: tuple[str, ...]) -> list[bool]:
        """Whether a fact can be null, and each field on the way. A default's fields are not held to be required."""
        fact = self.facts[path[0]]
        found, kind = [not fact.required and fact.default is None], fact.feel_type
        for name in path[1:]:
            found.append(name not in required_fields(kind) or fact.default is not None)
            kind = fields_of(kind)[name]
        return found

    def mixed(self, names: Collection[str]) -> list[Term]:
        """Those of these facts, and of their fields, that a caller may send as a value of another family."""
        return [term for term in self._parts() if term.path[0] in names and _is_mixed(term.kind)]

    def required_fields(self) -> list[Term]:
        return [term for term in self._parts() if term.path[1:] and not any(self._optional(term.path))]

    def _parts(self) -> list[Term]:
        terms = list(self.terms.values())
        for term in terms:
            terms += [term.field(name) for name in term.fields] if len(term.path) <= _DEEPEST else []
        return terms

    def term_of(self, part: CompiledPart, path: tuple[str, ...]) -> Term | None:
        """The fact, or the field of one, that a decision knows by these names."""
        bound = part.bindings.get(path[0]) if path else None
        term = self.terms.get(bound[0].key) if bound else None
        for name in path[1:]:
            term = term and term.field(name)
        return term if term and term.path else None

    def _survey(self, model: Model) -> None:
        read = {other for part in model.parts for other in part.reads}
        for hold in model.definitions.holds:
            self._share_text(hold.when, model.hold_names)
        for part in model.parts:
            if isinstance(part.logic, doc.LiteralExpression):
                self._share_text(part.logic.text, part.names)
            if not isinstance(part.source, doc.Fact):
                _add(self.shared, allowed_bounds(*constraints(part.type)))
            if (table := model.tables.get(part.id)) is None:
                continue
            for column, source in zip(table.inputs, table.table.inputs, strict=True):
                self._survey_column(part, column, source)
            for position, output in enumerate(table.outputs):
                _add(self.shared, allowed_bounds(*constraints(output.type)))
                cells = dict(zip(map(id, output.cells), enumerate(output.cells), strict=True))
                for row, cell in cells.values():
                    if cell.run:
                        self._share_text("".join(table.table.rules[row].then[position : position + 1]), part.names)
                    elif part in read:
                        _add(self.shared, [cell.value])

    def _survey_column(self, part: CompiledPart, column: InputColumn, source: doc.Input) -> None:
        cuts = self.shared
        if term := self.term_of(part, column.path):
            cuts = self._own.setdefault(term.path, {})
        else:
            self._share_text(source.expression, part.names)
        for cell in {id(cell): cell for cell in column.cells}.values():
            if cell.test is None:
                _add(cuts, bounds(cell.values))
            else:
                self._share_text(cell.text, part.names.extended({source.variable or "?": None}), tests=True)
        if column.checked:
            self._share_text(source.allowed, part.names, tests=True)

    def _share_text(self, text: str, names: Names, *, tests: bool = False) -> None:
        if (tree := try_parse_cell(text, names, tests=tests)) is None:
            return  # it is among the model's problems
        if "now" in (used := references(tree)):
            self._beside_now.update(used)
        _add(self.shared, [part.value for part in feel.walk(tree) if type(part) is syntax.Literal])


def _add(cuts: dict[str, set[Value]], values: list[Value]) -> None:
    for value in values:
        if value is not None:
            cuts.setdefault(feel.family(value), set()).add(value)


def _family(kind: Type, met: list[str]) -> str | None:
    """The family of a fact's values. Where its type allows several, its allowed values and then the rules choose."""
    possible = [] if fields_of(kind) else families_of(kind)
    met = [*map(feel.family, allowed_bounds(*constraints(kind))), *met]
    return next((one for one in (*met, *possible) if one in possible), None)


def _is_seasonal(value: Value) -> bool:
    """How a moment's time of day compares with one in a named zone depends on its day, so that makes no bound."""
    return isinstance(value, feel.Time) and value.zone is not None


def _is_mixed(kind: Type) -> bool:
    pinned = any(allowed.values and allowed.values.family for allowed in constraints(kind))
    return not pinned and (kind.structure is ANY or len(families_of(kind)) > 1)
