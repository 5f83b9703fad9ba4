"""A publisher teaches selection, on a real server whose two processes share the model."""

from playwright.sync_api import expect

from tests.services import eventually
from tests.toolbox.selection.conftest import model_files  # noqa: F401
from tests.toolbox.selection.desk import TOOLS

WORDS = "The blue widget is stuck at the depot"


def test_correct_a_pick_and_measure(model_files, server, sign_in, slug):  # noqa: F811
    def choice():
        return server.api("agent").post(f"/toolsets/{slug}/select", json={"request": WORDS}).json().get("choice")

    server.api("publisher").put(f"/toolsets/{slug}", json={"tools": TOOLS}).raise_for_status()
    eventually(choice, 60)
    page = sign_in("publisher")
    page.goto(f"/toolsets/{slug}/")
    page.get_by_role("link", name="Selection").click()
    page.get_by_label("The right tool for").select_option("get_invoice")
    page.get_by_role("button", name="Teach").click()
    expect(page.get_by_text("Corrected to get_invoice")).to_be_visible()
    eventually(lambda: choice() == "get_invoice", 60)

    page.get_by_role("link", name="Report").click()
    rows = f"request,tool\n{WORDS},get_invoice\nI want my money back,issue_refund\n"
    page.get_by_label("Labelled requests").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    )
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_text("1 request scored")).to_be_visible()
