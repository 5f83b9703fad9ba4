"""What the editor asks of the spreadsheet importer: a pasted block as a table, and the unit in a heading."""

import msgspec
from rest_framework.response import Response

import dmn
from access.refusals import Invalid
from access.rest.views import AuthenticatedRequest
from decisions.editor.api import EditorView
from dmn.formats.sheets import read_block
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
        reading = read_block(block.cells, block.merged, block.answers)
        questions = [*reading.questions, *(one for one in reading.answered if not one.choices)]
        if reading.questions and not reading.errors:
            return Response({"questions": questions})
        model = reading.model()
        if len(model.decisions) != 1:
            raise Invalid("bad_sheet", "The cells hold several tables. Paste one at a time, or upload the file.")
        notes = reading.assumptions[:_MOST_NOTES]
        return Response({"questions": questions, "document": msgspec.Raw(dmn.encode(model)), "notes": notes})


class UnitView(EditorView):
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response({"unit": split_heading(self.decode(Heading).text)[1]})
