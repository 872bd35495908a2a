"""The Race view."""

from playwright.sync_api import expect

from tests.system.browsing import (
    answer,
    error_at,
    field,
    rows,
    settle,
    shown_reply,
    view,
    visit,
)


def test_by_keyboard(page, site):
    visit(page, site)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(view(page).get_by_role("heading", level=1)).to_have_text("Price a race")
    for key in (*["Tab"] * 5, "Control+a"):
        page.keyboard.press(key)
    page.keyboard.type("50% 30% 20%")
    for key in (*["Tab"] * 5, *"har"):
        page.keyboard.press(key)
    settle(page)
    assert rows(page, "Likeliest exactas")[0] == ["1 – 2", "30.00%", "3.33"]
    assert shown_reply(page)["model"] == {"name": "harville"}
    script = "all => all.map(cell => getComputedStyle(cell).backgroundColor)"
    assert len(set(view(page).locator(".shaded").evaluate_all(script))) > 5


def test_the_chance_to_be_placed_and_cloth_numbers(page, site):
    visit(page, site, "race")
    card = "2 Ash EVS\n5 Elm NR\n7 Oak 7/3\n9 Yew 4/1"
    answer(page, {"Win odds": card, "Places paid": "2", "Model": "harville"})
    expect(field(page, "Margin method").locator(":checked")).to_have_text("basic (for tote odds)")
    assert rows(page, "Win and place", "thead")[0][4] == "Top 2"
    # By Harville's formula, Ash is second with 0.3 × 0.5/0.7 + 0.2 × 0.5/0.8.
    ash, elm, *_ = rows(page, "Win and place")
    assert ash == ["2 Ash", "2.00", "50.0%", "1/1", "83.9%", "1/5.22"]
    assert elm == ["5 Elm", "NR", "–", "–", "–", "–"]
    assert rows(page, "Win and place", "tfoot")[0][4] == "200%"
    assert rows(page, "Likeliest trifectas")[0][0] == "2 – 7 – 9"


def test_a_big_field_keeps_its_positions_its_outsiders_and_its_headings(page, site):
    visit(page, site, "race")
    answer(page, {"Win odds": " ".join(["35"] * 39 + ["5000"])})
    outsider = rows(page, "Finishing positions")[-1]
    assert outsider[:2] == ["40", "0.018%"]
    assert len(outsider) == 7
    assert len(rows(page, "Likeliest trifectas")) == 8
    table = view(page).get_by_role("region", name="Finishing positions")
    table.get_by_role("row").last.evaluate("row => row.scrollIntoView(false)")
    expect(table.get_by_role("row").nth(1)).not_to_be_in_viewport()
    expect(table.get_by_role("columnheader", name="6th")).to_be_in_viewport()


def test_what_a_field_is_too_big_for_is_said(page, site):
    visit(page, site, "race")
    answer(page, {"Win odds": " ".join(["160"] * 180), "Model": "harville"})
    expect(view(page).locator(".warning")).to_contain_text("too many trifectas")
    answer(page, {"Win odds": " ".join(["55"] * 60), "Model": "discount"})
    expect(view(page).locator(".warning")).to_contain_text("reaches only the places paid")
    assert shown_reply(page)["pools"][1]["name"] == "trifecta"
    answer(page, {"Places paid": "8"})
    assert "set Model to henery" in error_at(page, "Places paid")


def test_parameters_are_explained_and_outlast_a_change_of_model(page, site):
    visit(page, site, "race")
    answer(page, {"Model": "stern", "Shape": "0.1"})
    assert error_at(page, "Shape").startswith("Shape is 0.1, and")
    expect(view(page).get_by_text("shape. From 0.5 to 1000.")).to_be_visible()
    answer(page, {"Shape": "7,5", "Model": "discount", "Exponents": "0.8, 9"})
    assert error_at(page, "Exponents").startswith("Exponents is 9, and")
    expect(field(page, "Shape")).to_be_hidden()
    answer(page, {"Model": "extended_henery", "Gamma": "1"})
    assert error_at(page, "Model").startswith("Model: without delta")
    answer(page, {"Model": "stern"})
    assert shown_reply(page)["model"] == {"name": "stern", "shape": 7.5}


def test_a_message_names_only_controls_that_the_view_has(page, site):
    visit(page, site, "race")
    answer(page, {"Win odds": "1.1 1.1 1.1"})
    assert "inners" not in error_at(page, "Win odds")
    answer(page, {"Win odds": "1.5 2.5 9 9 9 9"})
    expect(view(page).locator(".warning")).to_contain_text("otherwise check Format.")
