"""What every view of the web page does: its address, failures, keys, phones and packaging."""

import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, serve
from tests.system.browsing import (
    answer,
    chromium_only,
    enter,
    error_at,
    field,
    figures,
    hold,
    settle,
    shown_reply,
    view,
    visit,
)

STATES = {
    "market": {"Prices": "A&B 1/4\n#2 1/4\nC=? 1", "Format": "fractional", "Winners": "2"},
    "race": {"Win odds": "1 2 5", "Format": "fractional", "Model": "stern", "Shape": "9"},
    "match": {"Over, under": "1.8 2", "Total line": "2.25", "Model": "dixon_coles"},
    "value": {"Fair price from": "Birch", "Bankroll": "50", "Least edge, %": ""},
}
VIEWS = ["market", "race", "match", "value", "calibration?example=yes"]


@pytest.mark.parametrize("name", STATES)
def test_the_address_holds_the_whole_state(page, site, name):
    visit(page, site, name)
    answer(page, STATES[name])
    expect(view(page).locator("pre")).to_be_visible()
    before, address = view(page).locator(".output").inner_text(), page.url

    def check():
        settle(page)
        assert {label: field(page, label).input_value() for label in STATES[name]} == STATES[name]
        assert view(page).locator(".output").inner_text() == before

    page.reload()
    check()
    page.get_by_role("link", name="API reference").click()
    page.wait_for_url("**/docs")
    page.evaluate("history.back()")
    check()
    page.get_by_role("link", name="Calibration").click()
    page.get_by_role("link", name=name.title(), exact=True).click()
    expect(page).to_have_url(address)
    check()


def test_an_address_with_an_unknown_choice_is_refused_and_not_guessed(page, site):
    visit(page, site, "market?format=moneyline")
    expect(view(page).get_by_role("alert")).to_contain_text('Format is "moneyline"')


def test_a_slow_request_is_said_to_be_and_can_be_sent_again(page, site):
    visit(page, site)
    page.route("**/implied/compare", lambda route: None, times=1)
    enter(page, {"Prices": "1.6 2"})
    expect(view(page).locator(".output")).to_have_js_property("inert", True)
    expect(view(page).get_by_role("status")).to_contain_text("is for the earlier input")
    page.get_by_role("button", name="Try again").click()
    settle(page)
    assert figures(page)["Booksum"] == "1.1250"
    expect(view(page).get_by_role("status")).to_be_hidden()


def test_only_the_latest_input_is_answered(page, site):
    visit(page, site)
    held = hold(page, "**/implied/compare")
    for count, prices in enumerate(["1.6 2", "2 2"], 1):
        enter(page, {"Prices": prices})
        while len(held) < count:
            page.wait_for_timeout(20)
    held[1].continue_()
    settle(page)
    assert figures(page)["Booksum"] == "1.0000"


FAILURES = {
    "did not answer": lambda route: route.abort(),
    "status 502": lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"),
    "not booksum's": lambda route: route.fulfill(content_type="text/html", body="<h1>Sign in</h1>"),
}


@pytest.mark.parametrize("message", FAILURES)
def test_a_failure_is_said_and_can_be_tried_again(page, site, message):
    page.route("**/openapi.json", FAILURES[message], times=1)
    page.goto(site.url)
    expect(page.get_by_role("alert")).to_contain_text(message)
    page.get_by_role("button", name="Try again").click()
    settle(page)
    page.route("**/implied/compare", FAILURES[message], times=1)
    answer(page, {"Prices": "1.6 2"})
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(view(page).locator("table, pre, [aria-invalid]")).to_have_count(0)
    page.get_by_role("button", name="Try again").click()
    settle(page)
    assert figures(page)["Booksum"] == "1.1250"


def test_with_api_keys_on(page):
    with serve(cwd=ROOT, api_keys="secret") as server:
        visit(page, server)
        for key, message in [("wrong", "needs an API key"), ("secret", "That key was refused")]:
            expect(page.get_by_role("alert")).to_contain_text(message)
            page.get_by_label("API key").fill(key)
            page.keyboard.press("Enter")
        expect(view(page).locator("pre")).not_to_contain_text("secret")
        assert "secret" not in page.url
        assert "results" in shown_reply(page, BOOKSUM_API_KEY="secret")


@pytest.mark.parametrize("name", VIEWS)
def test_a_phones_width(page, site, name):
    page.set_viewport_size({"width": 340, "height": 700})
    visit(page, site, name)
    expect(view(page).locator("pre")).to_be_visible()
    if "example" in name:
        # The figure keeps the size of its text, and scrolls in its own box.
        assert page.locator(".plot").bounding_box()["width"] > 600
    assert page.evaluate("document.documentElement.scrollWidth <= 340")
    script = "all => all.filter(input => !input.labels.length && !input.ariaLabel).length"
    assert view(page).locator("input:visible, select:visible, textarea").evaluate_all(script) == 0


@chromium_only
def test_dark_mode(page, site):
    page.emulate_media(color_scheme="dark")
    visit(page, site)
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")


@chromium_only
def test_under_a_path_prefix(page, site):
    outside = []

    def proxy(route):
        if "/odds/" in route.request.url:
            route.continue_(url=route.request.url.replace("/odds/", "/", 1))
        else:
            outside.append(route.request.url)
            route.abort()

    page.route("http://**/*", proxy)
    page.goto(f"{site.url}/odds/#calibration?example=yes")
    expect(page.locator(".plot")).to_be_visible()
    expect(view(page).locator("pre")).to_contain_text("/odds/calibrate/file")
    assert outside == []


def test_a_wheel_serves_the_page(page, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = {str(file.relative_to(ROOT)) for file in (ROOT / "app/web").rglob("*.*")}
    with zipfile.ZipFile(wheel) as archive:
        assert files <= set(archive.namelist())
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", wheel], check=True)
    with serve(command=[tmp_path / "env/bin/booksum", "serve"], cwd=tmp_path) as server:
        response = page.goto(f"{server.url}/#calibration?example=yes")
        assert "script-src 'self'" in response.headers["content-security-policy"]
        expect(page.locator(".plot")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "label", "others"),
    [
        ("value", "Kelly fraction", {}),
        ("value", "Bankroll", {}),
        ("market", "Winners", {}),
        ("race", "Places paid", {}),
        ("race", "Beta", {"Margin method": "beta"}),
        ("race", "Shape", {"Model": "stern"}),
        ("race", "Exponents", {"Model": "discount"}),
    ],
)
def test_an_emptied_box_takes_no_unseen_default(page, site, name, label, others):
    visit(page, site, name)
    answer(page, others | {label: " "})
    assert error_at(page, label) == f"{label} is empty. Give a number."
