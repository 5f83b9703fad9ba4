from playwright.sync_api import expect

from tests.approvals.calls import ask, held


def test_the_inbox_refreshes_and_works_by_keyboard(server, sign_in, slug):
    first, agent = held(server, slug), server.api("agent")
    page = sign_in("approver1")
    page.goto(f"/approvals/?q={slug}")
    expect(page.get_by_role("main")).to_contain_text("Nothing matches")
    second = ask(agent, 300, f"/decisions/{slug}", reference=slug)
    expect(page.get_by_role("main")).to_contain_text("Pay: 300")

    for key in "jxr":
        page.keyboard.press(key)
    page.keyboard.type("Ask for a receipt")
    page.get_by_role("button", name="Reject ticked").click()
    expect(page.get_by_role("status")).to_contain_text("You rejected 1 of 1")
    assert [agent.get(url).json()["comment"] for url in (first, second)] == [None, "Ask for a receipt"]


def test_an_approver_amends_and_approves_on_a_phone(server, sign_in, slug):
    url = held(server, slug)
    page = sign_in("approver2", phone=True)
    page.goto(f"{url}/")
    expect(page.get_by_role("button", name="Approve", exact=True)).to_be_in_viewport()
    page.get_by_role("link", name="Amend").click()
    page.get_by_label("Amount").fill("99.90")
    page.get_by_role("button", name="Judge it again").click()
    expect(page.locator(".outcome")).to_contain_text("99.90")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("button", name="Approve", exact=True).click()
    assert server.api("agent").post(f"{url}/redeem?wait=30").json()["result"]["pay"] == 99.9
