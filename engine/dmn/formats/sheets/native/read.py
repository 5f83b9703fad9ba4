"""Our own sheets, back as a model."""

from collections.abc import Mapping

from dmn import document as doc
from dmn.errors import Error
from dmn.formats.inference.infer import infer
from dmn.formats.inference.scan import Scan
from dmn.formats.origin import without_origin
from dmn.formats.sheets.delimited import unguard
from dmn.formats.sheets.grid import Sheet, letter
from dmn.formats.sheets.layout import Reading
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.hidden_data import DATA, HiddenData, take_hidden_data
from dmn.formats.sheets.native.import_state import ImportState, SheetBlock, pair
from dmn.formats.sheets.native.read_lists import read_lists
from dmn.formats.sheets.native.read_tables import TableReader
from dmn.formats.sheets.questions import RULES_SHOWN, Choice, Question, Questionnaire


def is_native(sheets: list[Sheet]) -> bool:
    """Either the data is there, or the rows that head one of our tables."""
    titles = ({blocks.title_in(next(iter(cells.values())).text) for cells in one.rows.values()} for one in sheets)
    return any(DATA in some or {blocks.TABLE, blocks.POLICY, blocks.COLUMN, blocks.RULE} <= some for some in titles)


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
    for sheet in sheets:
        was_csv = not hidden.facts_shown if hidden else bool(sheet.separator)
        if was_csv:
            unguard(sheet)
    state = ImportState(hidden or HiddenData(), notes, has_data=hidden is not None)
    found = [block for sheet in sheets for block in _blocks(sheet, notes)]
    for block in found:
        _drop_struck(block, questionnaire)
    model = state.model
    were_tables = [one for one, table in doc.decision_tables(model) if one.id in state.shown and not table.rules]
    if were_tables and not any(block.title == blocks.TABLE for block in found):
        hint = f"A table starts with a row whose first cell is “{blocks.TABLE}”."
        raise Error("bad_sheet", "The file's tables cannot be found.", hint=hint)
    read_lists([block for block in found if block.title in blocks.LISTINGS], state, were_tables)
    readers = [TableReader(block, state) for block in found if block.title == blocks.TABLE]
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


def _blocks(sheet: Sheet, notes: list[str]) -> list[SheetBlock]:
    found: list[SheetBlock] = []
    for row, cells in sheet.rows.items():
        column, first = next(iter(cells.items()))
        title = blocks.title_in(first.text)
        starts = title == blocks.TABLE or (title in blocks.LISTINGS and len(cells) == 1)
        if starts and (not found or column <= found[-1].left):
            found.append(SheetBlock(sheet, title, column, [row]))
        elif found:
            found[-1].rows.append(row)
    if sheet.rows and not found:
        notes.append(f"Sheet “{sheet.name}” is left out: it has no row that starts with “{blocks.TABLE}”.")
    return found


def _drop_struck(block: SheetBlock, questionnaire: Questionnaire) -> None:
    """Whoever strikes a row through may or may not mean to delete it."""
    sheet, rows = block.sheet, []
    for row in block.rows if sheet.struck else ():
        filled = [at for at in sheet.rows[row] if at != block.left] or [block.left]
        struck = [at for at in filled if (row, at) in sheet.struck]
        if 2 * len(struck) > len(filled) and row != block.rows[0]:
            rows.append(row)
        elif struck:
            message = "It is struck through, but the rest of its row is not."
            hint = "Delete what no longer counts, or take the line off."
            raise sheet.error("ambiguous", row, struck[0], message, hint)
    if not rows:
        return
    texts = [" | ".join(cell.text for cell in sheet.rows[row].values())[:200] for row in rows[:RULES_SHOWN]]
    question = Question(
        id=f"{sheet.name}/{block.rows[0]}/struck",
        text="Do the rows that are struck through still count?",
        where=sheet.where(rows[0]),
        sheet=sheet.name,
        cells=[f"{letter(block.left)}{row}" for row in rows[:RULES_SHOWN]],
        choices=[Choice("leave-out", "No, remove them"), Choice("use", "Yes, use them", texts)],
    )
    if questionnaire.ask(question) == "leave-out":
        gone = set(rows)
        block.rows = [row for row in block.rows if row not in gone]
