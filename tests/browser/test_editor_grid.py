import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.browser.editor import new_editor
from tests.browser.models import RULES, discounts


@pytest.fixture
def editor(sign_in, slug):
    return new_editor(sign_in("author"), slug, discounts())


def press(editor, *keys):
    for key in keys:
        editor.keys.press(key)


def test_a_quick_typist_adds_rules_with_no_feel_and_no_mouse(editor):
    editor.page.locator("#cell-input").focus()
    press(editor, "Control+ArrowDown", "ArrowDown")
    for row in (
        ["Gold, silver", "10 - 20", "before 31.3.2027", "5"],
        ["except gold", "over 1,500", "", "= amount / 100"],
    ):
        for n, text in enumerate(row):
            editor.keys.type(text)
            press(editor, "Tab" if n < 3 else "Enter")
    assert editor.rules()[3:] == [
        ['"gold", "silver"', "[10..20]", '< date("2027-03-31")', "5"],
        ['not("gold")', "> 1500", "-", "amount / 100"],
    ]
    expect(editor.cell(4, "amount")).to_have_text("10 to 20")
    press(editor, "ArrowUp", "ArrowUp")
    expect(editor.page.locator("#sentence")).to_have_text(
        "When tier is “gold” or “silver”, and amount is from 10 to 20, and day is before 2027-03-31, then percent is 5."
    )
    press(editor, "Escape", "Tab")
    expect(editor.page.locator("#cell-input")).not_to_be_focused()


def test_pick_lists_dates_and_formulas(editor):
    page = editor.page
    editor.select(3, "tier")
    press(editor, "Alt+ArrowDown")
    page.get_by_role("option", name="bronze").first.click()
    editor.select(2, "tier")
    editor.keys.type("gold, si")
    press(editor, "ArrowDown", "Enter")
    editor.select(2, "day")
    editor.keys.type(">")
    page.get_by_label("Pick a date").fill("2027-05-06")
    press(editor, "Enter")
    editor.select(1, "percent")
    page.get_by_label("The cell as a formula").click()
    press(editor, "Control+a")
    editor.keys.type("2 * amo")
    page.locator(".cm-tooltip").get_by_role("option", name="amount").click()
    expect(page.locator(".formula-bar .tok-number")).to_have_text("2")
    press(editor, "Enter")
    assert editor.rules() == [
        ['"gold"', "> 100", "-", "2 * amount"],
        ['"gold", "silver"', "-", '> date("2027-05-06")', "10"],
        ['"bronze"', "-", "-", "0"],
    ]


def test_blocks_go_to_and_from_excel(editor):
    editor.select(3, "tier")
    editor.paste('"bronze"\t1-5\t\t1\t"Two\nlines, ""quoted"""\r\n"gold", "silver"\t<0\t\t2\t"Plain" words\r\n')
    pasted = editor.draft().decisions[0].logic.rules[2:]
    assert [(rule.when, rule.then, rule.reason) for rule in pasted] == [
        (['"bronze"', "[1..5]", "-"], ["1"], 'Two\nlines, "quoted"'),
        (['"gold", "silver"', "< 0", "-"], ["2"], '"Plain" words'),
    ]
    copied = editor.copy()
    editor.select(5, "tier")
    editor.paste(copied)
    again = editor.draft().decisions[0].logic.rules[4:]
    assert [(r.when, r.then, r.reason) for r in again] == [(r.when, r.then, r.reason) for r in pasted]
    press(editor, "Control+z", "Control+z")
    assert editor.rules() == RULES
    press(editor, "Control+y")
    assert editor.rules()[3] == ['"gold", "silver"', "< 0", "-", "2"]

    editor.select(1, "percent")
    editor.paste("1\t2\t3")
    expect(editor.page.get_by_text("Nothing was pasted")).to_be_visible()


def test_ranges_are_filled_and_cleared(editor):
    editor.select(1, "tier")
    editor.select(3, "amount", modifiers=["Shift"])
    press(editor, "Control+d")
    assert [rule[:2] for rule in editor.rules()] == [['"gold"', "> 100"]] * 3
    editor.cell(2, "tier").hover()
    editor.page.mouse.down()
    editor.cell(3, "amount").hover()
    expect(editor.page.locator("revogr-temp-range:visible")).to_be_visible()
    editor.page.mouse.up()
    press(editor, "Delete")
    assert [rule[:2] for rule in editor.rules()] == [['"gold"', "> 100"], ["-", "-"], ["-", "-"]]

    editor.select(1, "percent")
    expect(editor.page.locator(".address")).to_have_text("Rule 1 · percent")
    editor.page.locator(".autofill-handle").hover()
    editor.page.mouse.down()
    editor.cell(2, "percent").hover()
    expect(editor.page.locator("revogr-temp-range:visible")).to_be_visible()
    editor.page.mouse.up()
    assert [rule[3] for rule in editor.rules()] == ["20", "20", "0"]


def test_a_drag_outlasts_what_the_server_sends_meanwhile(editor):
    held = []
    editor.page.route("**/editor/feel", lambda route: held.append(route))
    with editor.page.expect_request("**/editor/feel"):
        editor.set_cell(1, "amount", "over 7")
    editor.cell(2, "tier").hover()
    editor.page.mouse.down()
    editor.cell(3, "amount").hover()
    expect(dragged := editor.page.locator("revogr-temp-range:visible")).to_be_visible()
    held[0].continue_()
    expect(editor.cell(1, "amount")).to_have_text("> 7")
    editor.saved()
    expect(dragged).to_be_visible()
    editor.page.mouse.up()
    press(editor, "Delete")
    assert [rule[:2] for rule in editor.rules()] == [['"gold"', "> 7"], ["-", "-"], ["-", "-"]]


def test_rules_and_columns_are_rearranged_and_all_of_it_is_undone(editor):
    before = editor.draft()
    editor.select(1, "amount")
    press(editor, "Control+Shift+D", "Alt+Shift+ArrowDown", "Alt+Shift+ArrowLeft")
    assert [rule[:2] for rule in editor.rules()] == [
        ["> 100", '"gold"'],
        ["-", '"silver"'],
        ["> 100", '"gold"'],
        ["-", "-"],
    ]
    editor.menu("Rule", "Delete rule")
    editor.menu("Column", "Duplicate column")
    editor.select(1, "day", button="right")
    editor.page.get_by_role("menuitem", name="Delete column").click()

    editor.page.get_by_role("button", name="+ Condition").click()
    editor.dialog.get_by_label("What it tests").fill("is member?")
    editor.dialog.get_by_label("Type").select_option(label="Yes or no")
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.header("is member?")).to_be_visible()
    editor.keys.type("yes")
    press(editor, "Enter")
    draft = editor.draft()
    assert (draft.facts[-1].name, draft.facts[-1].type) == ("is member", "boolean")
    assert editor.rules()[0] == ["> 100", "> 100", '"gold"', "true", "20"]

    undo = editor.page.get_by_role("button", name="Undo")
    while undo.is_enabled():
        undo.click()
    assert editor.draft() == before


def test_a_bad_cell_is_marked_and_saved(editor):
    editor.select(1, "day")
    editor.keys.type("3/4/2027")
    expect(editor.page.locator(".picker")).to_contain_text("day first or the month first")
    press(editor, "Enter")
    editor.set_cell(2, "amount", ">> 5")
    editor.saved()
    editor.open()
    for place in [(1, "day"), (2, "amount")]:
        expect(editor.cell(*place)).to_have_attribute("aria-invalid", "true")
    expect(editor.cell(1, "day")).to_have_text("3/4/2027")
    editor.select(1, "day")
    expect(editor.page.locator(".sentence")).to_contain_text("day first or the month first")
    editor.tab("problems").get_by_role("button", name=re.compile("rule 2")).click()
    expect(editor.page.locator("#cell-input")).to_be_focused()
    editor.keys.type("> 5\n")
    expect(editor.cell(2, "amount")).to_have_attribute("aria-invalid", "false")


def test_find_and_filter(editor):
    editor.select(1, "tier")
    press(editor, "Control+f")
    editor.keys.type("reason 3\n")
    expect(editor.page.locator(".address")).to_have_text("Rule 3 · Reason given")
    editor.select(2, "amount")
    editor.menu("Filter", "Only rules with amount")
    expect(editor.page.locator(".filter-note")).to_contain_text("2 of 3")
    press(editor, "Shift+ArrowDown")
    editor.keys.type("7")
    press(editor, "Control+Enter")
    assert [rule[1] for rule in editor.rules()] == ["> 100", "7", "7"]


def test_cells_are_read_again_when_their_type_is_put_right(editor):
    editor.page.get_by_role("button", name="+ Condition").click()
    editor.dialog.get_by_label("What it tests").fill("age")
    press(editor, "Enter")
    editor.paste("<18\n18-64\n65+")
    assert [rule[1] for rule in editor.rules()] == ['"<18"', '"18-64"', '"65+"']
    editor.header("age").dblclick()
    editor.dialog.get_by_label("Type").select_option(label="Whole number")
    editor.dialog.get_by_role("button", name="Done").click()
    assert [rule[1] for rule in editor.rules()] == ["< 18", "[18..64]", ">= 65"]


def test_a_new_heading_renames_the_columns_fact_in_one_step(editor):
    before = editor.draft()
    editor.header("tier").dblclick()
    editor.dialog.get_by_label("What it tests").fill("Level in club (2027)")
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.header("Level in club (2027)")).to_be_visible()
    assert editor.draft().facts == [replace(before.facts[0], name="Level in club 2027"), *before.facts[1:]]
    expect(editor.try_it({"Level in club 2027": "silver", "amount": "1"})).to_contain_text("Reason 2")
    editor.page.get_by_role("button", name="Undo").click()
    assert editor.draft() == before


def test_the_view_follows_the_keyboard_through_a_large_paste(editor):
    editor.select(4, "tier")
    editor.paste("".join(f"gold\t{n}\t\t1\n" for n in range(4, 1001)))
    press(editor, "Control+ArrowDown", "ArrowRight")
    expect(editor.cell(1000, "amount")).to_be_in_viewport()
    editor.cell(999, "tier").hover()
    editor.page.mouse.wheel(0, -5000)
    expect(editor.cell(1000, "amount")).not_to_be_in_viewport()
    editor.keys.type("7")
    expect(editor.cell(1000, "amount")).to_be_in_viewport()
    press(editor, "Enter")
    assert [rule[1] for rule in editor.rules()[-2:]] == ["999", "7"]


def test_priority_order(editor):
    editor.page.get_by_label("When several rules match").select_option("PRIORITY")
    editor.page.get_by_role("button", name="Set the priority order").click()
    editor.dialog.get_by_role("button", name="Rank the results").click()
    editor.dialog.get_by_role("button", name="Raise 10").click()
    editor.dialog.get_by_role("button", name="Done").click()
    assert editor.draft().decisions[0].logic.outputs[0].allowed == "10, 20, 0"
    expect(editor.try_it({"tier": "silver", "amount": "1"})).to_contain_text("Reason 2")


def test_a_reader_can_try_but_not_change(editor, sign_in):
    reader = type(editor)(sign_in("auditor"), editor.slug).open()
    reader.set_cell(1, "amount", "5")
    press(reader, "Delete", "Control+d")
    expect(reader.try_it({"tier": "gold", "amount": "101"})).to_contain_text("Reason 1")
    assert reader.rules() == RULES
