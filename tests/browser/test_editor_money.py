from playwright.sync_api import expect

from dmn.document import Output
from tests.browser.axe import serious_faults
from tests.browser.editor import new_editor
from tests.dmn.engine.build import definitions, fact, table


def test_an_author_gives_numbers_a_currency(sign_in, slug):
    rows = [("<= 99.99", "4.9"), (">= 100", "1250")]
    shipping = table(["amount"], rows, [Output(id="fee", name="fee", type="number")])
    editor = new_editor(sign_in("author"), slug, definitions(fact("amount", "number"), shipping))
    expect(editor.cell(2, "fee")).to_have_text("1250.0")
    expect(editor.cell(2, "fee")).to_have_css("text-align", "right")
    expect(editor.tab("problems")).to_contain_text("No rule matches when amount is more than 99.99")

    editor.tab("facts").get_by_role("button", name="amount").click()
    editor.panel.get_by_label("Unit or currency").press_sequentially("€")
    expect(editor.panel.get_by_label("Decimals")).to_have_value("2")
    assert serious_faults(editor.page, "light") == []
    editor.header("fee").dblclick()
    editor.dialog.get_by_label("Unit or currency").press_sequentially("eur")
    editor.dialog.get_by_role("button", name="Done").click()

    expect(editor.cell(1, "amount")).to_have_text("≤ €99.99")
    expect(editor.cell(2, "fee")).to_have_text("€1,250.00")
    expect(editor.tab("problems")).not_to_contain_text("No rule matches")
    editor.set_cell(1, "fee", "€5,50")
    assert editor.rules() == [["<= 99.99", "5.50"], [">= 100", "1250"]]

    expect(editor.try_it({"amount": "€20"})).to_contain_text("€5.50")
    editor.try_it({"amount": "99.995"})
    expect(editor.panel).to_contain_text("at most 2 decimals")
