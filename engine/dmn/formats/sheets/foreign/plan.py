"""What a table's rows and columns are taken to be, and whether it can be read so."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.region import Region, UnfoldedSheet, origin_of
from dmn.formats.sheets.grid import EMPTY, Cell, Position, Sheet, check_cells, letter
from dmn.formats.sheets.layout import ColumnLayout, Role, TableLayout
from dmn.formats.sheets.questions import RULES_SHOWN, Choice, Question, Questionnaire
from dmn.limits import MAX_COLUMNS, MAX_RULES

_CELLS_NAMED = 20


@dataclass(slots=True, eq=False)
class Column:
    """`key` stands for it in a question's id. One that `is_added` is no column of the sheet."""

    at: int
    heading: str
    key: str
    letter: str = ""
    role: Role | None = None
    name: str = ""
    type: str = ""
    allowed: Cell = EMPTY
    cells: list[Cell] = field(default_factory=list)
    # Where its cells come from, if they are not in the rules' own rows.
    places: list[Position] | None = None
    is_added: bool = False
    is_renamed: bool = False

    @property
    def has_tests(self) -> bool:
        return any(keywords.TEST.match(cell.text) for cell in self.cells)

    @property
    def title(self) -> str:
        if not self.letter:
            return f"“{self.heading}”"
        return f"{self.letter} (“{self.heading}”)" if self.heading else self.letter


def question(
    region: Region, kind: str, key: str, text: str, cells: Iterable[Position], choices: list[Choice], answer: str = ""
) -> Question:
    """`cells` are in the user's sheet, and `key` is that of the column that it is about."""
    about, sheet = list(islice(cells, _CELLS_NAMED)), Sheet(region.sheet.name)
    return Question(
        id=region.question_id(kind, key),
        text=text,
        where=sheet.where(*about[0]),
        sheet=sheet.name,
        cells=list(dict.fromkeys(f"{letter(column)}{row}" for row, column in about)),
        choices=choices,
        answer=answer,
    )


class TablePlan:
    def __init__(self, region: Region, notes: list[str], questionnaire: Questionnaire) -> None:
        self.sheet, self.header, self.region, self.notes = region.sheet, region.header, region, notes
        if len(region.columns) > MAX_COLUMNS or len(region.rows) > MAX_RULES:
            message = f"A table may have at most {MAX_COLUMNS} columns and {MAX_RULES:,} rules."
            raise self.sheet.error("limit", self.header, None, message)
        check_cells(len(region.columns) * len(region.rows))
        self.questionnaire = questionnaire
        self.rows = list(region.rows)
        self.columns = [self._column(at) for at in region.columns]
        self.policy, self.allowed_row, self.name = "UNIQUE" if region.standard and not region.corner else "", 0, ""
        self.has_otherwise = False
        self.is_policy_stated = False
        # Whether its layout is a tool's or DMN's, in which an empty cell or a bare number has one meaning.
        self.is_formal = region.standard
        # The cells that stand alone in a row, which is then no rule.
        self.lone_cells: list[Position] = []
        # The columns whose use the user stated.
        self.stated: set[int] = set()

    def _column(self, at: int) -> Column:
        heading, region = " ".join(self.sheet.text(self.header, at).split()), self.region
        place = "" if self.sheet.is_unfolded else letter(at)
        return Column(at, heading, region.keys.get(at, ""), place, role=region.roles.get(at))

    @property
    def indexes(self) -> range:
        """Those of all its rules."""
        return range(len(self.rows))

    def texts(self, row: int) -> dict[int, str]:
        """The filled cells of a row of the sheet, by column."""
        return {one.at: text for one in self.columns if (text := self.sheet.text(row, one.at))}

    def take_rows(self, rows: list[int]) -> None:
        self.rows = rows
        for column in self.columns:
            column.cells = [self.sheet.cell(row, column.at) for row in rows]

    def keep(self, indexes: list[int]) -> None:
        """Leaves out all other rules."""
        if not indexes:
            raise self.sheet.error("no_rules", self.header, None, "There are no rules under this header.")
        self.rows = [self.rows[index] for index in indexes]
        for column in self.columns:
            column.cells = [column.cells[index] for index in indexes]
            column.places = column.places and [column.places[index] for index in indexes]

    def row_title(self, row: int) -> str:
        if not isinstance(self.sheet, UnfoldedSheet):
            return f"Row {row}"
        at_row, column = self.sheet.origin(row, self.sheet.anchor)
        return f"Column {letter(column)}" if self.region.shape == "columns" else f"Cell {letter(column)}{at_row}"

    def note(self, text: str) -> None:
        self.notes.append(f"Sheet “{self.sheet.name}”: {text}" if self.sheet.name else text)

    def position(self, column: Column, index: int | None = None) -> Position:
        """Where in the user's sheet a column has its cell for the rule at `index`, or else its heading."""
        return origin_of(self.sheet, *self._place(column, index))

    def positions(self, column: Column, indexes: Iterable[int]) -> Iterable[Position]:
        return (self.position(column, index) for index in indexes)

    def _place(self, column: Column, index: int | None) -> Position:
        if column.places:
            return column.places[index or 0]
        return self.header if index is None else self.rows[index], column.at

    def address(self, column: Column, index: int | None = None) -> str:
        row, at = self.position(column, index)
        return f"{letter(at)}{row}"

    def error(self, code: str, column: Column, index: int | None, message: str, hint: str = "") -> Error:
        return self.sheet.error(code, *self._place(column, index), message, hint)

    def ask(self, kind: str, column: Column | None, text: str, cells: Iterable[Position], choices: list[Choice]) -> str:
        """The id of the user's choice. One `kind` of question is asked once of a column, or of the whole table."""
        key = column.key or column.heading if column else ""
        return self.questionnaire.ask(question(self.region, kind, key, text, cells, choices))

    def ask_name(self, kind: str, column: Column, text: str, cells: Iterable[Position], proposed: str) -> str:
        key = column.key or column.heading
        return self.questionnaire.ask(question(self.region, kind, key, text, cells, [], proposed))

    def in_words(self, rules: Iterable[tuple[int, Mapping[int, str]]]) -> list[str]:
        """The first of some rules, each given by its index and by what to say for some cells, by their `Column.at`."""
        return [self._sentence(index, said) for index, said in islice(rules, RULES_SHOWN)]

    def as_written(self, indexes: Iterable[int]) -> list[str]:
        return self.in_words((index, {}) for index in indexes)

    def _sentence(self, index: int, said: Mapping[int, str]) -> str:
        def side(role: Role) -> str:
            texts = ((one, said.get(one.at, one.cells[index].text)) for one in self.having(role))
            parts = [f"{one.heading or one.name} is {shortened(text)}" for one, text in texts if text not in ("", "-")]
            return " and ".join(parts)

        when, then = side("input"), side("output") or "there is no result"
        return f"If {when}, then {then}." if when else f"In every case, {then}."

    def having(self, *roles: Role | None) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def layout(self) -> TableLayout:
        columns = [
            ColumnLayout(column=letter(one.at), role=one.role, name=one.name, type=one.type)
            for one in self.columns
            if not one.is_added
        ]
        if any(self.questionnaire.is_open(self.region.question_id(kind)) for kind in ("results", "corner")):
            # Sent back as they are, the stand-ins would count as the user's word.
            columns = [ColumnLayout(column=one.column) for one in columns]
        return TableLayout(
            sheet=self.sheet.name,
            header_row=self.header,
            shape=self.region.shape,
            name=self.name,
            hit_policy=self.policy,
            columns=columns,
        )

    def check(self) -> None:
        """Raises where the table cannot be read as planned."""
        sheet, header = self.sheet, self.header
        if not self.having("output"):
            raise sheet.error("no_result", header, None, "No column is a result.", "Choose one.")
        if not self.rows:
            raise sheet.error("no_rules", header, None, "There are no rules under this header.")
        for column in self.having("input", "output"):
            if not column.name:
                raise sheet.error("no_header", header, column.at, "This column has no name.", "Give it a heading.")
            if column.at not in self.stated:
                self._check_guess(column)
        names = [column.name for column in self.having("output")]
        if repeated := [column for column in self.having("output") if names.count(column.name) > 1]:
            raise sheet.error("ambiguous", header, repeated[1].at, "Two results have this heading.", "Rename one.")
        for row in self.rows:
            sheet.check_width(row, max([header, *self.region.groups], key=lambda one: sheet.widths.get(one, 0)))
            if sheet.widths and sheet.widths[row] < self.having("output")[0].at:
                hint = "Was the file cut short, or is a separator missing?"
                raise sheet.error("bad_sheet", row, None, "It ends before its result.", hint)

    def _check_guess(self, column: Column) -> None:
        """For a column whose use the user did not state."""
        sheet, header = self.sheet, self.header
        texts = [cell.text for cell in column.cells if cell.text not in ("", "-")]
        if texts and all(map(keywords.OPERATOR.fullmatch, texts)) and (header, column.at + 1) in sheet.merged:
            message = "This table has operators and values in separate columns, which is not read."
            raise sheet.error("unread_layout", header, column.at, message, "Put both in one cell, as in `>= 18`.")
        if self.region.standard:
            return
        is_drawn = any((header, one.at) in sheet.double_lines for one in self.columns)
        if column.role == "output" and texts and all(map(keywords.TEST.match, texts)) and not is_drawn:
            message = "This column would be a result, but holds conditions."
            hint = "Put the results last, or write Input or Output above each heading."
            raise sheet.error("ambiguous", header, column.at, message, hint)
        if self._starts_another_table(column):
            message = "Another table seems to start here, beside the first."
            raise sheet.error("unread_layout", header, column.at, message, "Put each table on a sheet of its own.")

    def _starts_another_table(self, start: Column) -> bool:
        """Whether the columns on the two sides of an empty one have unlike numbers of rows, or repeat a heading."""
        used = self.having("input", "output")
        sides = [used[: used.index(start)], used[used.index(start) :]]
        if min(map(len, sides)) < 2 or any(column.at == start.at - 1 for column in self.columns):
            return False
        filled = ([at for one in side for at, cell in enumerate(one.cells) if cell.text] for side in sides)
        ends = {max(indexes, default=0) for indexes in filled}
        shared = {one.heading for one in sides[0]} & {one.heading for one in sides[1]}
        # Each side goes from words to figures, as a list of prices does.
        kinds = [[keywords.kind(one.cells[0]) for one in (side[0], side[-1])] for side in sides]
        starts_again = kinds == [["text", "figure"]] * 2 or (sides[1][0].has_tests and not sides[0][-1].has_tests)
        return len(ends) > 1 or bool(shared) or starts_again
