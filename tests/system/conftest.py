"""A browser, and a server for it. CHROMIUM names the program; FIREFOX names one to use instead."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT, serve

expect.set_options(timeout=20_000)
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FIREFOX_PREFERENCES = {
    # Playwright loses track of a page that Back takes from memory.
    "browser.sessionhistory.max_total_viewers": 0,
    "app.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.forceResolve": "127.0.0.1",
}


@pytest.fixture(scope="session")
def site():
    with serve(cwd=ROOT) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if program := os.environ.get("FIREFOX"):
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )
        else:
            program = os.environ.get("CHROMIUM") or shutil.which("chromium")
            yield playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """Fails a test whose page throws, breaks the security policy or calls another host."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, errors, hosts = context.new_page(), [], set()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield page
    # The browser itself logs each refusal and failure that a test provokes.
    assert [error for error in errors if "Failed to load resource" not in error] == []
    assert hosts - {None} == {"127.0.0.1"}
