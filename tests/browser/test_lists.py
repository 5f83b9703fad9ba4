"""An analyst makes a table about one order line, with no FEEL and no JSON."""

from playwright.sync_api import expect

import dmn
from tests.browser.axe import serious_faults
from tests.browser.editor import Editor, new_editor
from tests.dmn.engine.build import definitions, fact, table
from tests.dmn.engine.orders import LINES, order, per_line


def empty_editor(page, slug):
    page.goto("/new-ruleset/")
    page.get_by_label("Name").first.fill(slug)
    page.keyboard.press("Enter")
    editor = Editor(page, slug)
    editor.saved()
    return editor


def add_condition(editor, name, kind, *, own=True):
    editor.page.get_by_role("button", name="+ Condition").click()
    editor.dialog.get_by_label("What it tests").fill(name)
    editor.dialog.get_by_label("Each line has its own").set_checked(own)
    editor.dialog.get_by_label("Type").select_option(label=kind)
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.header(name)).to_be_visible()


def repeat_for_new_list(editor, name):
    editor.page.get_by_role("button", name="For each…").click()
    editor.dialog.get_by_label("Name of the list").fill(name)
    expect(editor.dialog.get_by_label("One item is called")).to_have_value("line")


def finish(editor):
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.dialog).to_be_hidden()
    editor.saved()


def enter_lines(editor, name, lines):
    panel = editor.tab("try")
    for number, line in enumerate(lines, 1):
        panel.get_by_role("button", name=f"Add an item to {name}").click()
        for field, text in line.items():
            panel.get_by_label(f"{name}: item {number}, {field}", exact=True).press_sequentially(text)
    return panel


def test_from_an_empty_table_to_a_sum_over_lines_with_a_test_case(sign_in, slug):
    editor = empty_editor(page := sign_in("author"), slug)
    repeat_for_new_list(editor, "order lines")
    finish(editor)
    add_condition(editor, "kind", "Text")
    add_condition(editor, "quantity", "Whole number")
    add_condition(editor, "member", "Yes or no", own=False)
    panel = editor.tab("facts")
    panel.get_by_role("button", name="order lines").click()
    panel.get_by_role("button", name="+ Field").click()
    panel.get_by_label("Name of the field").fill("unit price")
    panel.get_by_label("Name of the field").press("Enter")
    expect(panel.get_by_label("unit price is optional")).to_be_visible()
    panel.get_by_label("Type of the field").select_option(label="Number")
    panel.get_by_label("Unit or currency").fill("EUR")
    panel.get_by_label("Allowed values of the field").fill(">= 0")
    editor.select(1, "kind")
    editor.paste("book\t\tyes\t0\tFree for members\n\t>= 10\t\t=ROUND(unit price * quantity * 10%, 2)\tIn bulk\n")
    editor.set_cell(3, "quantity", "< 9")
    editor.set_cell(3, "outcome", "2.5")
    draft = editor.draft()
    assert [one.name for one in draft.facts] == ["order lines", "member"]
    assert [(one.name, one.allowed) for one in draft.types[0].fields][2] == ("unit price", ">= 0")

    panel = editor.tab("problems")
    expect(panel).to_contain_text("No rule matches when")
    panel.get_by_role("button", name="Try the example").first.click()
    expect(page.locator("#trial")).to_contain_text("No rule matches item 1 of order lines")
    expect(panel.get_by_label("order lines: item 1, quantity")).to_have_value("9")
    panel.get_by_role("button", name="Clear").click()
    editor.set_cell(3, "quantity", "< 10")

    lines = [
        {"kind": "toy", "quantity": "20", "unit price": "3.50"},
        {"kind": "pen", "quantity": "1", "unit price": "1"},
    ]
    enter_lines(editor, "order lines", lines)
    outcome = editor.try_it({"member": "no"})
    expect(outcome.locator(".outcome")).to_contain_text("9.5")
    expect(outcome.get_by_role("listitem")).to_contain_text(["Rule 2 In bulk", "Rule 3"])
    assert serious_faults(page, "light") == []
    outcome.get_by_role("button", name="Keep as a test case").click()
    expect(page.locator("#cases-passed")).to_have_text("1 of 1 pass.")
    panel.get_by_label("order lines: item 2, quantity").fill("10")
    expect(page.locator("#cases-passed")).to_have_text("0 of 1 pass.")
    panel.get_by_role("button", name="Remove order lines: item 1").click()
    panel.get_by_label("Expected result").fill("1")
    expect(page.locator("#cases-passed")).to_have_text("1 of 1 pass.")


def test_a_table_that_is_there_is_made_to_run_for_each_line_and_that_is_undone(sign_in, slug):
    parts = fact("kind", "string"), fact("member", "boolean"), table(["kind", "member"], [['"toy"', "false", "true"]])
    editor = new_editor(page := sign_in("author"), slug, definitions(*parts))
    repeat_for_new_list(editor, "lines")
    editor.dialog.get_by_label("member").uncheck()
    editor.dialog.get_by_label("The answer is").select_option(label="Yes if any result is yes")
    finish(editor)
    logic = editor.draft().decisions[0].logic
    assert ([one.expression for one in logic.inputs], logic.each.combine) == (["line.kind", "member"], "ANY")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="For each…")).to_be_visible()
    assert editor.draft() == definitions(*parts)


def test_a_pasted_table_brings_the_fields_of_the_item(sign_in, slug):
    editor = empty_editor(sign_in("author"), slug)
    repeat_for_new_list(editor, "lines")
    finish(editor)
    editor.select(1, "outcome")
    editor.paste("Kind\tWeight (kg)\tFee (€)\nbook\t<= 2\t1.50\nbook\t> 2\t3.00\n")
    expect(editor.page.get_by_text("The columns were made")).to_be_visible()
    draft = editor.draft()
    assert [one.name for one in draft.facts] == ["lines"]
    assert [(one.name, one.unit) for one in draft.types[0].fields] == [("Kind", ""), ("Weight kg", "kg")]


def test_a_field_is_renamed_over_its_column_and_the_missing_rule_is_added(sign_in, slug):
    editor = new_editor(
        sign_in("author"), slug, order(per_line([['"toy"', "< 10", "line.quantity"], ['not("toy")', "-", "0"]]))
    )
    editor.header("line.quantity").dblclick()
    editor.dialog.get_by_label("What it tests").fill("count")
    finish(editor)
    editor.tab("problems").get_by_role("button", name="Add the missing rule").click()
    assert editor.rules() == [['"toy"', "< 10", "line.count"], ['not("toy")', "-", "0"], ['"toy"', ">= 10", ""]]


def test_a_record_shows_each_line_and_marks_the_one_that_is_chosen(server, sign_in, slug):
    publisher = server.api("editor")
    publisher.put(f"/rulesets/{slug}/draft", files={"file": ("fees.dmn", dmn.write(order(per_line())))})
    publisher.post(f"/rulesets/{slug}/publish", json={})
    id = server.api("agent").post(f"/decisions/{slug}", json={"lines": LINES}).json()["id"]
    page = sign_in("editor")
    page.goto(f"/records/{id}/")
    page.get_by_role("link", name="Lines, item 2").click()
    expect(page.get_by_role("heading", name="Lines, item 2, on the table")).to_be_visible()
    expect(page.locator("tr.fired")).to_contain_text("Reason 1")
    assert serious_faults(page, "light") == []
