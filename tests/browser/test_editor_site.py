"""frontend/site.ts, which every page loads."""

from playwright.sync_api import expect

SAMPLE = """<code id="secret"> a b </code><button data-copy="#secret">Copy it</button>
<time datetime="2027-03-31T23:30:00Z">in UTC</time>
<form action="/account/" data-confirm="Really?"><button>Go on</button></form>"""


def test_copying_local_times_and_confirming(sign_in):
    page = sign_in(
        "author", timezone_id="Asia/Tokyo", locale="en-GB", permissions=["clipboard-read", "clipboard-write"]
    )
    page.locator("main").evaluate("(main, html) => main.innerHTML = html", SAMPLE)
    page.locator("main").dispatch_event("htmx:load")
    expect(page.locator("time")).to_have_text("1 Apr 2027, 08:30")
    page.get_by_text("Copy it").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "a b"
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_text("Go on").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Go on").click()
    page.wait_for_url("**/account/*")
