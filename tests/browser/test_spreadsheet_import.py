from playwright.sync_api import expect

import dmn
from tests.dmn.sheets.books import workbook

ROWS = [
    ["Shipping fees"],
    [],
    ["Region", "Weight (kg)", "Carrier", "Fee", "Notes"],
    ["EU, UK", "up to 2", "Post", 4.5, "<b>Small</b> parcels"],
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
