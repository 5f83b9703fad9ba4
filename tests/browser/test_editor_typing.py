"""What is typed or pasted in the editor means what an Excel user means by it."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from dmn.document import Fact, Input
from tests.browser.editor import Editor, new_editor
from tests.browser.models import discounts


@pytest.fixture
def editor(sign_in, slug):
    model = discounts()
    model.facts.append(Fact(id="f4", name="Weight kg", type="number", allowed=">= 0", unit="kg"))
    model.facts[0].allowed = ""
    table = model.decisions[0].logic
    table.inputs[2] = Input(id="weight", expression="Weight kg", label="Weight (kg)")
    del model.facts[2]
    return new_editor(sign_in("author"), slug, model)


def add_decision(editor, name, kind):
    editor.page.get_by_role("button", name="Add a decision").click()
    editor.dialog.get_by_label("Name").fill(name)
    editor.dialog.get_by_label("Decided by").select_option(kind)
    editor.dialog.get_by_role("button", name="Add").click()


def add_column(editor, button, field, heading):
    editor.page.get_by_role("button", name=button).click()
    editor.dialog.get_by_label(field, exact=True).fill(heading)
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.header(heading)).to_be_visible()


def test_text_stays_text_and_a_formula_a_formula_through_editing_and_copying(editor):
    editor.set_cell(1, "tier", "tier")
    editor.set_cell(2, "tier", "=tier")
    assert [rule[0] for rule in editor.rules()] == ['"tier"', "tier", "-"]
    for rule in (1, 2):
        editor.select(rule, "tier")
        editor.keys.press("F2")
        editor.keys.press("Control+Enter")
    editor.select(1, "tier")
    editor.select(2, "percent", modifiers=["Shift"])
    copied = editor.copy()
    editor.select(4, "tier")
    editor.paste(copied)
    assert [rule[0] for rule in editor.rules()] == ['"tier"', "tier", "-", '"tier"', "tier"]


def test_units_and_excels_formulas_are_read_and_doubts_are_marked(editor):
    editor.set_cell(1, "Weight (kg)", "0-5kg")
    editor.set_cell(1, "percent", "=IF(Weight (kg)>2,MAX(5,Amount*10%),0)")
    editor.set_cell(2, "amount", "2,5")
    editor.set_cell(2, "Weight (kg)", "5 lb")
    editor.set_cell(2, "percent", "=VLOOKUP(tier,A1:B9,2)")
    editor.select(3, "percent")
    editor.keys.press("Delete")
    assert editor.rules()[0][2:] == ["[0..5]", "if Weight kg>2 then max(5, amount*0.1) else 0"]
    for cause in ("Write 2.5 or 2, 5", "the column is in kg", "a cell's address", "This rule has no result"):
        expect(editor.tab("problems")).to_contain_text(cause)
    expect(editor.cell(3, "percent")).to_have_attribute("aria-invalid", "true")
    editor.set_cell(3, "percent", "null")
    expect(editor.cell(3, "percent")).to_have_attribute("aria-invalid", "false")


def test_a_second_table_shares_a_fact_and_both_headings_follow_its_name(editor):
    facts = editor.draft().facts
    add_decision(editor, "Shipping", "table")
    add_column(editor, "+ Condition", "What it tests", "Weight (kg)")
    add_column(editor, "+ Result", "Name", "Fee (€)")
    draft = editor.draft()
    fee = draft.decisions[1].logic.outputs[-1]
    assert (draft.facts, fee.name, fee.type, fee.unit) == (facts, "Fee", "number", "EUR")

    panel = editor.tab("facts")
    panel.get_by_text("Weight kg").click()
    panel.get_by_label("Name", exact=True).fill("Weight (lb)")
    editor.keys.press("Enter")
    expect(editor.header("Weight (lb)")).to_be_visible()
    expect(editor.show("Discount").header("Weight (lb)")).to_be_visible()
    assert (editor.draft().facts[-1].name, editor.draft().facts[-1].unit) == ("Weight lb", "lb")


def test_a_formula_on_top_of_the_table_answers_callers(editor):
    add_decision(editor, "Price", "literal")
    field = editor.page.get_by_label("The formula of Price")
    field.click()
    editor.keys.type("=ROUND(amount*(100-Discount)/100,0)")
    draft = editor.draft()
    expect(field).to_have_text("=ROUND(amount*(100-Discount)/100,0)")
    assert draft.decisions[1].logic.text == "round half up(amount*(100-Discount)/100, 0)"
    assert editor._call("report").json()["entry"] == draft.decisions[1].id


def test_a_new_rule_set_is_empty_and_a_pasted_block_makes_its_columns(sign_in, slug):
    page = sign_in("author")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    page.request.post("/new-ruleset/", form={"name": slug, "csrfmiddlewaretoken": token}, max_redirects=0)
    editor = Editor(page, slug).open()
    assert (editor.draft().facts, editor.rules()) == ([], [])
    page.locator("#cell-input").focus()
    editor.paste("Zone\tWeight (kg)\tFee (€)\r\nEU\t0-5\t4.50\r\nEU\t>5\t9\r\nUS\t>=0\t20\r\n")
    expect(editor.header("Fee (€)")).to_be_visible()
    assert [(fact.name, fact.type) for fact in editor.draft().facts] == [("Zone", "string"), ("Weight kg", "number")]
    expect(editor.try_it({"Zone": "EU", "Weight kg": "7"})).to_contain_text("9")
    page.get_by_role("button", name="Undo").click()
    assert (editor.draft().facts, editor.rules()) == ([], [])


def test_a_pasted_price_matrix_is_asked_about(editor):
    add_decision(editor, "Shipping", "table")
    expect(editor.page.locator("#cell-input")).to_be_focused()
    editor.paste("Weight (kg)\tUK\tEU\r\n0-5kg\t€4.50\t€6.00\r\n>5kg\t€7.00\t€9.50\r\n")
    editor.dialog.get_by_role("radio", name="It is a grid").check()
    editor.dialog.get_by_role("button", name="Paste").click()
    editor.dialog.get_by_label("across the top").fill("Zone")
    editor.dialog.get_by_role("button", name="Paste").click()
    expect(editor.page.locator(".address")).to_have_text("Rule 1 · Weight (kg)")
    assert [fact.name for fact in editor.draft().facts] == ["tier", "amount", "Weight kg", "Zone"]
    assert editor.rules(1)[-1] == ["> 5", '"EU"', "9.50"]


def test_a_cell_is_read_again_once_its_column_has_the_unit(editor):
    editor.set_cell(1, "amount", "0-5km")
    expect(editor.tab("problems")).to_contain_text("give the column that unit")
    editor.header("amount").dblclick()
    editor.dialog.get_by_label("Unit or currency").fill("km")
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.cell(1, "amount")).to_contain_text("5\xa0km")
    assert editor.rules()[0][1] == "[0..5]"
    editor.select(1, "amount")
    expect(editor.page.get_by_label("The cell as a formula")).to_have_text("0 to 5")
    expect(editor.tab("try").get_by_text("Weight (kg)", exact=True)).to_be_visible()


def test_what_is_typed_offline_follows_a_name_that_a_colleague_has_changed(editor, sign_in):
    theirs = Editor(sign_in("editor2"), editor.slug).open()
    editor.page.context.set_offline(True)
    editor.set_cell(1, "percent", "=Weight (kg)*2")
    editor.page.get_by_role("button", name="+ Condition").click()
    editor.dialog.get_by_label("What it tests").fill("Length (cm)")
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.dialog).to_contain_text("A unit in the heading cannot be read")
    editor.dialog.get_by_role("button", name="Cancel").click()

    theirs.header("Weight (kg)").dblclick()
    theirs.dialog.get_by_label("What it tests").fill("Mass (kg)")
    theirs.dialog.get_by_role("button", name="Done").click()
    expect(theirs.header("Mass (kg)")).to_be_visible()
    theirs.saved()
    editor.page.context.set_offline(False)
    expect(editor.header("Mass (kg)")).to_be_visible()
    assert editor.rules()[0][-1] == "Mass kg*2"


def test_a_new_decisions_name_may_state_its_currency(editor):
    add_decision(editor, "Total (€)", "literal")
    expect(editor.page.get_by_label("The formula of Total")).to_be_visible()
    added = editor.draft().decisions[1]
    assert (added.name, added.unit, added.decimals) == ("Total", "EUR", 2)


def test_cells_far_down_are_shown_and_edited_plainly_while_offline(sign_in, slug):
    model = discounts()
    rules = model.decisions[0].logic.rules
    rules += [replace(rules[0], id=f"more{n}", when=[f'"tier {n}"', f"[{n}..999]", "-"]) for n in range(4, 201)]
    model.facts[0].allowed = ""
    editor = new_editor(sign_in("author"), slug, model)
    editor.page.context.set_offline(True)
    editor.select(1, "amount")
    editor.keys.press("Control+ArrowDown")
    expect(editor.cell(200, "tier")).to_have_text("tier 200")
    editor.keys.press("F2")
    expect(editor.page.locator("#cell-input")).to_have_value("200 to 999")
