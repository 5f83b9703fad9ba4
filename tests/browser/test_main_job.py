"""The product's main job, from an empty data folder: edit, publish, call, approve, redeem, audit."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.server import Server

LATE = {
    "order_id": "A1001",
    "amount": 1240.5,
    "purchase_date": "2026-03-01",
    "request_date": "2026-04-10",
    "reason": "damaged",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("fresh"), "--demo") as running:
        yield running


def test_edit_publish_call_approve_redeem_and_audit(server, sign_in):
    agent = server.api(token=server.printed("Agent token"))
    before = agent.post("/decisions/refund", json=LATE).json()
    assert (before["version"], before["result"]) == (1, {"decision": "reject", "payout": 0})

    page = sign_in("admin")
    editor = Editor(page, "refund").open("Eligibility")
    editor.set_cell(2, "Days since purchase", "> 45")
    editor.saved()
    assert agent.post("/decisions/refund", json=LATE).json()["version"] == 1
    page.get_by_role("link", name="Publish").click()
    page.get_by_label("Note").fill("Returns are taken for 45 days.")
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_role("row").filter(has_text="Returns are taken for 45 days.")).to_contain_text("Live")

    response = agent.post("/decisions/refund", json=LATE)
    held = response.json()
    assert (response.status_code, held["version"], "result" in held, "rules" in held) == (202, 2, False, False)
    redeem = f"/approvals/{held['approval']['id']}/redeem"
    with ThreadPoolExecutor() as pool:
        phone = sign_in("approver", phone=True)
        waiting = pool.submit(agent.post, f"{redeem}?wait=60")
        phone.get_by_role("link").get_by_text("A1001").click()
        for text in ("€1,240.50", "The fault lies with the shop.", "takes two approvers"):
            expect(phone.get_by_role("main")).to_contain_text(text)
        phone.get_by_role("button", name="Approve", exact=True).click()
        expect(phone.get_by_role("main")).to_contain_text("still needs another person")
        assert not waiting.done()
        page.goto(held["approval"]["url"])
        page.get_by_role("button", name="Approve", exact=True).click()
    assert waiting.result().json()["result"] == {"decision": "approve", "payout": 1240.5}
    assert agent.post(redeem).status_code == 409

    page.get_by_role("link", name="Audit log").click()
    for actor, what in [
        ("admin", "Edited the draft of Refund"),
        ("admin", "Published Refund, version 2"),
        ("demo-agent", "Asked for approval: Refund"),
        ("approver", "Voted to approve: Refund"),
        ("admin", "Approved: Refund"),
        ("demo-agent", "Redeemed: Refund"),
    ]:
        expect(page.get_by_role("row").filter(has_text=what).first).to_be_visible()
        assert page.get_by_role("row").filter(has_text=what).filter(has_text=actor).count() == 1
    page.goto(f"/records/{held['id']}/")
    expect(page.get_by_role("main")).to_contain_text("version 2")


def test_the_api_page_calls_as_the_demo_agent(server, sign_in):
    page = sign_in("admin")
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_role("button").filter(has_text="/decisions/parking-permit").click()
    page.locator("textarea").fill(json.dumps({"role": "student", "distance_km": 14}))
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"zone": "C"')
    page.get_by_role("link", name="Calls").first.click()
    expect(page.get_by_role("row").filter(has_text="Parking")).to_contain_text("demo-agent")
