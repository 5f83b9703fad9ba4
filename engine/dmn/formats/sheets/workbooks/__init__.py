"""Reads the cells of a workbook: .xlsx, .xls or .ods. Its content tells which, since people rename files."""

from dmn.errors import Error
from dmn.formats.sheets.grid import Sheet
from dmn.formats.sheets.workbooks import ods, xls, xlsx
from dmn.formats.sheets.workbooks.archive import Archive


def read_sheets(data: bytes) -> list[Sheet]:
    try:
        if data.startswith(xls.SIGNATURE):
            return xls.read_sheets(data)
        archive = Archive(data)
        return ods.read_sheets(archive) if ods.CONTENT in archive else xlsx.read_sheets(archive)
    except Error:
        raise
    except Exception as error:  # a damaged file raises anything, from zipfile, zlib, lxml or xlrd
        hint = "Open it in a spreadsheet program, and save it as .xlsx, with no password."
        message = "This is no .xlsx workbook and no .ods one, or it is damaged."
        if data.startswith(xls.SIGNATURE):  # a password puts an .xlsx file into the old container
            message = "This workbook has a password, or it is an old .xls workbook that is damaged."
        raise Error("bad_sheet", message, hint=hint) from error
