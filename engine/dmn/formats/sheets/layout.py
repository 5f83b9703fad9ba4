"""How a sheet is to be read, as the user states it, and what came of reading it."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from dmn.document import Aggregation, Definitions, HitPolicy, Part, Table
from dmn.errors import Error
from dmn.formats.sheets.grid import Sheet, normalize_heading
from dmn.formats.sheets.questions import Question, Unanswered
from dmn.limits import MAX_COLUMNS, MAX_SHEETS

type Role = Literal["input", "output", "reason", "id", "ignore"]
type Shape = Literal["rows", "columns", "crosstab"]

# By name: the letter that stands in a table's corner, and the meaning.
POLICIES = {
    "FIRST": ("F", "First matching rule wins"),
    "UNIQUE": ("U", "Only one rule may match"),
    "PRIORITY": ("P", "Highest priority wins"),
    "ANY": ("A", "Matching rules must agree"),
    "COLLECT": ("C", "List all matches"),
    "RULE ORDER": ("R", "List all matches, top to bottom"),
    "OUTPUT ORDER": ("O", "List all matches, by priority"),
    "COLLECT SUM": ("C+", "Add up all matches"),
    "COLLECT MIN": ("C<", "Smallest match wins"),
    "COLLECT MAX": ("C>", "Largest match wins"),
    "COLLECT COUNT": ("C#", "Count the matches"),
}
TYPES = {
    "string": "Text",
    "number": "Number",
    "integer": "Whole number",
    "boolean": "Yes or no",
    "date": "Date",
    "time": "Time",
    "date and time": "Date and time",
    "days and time duration": "Days and hours",
    "years and months duration": "Years and months",
    "Any": "Anything",
}
_TYPE_WORDS = {normalize_heading(text): name for name, label in TYPES.items() for text in (name, label)}
_TYPE_WORDS |= {"int": "integer", "long": "integer", "double": "number", "decimal": "number", "float": "number"}
_TYPE_WORDS |= {"bool": "boolean", "datetime": "date and time"}
_POLICY_WORDS = {normalize_heading(text): name for name, texts in POLICIES.items() for text in (name, *texts)}


class ColumnLayout(Part, kw_only=True):
    column: Annotated[str, Meta(pattern="^[A-Za-z]{1,3}$", description="Its letter.")]
    role: Role | None = None
    name: str = ""
    type: Annotated[str, Meta(description=f"One of: {', '.join(TYPES)}.")] = ""


class TableLayout(Part, kw_only=True):
    """One table. What is left out is worked out from the sheet."""

    sheet: str = ""
    header_row: Annotated[int, Meta(ge=1, description="Counted from 1.")] | None = None
    shape: Annotated[Shape | None, Meta(description="Whether a rule is a row, a column, or a cell of a grid.")] = None
    name: str = ""
    hit_policy: Annotated[str, Meta(description=f"One of: {', '.join(POLICIES)}.")] = ""
    columns: Annotated[list[ColumnLayout], Meta(max_length=2 * MAX_COLUMNS)] = []


class Layout(Part, kw_only=True):
    """The tables to read, each of which becomes a decision. With none, they are found."""

    tables: Annotated[list[TableLayout], Meta(max_length=MAX_SHEETS)] = []
    answers: Annotated[dict[str, str], Meta(description="By a question's id: a choice's id, or a name.")] = {}


@dataclass(slots=True)
class Reading:
    """What a file was taken to mean.

    With `errors` or open `questions` there is no model, but `tables` shows how far the reading got. For each of the
    tables, `grids` has the cells that its header row and its columns' letters refer to, with one rule in each row.
    """

    sheets: list[Sheet]
    definitions: Definitions | None = None
    own: bool = False
    # The mark of a server's export: see `dmn.formats.origin`.
    origin: str = ""
    tables: list[TableLayout] = field(default_factory=list)
    grids: list[Sheet] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    answered: list[Question] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    errors: list[Error] = field(default_factory=list)

    def model(self) -> Definitions:
        if self.questions and not self.errors:
            raise Unanswered(self.questions)
        if self.definitions is None:
            raise Error(self.errors[0].code, " ".join(map(str, self.errors[:5])))
        return self.definitions


def decode_layout(text: str | bytes) -> Layout:
    try:
        return msgspec.json.decode(text, type=Layout)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Error("bad_layout", f"The layout cannot be read: {error}.") from None


def type_named(text: str) -> str:
    return _TYPE_WORDS.get(normalize_heading(text), "")


def policy_named(text: str) -> str:
    """The name of the policy in `F`, `first`, `Collect (sum)` or `FIRST: First matching rule wins`, if there is one."""
    text = normalize_heading(text.replace("(", " ").replace(")", " ")).removeprefix("hit policy").strip(" :=")
    spellings = (text, text.replace(":", " "), text.replace(" ", ""), text.partition(": ")[0])
    return next((_POLICY_WORDS[one] for one in spellings if one in _POLICY_WORDS), "")


def policy_of(table: Table) -> str:
    return f"{table.hit_policy} {table.aggregation or ''}".strip()


def set_policy(table: Table, name: str) -> None:
    parts = name.split() if name.startswith("COLLECT ") else (name, None)
    table.hit_policy, table.aggregation = msgspec.convert(parts, tuple[HitPolicy, Aggregation | None])
