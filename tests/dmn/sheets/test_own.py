import csv
import shutil
import subprocess
from io import BytesIO, StringIO

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

import dmn
from dmn import document as doc
from dmn.formats.sheets import Layout
from dmn.formats.sheets.native.hidden_data import HiddenData
from tests.dmn.sheets.books import cells_of, reading, saved, shop

FORMATS = ["xlsx", "csv"]


def again(model, format):
    return dmn.read(dmn.write(model, format), f"a.{format}")


def opened():
    book = openpyxl.load_workbook(BytesIO(dmn.write(shop(), "xlsx")))
    return book, book["Discount"]


def find(sheet, text):
    return next(cell for row in sheet.iter_rows() for cell in row if cell.value == text)


def csv_rows():
    return list(csv.reader(StringIO(dmn.write(shop(), "csv").decode("utf-8-sig"), newline="")))


def csv_text(rows, **dialect):
    csv.writer(out := StringIO(), **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_comes_back_unchanged(format):
    assert dmn.Model(shop()).problems == []
    assert dmn.encode(again(shop(), format)) == dmn.encode(shop())
    assert again(doc.Definitions(), format) == doc.Definitions()


@pytest.mark.parametrize("format", FORMATS)
def test_every_public_model_comes_back_unchanged(shared_data, format):
    paths = sorted(shared_data.rglob("*.dmn"))
    assert len(paths) > 100
    for path in paths:
        model = dmn.formats.read_path(path)
        assert again(model, format) == model, path.name


def test_the_time_zone_is_in_sight_and_can_be_changed_there():
    model = shop()
    model.zone = "Asia/Tokyo"
    assert again(model, "xlsx") == again(model, "csv") == model
    book = openpyxl.load_workbook(BytesIO(dmn.write(model, "xlsx")))
    find(book["Today and now"], "Asia/Tokyo").value = "Europe/Lisbon"
    assert dmn.read(saved(book), "a.xlsx").zone == "Europe/Lisbon"
    del book["Rulewright data"]
    assert dmn.read(saved(book), "a.xlsx").zone == "Europe/Lisbon"
    book["Today and now"].append(["Europe/Paris"])
    with pytest.raises(dmn.Error, match="only one time zone"):
        dmn.read(saved(book), "a.xlsx")


def priced():
    model = shop()
    model.facts[1].unit, model.facts[1].decimals = "EUR", 2
    model.decisions[0].logic.outputs[0].decimals = 0
    model.decisions[1].unit = "€"
    return model


def basket():
    fields = [
        doc.ItemDefinition(id="kind", name="kind", type="string"),
        doc.ItemDefinition(id="price", name="price", type="number", unit="GBP", decimals=2),
    ]
    table = doc.Table(
        id="table",
        inputs=[doc.Input(id="in", expression="line.kind")],
        outputs=[doc.Output(id="out", name="tax", type="number", unit="GBP")],
        rules=[doc.Rule(id="R1", when=['"toy"'], then=["line.price * 0.2"])],
        each=doc.Each(items="lines", variable="line", combine="SUM"),
    )
    return doc.Definitions(
        types=[doc.ItemDefinition(id="lines type", name="tLines", collection=True, fields=fields)],
        facts=[doc.Fact(id="lines", name="lines", type="tLines")],
        decisions=[doc.Decision(id="tax", name="Tax", logic=table)],
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("make", [priced, basket])
def test_units_and_tables_for_each_item_come_back(make, format):
    assert again(make(), format) == make()


def test_a_unit_is_changed_wherever_it_is_shown():
    def edited(name, old, new):
        book = openpyxl.load_workbook(BytesIO(dmn.write(priced(), "xlsx")))
        find(book[name], old).value = new
        return reading(saved(book)).model()

    assert (
        edited("Discount", "EUR", "£").facts[1].unit == edited("Facts of a call", "EUR", "GBP").facts[1].unit == "GBP"
    )
    assert edited("Discount", "2", None).facts[1].decimals is None
    assert edited("Other decisions", "€", "kg").decisions[1].unit == "kg"
    with pytest.raises(dmn.Error, match=r"cell C\d+: .two. is no count of decimals"):
        edited("Discount", "2", "two")


def test_a_table_for_each_item_is_edited_in_sight():
    book = openpyxl.load_workbook(BytesIO(dmn.write(basket(), "xlsx")))
    sheet = book["Tax"]
    find(sheet, "SUM: Add up the results").value = "list"
    sheet.insert_cols(3)
    sheet.cell(find(sheet, "Column").row, 3, "When")
    sheet.cell(find(sheet, "Rule").row, 3, "Price")
    sheet.cell(find(sheet, "R1").row, 3, "over 5")
    sheet.append([None, "toy", "up to 5", 0])
    model = dmn.Model(reading(saved(book)).model())
    assert (model.definitions.facts, model.definitions.types) == (basket().facts, basket().types)
    assert model.evaluate({"lines": [{"kind": "toy", "price": 10}, {"kind": "toy", "price": 5}]}).result == [2, 0]
    find(sheet, "line in lines").value = "lines"
    with pytest.raises(dmn.Error, match=r"cell B2: .* does not name an item and its list"):
        reading(saved(book)).model()


def members():
    table = doc.Table(
        id="table",
        inputs=[doc.Input(id="in", expression="guest", type="string")],
        outputs=[doc.Output(id="out", name="fee", type="number", unit="EUR")],
        rules=[doc.Rule(id="R1", when=["member"], then=["-"]), doc.Rule(id="R2", when=['"other"'], then=["5"])],
    )
    facts = [doc.Fact(id=name, name=name, type="string") for name in ("guest", "member")]
    return doc.Definitions(facts=facts, decisions=[doc.Decision(id="fee", name="Fee", logic=table)])


def test_typed_text_stays_text_and_a_formula_is_marked():
    book = openpyxl.load_workbook(BytesIO(dmn.write(members(), "xlsx")))
    assert find(book["Fee"], "=member").data_type == "s"
    book["Fee"].append([None, "member", "€4.50"])
    book["Fee"].append([None, "Zone-1", "-"])
    rules = reading(saved(book)).model().decisions[0].logic.rules
    assert [[*rule.when, *rule.then] for rule in rules[2:]] == [['"member"', "4.50"], ['"Zone-1"', "-"]]
    assert rules[:2] == members().decisions[0].logic.rules


def test_a_file_that_does_not_mark_its_formulas_keeps_them_and_takes_typed_text_as_text():
    model = members()
    model.decisions[0].logic.rules = []
    carried = HiddenData(model, shown=["fee"], spellings={"in": {"member": "member"}})
    rows = [
        ["Decision table", "Fee"],
        ["Hit policy", "FIRST"],
        ["Column", "When", "Then"],
        ["Type", "string", "number"],
    ]
    rows += [["Rule", "guest", "fee"], ["R1", "member", "2 * 3"], ["", "guest", "1"], *carried.rows()]
    assert cells_of(csv_text(rows)) == [["member", "2 * 3"], ['"guest"', "1"]]


def test_a_rule_that_is_struck_through_is_asked_about():
    book, sheet = opened()
    for cell in sheet[find(sheet, "R2").row]:
        cell.font = Font(strike=True)
    [question] = reading(saved(book)).questions
    for answer, count in [("use", 4), ("leave-out", 3)]:
        assert len(cells_of(saved(book), Layout(answers={question.id: answer}))) == count
    find(sheet, "> 500").font = Font(strike=True)
    with pytest.raises(dmn.Error, match="cell C10: It is struck through"):
        reading(saved(book)).model()


def test_a_new_row_never_takes_the_id_of_a_deleted_one():
    rows = [row for row in csv_rows() if row[:1] != ["R1"]]
    rows.insert(-1, ["", "silver", "7", "", "1", ""])
    assert reading(csv_text(rows)).model().decisions[0].logic.rules[-1].id not in ("R1", "R2", "R4")


TRAPS = ["", " ", "-", "any", "'", "'=1", "=A1", "TRUE", "true", "1.0", "1", '"a"', "a", "tier", "Rule", "Test cases"]
TRAPS += [
    "Decision table",
    "Rulewright data",
    "_x000D_",
    "<r>a</r>",
    "#N/A",
    "1.2E+11",
    "a;b;c;d;e;f;g;h",
    "x" * 40_000,
]
TEXT = st.sampled_from(TRAPS) | st.text(max_size=6)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(TEXT, min_size=16, max_size=16), st.sampled_from(FORMATS))
def test_any_text_in_any_place_comes_back(texts, format):
    model = shop()
    table, case = model.decisions[0].logic, model.cases[0]
    first, second = table.rules[:2]
    first.id, first.when[0], second.when[0], first.when[1], first.then[0], first.reason, *texts = texts
    table.inputs[0].expression, table.inputs[0].allowed, table.outputs[0].name, model.decisions[0].name, *texts = texts
    model.facts[0].name, model.facts[0].default, model.holds[0].when, case.name, case.facts["tier"], rest = texts
    model.decisions[1].logic.text = rest
    assert again(model, format) == model


def test_no_cell_is_a_formula_a_date_or_a_rounded_number():
    book, sheet = opened()
    assert {cell.data_type for each in book for row in each.iter_rows() for cell in row if cell.value} == {"s"}
    assert find(sheet, "=1+1").number_format == sheet.column_dimensions["C"].number_format == "@"
    cells = {cell for row in csv_rows() for cell in row}
    assert {"'=1+1", "'@SUM(A1)", "'-amount / 1000", "'1-2", "'003", "'12345678901234567890", "-0.5"} <= cells


def test_cells_read_as_an_analyst_would_type_them():
    assert ["R2", "gold, silver", "[1..2]", "< 2027-03-31", "-0.5", "'1-2"] in csv_rows()


def test_what_is_edited_in_sight_wins():
    book, sheet = opened()
    find(sheet, "> 500").value = "10 - 20"
    find(sheet, "COLLECT MAX: Largest match wins").value = "first"
    sheet.delete_rows(find(sheet, "003").row)
    sheet.append([None, "silver", 7, "from 1 May 2027", 0.25, "New"])
    sheet.append([cell.value for cell in sheet[find(sheet, "R2").row]])
    for cell in sheet[find(sheet, "R4").row][1:]:
        cell.value = None
    find(book["Holds for approval"], "2").value = 3
    find(book["Facts of a call"], "yes").value = "no"
    find(book["Other decisions"], "amount * (1 - Discount)").value = "amount"
    book["Test cases"].delete_rows(3)
    model = reading(saved(book)).model()
    table = model.decisions[0].logic
    assert (table.hit_policy, table.aggregation) == ("FIRST", None)
    assert [rule.id for rule in table.rules] == ["R1", "R2", "R3", "R5"]
    assert table.rules[0].when == ['"gold"', "[10..20]", "-"]
    assert table.rules[2] == doc.Rule(
        id="R3", when=['"silver"', "7", '>= date("2027-05-01")'], then=["0.25"], reason="New"
    )
    assert table.rules[3].when == table.rules[1].when
    assert (model.holds[0].approvals, model.facts[2].optional, model.decisions[1].logic.text) == (3, False, "amount")
    assert model.cases == shop().cases[1:]


def test_columns_and_sheets_can_be_added_and_removed():
    book, sheet = opened()
    copy = book.copy_worksheet(sheet)
    copy["B1"] = "Bonus"
    sheet.insert_cols(3)
    sheet.cell(find(sheet, "Rule").row, 3, "Member since (years)")
    sheet.cell(find(sheet, "R1").row, 3, "over 5")
    sheet.delete_cols(5)
    model = reading(saved(book)).model()
    table = model.decisions[0].logic
    assert [column.expression for column in table.inputs] == ["tier", "Member since years", "amount"]
    assert [rule.when[1] for rule in table.rules] == ["> 5", "-", "-", "-"]
    assert (model.facts[-1].name, model.facts[-1].type, model.decisions[-1].name) == (
        "Member since years",
        "number",
        "Bonus",
    )
    assert dmn.Model(model).problems == []


def test_a_fact_out_of_sight_follows_its_column():
    rows = csv_rows()
    next(row for row in rows if row[0] == "Allowed values")[1] += ", bronze"
    rows.append(["", "bronze", "5,5", "", "1", ""])
    model = reading(csv_text([row[:3] + row[4:] for row in rows], delimiter=";")).model()
    assert [fact.name for fact in model.facts] == ["tier", "amount"]
    assert dmn.Model(model).evaluate({"tier": "bronze", "amount": 5.5}, "Discount").result == 1


def test_a_sheet_without_its_data_still_gives_its_rules():
    result = reading(csv_text([row for row in csv_rows() if row[0] != "Rulewright data"]))
    assert "only what is in sight" in result.assumptions[0]
    assert float(dmn.Model(result.model()).evaluate({"tier": "gold", "amount": 600, "day": "2027-01-01"}).result) == 0.1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("> 500", "lots", "Cell C10: .lots. is not a number"),
        ("COLLECT MAX", "BEST", "Cell B3: .* is no hit policy"),
        ("part1:e", "part1:f", "are damaged"),
        ("Decision table", "Table", "tables cannot be found"),
        ("Label,", "R9,", "Row 5: It is no setting"),
    ],
)
def test_a_bad_edit_is_located(old, new, message):
    with pytest.raises(dmn.Error, match=message):
        reading(csv_text(csv_rows()).replace(old, new)).model()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_spreadsheet_program_saves_it_unharmed(tmp_path):
    def convert(target, *names):
        profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
        command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", "out", *names]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    (tmp_path / "a.xlsx").write_bytes(dmn.write(shop(), "xlsx"))
    (tmp_path / "b.csv").write_bytes(dmn.write(shop(), "csv"))
    convert("xlsx", "a.xlsx")
    # Commas and UTF-8 going in; semicolons coming out.
    convert("xlsx", "--infilter=CSV:44,34,76", "b.csv")
    convert("csv:Text - txt - csv (StarCalc):59,34,76", "--infilter=CSV:44,34,76", "b.csv")
    for name in ("a.xlsx", "b.xlsx", "b.csv"):
        assert dmn.formats.read_path(tmp_path / "out" / name) == shop(), name
