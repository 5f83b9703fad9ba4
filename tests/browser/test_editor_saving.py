"""Nothing is lost: to a second editor, a lapsed sign-in, a dropped connection or a closed tab."""

import re

import pytest
from playwright.sync_api import expect

from dmn.document import Context, Decision, Entry, Hold, LiteralExpression
from tests.browser.editor import Editor, new_editor
from tests.browser.models import discounts

HOLDS = [Hold(when="amount > 1", reason="First"), Hold(when="amount > 2", reason="Second")]


@pytest.fixture
def mine(sign_in, slug):
    return new_editor(sign_in("editor"), slug, discounts(holds=HOLDS))


@pytest.fixture
def theirs(mine, sign_in):
    return Editor(sign_in("editor2"), mine.slug).open()


def cut_off(editor):
    editor.page.context.set_offline(True)


def reconnect(editor):
    editor.page.context.set_offline(False)


def stuck(editor):
    expect(editor.page.locator("#save-status")).to_have_attribute("data-state", "unsaved")


def insert_rule(editor, above, percent):
    editor.select(above, "percent")
    editor.keys.press("Alt+Shift+Enter")
    editor.keys.type(f"{percent}\n")


def add_condition(editor, name):
    editor.page.get_by_role("button", name="+ Condition").click()
    editor.dialog.get_by_label("What it tests").fill(name)
    editor.dialog.get_by_role("button", name="Done").click()
    expect(editor.header(name)).to_be_visible()


def catch_up(mine, theirs):
    theirs.saved()
    mine.keys.press("Control+s")
    expect(mine.page.get_by_text("have been brought in")).to_be_visible()


def percents(editor):
    return [rule[-1] for rule in editor.rules()]


def test_the_selection_follows_its_cell_past_a_colleagues_new_rule_and_column(mine, theirs):
    mine.select(2, "percent")
    insert_rule(theirs, 2, 99)
    theirs.select(1, "tier")
    add_condition(theirs, "region")
    catch_up(mine, theirs)
    mine.keys.type("11\n1\n")
    assert percents(mine) == ["20", "99", "11", "1"]


def test_the_frame_of_the_selection_follows_it_into_a_column_that_was_not_there(mine, theirs):
    mine.select(2, "Reason given")
    add_condition(theirs, "region")
    catch_up(mine, theirs)
    expect(mine.header("region")).to_be_visible()
    left = mine.cell(2, "Reason given").bounding_box()["x"]
    assert mine.page.locator(".rgCol revogr-focus.focused-cell").bounding_box()["x"] == pytest.approx(left, abs=2)


def test_a_run_of_entries_made_offline_stays_in_its_rules(mine, theirs):
    cut_off(mine)
    mine.set_cell(1, "percent", "21")
    insert_rule(theirs, 1, 99)
    theirs.saved()
    mine.keys.type("11")
    reconnect(mine)
    mine.keys.press("Enter")
    expect(mine.cell(1, "percent")).to_have_text("99")
    mine.keys.type("1\n")
    assert percents(mine) == ["99", "21", "11", "1"]


@pytest.mark.parametrize("how", ["type", "paste"])
def test_an_entry_for_a_rule_that_a_colleague_removed_is_asked_about(mine, theirs, how):
    mine.select(2, "percent")
    theirs.select(2, "percent")
    theirs.keys.press("Control+Delete")
    catch_up(mine, theirs)
    mine.keys.type("11\n") if how == "type" else mine.paste("11")
    mine.dialog.get_by_label("Yours: (kept) tier silver, percent 11").check()
    mine.dialog.get_by_role("button", name="Keep these").click()
    assert [rule[::3] for rule in mine.rules()] == [['"gold"', "20"], ['"silver"', "11"], ["-", "0"]]


def test_undo_leaves_what_a_colleague_has_changed_since(mine, theirs):
    mine.set_cell(1, "percent", "21")
    catch_up(theirs, mine)
    theirs.set_cell(1, "percent", "22")
    catch_up(mine, theirs)
    mine.keys.press("Control+z")
    expect(mine.page.get_by_text("was left as it is")).to_be_visible()
    assert percents(mine) == ["22", "10", "0"]


def test_two_people_add_a_column_of_one_name(mine, theirs):
    cut_off(mine)
    for rule, editor in enumerate((mine, theirs), 1):
        add_condition(editor, "region")
        editor.set_cell(rule, "region", f"zone{rule}")
    theirs.saved()
    reconnect(mine)
    draft = mine.draft()
    assert [fact.name for fact in draft.facts] == ["tier", "amount", "day", "region"]
    assert [rule[1] for rule in mine.rules()] == ['"zone1"', '"zone2"', "-"]
    assert len(draft.decisions[0].logic.inputs) == 4


@pytest.mark.parametrize("where", ["editor", "upload"])
def test_two_people_edit_one_hold(mine, theirs, where):
    cut_off(mine)
    mine.tab("holds").get_by_role("button", name="Second").click()
    mine.panel.get_by_label("Approved by").select_option("2")
    if where == "upload":
        theirs.put(discounts(holds=[HOLDS[0], Hold(when="amount > 3", reason="Third")]))
    else:
        theirs.tab("holds").get_by_role("button", name="Second").click()
        theirs.panel.get_by_label("Value").fill("3")
        theirs.panel.get_by_label("Reason, shown").fill("Third")
        theirs.saved()
    reconnect(mine)
    assert mine.draft().holds == [HOLDS[0], Hold(when="amount > 3", reason="Third", approvals=2)]


def test_a_reload_comes_back_to_the_selected_cell(mine, theirs):
    mine.select(2, "percent")
    insert_rule(theirs, 1, 99)
    theirs.saved()
    mine.page.reload()
    mine.saved()
    mine.keys.type("11\n")
    assert percents(mine) == ["99", "20", "11", "0"]


def test_a_reload_keeps_what_is_typed_in_the_open_cell(mine):
    mine.page.on("dialog", lambda warning: warning.accept())
    mine.select(2, "percent")
    mine.keys.type("11")
    mine.page.reload()
    expect(mine.cell(2, "percent")).to_have_text("11")
    assert percents(mine) == ["20", "11", "0"]


def test_changes_that_do_not_collide_merge_and_undo_spares_the_other(mine, theirs):
    cut_off(mine)
    mine.set_cell(2, "amount", "1 - 2")
    mine.tab("holds").get_by_role("button", name="Second").click()
    mine.panel.get_by_label("Approved by").select_option("2")
    stuck(mine)
    theirs.set_cell(2, "percent", "11")
    theirs.select(2, "amount")
    for keys in ("Alt+Shift+ArrowUp", "Alt+Shift+ArrowLeft"):
        theirs.keys.press(keys)
    theirs.tab("holds").get_by_role("button", name="First").click()
    theirs.panel.get_by_role("button", name="Remove this hold").click()
    theirs.saved()
    reconnect(mine)
    assert mine.rules()[0] == ["[1..2]", '"silver"', "-", "11"]
    assert mine.draft().holds == [Hold(when="amount > 2", reason="Second", approvals=2)]
    expect(theirs.cell(1, "amount")).to_have_text("1 to 2")
    for _ in range(2):
        mine.page.get_by_role("button", name="Undo").click()
    assert mine.rules()[0] == ["-", '"silver"', "-", "11"]
    assert mine.draft().holds == HOLDS[1:]


def test_collisions_are_put_to_the_user(mine, theirs):
    cut_off(mine)
    mine.set_cell(1, "percent", "21")
    mine.set_cell(2, "percent", "12")
    mine.set_cell(1, "day", "2027-01-01")
    theirs.set_cell(1, "percent", "22")
    theirs.select(2, "day")
    theirs.menu("Rule", "Delete rule")
    theirs.menu("Column", "Delete column")
    theirs.saved()
    reconnect(mine)
    expect(mine.dialog.get_by_role("group")).to_have_count(3)
    mine.keys.press("Escape")
    mine.dialog.get_by_role("button", name="All yours").click()
    mine.dialog.get_by_role("group", name="Discount, rule 1, percent").get_by_label("Theirs: 22").check()
    mine.dialog.get_by_role("button", name="Keep these").click()
    assert mine.rules() == [
        ['"gold"', "> 100", 'date("2027-01-01")', "22"],
        ['"silver"', "-", "-", "12"],
        ["-", "-", "-", "0"],
    ]


def test_keeping_a_removed_column_asks_next_about_a_removed_rule_that_was_changed_in_it(mine, theirs):
    cut_off(mine)
    mine.select(2, "amount")
    mine.menu("Rule", "Delete rule")
    mine.menu("Column", "Delete column")
    theirs.set_cell(2, "amount", "5")
    theirs.saved()
    reconnect(mine)
    for place in ("column amount", "rule 2"):
        choice = mine.dialog.get_by_role("group", name=place).get_by_label("Theirs")
        expect(choice).not_to_be_checked()
        choice.check()
        mine.dialog.get_by_role("button", name="Keep these").click()
    assert mine.rules()[1] == ['"silver"', "5", "-", "10"]


def test_a_cell_that_is_open_does_not_overwrite_a_save_made_meanwhile(mine, theirs):
    mine.select(1, "percent")
    mine.keys.type("21")
    theirs.set_cell(1, "percent", "22")
    theirs.saved()
    with mine.page.expect_response(lambda response: "draft?revision" in response.url):
        mine.keys.press("Control+s")
    mine.keys.press("Enter")
    expect(mine.dialog).to_contain_text("Theirs: 22")


def test_a_lapsed_sign_in(mine, server):
    mine.page.context.clear_cookies()
    mine.set_cell(1, "tier", "bronze")
    stuck(mine)
    with mine.page.context.expect_page() as opened:
        mine.page.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_label("Name").fill("editor")
    opened.value.get_by_label("Password").fill(server.password("editor"))
    opened.value.get_by_role("button", name="Sign in").click()
    assert mine.rules()[0][0] == '"bronze"'


def test_a_closed_tab(mine, theirs):
    cut_off(mine)
    mine.set_cell(1, "tier", "bronze")
    stuck(mine)
    theirs.set_cell(2, "percent", "11")
    theirs.saved()
    context = mine.page.context
    mine.page.close()
    context.set_offline(False)
    again = Editor(context.new_page(), mine.slug).open()
    expect(again.page.get_by_text("have been restored")).to_be_visible()
    assert again.rules()[:2] == [['"bronze"', "> 100", "-", "20"], ['"silver"', "-", "-", "11"]]
    assert again.draft().holds == HOLDS


def test_a_save_whose_reply_is_lost_does_not_collide_with_the_next(mine):
    mine.page.route("**/editor/draft", lambda route: (route.fetch(), route.abort()), times=1)
    mine.set_cell(1, "percent", "21")
    stuck(mine)
    mine.set_cell(1, "percent", "23")
    assert mine.rules()[0][3] == "23"


def test_publish_waits_for_the_last_keystroke(mine):
    mine.select(1, "percent")
    mine.keys.type("33")
    mine.page.locator("#publish").click()
    expect(mine.page).to_have_url(re.compile("/publish/$"))
    assert mine.open().rules()[0][3] == "33"


def test_what_the_editor_does_not_know_is_kept(sign_in, slug):
    model = discounts(kept={"note": {"x": [1, 2.5]}}, entry="discount")
    boxed = Context(id="c", entries=[Entry(name="half", logic=LiteralExpression(id="h", text="amount / 2"))])
    model.decisions.append(Decision(id="boxed", name="Boxed", logic=boxed))
    rules = model.decisions[0].logic.rules
    rules[1].when[1], rules[2].when = "", ["-"]
    editor = new_editor(sign_in("author"), slug, model)
    editor.set_cell(1, "percent", "21")
    rules[0].then = ["21"]
    assert editor.draft() == model
    expect(editor.show("Boxed").page.locator(".boxed").first).to_contain_text("amount / 2")
