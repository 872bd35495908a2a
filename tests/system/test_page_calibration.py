"""The Calibration view."""

import csv
import io
import os

import pytest
from playwright.sync_api import expect

from tests.support import ROOT
from tests.system.browsing import (
    chromium_only,
    enter,
    error_at,
    field,
    figures,
    hold,
    rows,
    run_shown_command,
    settle,
    view,
    visit,
)

SEASON = (ROOT / "examples/season.csv").read_text()
EXAMPLES = ROOT / "app/web/static/examples"
VERDICTS = ["Evidence of bias", "No evidence of bias"]


@pytest.fixture
def upload(page, site, tmp_path):
    visit(page, site, "calibration")

    def choose(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        page.set_input_files("#files", tmp_path / name)
        settle(page)

    return choose


def try_example(page, site, question="Are these odds biased?"):
    visit(page, site, "calibration")
    page.get_by_label(question).check()
    page.get_by_role("button", name="Try the simulated example").click()
    expect(page.locator(".plot")).to_be_visible()


def run(page, values):
    enter(page, values)
    view(page).get_by_role("button", name="Run", exact=True).click()
    settle(page)


def choices(page, label):
    return field(page, label).locator("option").all_inner_texts()[1:]


def rename(content, header):
    return header + content[content.index("\n") :]


@chromium_only
def test_the_example_is_drawn_and_saved_under_a_telling_name(page, site):
    try_example(page, site)
    expect(page.locator(".finding")).to_have_text(VERDICTS)
    saved = {"Save figure": ("season-bias.svg", b"<?xml"), "Save JSON": ("season-bias.json", b"{")}
    for link, (name, start) in saved.items():
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes().startswith(start)


def test_progress_is_shown(page, site):
    visit(page, site, "calibration")
    hold(page, "**/calibrate/file")
    page.get_by_role("button", name="Try the simulated example").click()
    expect(page.get_by_role("progressbar")).to_be_visible()


def test_an_edit_makes_the_report_stale_and_the_example_starts_afresh(page, site):
    try_example(page, site)
    assert choices(page, "Bookmaker") == ["B365"]
    assert choices(page, "Outcome") == ["home", "draw", "away"]
    enter(page, {"Outcome": "2", "Format": "decimal"})
    expect(view(page).get_by_role("status")).to_contain_text("is for the earlier input")
    expect(view(page).locator(".output")).to_have_js_property("inert", True)
    page.get_by_role("button", name="Run again").click()
    settle(page)
    page.reload()
    settle(page)
    expect(view(page).locator(".output")).to_contain_text('the outcome "A"')
    expect(view(page).locator("pre")).to_contain_text("format=decimal")
    run(page, {"Format": "american"})
    assert "Format" in error_at(page, "Format")
    page.get_by_role("button", name="Try the simulated example").click()
    expect(page.locator(".finding")).to_have_text(VERDICTS)


def test_ones_own_table_is_read_by_choosing_from_lists(page, upload):
    upload("mine.csv", rename(SEASON, "league,year,day,hosts,guests,won,one,ex,two"))
    assert error_at(page, "Odds columns").startswith("Choose the odds columns")
    assert ["one", "price"] in [row[:2] for row in rows(page, "Columns found")]
    columns = {"Odds columns": "one", "Odds columns 2": "ex", "Odds columns 3": "two"}
    run(page, columns | {"Result column": "won", "Result labels": "H"})
    message = error_at(page, "Result labels")
    assert "epeat" not in message
    assert "result_values" not in message
    assert choices(page, "Outcome") == ["one", "ex", "two"]
    view(page).get_by_text("More options").click()
    assert "form" not in choices(page, "Covariates")
    run(page, {"Result labels 2": "D", "Result labels 3": "A"})
    expect(page.locator(".finding")).to_have_text(VERDICTS)


def test_rows_left_out_and_an_adjusted_p_value_stand_beside_the_verdict(page, upload):
    upload("season.csv", SEASON + "SIM,2025,01/08/2025,A,B,,2,3,4\n")
    view(page).get_by_text("More options").click()
    run(page, {"Covariates": "form", "Group column": "season"})
    verdict = view(page).locator(".card:has(.finding)").first
    expect(verdict).to_contain_text("1,520 markets used, 1 left out: 1 void.")
    expect(verdict).to_contain_text("multiplied by 3")
    assert [row[1] for row in rows(page, "By group")] == ["380"] * 4


def test_a_dropped_file_and_its_name_stay_text(page, site, tmp_path):
    name, content = "<img src=x> it's $(a;b).csv", SEASON + "SIM,2025,01/08/2025,A,B,,2,3,4\n"
    (tmp_path / name).write_text(content)
    visit(page, site, "calibration")
    script = """(target, [name, text]) => {
        const event = new Event("drop", {bubbles: true, cancelable: true});
        event.dataTransfer = {files: [new File([text], name)]};
        target.dispatchEvent(event);
    }"""
    page.locator("#drop").evaluate(script, [name, content])
    assert rows(page, "Left out") == [["void", "1", f"{name}, line 1522"]]
    expect(view(page).locator("img")).to_have_class(["plot"])
    run_shown_command(page, cwd=tmp_path)
    assert (tmp_path / "img-src-x-it-s-a-b-bias.svg").read_bytes().startswith(b"<?xml")


def test_dragging_the_figure_or_text_changes_nothing(page, site):
    try_example(page, site)
    page.locator(".plot").drag_to(page.locator("#drop"))
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.finding'))")
    page.locator(".finding").first.drag_to(page.locator("#drop"), source_position={"x": 9, "y": 9})
    expect(page.locator("#chosen")).to_contain_text("season.csv")
    expect(view(page).locator(".output:not(.stale) .finding")).to_have_text(VERDICTS)


def test_a_figure_fails_alone_and_is_tried_again(page, site):
    page.route("**/calibrate/plot", lambda route: route.fulfill(status=502), times=1)
    visit(page, site, "calibration?example=yes")
    expect(view(page).get_by_role("alert")).to_contain_text("The figure could not be drawn")
    expect(page.locator(".finding")).to_have_text(VERDICTS)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".plot")).to_be_visible()


@chromium_only
def test_a_file_that_changed_on_disk_is_named(page, upload, tmp_path):
    upload("season.csv", SEASON)
    (tmp_path / "season.csv").write_text(SEASON + "\n")
    os.utime(tmp_path / "season.csv", (1, 1))
    run(page, {})
    expect(view(page).get_by_role("alert")).to_contain_text('"season.csv" has changed')
    upload("season.csv", SEASON)
    expect(page.locator(".finding")).to_have_text(VERDICTS)


def test_advice_on_a_file_names_a_control_that_is_there(page, upload):
    upload("season.csv", SEASON.replace("Club", "球會").encode("big5") + b"\x81\x8d\n")
    expect(view(page).get_by_role("alert")).to_contain_text("set Encoding")
    expect(field(page, "Encoding")).to_be_visible()


def test_form_comes_from_ones_own_result_column(page, upload):
    upload("mine.csv", rename(SEASON, "Div,Season,Date,HomeTeam,AwayTeam,won,one,ex,two"))
    view(page).get_by_text("More options").click()
    columns = {"Odds columns": "one", "Odds columns 2": "ex", "Odds columns 3": "two"}
    labels = {"Result labels": "H", "Result labels 2": "D", "Result labels 3": "A"}
    run(page, columns | labels | {"Result column": "won", "Covariates": "form"})
    assert "Covariates" in [row[0] for row in rows(page, "Tests")]


def test_the_examples_are_those_of_the_manual():
    for name in ("season.csv", "races.csv", "bookmakers.csv", "bets.csv"):
        assert (EXAMPLES / name).read_bytes() == (ROOT / "examples" / name).read_bytes()


def test_forecasts(page, site):
    try_example(page, site, "Are these forecasts calibrated?")
    expect(page.locator(".finding")).to_have_text("Evidence of bias")
    expect(page.locator(".rows")).to_have_text("1,000 forecasts used, none left out.")


def test_a_race_fit_goes_on_to_price_a_race(page, site):
    try_example(page, site, "Which model fits these races?")
    expect(page.locator(".finding").last).to_have_text("henery")
    fit = site.api.ok("/calibrate/races/file", files=[EXAMPLES / "races.csv"])["pricing"]
    page.get_by_role("link", name="Price a race with it").click()
    expect(view(page).locator("pre")).to_contain_text(f'"method":"{fit["method"]}"')
    assert float(field(page, "Beta").input_value()) == pytest.approx(fit["beta"], abs=1e-4)


def test_sources_are_ranked_and_blended(page, site):
    try_example(page, site, "Which source is best?")
    run(page, {"Sources": "DASH", "Sources 2": "KEEN"})
    files = [EXAMPLES / "bookmakers.csv"]
    scores = site.api.ok("/calibrate/sources/file", files=files, sources=["DASH", "KEEN"])
    best, worst = sorted(scores["sources"], key=lambda source: source["log_loss"])
    assert [row[:2] for row in rows(page, "Ranking")] == [
        [f"1 {best['name']}", f"{best['log_loss']:.4f}"],
        [f"2 {worst['name']}", f"{worst['log_loss']:.4f}"],
    ]
    assert [row[0] for row in rows(page, "Blend")] == ["DASH", "KEEN"]


def test_sources_in_ones_own_table_are_suggested(page, upload):
    page.get_by_label("Which source is best?").check()
    prices = ",".join(f"{book}_{side}" for book in "pqrstuvw" for side in "1x2")
    content = (EXAMPLES / "bookmakers.csv").read_text()
    upload("mine.csv", rename(content, f"a,b,c,d,e,f,won,{prices}"))
    p, q, *_ = field(page, "Sources").evaluate("i => [...i.list.options].map(o => o.value)")
    labels = {"Result labels": "H", "Result labels 2": "D", "Result labels 3": "A"}
    run(page, {"Sources": p, "Sources 2": q, "Result column": "won"} | labels)
    assert [row[0] for row in rows(page, "Blend")] == ["p", "q"]


def test_an_address_keeps_columns_chosen_in_a_published_file(page, site):
    sources = "sources=k=KeenH,KeenD,KeenA&sources=a=AceH,AceD,AceA"
    results = "result_column=FTR&result_values=H&result_values=D&result_values=A"
    visit(page, site, f"calibration?job=sources&example=yes&layout=markets&{sources}&{results}")
    assert [row[0] for row in rows(page, "Blend")] == ["k", "a"]


def test_a_record_of_bets(page, site):
    try_example(page, site, "Is this record skill or luck?")
    bets = list(csv.DictReader(io.StringIO((EXAMPLES / "bets.csv").read_text())))
    staked = sum(float(bet["stake"]) for bet in bets if bet["result"] != "void")
    paid = sum(float(bet["stake"]) * float(bet["odds"]) for bet in bets if bet["result"] == "W")
    assert figures(page)["Staked"] == f"{staked:,.2f}"
    assert figures(page)["Profit"] == f"{paid - staked:+,.2f}"
    expect(page.locator(".rows")).to_have_text("297 bets used, 3 left out: 3 void.")
    assert {row[0] for row in rows(page, "By group")} == {"football", "tennis"}
