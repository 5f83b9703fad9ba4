"""An analyst's day, from a workbook to a rollback, with no FEEL typed."""

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.dmn.sheets.books import workbook

FEES = [
    ["Shipping fees, 2027"],
    [],
    ["Region", "Weight (kg)", "Fee", "Notes"],
    ["EU, UK", "up to 2", 4.5, "A small parcel"],
    ["EU, UK", "over 2", 12, "By courier"],
    ["US", None, 25, "By air"],
]


def import_workbook(page, slug, path):
    page.get_by_role("navigation").get_by_role("link", name="Rule sets").click()
    page.get_by_role("link", name="New rule set").click()
    page.get_by_label("Name").fill(slug)
    page.get_by_label("Start from a file").set_input_files(path)
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_label("Header row")).to_have_value("3")
    page.get_by_role("button", name="Create the rule set").click()
    editor = Editor(page, slug)
    editor.saved()
    return editor


def submit(page, note):
    page.get_by_role("link", name="Submit…").click()
    page.get_by_label("Note").fill(note)
    page.get_by_role("button", name="Submit for review").click()
    expect(page.get_by_text("It waits for a publisher")).to_be_visible()


def open_review(page, slug):
    page.goto(f"/rulesets/?q={slug}")
    page.get_by_role("link", name="Waits for review").click()


def publish(page, version):
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text(f"Version {version} is live")


def test_from_a_workbook_to_a_rollback(server, sign_in, slug, tmp_path):
    def fee(region, weight):
        reply = server.api("agent").post(f"/decisions/{slug}", json={"Region": region, "Weight kg": weight})
        return reply.json()["result"]

    analyst, publisher = sign_in("author"), sign_in("publisher")
    (tmp_path / "fees.xlsx").write_bytes(workbook(FEES))
    editor = import_workbook(analyst, slug, tmp_path / "fees.xlsx")
    imported = editor.rules()
    submit(analyst, "The fees as they are today")
    open_review(publisher, slug)
    publish(publisher, 1)
    assert (fee("UK", 3), fee("Canada", 3)) == (12, None)

    # A block from Excel lands on the wrong rule, and is undone.
    block = "Canada\tup to 5\t18\tBy sea\r\nCanada\tover five\t30\tBy freight\r\n"
    editor.open().select(3, "Region")
    editor.paste(block)
    expect(editor.cell(3, "Region")).to_have_text("Canada")
    editor.keys.press("Control+z")
    assert editor.rules() == imported
    editor.select(4, "Region")
    editor.paste(block)

    bad = editor.cell(5, "Weight (kg)")
    expect(bad).to_have_attribute("aria-invalid", "true")
    editor.set_cell(5, "Weight (kg)", "over 5")
    expect(bad).to_have_attribute("aria-invalid", "false")
    editor.set_cell(2, "Fee", "14")

    editor.try_it({"Region": "Canada", "Weight kg": "6"}).get_by_role("button", name="Keep as a test case").click()
    expect(editor.panel).to_contain_text("1 of 1 pass")
    submit(analyst, "We ship to Canada, and the courier costs more")

    open_review(publisher, slug)
    expect(publisher.get_by_text("The test case passes.")).to_be_visible()
    expect(publisher.locator(".comparison td del")).to_have_text(["was 12"])
    expect(publisher.locator(".comparison td ins")).to_have_text(["now 14"])
    expect(publisher.locator(".comparison tr.added")).to_contain_text(["at most 5", "more than 5"])
    assert fee("UK", 3) == 12
    publish(publisher, 2)
    assert (fee("UK", 3), fee("Canada", 6)) == (14, 30)

    publisher.get_by_role("link", name="Roll back to version 1").click()
    expect(publisher.locator(".comparison tr.removed")).to_have_count(2)
    publisher.get_by_label("Note").fill("The courier's new price starts next month")
    publisher.get_by_role("button", name="Roll back", exact=True).click()
    expect(publisher.get_by_role("status")).to_contain_text("Version 3 is live")
    assert (fee("UK", 3), fee("Canada", 6)) == (12, None)
    assert editor.open().rules() == imported
