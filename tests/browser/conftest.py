"""A real Chromium against the real `server`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright keeps an event loop running, beside which Django refuses the database."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def sign_in(chromium, server):
    """`sign_in("editor")` gives a page of its own. A script error or a breach of the CSP on it fails the test."""
    contexts, faults = [], []

    def open_page(name, *, phone=False, **options):
        context = chromium.new_context(base_url=server.url, viewport=PHONE if phone else DESKTOP, **options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        password = server.password(name)
        page.goto("/sign-in/")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
