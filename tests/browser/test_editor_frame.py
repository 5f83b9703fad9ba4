"""The room that the editor gives its rules, how it shows problems, and sorting and dragging."""

from playwright.sync_api import expect

from dmn.document import Decision, Guarantee, Hold, LiteralExpression, Rule
from tests.browser.axe import serious_faults
from tests.browser.editor import CELLS, Editor, new_editor
from tests.browser.models import discounts, prices

LAPTOP = {"width": 1366, "height": 650}


def with_rules(model, *rows):
    model.decisions[0].logic.rules = [
        Rule(id=f"R{n}", when=[*row[:2], "-"], then=[row[2]]) for n, row in enumerate(rows)
    ]
    return model


def bands(model, count):
    return with_rules(model, *(["-", f"[{n}..{n + 1})", f"{n}"] for n in range(count)))


def results(editor):
    return [int(rule[-1]) for rule in editor.rules()]


def test_a_laptop_shows_14_rules_with_a_long_name_a_message_and_a_problem(sign_in, server, slug):
    page = sign_in("editor")
    page.set_viewport_size(LAPTOP)
    model = bands(prices(), 40)
    model.name = "Discounts for customers who have been with us for a long time, " * 3
    editor = new_editor(page, slug, model)
    server.publish(slug)
    editor.show("Discount").set_cell(1, "percent", "5")
    editor.saved()
    page.get_by_role("link", name="Versions").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Copy to draft").click()
    expect(page.get_by_text("the same as version 1")).to_be_in_viewport()
    editor.show("Discount").set_cell(2, "amount", "lots")
    editor.select(2, "amount")
    expect(page.locator(".sentence .fault")).to_be_in_viewport(ratio=1)
    for rule in (1, 14):
        expect(editor.cell(rule, "percent")).to_be_in_viewport(ratio=1)
    expect(page.locator("revogr-attribution")).to_have_count(0)
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [1366, 650]


def test_problems_say_what_they_are_and_hints_mark_nothing(sign_in, slug):
    model = discounts(
        holds=[Hold(when="result > 50", reason="A gift")],
        guarantees=[Guarantee(name="Small", when="amount = 777", then="result < 20")],
    )
    with_rules(model, ['"gold"', "-", "20"], ['"silver"', "-", "5"], ['"bronze"', "-", "5"])
    editor = new_editor(sign_in("author"), slug, model)
    expect(editor.tab("holds")).to_contain_text("Hold 1 can never fire")
    example = editor.tab("guarantees").get_by_role("group", name="Example")
    expect(example.locator("dt")).to_have_text(["tier", "amount", "day"])
    expect(example.locator("dd").nth(0)).to_have_text("gold")
    expect(example.locator("dd").nth(1)).to_have_text("777")
    expect(editor.tab("problems").get_by_role("group", name="Example")).to_contain_text("777")
    expect(editor.panel).to_contain_text("Hint: Rules 2 and 3")
    expect(editor.page.locator("revo-grid .warning")).to_have_count(0)


def test_sorting_asks_only_where_it_could_change_an_answer(sign_in, slug):
    rows = [['"silver"', "> 100", "1"], ['"gold"', "> 20", "2"], ['"gold"', "> 3", "3"], ["-", "-", "4"]]
    editor = new_editor(sign_in("author"), slug, with_rules(discounts(), *rows))
    editor.select(1, "tier")
    editor.menu("Sort", "A to Z")
    expect(editor.cell(3, "tier")).to_have_text("silver")
    assert results(editor) == [2, 3, 1, 4]
    editor.keys.press("Control+z")
    assert results(editor) == [1, 2, 3, 4]

    editor.select(1, "amount")
    for choice, order in [("Keep every answer", [2, 3, 1, 4]), ("Sort all rules anyway", [3, 2, 1, 4])]:
        editor.menu("Sort", "smallest to largest")
        expect(editor.dialog).to_contain_text("may match the same facts")
        editor.dialog.get_by_label(choice).check()
        assert not serious_faults(editor.page, "light")
        editor.dialog.get_by_role("button", name="Sort").click()
        assert results(editor) == order


def number(editor, rule):
    return editor.page.locator(f'revogr-row-headers .rgCell[data-rgrow="{rule - 1}"]')


def drag(editor, rule, *, above):
    number(editor, rule).hover()
    editor.page.mouse.down()
    box = number(editor, above).bounding_box()
    editor.page.mouse.move(box["x"] + 30, box["y"] + 2, steps=3)


def test_rules_are_dragged_by_their_numbers(sign_in, slug):
    editor = new_editor(sign_in("author"), slug, bands(discounts(), 60))
    mouse = editor.page.mouse
    drag(editor, 3, above=1)
    mouse.up()
    assert results(editor)[:5] == [2, 0, 1, 3, 4]

    number(editor, 1).click()
    number(editor, 2).click(modifiers=["Shift"])
    drag(editor, 2, above=5)
    mouse.up()
    assert results(editor)[:5] == [1, 3, 2, 0, 4]

    drag(editor, 5, above=1)
    editor.keys.press("Escape")
    mouse.up()
    assert results(editor)[:5] == [1, 3, 2, 0, 4]

    drag(editor, 1, above=5)
    mouse.move(100, 855)
    expect(editor.page.locator(f'{CELLS}[data-rgrow="60"]').first).to_be_in_viewport()
    mouse.up()
    assert results(editor)[-1] == 1


def chained(count):
    model = prices()
    for n in range(count):
        logic = LiteralExpression(id=f"logic{n}", text=f"{model.decisions[-1].name} + 1")
        model.decisions.append(Decision(id=f"step{n}", name=f"Price after step {n}", logic=logic))
    return model


def test_the_diagram_shows_every_box(sign_in, slug):
    editor = new_editor(sign_in("author"), slug, chained(6)).show("Diagram")
    for size in (LAPTOP, {"width": 390, "height": 800}):
        editor.page.set_viewport_size(size)
        expect(boxes := editor.page.locator(".node")).to_have_count(11)
        for box in boxes.all():
            expect(box).to_be_in_viewport(ratio=0.99)


def test_a_phone_shows_the_current_tabs_and_the_facts_of_calls(sign_in, server, slug):
    page = sign_in("editor", phone=True)
    new_editor(page, slug, chained(6))
    server.publish(slug)
    server.api("agent").post(f"/decisions/{slug}", json={"tier": "gold", "amount": 4321})
    page.goto(f"/rulesets/{slug}/?decision=step5")
    Editor(page, slug).saved()
    expect(page.locator(".decision-tabs [aria-pressed=true]")).to_be_in_viewport(ratio=0.95)
    for path, tab in [(f"/rulesets/{slug}/settings/", ".tabs"), ("/tokens/", ".top nav")]:
        page.goto(path)
        expect(page.locator(f"{tab} [aria-current]")).to_be_in_viewport(ratio=0.95)
    for path in (f"/rulesets/{slug}/calls/", f"/records/?ruleset={slug}"):
        page.goto(path)
        expect(page.locator(".calls .facts")).to_be_visible()
        expect(page.locator(".calls .facts")).to_contain_text("gold")


def test_a_new_table_says_how_to_start_and_takes_a_paste_at_once(sign_in, slug):
    page = sign_in("author")
    page.goto("/new-ruleset/")
    page.get_by_label("Name").fill(slug)
    page.get_by_role("button", name="Create").click()
    editor = Editor(page, slug)
    editor.saved()
    expect(start := page.get_by_text("and paste it here")).to_be_in_viewport()
    expect(page.locator(".sentence .fault")).to_have_count(0)
    expect(page.locator("#cell-input")).to_be_focused()
    expect(editor.tab("problems").locator("#proving")).to_have_attribute("data-current", "true")
    expect(editor.panel.locator(".fault")).to_have_count(1)
    editor.select(1, "outcome")
    editor.paste("Zone\tFee\nUK\t4\nEU\t9")
    expect(editor.cell(2, "Zone")).to_have_text("EU")
    expect(start).to_have_count(0)
