"""Every page, full of markup, at both widths: it is accessible, it fits, and it keeps to the CSP.

To add a page, add a line to PAGES, and make what it shows in marked_up.py.
"""

from urllib.parse import urlencode, urlsplit

import pytest
from django.urls import get_resolver, resolve
from playwright.sync_api import expect

from tests.access.test_routes import django_routes
from tests.approvals.outbox.receivers import Receiver
from tests.browser import marked_up
from tests.browser.axe import serious_faults
from tests.browser.conftest import DESKTOP, PHONE
from tests.browser.editor import Editor
from tests.browser.marked_up import MARKUP
from tests.dmn.sheets.books import workbook
from tests.server import Server


def send(button):
    """A step that types markup into each text field of the page, and presses a button."""

    def step(page):
        for field in page.locator("main :is(textarea, input:is([type=text], [type=search])):visible").all():
            field.fill(MARKUP)
        with page.expect_navigation():
            page.locator("main").get_by_role("button", name=button).click()

    return step


def upload_a_sheet(page):
    sheet = workbook([[MARKUP], [], [MARKUP, "Fee", "Notes"], [MARKUP, 1, MARKUP], ["other", 2]])
    page.get_by_label("File").set_input_files({"name": "<img data-markup>.xlsx", "mimeType": "", "buffer": sheet})
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Header row")).to_be_visible()


def try_the_rules(page):
    editor = Editor(page, marked_up.SLUG)
    editor.saved()
    editor.try_it({"amount": "200", "remark": MARKUP})


def call_the_api(page):
    page.get_by_role("button").filter(has_text=f"/decisions/{marked_up.SLUG}").first.click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_be_visible()


def sign_out(page):
    page.context.clear_cookies()
    page.reload()


# A path, or a path and a step to take there.
PAGES = [
    "/rulesets/",
    "/rulesets/?q={markup}",
    "/new-ruleset/",
    ("/rulesets/{slug}/", try_the_rules),
    "/rulesets/{slug}/files/",
    ("/rulesets/{slug}/files/", upload_a_sheet),
    "/rulesets/{slug}/calls/",
    "/rulesets/{slug}/settings/",
    "/rulesets/{slug}/connect/",
    "/rulesets/{slug}/publish/",
    "/rulesets/{slug}/submissions/{submission}/",
    "/rulesets/{slug}/submissions/{returned}/",
    "/rulesets/{slug}/replays/{replay}/",
    "/rulesets/{slug}/versions/",
    "/rulesets/{slug}/versions/compare/?new=1",
    "/rulesets/{slug}/versions/1/rollback/",
    "/records/?fact=remark&value={markup}",
    "/records/{record}/",
    "/records/{record}/explanation/",
    "/records/{record}/review/",
    "/approvals/",
    "/approvals/all/",
    "/approvals/several/?verdict=approve&chosen={approval}/1&chosen={held_call}/1",
    "/approvals/several/?verdict=reject&chosen={approval}/1&chosen={held_call}/1",
    "/approvals/{approval}/",
    "/approvals/{approval}/amend/",
    "/approvals/{held_call}/",
    "/approvals/{held_call}/amend/",
    "/approvals/{rejected}/",
    "/toolsets/",
    ("/new-toolset/", send("Create")),
    "/toolsets/{slug}/",
    "/toolsets/{slug}/import/",
    "/toolsets/bank/changes/{change}/",
    "/toolsets/{slug}/new-tool/",
    "/toolsets/{slug}/tools/send/",
    ("/toolsets/{slug}/try/", send("Try it")),
    "/toolsets/{slug}/calls/",
    "/toolsets/{slug}/settings/",
    "/verdicts/?q={markup}",
    "/toolsets/{slug}/selection/",
    "/toolsets/{slug}/selection/learned/",
    "/toolsets/{slug}/selection/report/",
    "/selection/",
    "/verdicts/{verdict}/",
    "/verdicts/{denial}/",
    "/jobs/",
    "/jobs/new/",
    ("/jobs/new/", send("Find the best plan")),
    "/jobs/{assignment}/",
    "/jobs/{scheduling}/",
    "/jobs/{rostering}/",
    "/jobs/{routing}/",
    "/approvals/{held_job}/",
    "/audit/",
    "/audit/1/",
    "/erase/",
    "/notifications/",
    "/notifications/new/",
    "/notifications/mail/",
    "/notifications/{endpoint}/",
    "/notifications/{endpoint}/edit/",
    ("/tokens/", send("Make a token")),
    "/account/",
    "/sign-ons/",
    ("/docs/", call_the_api),
    "/admin/",
    "/admin/access/account/?q={markup}",
    "/admin/access/account/",
    "/admin/access/account/add/",
    "/admin/access/account/{account}/change/",
    "/admin/approvals/queue/",
    "/admin/approvals/queue/{queue}/change/",
    "/no-such-page/",
    ("/sign-in/", sign_out),
]
VISITS = [each if isinstance(each, tuple) else (each, None) for each in PAGES]
# The route of a page ends in a slash. These do too, but they only redirect.
NO_PAGES = {
    "/jobs/<uuid:id>/cancel/",
    "/jobs/<uuid:id>/collect/",
    "/",
    "/sign-out/",
    "/tokens/<int:id>/revoke/",
    "/sign-ons/<int:id>/",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its own, since other tests' data would only make the lists longer."""
    with Server(tmp_path_factory.mktemp("pages"), RULEWRIGHT_WEBHOOK_NETWORKS="127.0.0.1") as running:
        yield running
    assert "Traceback" not in running.output, running.output


@pytest.fixture(scope="module")
def made(server):
    with Receiver() as receiver:
        yield marked_up.fill(server, receiver.url) | {"markup": urlencode({"": MARKUP})[1:]}


def faults(page):
    # A sanitiser would drop the attribute, and keep the image.
    found = ["markup became an element"] if page.locator("[data-markup], img:not([src])").count() else []
    for size, scheme in [(DESKTOP, "light"), (PHONE, "dark")]:
        page.set_viewport_size(size)
        found += serious_faults(page, scheme)
        if (width := page.evaluate("document.documentElement.scrollWidth")) > size["width"]:
            found.append(f"it is {width} wide in a window of {size['width']}")
    return found


def test_every_page(made, sign_in, subtests):
    page = sign_in("admin")
    for path, step in VISITS:
        with subtests.test(path):
            page.set_viewport_size(DESKTOP)
            assert page.goto(path.format(**made)).status == (404 if path == "/no-such-page/" else 200)
            if step:
                step(page)
            expect(page.locator(".htmx-request")).to_have_count(0)
            found = faults(page)
            assert not found, "\n".join(found)


def test_every_page_is_listed(made):
    paths = [urlsplit(path.format(**made)).path for path, _ in VISITS if path != "/no-such-page/"]
    routes = {route for route, _ in django_routes(get_resolver().url_patterns) if route.endswith("/")}
    ours = {route for route in routes if not route.startswith(("/admin/", "/api/", "/^"))}
    assert ours - {f"/{resolve(path).route}" for path in paths} == NO_PAGES
