"""Text as the author typed it, on its way to FEEL."""

import re
from contextlib import suppress
from typing import Literal

import msgspec

from dmn import document as doc
from dmn import feel
from dmn.compiler.measures import of_columns
from dmn.compiler.types import base_name
from dmn.errors import Error, Problem
from dmn.feel import syntax
from dmn.feel.names import NO_NAMES
from dmn.fields import item_structure
from dmn.measures import NO_MEASURES, is_currency, split_heading
from dmn.model import Model
from dmn.parsing import try_parse, try_parse_tests
from dmn.plain.cells import choices_in, read_test, read_value
from dmn.plain.excel import as_formula, is_valid, read_formula
from dmn.plain.fragments import Declared
from dmn.plain.sentences import say_expression, say_test
from dmn.plain.values import READERS, Ambiguous

_TYPES = feel.TYPES | {"integer": feel.NUMBER}
# With a last 0, a third decimal says nothing, so it may as well be thousands.
_POINT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d\d0(?![\d.,])")
_ROUNDING = re.compile(r"\s*=.*\b(ceiling|floor) ?\(", re.DOTALL)


class Subject(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a name in a formula stands for."""

    type: str = ""
    unit: str = ""
    allowed: str = ""

    def declared(self) -> Declared:
        return Declared(_TYPES.get(self.type, feel.ANY), self.unit, choices_in(self.allowed))


class Preview(msgspec.Struct, omit_defaults=True):
    """How typed text would be read, or why it cannot be."""

    words: str = ""
    error: str = ""


class TypedText(msgspec.Struct, frozen=True, omit_defaults=True):
    """A `test` is a condition cell or a list of allowed values. A `formula` needs no `=`. A `value` is anything else.

    A `constant` can use no names. `subjects` says what a formula's names stand for: a date plus a number is a date.
    """

    text: str
    kind: Literal["test", "value", "formula"]
    type: str = ""
    allowed: str = ""
    unit: str = ""
    heading: str = ""
    constant: bool = False
    subjects: dict[str, Subject] = {}

    @property
    def is_formula(self) -> bool:
        return self.kind == "formula" or self.text.lstrip().startswith("=")

    def read(self, names: feel.Names, *, bare_formulas: bool = False) -> str:
        # The editor marks typed text with this character, and would send it back for ever.
        text = self.text.replace("\x01", "")
        if self.constant:
            names = NO_NAMES
        elif self.subjects:
            names = names.extended({name: subject.declared() for name, subject in self.subjects.items()})
        read = self._read(text, names, bare_formulas=bare_formulas)
        if _ROUNDING.match(text):
            _refuse_doubtful_rounding(read, names)
        return read

    def _read(self, text: str, names: feel.Names, *, bare_formulas: bool) -> str:
        if self.kind == "formula":
            return read_formula(text, names, type=self.type, unit=self.unit)
        # A dash in a result cell says that no value is meant, where a blank cell is unfinished.
        if self.kind == "value" and text.strip() == "-" and self.type != "string" and not self.constant:
            return "-"
        reader = read_test if self.kind == "test" else read_value
        unit = self.unit or split_heading(self.heading)[1].replace("%", "")
        is_amount = self.type in ("number", "integer") and (self.kind == "test" or is_currency(unit))
        if is_amount and not self.is_formula and (found := _POINT.search(text)):
            readings = found[0].replace(".", ""), found[0].rstrip("0").rstrip(".")
            raise Ambiguous(f"The point in {found[0]} may mark thousands, or decimals.", *readings)
        return reader(text, self.type, allowed=self.allowed, names=names, unit=unit, bare_formulas=bare_formulas)

    def stored(self, names: feel.Names) -> str:
        """What cannot be read is kept in a form that the engine marks. As it stands, `3/4/2027` is a division."""
        try:
            return self.read(names)
        except Error:
            text = self.text.replace("\x01", "").strip()
            if self.is_formula and not (self.kind == "test" and is_valid(text, names, tests=True)):
                return as_formula(text)
            # Where a text would be a value like any other, its quote is left open.
            return feel.to_text(text) if self.type in READERS else feel.to_text(text)[:-1]

    def preview(self, subject: str, names: feel.Names) -> Preview:
        try:
            text = self.read(names)
            if self.kind == "test":
                words = say_test(text, subject, names) or "Any value"
                feel.compile_tests(feel.parse_tests(text, names), names)
            else:
                text = "" if text == "-" else text
                words = f"{subject} is {say_expression(text, names)}"
                feel.compile_expression(feel.parse(text or "null", names), names)
        except Error as error:
            return Preview(error=str(error))
        with suppress(Error):
            if not self.is_formula and self.type not in READERS and self.read(names, bare_formulas=True) != text:
                words += ". For a formula, start with ="
        return Preview(words)


def _refuse_doubtful_rounding(text: str, names: feel.Names) -> None:
    """Excel takes `ceiling(weight, 5)` in any capitals, and its 5 is a multiple. FEEL's is a count of decimals."""
    tree = try_parse_tests(text, names)
    for part in feel.walk(tree) if tree else ():
        match part:
            case syntax.Call(syntax.Name("ceiling" | "floor" as name), (first, second)) if not part.names:
                number, other = (text[slice(*one.span)] for one in (first, second))
                if other != "0":
                    readings = f"{name.upper()}({number}, {other})", f"{name}(n: {number}, scale: {other})"
                    raise Ambiguous(f"{other} may be a multiple, as in Excel, or a count of decimals.", *readings)


def with_cause(model: Model, problem: Problem) -> Problem:
    """Of a text that `TypedText.stored` could not read, the engine only knows that it does not fit. This says why."""
    if problem.severity == "error" and (typed := _unread(model, problem)):
        try:
            typed.read(feel.Names(part.source.name for part in model.parts))
        except Error as error:
            return msgspec.structs.replace(problem, message=error.message, hint=error.hint)
    return problem


def _unread(model: Model, problem: Problem) -> TypedText | None:
    """What was typed at a problem's place, if it has one of the forms that `TypedText.stored` gives."""
    place, definitions = problem.place, model.definitions
    logic = next((one.logic for one in definitions.decisions if one.id == place.decision), None)
    if isinstance(logic, doc.Table):
        return _unread_cell(model, logic, problem)
    text = logic.text if isinstance(logic, doc.LiteralExpression) else ""
    if place.hold is not None and place.field == "when":
        text = definitions.holds[place.hold].when
    if place.guarantee is not None and place.field in ("when", "then"):
        text = getattr(definitions.guarantees[place.guarantee], place.field)
    return TypedText(text, "formula") if text.startswith("=") else None


def _unread_cell(model: Model, table: doc.Table, problem: Problem) -> TypedText | None:
    place = problem.place
    position = next((at for at, column in enumerate(table.columns) if column.id == place.column), None)
    if position is None:
        return None
    column = table.columns[position]
    if isinstance(column, doc.Input) and place.field == "expression" and column.expression.startswith("="):
        return TypedText(column.expression, "formula")
    cells = next(([*rule.when, *rule.then] for rule in table.rules if rule.id == place.rule), [])
    cell = "".join(cells[position : position + 1])
    text = cell if cell.startswith("=") else _text_in(cell if problem.code == "type_mismatch" else f'{cell}"')
    if text is None:
        return None
    type = column.type
    if compiled := model.tables.get(place.decision or ""):
        type = base_name([*(one.type for one in compiled.inputs), *(one.type for one in compiled.outputs)][position])
    elif table.each and isinstance(column, doc.Input):
        type = _field_type(model.definitions, table.each, column.expression) or type
    unit = of_columns(one for one in model.parts if one.id == place.decision).get(column.id, NO_MEASURES).own.unit
    return TypedText(text, "value" if isinstance(column, doc.Output) else "test", type, unit=unit, heading=column.label)


def _field_type(definitions: doc.Definitions, each: doc.Each, expression: str) -> str:
    structure = item_structure(definitions, each.items)
    fields = structure.fields if structure else []
    return next((field.type for field in fields if f"{each.variable}.{field.name}" == expression.strip()), "")


def _text_in(cell: str) -> str | None:
    tree = try_parse(cell)
    return tree.value if isinstance(tree, syntax.Literal) and isinstance(tree.value, str) else None
