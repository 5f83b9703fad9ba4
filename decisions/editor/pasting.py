"""A block of cells that is pasted into an empty table goes through the spreadsheet importer."""

import msgspec
from rest_framework.response import Response

import dmn
from access.refusals import Invalid
from access.rest.views import AuthenticatedRequest
from decisions.editor.api import Document, EditorView
from dmn.formats.sheets import Question, read_block

_MOST_NOTES = 3


class Block(msgspec.Struct):
    """`merged` has the row and column, from 0, of each further cell of a merged range, and then those of its first."""

    cells: list[list[str]]
    merged: list[tuple[int, int, int, int]] = []
    answers: dict[str, str] = {}


class PastedTable(msgspec.Struct, omit_defaults=True):
    questions: list[Question]
    document: Document = msgspec.Raw()
    notes: list[str] = []


class BlockView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Reads cells as an upload of them would be read, and saves nothing. The document waits for open questions."""
        block = self.decode(Block)
        reading = read_block(block.cells, block.merged, block.answers)
        questions = [*reading.questions, *(one for one in reading.answered if not one.choices)]
        if reading.questions and not reading.errors:
            return Response(PastedTable(questions))
        model = reading.model()
        if len(model.decisions) != 1:
            raise Invalid("bad_sheet", "The cells hold several tables. Paste one at a time, or upload the file.")
        return Response(PastedTable(questions, msgspec.Raw(dmn.encode(model)), reading.assumptions[:_MOST_NOTES]))
