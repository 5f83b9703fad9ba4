"""Workbooks that are drawn as text, and what they answer."""

import re
import textwrap

import openpyxl
from openpyxl.styles import Border, Font, Side

import dmn
from dmn.formats.sheets import Layout
from tests.dmn.sheets.books import reading, saved


def drawn(text=None, *, hidden=(), struck=(), **sheets):
    """`|` parts cells, and `‖` is a double line, as is a row of `=`. `<` and `^` merge with the cell they point at.

    `hidden` has the numbers of rows and the letters of columns, and `struck` has cells. Both are of the first sheet.
    """
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, picture in (({"Sheet1": text} if text else {}) | sheets).items():
        _draw(book.create_sheet(name), textwrap.dedent(picture).strip("\n").split("\n"))
    first = book.worksheets[0]
    for line in hidden:
        (first.row_dimensions if isinstance(line, int) else first.column_dimensions)[line].hidden = True
    for cell in struck:
        first[cell].font = Font(strike=True)
    return saved(book)


def _draw(sheet, lines):
    row, firsts, lasts, sides = 0, {}, {}, {}
    for line in lines:
        if line.strip().startswith("==="):
            for place in [place for place in firsts if place[0] == row]:
                sides.setdefault(place, {})["bottom"] = Side("double")
            continue
        row += 1
        parts = re.split("([|‖])", line + "|")
        for column, (text, edge) in enumerate(zip(map(str.strip, parts[::2]), parts[1::2], strict=False), 1):
            first = (
                firsts[{"<": (row, column - 1), "^": (row - 1, column)}[text]] if text in ("<", "^") else (row, column)
            )
            firsts[row, column], lasts[first] = first, (row, column)
            if first == (row, column) and text:
                is_number = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text)
                sheet.cell(row, column, float(text) if is_number else text).data_type = "n" if is_number else "s"
            if edge == "‖":
                sides.setdefault((row, column), {})["right"] = Side("double")
    for first, last in lasts.items():
        if first != last:
            sheet.merge_cells(None, *first, *last)
    for place, found in sides.items():
        sheet.cell(*place).border = Border(**found)


def answered(content, *choices, tables=(), **names):
    """The reading once each question in turn has got its choice. `names` go by the last but one part of their id."""
    answers = {}
    for choice in choices:
        answers[reading(content, Layout(tables=list(tables), answers=answers)).questions[0].id] = choice
    for question in reading(content, Layout(tables=list(tables), answers=answers)).answered:
        if not question.choices and (key := question.id.split("/")[-2].replace(" ", "_")) in names:
            answers[question.id] = names[key]
    return reading(content, Layout(tables=list(tables), answers=answers))


def rules_of(content, *choices, **more):
    """The first table as text: its hit policy and columns, and then its rules."""
    model = answered(content, *choices, **more).model()
    assert [str(problem) for problem in dmn.Model(model).problems] == []
    table = model.decisions[0].logic
    head = ([column.expression for column in table.inputs], [column.name for column in table.outputs])
    lines = [head, *((rule.when, rule.then) for rule in table.rules)]
    return [f"{' | '.join(when)} -> {' | '.join(then)}".replace('"', "").strip() for when, then in lines]


def choices_of(content):
    return [[choice.id for choice in question.choices] for question in reading(content).questions]
