"""What a column's heading stands for: something that the model has, a new fact, or a formula."""

from typing import Literal

from msgspec import Struct

from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.measures import split_heading
from dmn.naming import name_from
from dmn.plain.excel import read_formula


class Heading(Struct):
    """`name` is that of what is `known`, or else the one that a new part would get. `unit` is what the text states."""

    kind: Literal["known", "new", "formula"]
    name: str
    unit: str


class Vocabulary(Struct, omit_defaults=True):
    """What the headings of one table can refer to."""

    # By name, the unit of each fact, field and decision.
    subjects: dict[str, str] = {}
    # The headings of the model's other columns, and what each tests.
    labels: list[tuple[str, str]] = []
    # The model's own functions.
    functions: list[str] = []
    # What the table calls its item, if it runs for each. The item's fields can be typed without it.
    item: str = ""

    def read(self, text: str) -> Heading:
        """A formula starts with `=`, calls a function, or computes with a name that is known."""
        unit, field = split_heading(text)[1], text.removeprefix(f"{self.item}.") if self.item else text
        if not text.startswith("=") and (known := self._find(text)):
            return Heading("known", known, unit)
        if field != text and name_from(field) == field:
            return Heading("new", field, unit)
        name = name_from(text)
        is_formula = text.startswith("=") or not name or (name != text and self._computes(text))
        return Heading("formula" if is_formula else "new", name, unit)

    def _find(self, text: str) -> str | None:
        """What is called so, whatever the capitals, or what another column has this heading for."""
        labels = [(label, name) for label, name in self.labels if name in self.subjects]
        names = [(name, name) for name in self.subjects]
        fields = [(name.removeprefix(f"{self.item}."), name) for name in self.subjects if self.item]
        spelt = [(one, name) for own, name in names + fields for one in (own, f"{own} {self.subjects[name]}")]
        wanted = _spelling(text)
        exact = [name for one, name in names + labels if one == text]
        alike = [name for one, name in spelt + labels if _spelling(one) == wanted]
        return next(iter(exact + alike), None) if wanted else None

    def _computes(self, text: str) -> bool:
        if any(text.startswith(f"{name}(") for name in (*feel.BUILTINS, *self.functions)):
            return True
        names = feel.Names(name.split(".")[0] for name in self.subjects)
        try:
            tree = feel.parse(read_formula(text, names), names)
        except Error:
            return False
        # `amount (net)` and `amount [lb]` parse too.
        is_note = isinstance(tree, s.Name | s.Call | s.Filter)
        return not is_note and any(use.name in names for use in feel.free_names(tree))


def _spelling(text: str) -> str:
    return name_from(text).replace("_", " ").strip().lower()
