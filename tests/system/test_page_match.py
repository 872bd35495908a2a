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


def test_two_prices_may_be_pasted_on_a_line_each(page, site):
    visit(page, site, "match")
    answer(page, {"Over, under": "Over 2.5 1.95\nUnder 2.5 1.90", "Handicap": "-0.25"})
    answer(page, {"Home, away": "Home -0.25\n1.82\nAway +0.25\n2.08"})
    assert [row[1] for row in rows(page, "As it was read")[1:]] == ["1.95 / 1.90", "1.82 / 2.08"]


RESULT, TOTAL, HANDICAP = "Home, draw, away", "Over, under", "Home, away"
NAMED = {RESULT: "Arsenal 2.1\nDraw 3.4\nChelsea 3.6", TOTAL: "", HANDICAP: ""}
NAMED |= {"Total line": "2.5", "Handicap": "-0.5"}


def test_a_name_that_gives_another_side_or_line_is_refused(page, site):
    visit(page, site, "match")
    for label, first, second, expected in [
        (TOTAL, "O 3", "U 3", "on the line 3,"),
        (TOTAL, "o3.5", "u3.5", "on the line 3.5"),
        (TOTAL, "Over 3 Goals", "Under 3 Goals", "on the line 3,"),
        (TOTAL, "Goals over (2.5)", "Goals under (3.5)", "on the line 3.5"),
        (TOTAL, "Over 2.5/3", "Under 2.5/3", "on the line 2.5/3"),
        (TOTAL, "U 2.5", "O 2.5", "out of order"),
        (TOTAL, "Total Under", "Total Over", "out of order"),
        (TOTAL, "<2.5 goals", ">2.5 goals", "out of order"),
        (TOTAL, "No", "Yes", "does not say over or under"),
        (HANDICAP, "Arsenal (+0.5)", "Chelsea (-0.5)", "on the line +0.5"),
        (HANDICAP, "Arsenal [–1] AH", "Chelsea [+1] AH", "on the line -1"),
        (HANDICAP, "Arsenal -0.5", "Chelsea -0.5", "on the line -0.5"),
        (HANDICAP, "Arsenal 0", "Chelsea 0", "on the line 0"),
        (HANDICAP, "Arsenal PK", "Chelsea PK", "on the line 0"),
        (HANDICAP, "Arsenal -10", "Chelsea +10", "on the line -10"),
        (HANDICAP, "Over", "Under", "out of order"),
        (HANDICAP, "Chelsea", "Arsenal", "out of order"),
        (HANDICAP, "AH2", "AH1", "out of order"),
        (HANDICAP, "2 Elm", "1 Ash", "out of order"),
        (HANDICAP, "Elm (A)", "Ash (H)", "out of order"),
    ]:
        answer(page, NAMED | {label: f"{first} 1.95, {second} 1.90"})
        assert expected in error_at(page, label), first
    for text, expected in [
        ("2 3.6\nX 3.4\n1 2.1", "out of order"),
        ("Ash 2.1\nElm 3.6\nDraw (X) 3.4", "out of order"),
        ("Ash (-1) 2.1\nDraw 3.4\nElm (+1) 3.6", "has a handicap"),
    ]:
        answer(page, NAMED | {RESULT: text})
        assert expected in error_at(page, RESULT), text


def test_names_that_agree_with_their_box_are_read(page, site):
    visit(page, site, "match")
    for change in [
        {TOTAL: "O 2.5 1.95, U 2.5 1.90"},
        {TOTAL: "Over 2½ Goals 1.95, Under 2½ Goals 1.90"},
        {TOTAL: "Over 2.5/3 2.1, Under 2.5/3 1.8", "Total line": "2.75"},
        {HANDICAP: "Arsenal (-0,5) 2,1; Chelsea (+0,5) 1,8"},
        {HANDICAP: "A 2.1, B 1.8"},
        {HANDICAP: "1 (-0.5) 2.1\n2 (+0.5) 1.8"},
        {HANDICAP: "Arsenal (0/-0.5) 1.82, Chelsea (0/+0.5) 2.08", "Handicap": "-0.25"},
        {HANDICAP: "Arsenal DNB 1.53, Chelsea DNB 2.6", "Handicap": "0"},
        {RESULT: "1 2.1\nX 3.4\n2 3.6", HANDICAP: "Schalke 04 2.1, 1. FC Köln U-21 1.8"},
        {RESULT: "Ajax 2 2.1\nX 3.4\nA Coruña 3.6", HANDICAP: "Ajax 2 2.1, A Coruña 1.8"},
    ]:
        answer(page, NAMED | change)
        assert view(page).get_by_role("alert").all_inner_texts() == [], change
