"""What the editor does while the server has yet to answer."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.browser.editor import new_editor
from tests.browser.models import discounts
from tests.dmn.engine.build import definitions, fact, table


def hold(page, call):
    """Holds back the editor's calls of this name, until the function that it gives is called."""
    held, released = [], []
    page.route(f"**/editor/{call}", lambda route: route.continue_() if released else held.append(route))

    def release():
        released.append(True)
        for route in held:
            route.continue_()

    return release


def sizes(cell):
    return definitions(fact("size", "string"), table(["size"], [[cell, "1"]]))


def test_a_change_of_type_reaches_the_cells_that_are_not_parsed_yet(sign_in, slug):
    editor = new_editor(page := sign_in("author"), slug, sizes('"small"'))
    release = hold(page, "parse")
    editor.put(sizes('"10 - 20"'))
    expect(editor.cell(1, "size")).to_have_text('"10 - 20"')
    editor.header("size").dblclick()
    editor.dialog.get_by_label("Type").select_option(label="Number")
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.dialog).to_be_hidden()
    release()
    assert editor.rules() == [["[10..20]", "1"]]
    page.get_by_role("button", name="Undo").click()
    expect(editor.cell(1, "size")).to_have_text("10 - 20")
    assert editor.rules() == [['"10 - 20"', "1"]]


@pytest.mark.parametrize(("key", "added"), [("Enter", ["Weight kg"]), ("Escape", [])])
def test_a_dialog_that_waits_for_its_heading_acts_once_and_can_be_cancelled(sign_in, slug, key, added):
    editor = new_editor(page := sign_in("author"), slug, sizes('"small"'))
    release = hold(page, "headings")
    page.get_by_role("button", name="+ Condition").click()
    with page.expect_request("**/editor/headings"):
        editor.dialog.get_by_label("What it tests").fill("Weight (kg)")
    with page.expect_request("**/editor/headings") as submitted:
        editor.keys.press("Enter")
    editor.keys.press(key)
    expect(editor.dialog).to_be_visible(visible=key == "Enter")
    release()
    submitted.value.response().finished()
    expect(editor.dialog).to_be_hidden()
    editor.set_cell(1, "size", "large")
    assert [one.name for one in editor.draft().facts] == ["size", *added]


def test_the_trial_stays_legible_while_its_answer_is_slow(sign_in, slug):
    editor = new_editor(page := sign_in("author"), slug, discounts())
    release = hold(page, "try")
    editor.tab("try").get_by_role("button", name="Try it", exact=True).click()
    expect(trial := page.locator("#trial")).to_have_attribute("aria-busy", "true")
    trial.evaluate("trial => trial.getAnimations().forEach((one) => one.finish())")
    assert serious_faults(page, "light") == []
    release()
    expect(trial).to_have_attribute("aria-busy", "false")
