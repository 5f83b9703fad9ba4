import re

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.data import ROOT

REFUND = (ROOT / "examples" / "refund.dmn").read_bytes()
ORDER = {"order_id": "A1", "purchase_date": "2026-03-02", "request_date": "2026-03-09", "reason": "changed_mind"}


def test_a_payout_that_escapes_its_hold_is_blocked_mended_and_its_impact_read(sign_in, server, slug):
    server.publish(slug, REFUND)
    agent = server.api("agent")
    records = [agent.post(f"/decisions/{slug}", json=ORDER | {"amount": amount}).json()["id"] for amount in (3, 8, 90)]
    page = sign_in("editor")
    editor = Editor(page, slug).open("Refund")
    expect(editor.tab("guarantees")).to_contain_text("Proved")

    panel = editor.tab("holds")
    panel.locator(".summary").first.click()
    panel.get_by_label("Value", exact=True).fill("50")
    expect(editor.tab("guarantees")).to_contain_text("Broken")
    expect(editor.tab("problems")).to_contain_text("“Nothing is paid without approval” does not hold")
    editor.panel.get_by_role("button", name="Try the example").click()
    expect(page.locator("#trial")).to_contain_text("approve")
    expect(page.locator("#trial")).not_to_contain_text("A person approves every payout")

    page.goto(f"/rulesets/{slug}/publish/")
    expect(page.get_by_role("heading", name="This cannot be published")).to_be_visible()
    expect(page.locator(".notice.bad").get_by_role("group", name="Example")).to_contain_text("Amount")
    expect(page.get_by_role("button", name="Publish", exact=True)).to_have_count(0)

    panel = editor.open("Refund").tab("holds")
    panel.locator(".summary").first.click()
    panel.get_by_label("Value", exact=True).fill("0")
    editor.set_cell(4, "Amount", "<= 10")
    expect(editor.tab("problems")).to_contain_text(re.compile("Rules 3 and 4", re.IGNORECASE))
    expect(editor.page.locator(".rowHeaders .error")).to_have_count(2)
    editor.set_cell(3, "Amount", "> 20")
    expect(editor.panel.get_by_role("button", name="Add the missing rule")).to_be_enabled()
    editor.panel.get_by_role("button", name="Add the missing rule").click()
    editor.set_cell(5, "Decision", "reject")
    editor.set_cell(5, "Payout", "0")
    assert editor.rules(1)[4] == ['"partial"', "(10..20]", '"reject"', "0"]
    expect(editor.panel).to_contain_text("No problems were found.")
    expect(editor.tab("guarantees")).to_contain_text("Proved")

    page.goto(f"/rulesets/{slug}/publish/")
    expect(page.get_by_text("is proved for all valid facts")).to_be_visible()
    expect(page.locator(".impact summary")).to_have_text(
        [re.compile(r"more than €5.00 .*20.*was .*approve.*now .*reject")]
    )
    page.get_by_role("button", name="Replay the recorded calls").click()
    expect(page.locator("#replay")).to_contain_text("1 of 3 calls")
    expect(page.locator("#replay").get_by_role("row", name="Payout")).to_have_text(
        re.compile(r"€88.00\s*€85.00\s*-€3.00")
    )
    page.get_by_role("link", name="See the calls that change").click()
    page.locator(".replayed").get_by_role("link").click()
    assert records[1] in page.url
    expect(page.locator("#why-not")).to_contain_text("amount had been €5.00 instead of €8.00")

    page.goto(f"/rulesets/{slug}/publish/")
    page.get_by_label("Note").fill("Small refunds are not worth their fee")
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_text("Version 2 is live", exact=True)).to_be_visible()
