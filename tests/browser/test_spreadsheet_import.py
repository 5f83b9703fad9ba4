import pytest
from playwright.sync_api import expect

import dmn
from tests.browser.axe import serious_faults
from tests.browser.editor import Editor
from tests.dmn.sheets.books import workbook

ROWS = [
    ["Shipping fees"],
    [],
    ["Region", "Weight (kg)", "Carrier", "Fee", "Notes"],
    ["CH", "up to 2", "Post", 4.5, "<b>Small</b> parcels"],
    ["EU, UK", "over 2", "Courier", 12],
    ["US", None, "Air", 25, "Any weight"],
]


def test_a_workbook_is_checked_imported_and_downloaded(sign_in, slug, tmp_path):
    (tmp_path / "fees.xlsx").write_bytes(workbook(ROWS))
    page = sign_in("editor")
    page.goto("/new-ruleset/")
    page.get_by_label("Name").fill(slug)
    page.get_by_label("Start from a file").set_input_files(tmp_path / "fees.xlsx")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("radio", name="Any value").check()
    expect(page.get_by_label("Header row")).to_have_value("3")
    expect(page.locator(".comparison")).to_contain_text("<b>Small</b> parcels")
    page.get_by_label("Use of column C").select_option("Result")
    expect(page.locator(".comparison thead .output")).to_have_count(2)
    page.get_by_role("button", name="Create the rule set").click()
    page.get_by_role("link", name="Files").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download .xlsx").click()
    download.value.save_as(tmp_path / "export.xlsx")
    outcome = dmn.load(tmp_path / "export.xlsx").evaluate({"Region": "UK", "Weight kg": 3})
    assert outcome.result == {"Carrier": "Courier", "Fee": 12}
    page.get_by_label("File").set_input_files(tmp_path / "export.xlsx")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("There are no differences.")).to_be_visible()


PRICES = [
    ["Price list 2027"],
    [],
    ["Tier", "UK", "EU", "US"],
    ["Gold", 9, 11, 14],
    ["Silver", 12, 14.5, 18],
    ["Bronze", 15, 18, 22],
]


def start(page, slug, path):
    page.goto("/new-ruleset/")
    page.get_by_label("Name").fill(slug)
    page.get_by_label("Start from a file").set_input_files(path)
    page.get_by_role("button", name="Create").click()


def test_from_her_own_price_matrix_to_a_published_answer_and_on_to_next_years(server, sign_in, slug, tmp_path):
    def price():
        return server.api("agent").post(f"/decisions/{slug}", json={"Tier": "Silver", "Region": "EU"}).json()["result"]

    def publish(version):
        Editor(page, slug).saved()
        page.get_by_role("link", name="Publish…").click()
        page.get_by_label("Note").fill("New prices")
        page.get_by_role("button", name="Publish", exact=True).click()
        expect(page.get_by_role("status")).to_contain_text(f"Version {version} is live")

    (path := tmp_path / "prices.xlsx").write_bytes(workbook(PRICES, merge=["A1:D1"]))
    page = sign_in("editor")
    start(page, slug, path)
    expect(page.get_by_role("button", name="Create the rule set")).to_have_count(0)
    expect(page.get_by_role("cell", name="Price list 2027")).to_have_count(1)
    page.get_by_label("It is a grid").check()
    page.get_by_label("(across the top)").fill("Area")
    page.keyboard.press("Tab")
    page.keyboard.type("Unit")
    expect(page.locator(".comparison")).to_contain_text("Area")
    page.keyboard.type(" price")
    page.keyboard.press("Tab")
    expect(page.locator(".comparison")).to_contain_text("Unit price")
    assert serious_faults(page, "light") == []
    # One click is enough, though the preview has not caught up with the name.
    page.get_by_label("(across the top)").fill("Region")
    page.get_by_role("button", name="Create the rule set").click()
    publish(1)
    assert price() == 14.5

    path.write_bytes(workbook([*PRICES[:4], ["Silver", 12, 15, 18], *PRICES[5:]], merge=["A1:D1"]))
    page.get_by_role("link", name="Files").click()
    page.get_by_label("File", exact=True).set_input_files(path)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".comparison")).to_contain_text("1 rule changed")
    page.get_by_role("button", name="Replace the draft").click()
    publish(2)
    assert price() == 15


@pytest.mark.parametrize("width", [1280, 390])
def test_the_result_of_a_wide_table_is_in_sight(sign_in, slug, tmp_path, width):
    rows = [[*(f"Condition_{n}" for n in range(14)), "Result"], [*["> 100000"] * 14, 4711], [*["<= 100000"] * 14, 0]]
    (tmp_path / "wide.xlsx").write_bytes(workbook(rows))
    page = sign_in("editor")
    page.set_viewport_size({"width": width, "height": 800})
    start(page, slug, tmp_path / "wide.xlsx")
    expect(page.get_by_role("button", name="Create the rule set")).to_be_in_viewport()
    shown = [page.get_by_label("Use of column O"), *page.get_by_role("cell", name="4711").all()]
    boxes = [one.bounding_box() for one in shown]
    assert len(boxes) == 3
    assert all(box["x"] + box["width"] <= width for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
