"""Our own sheets, back as a model."""

from collections.abc import Iterator, Mapping

from dmn import document as doc
from dmn.errors import Error
from dmn.formats.inference.infer import infer
from dmn.formats.inference.scan import Scan
from dmn.formats.origin import without_origin
from dmn.formats.sheets.delimited import unguard
from dmn.formats.sheets.grid import Sheet, normalize_heading
from dmn.formats.sheets.layout import Reading
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.hidden_data import DATA, HiddenData, take_hidden_data
from dmn.formats.sheets.native.import_state import ImportState, SheetBlock, pair
from dmn.formats.sheets.native.read_lists import read_lists
from dmn.formats.sheets.native.read_tables import TableReader
from dmn.formats.sheets.native.struck import drop_struck
from dmn.formats.sheets.questions import Questionnaire


def is_native(sheets: list[Sheet]) -> bool:
    """Either the data is there, or the rows that head one of our tables."""
    marks = {
        normalize_heading(blocks.TABLE),
        normalize_heading(blocks.POLICY),
        normalize_heading(blocks.COLUMN),
        normalize_heading(blocks.RULE),
    }
    for sheet in sheets:
        firsts = {normalize_heading(next(iter(cells.values())).text) for cells in sheet.rows.values()}
        if normalize_heading(DATA) in firsts or marks <= firsts:
            return True
    return False


def read_native(sheets: list[Sheet], answers: Mapping[str, str]) -> Reading:
    reading, questionnaire = Reading(sheets, own=True), Questionnaire(answers)
    try:
        reading.definitions, reading.origin = without_origin(_read(sheets, reading.assumptions, questionnaire))
    except Error as error:
        reading.errors.append(error)
    reading.questions, reading.answered = questionnaire.having(answer=False), questionnaire.having(answer=True)
    if reading.questions:
        reading.definitions, reading.errors = None, questionnaire.errors
    return reading


def _read(sheets: list[Sheet], notes: list[str], questionnaire: Questionnaire) -> doc.Definitions:
    hidden = take_hidden_data(sheets)
    if hidden is None:
        notes.append(f"The file has lost its “{DATA}”, so only what is in sight is read.")
    elif not hidden.facts_shown:
        for sheet in sheets:
            unguard(sheet)
    state = ImportState(hidden or HiddenData(), notes, has_data=hidden is not None)
    found = [block for sheet in sheets for block in _blocks(sheet, notes, guarded=hidden is None)]
    for block in found:
        drop_struck(block, questionnaire)
    model = state.model
    were_tables = [one for one, table in doc.decision_tables(model) if one.id in state.shown and not table.rules]
    if were_tables and not any(block.title == normalize_heading(blocks.TABLE) for block in found):
        hint = f"A table starts with a row whose first cell is “{blocks.TABLE}”."
        raise Error("bad_sheet", "The file's tables cannot be found.", hint=hint)
    read_lists([block for block in found if block.title in blocks.LISTINGS], state, were_tables)
    readers = [TableReader(block, state) for block in found if block.title == normalize_heading(blocks.TABLE)]
    partners = pair(readers, were_tables, [TableReader.is_named_like, TableReader.is_headed_like])
    for reader, old in zip(readers, partners, strict=True):
        reader.declare(old)
    state.remove([old for old in were_tables if not any(old is partner for partner in partners)])
    for reader in readers:
        reader.read_columns()
    for reader in readers:
        reader.read_rules()
    if not state.hidden.facts_shown:
        _drop_unused_facts(state)
    if hidden is None:
        infer(model, settled=[fact.id for fact in model.facts])
    return model


def _drop_unused_facts(state: ImportState) -> None:
    """A fact out of sight goes with its last column, or callers would still have to send it."""
    model = state.model
    lost = state.were_tested - {column.expression for _, table in doc.decision_tables(model) for column in table.inputs}
    if lost:
        names = blocks.names_in(model)
        used = {name for one in model.decisions for name in Scan(model, names, one.logic).maybe}
        texts = [hold.when for hold in model.holds] + [f"{one.when} {one.then}" for one in model.guarantees]
        unused = {name for name in lost - used if not any(name in text for text in texts)}
        state.remove([fact for fact in model.facts if fact.name in unused])


def _blocks(sheet: Sheet, notes: list[str], *, guarded: bool) -> Iterator[SheetBlock]:
    if guarded and sheet.separator:
        unguard(sheet)
    current = None
    for row, cells in sheet.rows.items():
        column, first = next(iter(cells.items()))
        starts = normalize_heading(first.text) == normalize_heading(blocks.TABLE) or (
            normalize_heading(first.text) in blocks.LISTINGS and len(cells) == 1
        )
        if starts and (current is None or column <= current.left):
            if current:
                yield current
            current = SheetBlock(sheet, normalize_heading(first.text), column, [row])
        elif current:
            current.rows.append(row)
    if current:
        yield current
    elif sheet.rows:
        notes.append(f"Sheet “{sheet.name}” is left out: it has no row that starts with “{blocks.TABLE}”.")
