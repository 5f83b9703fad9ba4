"""Two people take a change from the grid to a live version and back, and then read its calls."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

import dmn
from tests import rules
from tests.browser.editor import Editor
from tests.dmn.engine import build
from tests.services import eventually


def verdict(server, slug, amount):
    return server.api("agent").post(f"/decisions/{slug}", json={"amount": amount}).json()["result"]["verdict"]


def test_submit_review_publish_roll_back_and_read_the_calls(server, sign_in, slug):
    server.publish(slug, dmn.write(rules.payments(holds=[])))
    mine, theirs = sign_in("editor"), sign_in("editor2", phone=True)
    mine.goto(f"/rulesets/{slug}/versions/")
    mine.get_by_role("button", name="Require two people").click()
    editor = Editor(mine, slug).open()
    editor.set_cell(2, "amount", "0 - 20")
    editor.set_cell(3, "amount", "> 20")
    editor.saved()
    mine.get_by_role("link", name="Submit…").click()
    mine.get_by_label("Note").fill("A lower limit")
    mine.get_by_role("button", name="Submit for review").click()
    expect(mine.get_by_text("Another publisher must review it")).to_be_visible()

    theirs.goto(f"/rulesets/{slug}/versions/")
    theirs.get_by_role("link", name="Waits for review").click()
    expect(theirs.locator("td del")).to_have_text(["was from 0 to 1000", "was more than 1000"])
    expect(theirs.locator("td ins")).to_have_text(["now from 0 to 20", "now more than 20"])
    theirs.get_by_role("button", name="Publish", exact=True).click()
    expect(theirs.get_by_role("status")).to_contain_text("Version 2 is live")
    assert verdict(server, slug, 50) == "refuse"

    theirs.get_by_role("link", name="Roll back to version 1").click()
    theirs.get_by_role("button", name="Submit for review").click()
    expect(theirs.get_by_text("Another publisher must review it")).to_be_visible()
    mine.goto(theirs.url)
    mine.get_by_role("button", name="Publish", exact=True).click()
    expect(mine.get_by_role("status")).to_contain_text("Version 3 is live")
    assert verdict(server, slug, 50) == rules.SECRET

    mine.get_by_label("This rule set").get_by_role("link", name="Calls").click()
    mine.get_by_role("link", name="Verdict: refuse", exact=True).click()
    mine.locator("tbody a").click()
    expect(mine.get_by_role("img", name="failed")).to_have_count(2)
    expect(mine.locator("tr.fired")).to_contain_text("more than 20")
    mine.get_by_role("button", name="Make a test case").click()
    mine.get_by_role("button", name="Times fired").click()
    expect(mine.locator(".rule-number i")).to_have_text(["0×", "1×", "1×"])


def test_the_sweep_publishes_at_the_set_time(server, slug):
    server.put_draft(slug, dmn.write(rules.payments()))
    publisher, at = server.api("publisher"), timezone.now() + timedelta(seconds=3)
    assert publisher.post(f"/rulesets/{slug}/publish", json={"at": at.isoformat()}).status_code == 202
    eventually(lambda: publisher.get(f"/rulesets/{slug}/versions").json()["items"], 60)
    [version] = publisher.get(f"/rulesets/{slug}/versions").json()["items"]
    assert version["published_at"] >= f"{at:%Y-%m-%dT%H:%M:%S}"
    assert verdict(server, slug, 5) == rules.SECRET


@pytest.mark.parametrize("columns", [2, 3, 4, 9])
def test_the_changed_cells_come_first_and_are_whole_at_any_width(server, sign_in, slug, columns):
    def seasons(fee):
        days = '[date("2027-01-01")..date("2027-03-31")]'
        conditions = [f"day{n}" for n in range(columns)]
        decision = build.table(conditions, [[*[days] * columns, fee]], ["fee"])
        return dmn.write(build.definitions(*(build.fact(name, "date") for name in conditions), decision))

    server.publish(slug, seasons("4"))
    server.put_draft(slug, seasons("5"))
    page = sign_in("editor")
    page.goto(f"/rulesets/{slug}/publish/")
    for width in (1280, 1024, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".comparison .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
        assert page.locator("td .nowrap").evaluate_all("days => days.every(day => day.getClientRects().length == 1)")
        expect(page.locator("td ins")).to_be_in_viewport()
    expect(page.locator("#old-warnings li").first).to_be_hidden()
