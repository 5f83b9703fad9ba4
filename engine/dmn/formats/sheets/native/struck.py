"""Rows of our own sheets that somebody has struck through, which may or may not be meant as deleting them."""

from dmn.formats.sheets.grid import letter
from dmn.formats.sheets.native.import_state import SheetBlock
from dmn.formats.sheets.questions import Choice, Question, Questionnaire

_SHOWN = 3


def drop_struck(block: SheetBlock, questionnaire: Questionnaire) -> None:
    sheet, rows = block.sheet, []
    for row in block.rows if sheet.struck else ():
        filled = [at for at in sheet.rows[row] if at != block.left] or [block.left]
        struck = [at for at in filled if (row, at) in sheet.struck]
        if 2 * len(struck) > len(filled) and row != block.rows[0]:
            rows.append(row)
        elif struck:
            hint = "Delete what no longer counts, or take the line off."
            raise sheet.error(
                "ambiguous", row, struck[0], "It is struck through, but the rest of its row is not.", hint
            )
    if not rows:
        return
    texts = [" | ".join(cell.text for cell in sheet.rows[row].values())[:200] for row in rows[:_SHOWN]]
    question = Question(
        id=f"{sheet.name}/{block.rows[0]}/struck",
        text="Do the rows that are struck through still count?",
        where=sheet.where(rows[0]),
        sheet=sheet.name,
        cells=[f"{letter(block.left)}{row}" for row in rows[:_SHOWN]],
        choices=[Choice(id="leave-out", label="No, remove them"), Choice(id="use", label="Yes, use them", rules=texts)],
    )
    if questionnaire.ask(question) == "leave-out":
        gone = set(rows)
        block.rows = [row for row in block.rows if row not in gone]
