"""Steps that the tests of the web page share."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

chromium_only = pytest.mark.skipif(
    "FIREFOX" in os.environ, reason="Playwright can do this only in Chromium"
)


def view(page):
    return page.locator("section:visible")


def field(page, label):
    return view(page).get_by_label(label, exact=True).and_(page.locator("input, select, textarea"))


def settle(page):
    """Wait for the answer to the input as it stands."""
    expect(view(page).locator(".output:not(.stale) > *").first).to_be_visible()


def visit(page, site, name=""):
    page.goto(f"{site.url}/#{name}")
    settle(page)


def enter(page, values):
    for label, value in values.items():
        control = field(page, label)
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(value)


def answer(page, values):
    enter(page, values)
    settle(page)


def rows(page, table, part="tbody"):
    """The text of each cell, row by row."""
    found = view(page).get_by_role("region", name=table, exact=True)
    expect(found).to_be_visible()
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return found.locator(f"{part} tr").evaluate_all(script)


def figures(page):
    names, values = (view(page).locator(f".figures {tag}") for tag in ("dt", "dd"))
    return dict(zip(names.all_text_contents(), values.all_text_contents(), strict=True))


def error_at(page, label):
    """The message that marks a control. It must be in sight, with no old answer beside it."""
    expect(field(page, label)).to_have_attribute("aria-invalid", "true")
    message = page.locator(f"#{field(page, label).get_attribute('aria-describedby')}")
    expect(message).to_be_in_viewport()
    expect(view(page).locator("pre")).to_have_count(0)
    return message.inner_text()


def run_shown_command(page, cwd=None, **environment):
    command = view(page).locator("pre").inner_text()
    return subprocess.check_output(command, shell=True, cwd=cwd, env=os.environ | environment)


def shown_reply(page, **environment):
    return json.loads(run_shown_command(page, **environment))


def hold(page, pattern):
    """Returns a list that collects the matching requests, unanswered."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held
