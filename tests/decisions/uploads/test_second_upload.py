"""A sheet of the analyst's own making, uploaded again."""

from io import BytesIO

import openpyxl
import pytest

import dmn
from decisions.uploads.models import UploadedSheet
from dmn.document import Decision, Each, Fact, Input, ItemDefinition, LiteralExpression, Rule
from dmn.rename import rename
from tests.decisions.uploads.uploading import draft, edit, put, submit, table, upload
from tests.dmn.sheets.books import saved, workbook

SHEET = b"zone,weight,carrier,fee\nEU,<= 2,Post,4\nEU,> 2,Van,9\nUS,> 0,Air,20\n"
CHOICES = {"hit_policy": "FIRST", "name": "Shipping", "columns": [{"column": "C", "role": "output", "name": "by"}]}
MATRIX = [["Tier", "UK", "EU", "US"], ["Gold", 0.1, 0.12, 0.15], ["Silver", 0.05, 0.08, 0.1], ["Bronze", 0, 0.01, 0.02]]


@pytest.fixture
def client(api, cast):
    return api(cast.author)


def result(**facts):
    return dmn.to_json(dmn.Model(draft()).evaluate(facts).result)


def as_grid(refusal):
    [question] = refusal.json()["questions"]
    return {question["id"]: "crosstab"}


def test_choices_follow_their_columns_and_rows_to_new_places(client):
    put(client, SHEET, tables=[CHOICES])
    reply = put(client, b"Fees for 2028\n\nspeed,zone,weight,carrier,fee\nslow,EU,<= 2,Post,5\nslow,US,> 0,Ship,9\n")
    assert "choices of the last upload" in reply.json()["assumptions"][0]
    assert (table().hit_policy, draft().decisions[0].name) == ("FIRST", "Shipping")
    assert result(speed="slow", zone="EU", weight=1) == {"by": "Post", "fee": 5}


def test_a_grid_stays_one_when_it_no_longer_looks_like_one(client):
    put(client, b"Tier,UK,EU\nGold,1,2\nSilver,3,4", answers={"shape": "crosstab"})
    put(client, b"Tier,UK,EU\nGold,1,5%\nSilver,0,6%")
    assert result(Tier="Gold", Column="UK") == 1


def test_an_answer_about_hidden_rules_holds_only_for_those(client):
    def hiding(fee, *rows):
        book = openpyxl.load_workbook(BytesIO(workbook([["code", "fee"], ["A", fee], ["B", 2], ["C", 3]])))
        for row in rows:
            book.active.row_dimensions[row].hidden = True
        return saved(book)

    [question] = put(client, hiding(1, 3), "a.xlsx").json()["questions"]
    put(client, hiding(1, 3), "a.xlsx", answers={question["id"]: "leave-out"})
    put(client, hiding(5, 3), "a.xlsx")
    assert [rule.then for rule in table().rules] == [["5"], ["3"]]
    assert put(client, hiding(5, 2, 3), "a.xlsx").json()["code"] == "question"


def test_choices_are_not_applied_to_another_table_or_another_column(client):
    put(client, SHEET, tables=[CHOICES])
    put(client, b"zone,weight,size,fee\nEU,<= 2,big,4\nUS,> 2,small,9\n")
    assert result(zone="EU", weight=1, size="big") == 4
    put(client, b"age,city,job,rate\n< 20,Rome,none,4\n>= 20,Rome,cook,5\n")
    assert (table().hit_policy, [column.name for column in table().outputs]) == ("UNIQUE", ["rate"])


def test_a_hit_policy_that_the_sheet_names_later_beats_the_remembered_one(client):
    put(client, SHEET, tables=[CHOICES])
    put(client, b"Hit policy,COLLECT\n" + SHEET)
    assert (table().hit_policy, len(table().outputs)) == ("COLLECT", 2)


def test_a_sheet_that_was_left_out_stays_out_and_a_new_one_is_read(client):
    def rows(name):
        return [["zone", name], ["EU", 1], ["US", 2]]

    put(client, workbook(rows("fee"), more={"Old": rows("cost")}), "a.xlsx", tables=[{"sheet": "Sheet"}])
    put(client, workbook(rows("fee"), more={"Old": [["a", "b"], [1, 2]], "Days": rows("days")}), "a.xlsx")
    assert [decision.logic.outputs[0].name for decision in draft().decisions] == ["fee", "days"]


def test_an_answer_is_remembered_for_the_same_grid_under_any_sheet_name_and_for_no_other(client):
    refused = put(client, workbook(MATRIX), "a.xlsx")
    assert (refused.status_code, refused.json()["code"]) == (422, "question")
    assert put(client, workbook(MATRIX), "a.xlsx", answers=as_grid(refused)).status_code == 201
    later = [*MATRIX, ["Iron", 0, 0, 0.01]]
    assert put(client, workbook([], more={"2028": later}), "a.xlsx").status_code == 200
    assert len(table().rules) == 12
    other = [MATRIX[0], *([name, *row[1:]] for name, row in zip(["Toys", "Food", "Books"], MATRIX[1:], strict=True))]
    assert put(client, workbook([], more={"2028": other}), "a.xlsx").status_code == 422


def test_a_stated_shape_and_a_stated_header_are_found_again(client):
    grid = b"Speed,Letter,Parcel\nslow,Post,Van\nfast,Bike,%s\n"
    put(client, grid % b"Air", tables=[{"shape": "crosstab", "columns": [{"column": "B", "name": "Size"}]}])
    put(client, b"Carriers in 2028\n\n" + grid % b"Drone")
    assert result(Speed="fast", Size="Parcel") == "Drone"
    put(client, b"Made,2027,by us\namount,fee,Note\n< 10,1,\n", tables=[{"header_row": 2}])
    put(client, b"Made,2028,by them\nSeen,2029,by all\namount,fee,Note\n< 10,2,\n")
    assert result(amount=5) == 2


def test_a_remembered_type_that_no_longer_fits_is_named(client):
    put(client, b"code,fee\n1,4\n2,9\n", tables=[{"columns": [{"column": "A", "type": "integer"}]}])
    detail = put(client, b"code,fee\nAB,4\nCD,9\n").json()["detail"]
    assert ("Cell A2" in detail, "choices of the last upload" in detail) == (True, True)


def test_the_page_and_the_api_share_what_is_remembered(client, browse, cast):
    put(client, SHEET)
    browser = browse(cast.author)
    submit(browser, submit(browser, upload(browser, SHEET), **{"1-C-role": "output"}), save="")
    put(client, SHEET.replace(b",4", b",5"))
    assert result(zone="EU", weight=1) == {"carrier": "Post", "fee": 5}
    page = upload(browser, SHEET)
    assert page.context["comparison"].summary == "1 rule changed"
    submit(browser, submit(browser, page, forget=""), save="")
    assert result(zone="EU", weight=1, carrier="Post") == 4


@pytest.mark.parametrize("is_remembered", [True, False])
def test_units_descriptions_and_rule_ids_stay(client, cast, is_remembered):
    def describe(model, table):
        model.facts[1].unit, model.facts[1].description, table.outputs[0].unit = "kg", "With its box", "EUR"

    put(client, b"zone,weight,fee\nEU,<= 2,4\nEU,> 2,9\nUS,> 0,20\n")
    edit(cast.editor, describe)
    if not is_remembered:
        UploadedSheet.objects.all().delete()
    put(client, b"zone,weight,fee\nCH,> 0,7\nEU,<= 2,5\nEU,> 2,10\nUS,> 0,21\n")
    assert [(rule.id, *rule.then) for rule in table().rules][1:] == [("R1", "5"), ("R2", "10"), ("R3", "21")]
    assert len({rule.id for rule in table().rules}) == 4
    assert (draft().facts[1].unit, draft().facts[1].description, table().outputs[0].unit) == (
        "kg",
        "With its box",
        "EUR",
    )


def test_ids_that_the_sheet_states_are_the_sheets(client):
    put(client, b"Rule,zone,fee\n1,EU,4\n2,US,20\n")
    put(client, b"Rule,zone,fee\n1,CH,7\n2,EU,4\n3,US,20\n")
    assert [(rule.id, *rule.then) for rule in table().rules] == [("R1", "7"), ("R2", "4"), ("R3", "20")]


def test_what_the_editor_added_around_the_rules_stays(client, cast):
    def extend(model, table):
        table.hit_policy, table.rules[0].reason = "FIRST", "A small parcel"
        model.facts.append(Fact(id="count", name="count", type="number"))
        formula = LiteralExpression(id="formula", text=f"{model.decisions[0].name} * count")
        model.decisions.append(Decision(id="total", name="Total", logic=formula))
        return rename(model, model.facts[1].id, "mass")

    put(client, SHEET)
    edit(cast.editor, extend)
    assert "What was set here" in put(client, SHEET.replace(b",4", b",5")).json()["assumptions"][-1]
    assert result(zone="EU", mass=1, carrier="Post", count=3) == 15
    assert (table().hit_policy, table().rules[0].reason) == ("FIRST", "A small parcel")


@pytest.mark.parametrize(
    ("answer", "fees", "facts"), [("keep", ["5", "9", "21", "7"], 4), ("undo", ["5", "9", "20"], 3)]
)
def test_rules_that_were_edited_here_are_asked_about(client, cast, answer, fees, facts):
    def change(model, table):
        table.rules[2].then = ["21"]
        table.rules.append(Rule(id="mine", when=['"CH"', "-", "-"], then=["7"]))
        model.facts.append(Fact(id="speed", name="speed", type="string"))
        table.inputs.append(Input(id="by speed", expression="speed"))
        for rule in table.rules:
            rule.when.append('"slow"')

    put(client, SHEET)
    edit(cast.editor, change)
    refused = put(client, SHEET.replace(b",4", b",5"))
    [question] = refused.json()["questions"]
    put(client, SHEET.replace(b",4", b",5"), answers={question["id"]: answer})
    assert (refused.status_code, [rule.then[0] for rule in table().rules], len(draft().facts)) == (409, fees, facts)


def test_a_table_goes_on_running_for_each_item(client, cast):
    def for_each_line(model, table):
        fields = [ItemDefinition(id="kind", name="kind", type="string")]
        model.types = [ItemDefinition(id="tLines", name="tLines", collection=True, fields=fields)]
        model.facts, model.decisions[0].requires = [Fact(id="lines", name="lines", type="tLines")], []
        table.each, table.inputs[0].expression = Each(items="lines", variable="line", combine="SUM"), "line.kind"

    put(client, b"kind,fee\ntoy,1\nbook,2\n")
    edit(cast.editor, for_each_line)
    assert put(client, b"kind,fee\ntoy,1\nbook,3\nfood,5\n").json()["problems"] == []
    assert result(lines=[{"kind": "book"}, {"kind": "food"}]) == 8


def test_an_edit_that_the_sheet_has_too_asks_nothing(client, cast):
    put(client, SHEET)
    edit(cast.editor, lambda model, table: table.rules[0].then.__setitem__(0, "5"))
    assert put(client, SHEET.replace(b",4", b",5")).status_code == 200


def test_another_tools_file_keeps_the_drafts_units(client, cast):
    put(client, SHEET)
    file = dmn.write(draft())
    edit(cast.editor, lambda model, table: setattr(model.facts[1], "unit", "kg"))
    put(client, file, "a.dmn")
    assert draft().facts[1].unit == "kg"
