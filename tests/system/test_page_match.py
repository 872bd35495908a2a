"""The Match view."""

from math import exp

from playwright.sync_api import expect

from tests.system.browsing import answer, error_at, figures, rows, shown_reply, view, visit


def test_prices_made_from_known_goals_give_them_back(page, site):
    visit(page, site, "match")
    expect(view(page).locator(".warning")).to_contain_text("total")
    # Poisson goals at 1.5 and 1: home 0.48795, draw 0.25985, away 0.25221, over 2.5 0.45619.
    prices = {"Home, draw, away": "Arsenal 2,05\nDraw 3.8484\nSchalke 04 3.965", "Model": "poisson"}
    answer(page, prices | {"Over, under": "2.1921 1.8389"})
    assert figures(page) == {
        "Arsenal: expected goals": "1.50",
        "Schalke 04: expected goals": "1.00",
        "Total": "2.50",
        "Supremacy": "+0.50",
    }
    scores = rows(page, "Correct score")
    assert scores[1][1].startswith(f"{1.5 * exp(-2.5):.1%}")
    assert scores[0][3].startswith(f"{0.5 * exp(-2.5):.1%}")
    assert ["2.5", "2.19", "1.84"] in rows(page, "Total goals")
    assert ["-0.5", "2.05", "1.95"] in rows(page, "Asian handicap")
    assert ["0.5", "1.58", "2.72"] in rows(page, "Schalke 04 goals")
    assert rows(page, "As it was read")[1] == ["Total 2.5", "2.19 / 1.84", "1.0000"]
    assert shown_reply(page)["model"] == "poisson"


def test_each_mistake_is_marked_at_its_own_box(page, site):
    visit(page, site, "match")
    usual = {"Home, draw, away": "2.1 3.4 3.6", "Total line": "2.5", "Over, under": "1.95 1.9"}
    usual |= {"Handicap": "-0,25", "Home, away": "1.82 2.08"}
    for label, value, expected in [
        ("Home, draw, away", "2.1 3.4", "Give 3 prices"),
        ("Home, draw, away", "Ash 2.1\nElm 3.6\nThe Draw 3.4", "Line 3 (The Draw) is out of order"),
        ("Over, under", "1.95 0", 'The price of under is "0"'),
        ("Over, under", "3 3", "The booksum is 0.6667"),
        ("Over, under", "Over 3.5 1.95, Under 3.5 1.9", "is on the line 3.5"),
        ("Total line", "2.3", "Total line is 2.3"),
        ("Handicap", "", "Give the line"),
    ]:
        answer(page, usual | {label: value})
        assert expected in error_at(page, label)
    answer(page, usual | {"Handicap": "+1"})
    message = view(page).get_by_role("alert").inner_text()
    assert "sign" in message
    assert "[" not in message
