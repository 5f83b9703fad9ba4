"""The bare cells of .xlsx, .xls and .ods files."""

import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Border, Font, Side
from openpyxl.utils.datetime import MAC_EPOCH

import dmn
from dmn.formats import sheets
from tests.dmn.sheets.books import cells_of, saved, workbook

FILES = Path(__file__).parent / "files"
RULES = [["tier", "fee"], ["gold", 5]]
# A value, its format, and the text and unit that are read.
VALUES = [
    (0.1 + 0.2, "General", "0.3", ""),
    (1067, "00000", "01067", ""),
    (1234567, "000-0000", "123-4567", ""),
    (0.155, "0%", "15.5%", ""),
    (1234.5, "#,##0.00\\ [$€-407]", "1234.5", "EUR"),
    (-10, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "-10", "$"),
    (7, "[$CHF] 0.00", "7", "CHF"),
    (2.5, '0.0" kg"', "2.5", "kg"),
    (3, '0" seats"', "3", "seats"),
    (500, '"up to "0', "up to 500", ""),
    (18, '0"+"', "18+", ""),
    (1500000, '0.0,,"M"', "1500000", ""),
    (date(2027, 3, 31), "d-mmm-yy", "2027-03-31", ""),
    (date(2027, 3, 31), 'yyyy"年"m"月"d"日"', "2027-03-31", ""),
    (datetime(2027, 3, 31, 9, 30), "m/d/yy h:mm", "2027-03-31T09:30:00", ""),
    (time(9, 30), "h:mm", "09:30:00", ""),
    (timedelta(hours=36), "[h]:mm", "PT129600S", ""),
    ("two  spaces\nand a line", "General", "two  spaces\nand a line", ""),
]


def office():
    """LibreOffice made files/office.xls and files/office.ods from this, with `soffice --convert-to`."""
    book = openpyxl.load_workbook(BytesIO(workbook(RULES)))
    values, looks = book.create_sheet("Values"), book.create_sheet("Looks")
    values.sheet_state = looks.sheet_state = "hidden"
    for row, (value, form, *_) in enumerate(VALUES, 1):
        values.cell(row, 1, value).number_format = form
    for row in [["title"], ["a", "b", "c"], ["x", "x", "x"], ["x", "x", "x"], ["old", "#N/A"]]:
        looks.append(row)
    looks.merge_cells("A1:C1")
    looks.row_dimensions[3].hidden = looks.column_dimensions["C"].hidden = True
    looks["A5"].font = Font(strike=True)
    looks["B2"].border = Border(left=Side("thin"), right=Side("double"), bottom=Side("double"))
    looks["B2"].comment = Comment("Ask finance", "Author")
    looks["A6"] = CellRichText(TextBlock(InlineFont(strike=True), "10"), TextBlock(InlineFont(strike=False), " 12"))
    return saved(book)


@pytest.fixture(params=["xlsx", "xls", "ods"])
def file(request):
    name = f"office.{request.param}"
    return office() if request.param == "xlsx" else (FILES / name).read_bytes(), name


def rewritten(data, change):
    with ZipFile(BytesIO(data)) as old, ZipFile(out := BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return out.getvalue()


def ods(rows):
    spaces = " ".join(f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "table"))
    table = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    with ZipFile(out := BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    return out.getvalue()


def test_every_format_gives_the_same_values(file):
    rows = sheets.read_sheets(*file)[1].rows
    assert [(cells[1].text, cells[1].unit) for cells in rows.values()] == [one[2:] for one in VALUES]
    assert (rows[5][1].decimals, rows[8][1].decimals) == (2, 1)


def test_every_format_gives_the_same_looks(file):
    first, _, sheet = sheets.read_sheets(*file)
    assert (first.hidden, sheet.hidden, sheet.hidden_rows, sheet.hidden_columns) == (False, True, {3}, {3})
    assert sheet.struck == {(5, 1)}
    assert sheet.double_lines == sheet.double_under == {(2, 2)}
    assert (sheet.merged, sheet.text(1, 3), sheet.text(2, 2)) == ({(1, 2): (1, 1), (1, 3): (1, 1)}, "title", "b")
    assert "error #N/A" in sheet.cell(5, 2).fault
    assert "Part of its text is struck" in sheet.cell(6, 1).fault


def test_an_ods_cell_has_its_underlined_part():
    style = '<style name="u" family="text"><text-properties text-underline-style="solid"/></style>'
    cell = '<table:table-cell><p>a, <span style-name="u">b</span></p></table:table-cell>'
    content = ods(f"<automatic-styles>{style}</automatic-styles><table:table-row>{cell}</table:table-row>")
    assert sheets.read_sheets(content, "a.ods")[0].cell(1, 1).underlined == "b"


def test_a_workbook_loads_under_any_of_the_endings(file, tmp_path):
    for ending in ("xlsx", "XLS", "ods"):
        (path := tmp_path / f"a.{ending}").write_bytes(file[0])
        assert dmn.load(path).evaluate({"tier": "gold"}).result == Decimal(5)


def test_damage_gives_an_error_and_no_crash(file):
    data, name = file
    chance, refused = random.Random(1), 0
    for _ in range(20):
        at = chance.randrange(len(data))
        try:
            sheets.read(data[:at] + chance.randbytes(40) + data[at + 40 :], name)
        except dmn.Error:
            refused += 1
    assert refused


def test_strict_open_xml():
    def strict(part):
        part = part.replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
        return part.replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")

    book = openpyxl.Workbook(iso_dates=True)
    for row in [["day", "opens", "fee"], [date(2027, 3, 31), time(9, 30), 5]]:
        book.active.append(row)
    assert cells_of(rewritten(saved(book), strict)) == [['date("2027-03-31")', 'time("09:30:00")', "5"]]


@pytest.mark.parametrize("id", [27, 28, 31, 36, 50, 55, 57, 58, 71, 74, 81])
def test_east_asian_and_thai_date_formats(id):
    data = workbook([["day", "fee"], [46477, 5]], formats={"A2": "0.00"})
    data = rewritten(data, lambda part: part.replace(b'numFmtId="2"', b'numFmtId="%d"' % id))
    assert cells_of(data) == [['date("2027-03-31")', "5"]]


def test_days_may_be_counted_from_1904():
    book = openpyxl.Workbook()
    book.epoch, book.active["A1"] = MAC_EPOCH, date(2027, 3, 31)
    assert sheets.read_sheets(saved(book), "a.xlsx")[0].text(1, 1) == "2027-03-31"


def test_a_number_too_large_for_its_date_format_is_named():
    with pytest.raises(dmn.Error, match="cell B2: It is formatted as a date"):
        cells_of(workbook([RULES[0], ["gold", 1e12]], formats={"B2": "d-mmm-yy"}))


def test_a_value_under_a_merged_range_is_not_read():
    book = openpyxl.load_workbook(BytesIO(workbook([["a", "unseen"], [None, "unseen"]])))
    book.active.merged_cells.add("A1:B1")
    book.active.merged_cells.add("A2:B2")
    assert [
        cell.text for row in sheets.read_sheets(saved(book), "a.xlsx")[0].rows.values() for cell in row.values()
    ] == [
        "a",
        "a",
    ]


def test_repeated_cells_cost_only_what_they_hold():
    row = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell {} {}/></table:table-row>'
    wide, value = 'table:number-columns-repeated="16000"', 'office:value-type="float" office:value="1"'
    assert sheets.read_sheets(ods(row.format(wide, "")), "a.ods")[0].rows == {}
    with pytest.raises(dmn.Error, match="at most 2,000,000 cells"):
        sheets.read_sheets(ods(row.format(wide, value)), "a.ods")


def test_entities_are_refused():
    def declared(part):
        part = part.replace(b"<worksheet ", b'<!DOCTYPE worksheet [<!ENTITY e "gold">]><worksheet ')
        return part.replace(b"<v>5</v>", b"<v>5&e;</v>")

    with pytest.raises(dmn.Error, match="damaged"):
        sheets.read(rewritten(workbook(RULES), declared), "a.xlsx")
