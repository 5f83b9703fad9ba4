"""The choices that were made for one upload of a sheet, fitted to its next upload.

Rows and columns move between uploads, so each table and each column is known again by its words. A choice whose table
or column is no longer there is dropped, and the sheet is then read, or asked about, as a new one.
"""

from collections import Counter
from itertools import islice

import msgspec
from msgspec.structs import replace

from dmn.formats.sheets.grid import Sheet, grouped, letter, normalize_heading
from dmn.formats.sheets.layout import ColumnLayout, Layout, Reading, TableLayout, policy_named
from dmn.formats.sheets.native.read import is_native
from dmn.formats.sheets.reader import interpret

# How far down a table is looked for when the import does not find it by itself.
_ROWS_SEARCHED = 2_000
_LANDMARKS = 20


class SavedTable(msgspec.Struct, omit_defaults=True):
    """A table as it was. `stated` is None for one that was left out.

    `headings` are by their columns' letters. Each group of `landmarks` holds words of the sheet that tell this table
    from others: its headings or, in a crosstab, those of one side.
    """

    sheet: str
    headings: dict[str, str]
    landmarks: list[list[str]]
    own_policy: str = ""
    stated: TableLayout | None = None


class SavedChoices(msgspec.Struct, omit_defaults=True):
    tables: list[SavedTable] = []
    answers: dict[str, str] = {}
    # Whether anything was chosen beside the answers.
    stated: bool = False


def remember(reading: Reading, layout: Layout) -> SavedChoices:
    """`reading` is what came of `layout`, with no errors."""
    asked = {question.id for question in reading.answered}
    answers = {id: answer for id, answer in layout.answers.items() if id in asked and answer.strip()}
    if not layout.tables:
        tables = _known(reading) if answers else []
        return SavedChoices([replace(table, stated=TableLayout()) for table in tables], answers)
    read = [replace(table, stated=stated) for table, stated in zip(_known(reading), layout.tables, strict=False)]
    found = _known(interpret(reading.sheets, Layout(answers=answers)))
    places = [(table.sheet, table.headings) for table in read]
    others = [table for table in found if (table.sheet, table.headings) not in places]
    return SavedChoices([*read, *others], answers, stated=True)


def recall(choices: SavedChoices, sheets: list[Sheet], given: Layout) -> tuple[Layout, Reading]:
    """The given layout with the remembered choices that still fit, and what comes of it. What is given counts first."""
    if is_native(sheets):
        return given, interpret(sheets, given)
    names = _names_now(choices, sheets)
    answers = _answers_now(choices, names)
    layout = replace(given, answers=answers | given.answers)
    reading = interpret(sheets, layout)
    if choices.stated and not given.tables and names:
        layout.tables = _tables_now(choices, names, reading, layout.answers)
        reading = interpret(sheets, layout) if layout.tables else reading
    # An answer that is no longer among its question's choices is asked for again.
    if stale := {question.id for question in reading.questions} & answers.keys() - given.answers.keys():
        layout.answers = {id: answer for id, answer in layout.answers.items() if id not in stale}
        reading = interpret(sheets, layout)
    return layout, reading


def _answers_now(choices: SavedChoices, names: dict[str, str]) -> dict[str, str]:
    """A question's id starts with its sheet's name, if the sheet has one."""
    olds = sorted({table.sheet for table in choices.tables}, key=len, reverse=True)
    answers = {}
    for id, answer in choices.answers.items():
        old = next((name for name in olds if not name or id.startswith(f"{name}/")), None)
        if old in names:
            answers["/".join(filter(None, (names[old], id[len(old) + 1 :] if old else id)))] = answer
    return answers


def _known(reading: Reading) -> list[SavedTable]:
    by_name = {sheet.name: sheet for sheet in reading.sheets}
    words = {name: _words(by_name[name]) for name in {table.sheet for table in reading.tables}}
    known = []
    for table, grid in zip(reading.tables, reading.grids, strict=True):
        header = table.header_row or 0
        headings = _headings(grid, header, {column.column for column in table.columns})
        top = grid.rows.get(header, {})
        groups = [[normalize_heading(cell.text) for at, cell in top.items() if letter(at) in headings]]
        if table.shape == "crosstab":
            tested = {column.column for column in table.columns if column.role == "input"}
            body = [cells for row, cells in grid.rows.items() if row > header]
            places = [at for at in top if letter(at) in tested]
            groups = [[normalize_heading(cells[at].text) for cells in body if at in cells] for at in places]
        landmarks = [[text for text in dict.fromkeys(group) if text in words[table.sheet]] for group in groups]
        landmarks = [group[:_LANDMARKS] for group in landmarks if group]
        known.append(SavedTable(table.sheet, headings, landmarks, _own_policy(grid, header)))
    return known


def _words(sheet: Sheet) -> set[str]:
    texts = {cell.text for cells in islice(sheet.rows.values(), _ROWS_SEARCHED) for cell in cells.values()}
    return set(map(normalize_heading, texts))


def _headings(grid: Sheet, header: int, letters: set[str] | None = None) -> dict[str, str]:
    """Each is numbered among those of the same words, which tells them apart."""
    texts = {letter(at): normalize_heading(cell.text) for at, cell in grid.rows.get(header, {}).items()}
    seen: Counter[str] = Counter()
    headings = {}
    for at in sorted(texts if letters is None else letters, key=lambda at: (len(at), at)):
        seen[text := texts.get(at, "")] += 1
        headings[at] = f"{seen[text]} {text}"
    return headings


def _own_policy(grid: Sheet, header: int) -> str:
    """The hit policies that the sheet itself names at the top of a table."""
    texts = (cell.text for row in range(header - 3, header + 1) for cell in grid.rows.get(row, {}).values())
    return " ".join(sorted({*map(policy_named, texts)} - {""}))


def _names_now(choices: SavedChoices, sheets: list[Sheet]) -> dict[str, str]:
    """The name that each remembered sheet has in this file, if its tables are still there. It may have been renamed."""
    tables = grouped((table.sheet, table) for table in choices.tables)
    words = {sheet.name: _words(sheet) for sheet in sheets if sheet.rows} if tables else {}
    names: dict[str, str] = {}
    for old, known in tables.items():
        unclaimed = [name for name in words if name not in tables and name not in names.values()]
        candidates = [old] if old in words else unclaimed
        wanted = [table for table in known if table.stated] or known
        fitting = [name for name in candidates if any(_is_among(table, words[name]) for table in wanted)]
        if len(fitting) == 1:
            names[old] = fitting[0]
    return names


def _is_among(table: SavedTable, words: set[str]) -> bool:
    return all(2 * sum(text in words for text in group) > len(group) for group in table.landmarks)


def _similarity(old: dict[str, str], new: dict[str, str]) -> float:
    return len({*old.values()} & {*new.values()}) / max(len(old), 1)


def _tables_now(
    choices: SavedChoices, names: dict[str, str], found: Reading, answers: dict[str, str]
) -> list[TableLayout]:
    """The tables that were read before, with their choices, and then those that are new."""
    counts = Counter(table.sheet for table in found.tables)
    # A table has its headings only once it is unfolded, which the import may not do by itself.
    shapes = {
        names[old.sheet]: old.stated.shape
        for old in choices.tables
        if old.sheet in names and old.stated and old.stated.shape not in (None, "rows") and counts[names[old.sheet]] < 2
    }
    if shapes:
        shaped = [TableLayout(sheet=name, shape=shape) for name, shape in shapes.items()]
        others = [_bare(table) for table in found.tables if table.sheet not in shapes]
        found = interpret(found.sheets, Layout(tables=[*shaped, *others], answers=answers))
    by_name = {sheet.name: sheet for sheet in found.sheets}
    free = dict(enumerate(zip(_known(found), found.tables, strict=True)))
    tables, searched = [], set()
    for old in (table for table in choices.tables if table.sheet in names):
        sheet = by_name[names[old.sheet]]
        near = {at: new for at, (new, _) in free.items() if new.sheet == sheet.name}
        likes = [(_similarity(old.headings, new.headings), -at) for at, new in near.items()]
        similarity, at = max(likes, default=(0, 0))
        if similarity > 0.5 or (likes and old.stated and sheet.name in shapes):
            new, table = free.pop(-at)
            header = table.header_row
        elif old.stated and (header := _header_like(old, sheet)):
            new = SavedTable(sheet.name, _headings(sheet, header), [], _own_policy(sheet, header))
            searched.add(sheet.name)
        else:
            continue
        if old.stated:
            tables.append(replace(_fitted(old.stated, old, new), sheet=sheet.name, header_row=header))
    # What else is found where a header had to be stated is that table, misread.
    closed = searched | {old.sheet for old in choices.tables} - {old.sheet for old in choices.tables if old.stated}
    new_tables = [table for _, table in free.values() if table.sheet not in closed]
    return tables and [*tables, *map(_bare, new_tables)]


def _header_like(old: SavedTable, sheet: Sheet) -> int | None:
    rows = ((_similarity(old.headings, _headings(sheet, row)), -row) for row in islice(sheet.rows, _ROWS_SEARCHED))
    similarity, row = max(rows, default=(0, 0))
    return -row if similarity > 0.5 else None


def _fitted(stated: TableLayout, old: SavedTable, new: SavedTable) -> TableLayout:
    letters = {heading: at for at, heading in new.headings.items()}
    columns = [
        replace(column, column=letters[heading])
        for column in stated.columns
        if (heading := old.headings.get(column.column.upper(), "")) in letters
    ]
    # A sheet that names another hit policy than it did has the later word.
    return replace(stated, columns=columns, hit_policy=stated.hit_policy if new.own_policy == old.own_policy else "")


def _bare(table: TableLayout) -> TableLayout:
    """Only where the table lies."""
    columns = [ColumnLayout(column=one.column) for one in table.columns]
    return TableLayout(sheet=table.sheet, header_row=table.header_row, columns=columns)
