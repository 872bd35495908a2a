"""The Market view."""

import re

from playwright.sync_api import expect

from tests.system.browsing import (
    answer,
    chromium_only,
    error_at,
    figures,
    rows,
    shown_reply,
    view,
    visit,
)


def test_fair_prices_totals_and_the_same_call(page, site):
    visit(page, site)
    answer(page, {"Prices": "2.6, 7/5 JF, NR, 4.3"})
    assert [row[4:] for row in rows(page, "Fair prices")] == [
        ["37.30%", "2.68"],
        ["40.48%", "2.47"],
        ["–", "–"],
        ["22.22%", "4.50"],
    ]
    (total,) = rows(page, "Fair prices", "tfoot")
    assert total == ["3 outcomes, 1 non-runner", "", "", "103.38%", "100.00%", ""]
    assert list(figures(page).values()) == ["3", "1.0338", "3.38%", "3.27%", "0.0169"]
    assert shown_reply(page)["results"][0]["decimal_odds"] == [2.6, 2.4, None, 4.3]


@chromium_only
def test_the_call_is_copied(page, site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, site)
    view(page).get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == view(page).locator("pre").inner_text()


def test_each_method_is_explained_and_one_is_recommended(page, site):
    visit(page, site)
    methods = rows(page, "Methods side by side", "thead")[0][1:-1]
    lines = view(page).locator(".glossary dd").all_inner_texts()
    assert len(set(lines)) == len(methods) == 9
    assert all(line.endswith(".") for line in lines)
    expect(view(page).locator(".glossary dt:has(.badge)")).to_have_text("shin recommended")


def test_fair_odds_are_in_the_users_format(page, site):
    visit(page, site)
    # Each is a book of 1.05 on chances of 0.6 and 0.4, or as near as its format allows.
    for text, stated, expected in [
        ("37/63 29/21", "", ["1/1.5", "1.5/1"]),
        ("-170.27 +138.1", "", ["-150", "+150"]),
        ("0.5873 1.381", "hong_kong", ["0.667", "1.50"]),
        ("0.5873 -0.7241", "malay", ["0.667", "-0.667"]),
        ("-1.7027 1.381", "indonesian", ["-1.50", "1.50"]),
        ("63% 42%", "", ["1.67", "2.50"]),
    ]:
        answer(page, {"Prices": text, "Format": stated, "Margin method": "basic"})
        assert [row[-1] for row in rows(page, "Fair prices")] == expected


def test_a_format_is_sent_only_when_it_is_chosen(page, site):
    visit(page, site)
    answer(page, {"Prices": "4/5 2"})
    assert error_at(page, "Prices").endswith('Set Format to "fractional" or "decimal".')
    answer(page, {"Format": "decimal"})
    assert [row[2] for row in rows(page, "Fair prices")] == ["1.80", "2.00"]


def test_eight_runners_fit_and_a_table_that_does_not_says_so(page, site):
    visit(page, site, "race")
    card = view(page).get_by_label("Win odds").input_value()
    page.get_by_role("link", name="Market").click()
    answer(page, {"Prices": card})
    table = view(page).get_by_role("region", name="Methods side by side")
    assert table.evaluate("box => box.scrollWidth <= box.clientWidth")
    sign = table.locator("..").get_by_text("Scroll sideways")
    expect(sign).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 700})
    expect(sign).to_be_visible()
    expect(table).to_have_attribute("tabindex", "0")


def test_messages_are_in_the_pages_words(page, site):
    visit(page, site)
    usual = {"Prices": "1.9 1.9", "Winners": "1", "Margin method": "shin"}
    for label, values, expected in [
        ("Prices", {"Prices": "2 3 0"}, 'Price 3 is "0", and'),
        ("Prices", {"Prices": "2 <b>1</b>"}, 'Price 2 is "<b>1</b>"'),
        ("Prices", {"Prices": "1.1 1.1"}, "If several outcomes pay, set Winners."),
        ("Prices", {"Prices": "3 4"}, "Give every outcome, or check Format."),
        ("Prices", {"Prices": "3"}, "at least two"),
        ("Winners", {"Winners": "9"}, "Winners is 9, and must be below"),
        ("Winners", {"Winners": "two"}, 'Winners is "two"'),
        ("Margin method", {"Prices": "1.2 3 500", "Margin method": "additive"}, "have one: basic"),
    ]:
        answer(page, usual | values)
        message = error_at(page, label)
        assert expected in message
        assert not re.search(r"\[\d|null|\w_\w", message)
    answer(page, usual)
    expect(view(page).get_by_role("alert")).to_have_count(0)
