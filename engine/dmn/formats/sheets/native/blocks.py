"""The shape of our sheets: a block for each table and each list. A row's first cell says what the row is."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dmn import document as doc
from dmn.feel import Names
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.grid import Cell, normalize_heading
from dmn.formats.sheets.native.hidden_data import DATA, Read

type Measured = doc.Fact | doc.ItemDefinition | doc.Output

TABLE, DESCRIPTION, POLICY, COLUMN, RULE = "Decision table", "Description", "Hit policy", "Column", "Rule"
EACH, COMBINE = "For each", "Combine"
COMBINATIONS: dict[Literal["SUM", "ANY", "ALL", "LIST"], str] = {
    "SUM": "Add up the results",
    "ANY": "Yes if any is",
    "ALL": "Yes if all are",
    "LIST": "List the results",
}
WHEN, THEN, REASON = "When", "Then", "Reason"
# The rows above a table's header, and the attribute of a column that each shows.
SETTINGS = {"Label": "label", "Type": "type", "Allowed values": "allowed", "Default": "default"}
# These come below them. A condition shows those of its fact.
MEASURES = {"Unit": "unit", "Decimals": "decimals"}


class Listing(NamedTuple):
    """A list of parts: its title, and the attribute that each heading shows."""

    title: str
    fields: dict[str, str]


FORMULAS = Listing(
    "Other decisions", {"Name": "name", "Formula": "text", "Type": "type", "Description": "description", **MEASURES}
)
FACTS = Listing(
    "Facts of a call",
    {
        "Name": "name",
        "Type": "type",
        "Optional": "optional",
        "Default": "default",
        "Allowed values": "allowed",
        "Description": "description",
        "Sensitive": "sensitive",
        **MEASURES,
    },
)
HOLDS = Listing(
    "Holds for approval",
    {"When": "when", "Reason": "reason", "Approvals": "approvals", "Expires in": "expires_in", "Queue": "queue"},
)
GUARANTEES = Listing("Guarantees to prove", {"Name": "name", "When": "when", "Then": "then"})
CASES = Listing("Test cases", {"Case name": "name", "Expected result": "result", "Expected to be held": "held"})
CLOCK = Listing("Today and now", {"Time zone": "zone"})
LISTINGS = {listing.title: listing for listing in (FORMULAS, FACTS, HOLDS, GUARANTEES, CASES, CLOCK)}
KEYWORDS = {TABLE, DATA, *LISTINGS}
_OF_A_TABLE = (DESCRIPTION, POLICY, COLUMN, RULE, EACH, COMBINE, WHEN, THEN, REASON, *SETTINGS, *MEASURES)
_TITLES = {normalize_heading(title): title for title in (*KEYWORDS, *_OF_A_TABLE)}
NOT_SHOWN = "(kept as it is: this cannot be shown in a sheet)"


@dataclass(slots=True)
class Block:
    """`above` starts with the title's row. `roles` says how each column looks, and `choices` what it offers."""

    name: str
    above: list[list[str]]
    header: list[str]
    body: list[list[str]]
    roles: list[str] = field(default_factory=list)
    choices: dict[int, list[str]] = field(default_factory=dict)

    def rows(self) -> list[list[str]]:
        return [*self.above, self.header, *self.body]


def title_in(text: str) -> str:
    """Which of the titles above a cell holds, however it is spelt. Empty for any other text."""
    return _TITLES.get(normalize_heading(text), "")


def names_in(model: doc.Definitions) -> Names:
    parts = (doc.all_parts(model), model.imports)
    aliases = [name for decision in model.decisions for name in decision.aliases]
    return Names([*filter(None, (part.name for some in parts for part in some)), *aliases])


def say_each(each: doc.Each) -> str:
    return f"{each.variable} in {each.items}"


def names_for(table: doc.Table, names: Names) -> Names:
    return names.extended([table.each.variable]) if table.each else names


def item_fields(table: doc.Table, model: doc.Definitions) -> dict[str, doc.ItemDefinition]:
    """Of a table that runs for each item of a fact: the item's fields, by the headings that test them."""
    if table.each is None:
        return {}
    types = {item.name: item for item in model.types}
    item = types.pop(next((fact.type for fact in model.facts if fact.name == table.each.items), ""), None)
    while item and not item.fields:
        item = types.pop(item.type, None)
    return {f"{table.each.variable}.{field.name}": field for field in (item.fields if item else [])}


def measured(column: doc.Input | doc.Output, table: doc.Table, model: doc.Definitions) -> Measured | None:
    """What has a column's unit: a result itself, or the fact or the item's field that a condition tests."""
    if isinstance(column, doc.Output):
        return column
    facts = (fact for fact in model.facts if fact.name == column.expression)
    return item_fields(table, model).get(column.expression) or next(facts, None)


def cell_type(column: doc.Input | doc.Output, table: doc.Table, model: doc.Definitions) -> str:
    """The type that says how to read a column's cells: its own or its fact's, followed through the model's types."""
    return base_type(column.type or getattr(measured(column, table, model), "type", ""), model)


def reader_of(column: doc.Input | doc.Output, table: doc.Table, model: doc.Definitions, names: Names) -> CellReader:
    type, unit = cell_type(column, table, model), getattr(measured(column, table, model), "unit", "")
    return CellReader(isinstance(column, doc.Input), type, names, column.allowed, unit=unit, bare_formulas=False)


def with_dash(read: Read, cell: Cell) -> str:
    """A dash in a result says that empty is meant."""
    return read(cell) or "-" * (cell.text == "-")


def base_type(type: str, model: doc.Definitions) -> str:
    narrowed = {item.name: item.type for item in model.types if not item.collection}
    while type in narrowed:
        type = narrowed.pop(type)
    return type
