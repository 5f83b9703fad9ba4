"""Spreadsheets. `native` writes a model as sheets and reads those back; `foreign` makes sense of anyone else's.

Without the extra `spreadsheets`, importing this package raises `dmn.MissingExtra`.
"""

from dmn.errors import require_extra

try:
    from dmn.formats import is_sheet
    from dmn.formats.sheets.delimited import read_text, unguard
    from dmn.formats.sheets.grid import Cell, Position, Sheet, letter, normalize_heading
    from dmn.formats.sheets.layout import POLICIES, TYPES, ColumnLayout, Layout, Reading, TableLayout, decode_layout
    from dmn.formats.sheets.questions import Choice, Question, Questionnaire, Unanswered
    from dmn.formats.sheets.reader import interpret, read, read_block, read_sheets
    from dmn.formats.sheets.saved_choices import SavedChoices, recall, remember
    from dmn.limits import MAX_SHEET_BYTES
except ImportError:
    require_extra("spreadsheets")
    raise

__all__ = [
    "MAX_SHEET_BYTES",
    "POLICIES",
    "TYPES",
    "Cell",
    "Choice",
    "ColumnLayout",
    "Layout",
    "Position",
    "Question",
    "Questionnaire",
    "Reading",
    "SavedChoices",
    "Sheet",
    "TableLayout",
    "Unanswered",
    "decode_layout",
    "interpret",
    "is_sheet",
    "letter",
    "normalize_heading",
    "read",
    "read_block",
    "read_sheets",
    "read_text",
    "recall",
    "remember",
    "unguard",
]
