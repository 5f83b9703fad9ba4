"""Takes the pictures of the README and the manual again.

    python -m docs.screenshots

It starts the demo on a data folder of its own, and drives the Chromium on PATH.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.editor import Editor, give_password
from tests.server import Server

IMAGES = Path(__file__).with_name("images")
ORDER = {
    "order_id": "A1001",
    "amount": "240",
    "purchase_date": "2027-03-01",
    "request_date": "2027-03-12",
    "reason": "damaged",
}


def take(page: Page, name: str, height: int) -> None:
    page.mouse.move(0, 0)
    page.set_viewport_size({"width": 1280, "height": height})
    # The grid draws itself again after a change of size.
    page.wait_for_timeout(500)
    page.screenshot(path=IMAGES / f"{name}.png")


def tour(page: Page) -> None:
    editor = Editor(page, "refund").open("Eligibility")
    editor.try_it(ORDER).get_by_role("button", name="Eligibility, rule").click()
    expect(page.locator("#sentence")).to_contain_text("When")
    take(page, "editor", 720)

    page.get_by_role("button", name="Keep as a test case").click()
    editor.select(2, "Days since purchase")
    editor.keys.type("over 10")
    expect(page.locator(".picker")).to_contain_text("more than 10")
    take(page, "typing", 600)

    editor.keys.press("Enter")
    expect(editor.panel).to_contain_text("Fails")
    take(page, "cases", 800)

    for _ in ("the cell", "the test case"):
        editor.keys.press("Control+z")
    editor.show("Diagram").tab("facts")
    editor.saved()
    take(page, "diagram", 640)


def record(page: Page, server: Server) -> None:
    reply = server.api("agent").post("/decisions/refund", json=ORDER | {"amount": 240})
    page.goto(f"/records/{reply.json()['id']}/")
    take(page, "record", 860)


def review(page: Page) -> None:
    editor = Editor(page, "refund").open("Eligibility")
    editor.set_cell(2, "Days since purchase", "over 45")
    editor.saved()
    page.locator("#publish").click()
    page.get_by_label("Note").fill("Six weeks to return an order")
    page.get_by_role("button", name="Submit for review").click()
    expect(page.locator("#replay")).to_contain_text("Replay")
    take(page, "review", 860)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "--demo") as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, locale="en-GB")
        give_password(page, "admin", server.password("admin"))
        tour(page)
        record(page, server)
        review(page)


if __name__ == "__main__":
    main()
