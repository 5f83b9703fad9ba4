"""Small spreadsheets, and a model with one of everything."""

from io import BytesIO

import openpyxl
from openpyxl.styles import Border, Side

from dmn import document as doc
from dmn.formats import sheets


def saved(book):
    book.save(out := BytesIO())
    return out.getvalue()


def workbook(rows, *, merge=(), double=(), formats=None, more=None):
    """`double` names the cells with a double line on their right, and `more` has further sheets' rows by name."""
    book = openpyxl.Workbook()
    for sheet, content in [
        (book.active, rows),
        *((book.create_sheet(name), one) for name, one in (more or {}).items()),
    ]:
        for row in content:
            sheet.append(row)
    for cells in merge:
        book.active.merge_cells(cells)
    for cell in double:
        book.active[cell].border = Border(right=Side("double"))
    for cell, form in (formats or {}).items():
        book.active[cell].number_format = form
    return saved(book)


def reading(content, layout=None):
    """Text is a CSV file, and bytes are a workbook."""
    data, name = (content.encode(), "a.csv") if isinstance(content, str) else (content, "a.xlsx")
    return sheets.read(data, name, layout)


def table_of(content, layout=None):
    return reading(content, layout).model().decisions[0].logic


def cells_of(content, layout=None):
    return [[*rule.when, *rule.then] for rule in table_of(content, layout).rules]


def shop():
    table = doc.Table(
        id="table",
        hit_policy="COLLECT",
        aggregation="MAX",
        inputs=[
            doc.Input(id="i1", expression="tier", type="string", allowed='"gold","silver","007"'),
            doc.Input(id="i2", expression="amount", label="Order total", type="number"),
            doc.Input(id="i3", expression="day", type="date"),
        ],
        outputs=[doc.Output(id="o1", name="rate", type="number", default="0")],
        rules=[
            doc.Rule(id="R1", when=['"gold"', "> 500", "-"], then=["0.10"], reason="=1+1"),
            doc.Rule(id="R2", when=['"gold","silver"', "[1..2]", '< date("2027-03-31")'], then=["-0.5"], reason="1-2"),
            doc.Rule(id="003", when=['"007"', "1,500", ""], then=["0.12345678901234567890"], reason="Two\r\nlines é"),
            doc.Rule(id="R4", when=["-", "12345678901234567890", "-"], then=["-amount / 1000"], reason="@SUM(A1)"),
        ],
    )
    boxed = doc.Context(id="box", entries=[doc.Entry(name="total", logic=doc.LiteralExpression(id="l2", text="Price"))])
    return doc.Definitions(
        name="Shop",
        facts=[
            doc.Fact(id="f1", name="tier", type="string", allowed='"gold","silver","007"'),
            doc.Fact(id="f2", name="amount", type="number", description="In euros"),
            doc.Fact(id="f3", name="day", type="date", optional=True),
        ],
        decisions=[
            doc.Decision(id="d1", name="Discount", description="What comes off", logic=table),
            doc.Decision(id="d2", name="Price", logic=doc.LiteralExpression(id="l1", text="amount * (1 - Discount)")),
            doc.Decision(id="d3", name="Bill", requires=["d2"], logic=boxed),
        ],
        holds=[doc.Hold(when="amount > 1000", reason="Large", approvals=2)],
        guarantees=[doc.Guarantee(name="Small", when="amount < 1", then="not(held)")],
        cases=[
            doc.Case(name="Gold", facts={"tier": '"gold"', "amount": "600"}, result="{total: 540}", held=False),
            doc.Case(name="Dated", facts={"day": 'date("2027-01-02")', "amount": "1.50", "tier": '"007"'}),
        ],
        kept={"parts": {"d1": "diagram"}},
    )
