"""What the editor asks of the spreadsheet importer: a pasted block as a table, and the unit in a heading."""

import csv
from io import StringIO

import msgspec
from rest_framework.response import Response

import dmn
from access.refusals import Invalid
from access.rest.views import AuthenticatedRequest
from decisions.editor.api import EditorView
from dmn.formats.sheets import Layout, delimited
from dmn.formats.sheets.foreign.read import read_foreign
from dmn.formats.sheets.grid import Sheet
from dmn.measures import split_heading

_MOST_NOTES = 3


class Block(msgspec.Struct):
    """`merged` has the row and column, from 0, of each further cell of a merged range, and then those of its first."""

    cells: list[list[str]]
    merged: list[tuple[int, int, int, int]] = []
    answers: dict[str, str] = {}


class Heading(msgspec.Struct):
    text: str


class BlockView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Reads cells as an upload of them would be read, and saves nothing. The document waits for open questions."""
        block = self.decode(Block)
        reading = read_foreign([_sheet(block)], Layout(answers=block.answers))
        questions = [*reading.questions, *(one for one in reading.answered if not one.choices)]
        if reading.questions and not reading.errors:
            return Response({"questions": questions})
        model = reading.model()
        if len(model.decisions) != 1:
            raise Invalid("bad_sheet", "The cells hold several tables. Paste one at a time, or upload the file.")
        notes = reading.assumptions[:_MOST_NOTES]
        return Response({"questions": questions, "document": msgspec.Raw(dmn.encode(model)), "notes": notes})


def _sheet(block: Block) -> Sheet:
    text = StringIO()
    csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(block.cells)
    sheet = delimited.read_text(text.getvalue())
    sheet.merged = {(y + 1, x + 1): (top + 1, left + 1) for y, x, top, left in block.merged}
    return sheet


class UnitView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response({"unit": split_heading(self.decode(Heading).text)[1]})
