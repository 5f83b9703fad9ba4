"""A real Chromium against the real `server`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.editor import give_password

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}

expect.set_options(timeout=20_000)


def pytest_itemcollected(item):
    """The product's main job is the one browser test of the quick run."""
    if item.name != "test_edit_publish_call_approve_redeem_and_audit":
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session: Playwright keeps an event loop running, beside which Django refuses the database."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def cookies():
    """By server and person. Checking a password is slow on purpose, so each person gives theirs once."""
    return {}


@pytest.fixture
def sign_in(chromium, server, cookies):
    """`sign_in("editor")` gives a page of its own. A script error or a breach of the CSP on it fails the test."""
    contexts, faults = [], []

    def open_page(name, *, phone=False, **options):
        context = chromium.new_context(base_url=server.url, viewport=PHONE if phone else DESKTOP, **options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        if (server, name) in cookies:
            context.add_cookies(cookies[server, name])
            page.goto("/")
        else:
            give_password(page, name, server.password(name))
            cookies[server, name] = context.cookies()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
