"""The Value view."""

import json

from playwright.sync_api import expect

from tests.system.browsing import answer, error_at, figures, rows, run_shown_command, view, visit

GRID = "Grid of prices"
# The sharp bookmaker makes it even, so 2.2 has an edge of 10%, and Kelly stakes 0.1/1.2 on it.
EVEN = "Final\tAsh\tElm\nSharp\t1,95\t1,95\nSoft Book\t2,20\t1,70\nOther\t2,10\t-"
BETS = [
    ["AshFinal", "Soft Book", "2.20", "2.00", "+10.0%", "100.00"],
    ["AshFinal", "Other", "2.10", "2.00", "+5.0%", "beaten"],
]


def trust_sharp(page, site):
    visit(page, site, "value")
    answer(page, {GRID: EVEN, "Bankroll": "2400", "Kelly fraction": "0.5"})
    answer(page, {"Fair price from": "Sharp"})


def test_fair_prices_offers_and_stakes(page, site):
    trust_sharp(page, site)
    assert rows(page, "Offers") == BETS
    assert rows(page, "Final", "tfoot") == [["Fair", "50.0% 2.00", "50.0% 2.00"]]
    expect(view(page).locator(".offer")).to_have_text(["2,20", "2,10"])
    assert figures(page)["Expected profit"] == "10.00"
    expect(view(page).get_by_text("A sure 3.37%")).to_be_visible()
    replies = run_shown_command(page).decode()
    consensus, end = json.JSONDecoder().raw_decode(replies)
    assert len(consensus["bets"]) == 2
    assert f"{json.loads(replies[end:])['total_stake']:.2f}" == figures(page)["Total stake"]
    answer(page, {"Least edge, %": "7"})
    assert rows(page, "Offers") == BETS[:1]
    answer(page, {GRID: EVEN.replace("Sharp", "Keen")})
    assert error_at(page, "Fair price from").startswith('The grid has no "Sharp"')


def test_other_shapes_of_the_same_grid(page, site):
    trust_sharp(page, site)
    for text, each_row in [
        ("Final Ash Elm\nSharp 1.95 1.95\nSoft Book 6/5 7/10\nOther 2.1 -", "sources"),
        ("Final,Ash,Elm\nSharp,1.95,1.95\nSoft Book,2.2,1.7\nOther,2.1,", "sources"),
        ("Final;Sharp;Other;Soft Book\nAsh;1,95;2,1;2,2\nElm;1,95;;1,7", "outcomes"),
    ]:
        answer(page, {GRID: text, "Each row is": each_row})
        assert rows(page, "Offers") == BETS


def test_commission_and_several_markets_reach_the_stakes(page, site):
    trust_sharp(page, site)
    market = "Book;Ash;Elm\nSharp;1.95;1.95\nSwap (10%);1.7;2.25"
    answer(page, {GRID: market})
    # Winnings of 1.125 after commission give an edge of 6.25%, and Kelly stakes 0.0625/1.125.
    assert rows(page, "Offers") == [["ElmBook", "Swap", "2.25", "2.00", "+6.3%", "66.67"]]
    answer(page, {GRID: f"{market}\n\n{market}"})
    first, second = rows(page, "Offers")
    assert {first[0], second[0]} == {"ElmBook", "ElmBook (2)"}
    assert 66 < float(first[-1]) == float(second[-1]) < 66.67


def test_swapped_sides_are_set_aside_and_give_no_bet(page, site):
    visit(page, site, "value")
    answer(page, {GRID: "Ash Elm\nA 1.4 3.0\nB 1.41 2.95\nC 1.39 3.0\nSwapped 3.0 1.4"})
    expect(view(page).locator(".warning")).to_contain_text("Swapped is set aside")
    assert figures(page)["Total stake"] == "0.00"


def test_a_grid_that_could_be_misread_is_refused(page, site):
    visit(page, site, "value")
    for text, expected in [
        ("A 1.9 1.9\nB 2.0 1.8", "Start each market with a line that names its columns"),
        ("Ash Elm\nA 1.9 1.9\nB 2.0", "Line 3 has 1 price"),
        ("Ash Elm\n1.9 1.9\n2.0 1.8", "Line 2 needs a name"),
        ("Final Ash Elm\nBook 8 1.9 1.9\nBook 9 2.0 1.8", '"8" could be a price, or part of'),
        ("Ash Elm\nA 1.9 1.9\nB 1.4 3", "disagree by more than 0.1, and"),
        ("Man City Man Utd\nA 1.9 1.9", "Line 1 has 4 headings"),
        ("Ash Elm\nA 1.9 1.9\na 2.0 1.8", '"a" twice'),
        ("Ash Elm\nA 3 3\nB 3.1 2.9\nC 3 3.1\nD 3 3\nE 3 3", "an outcome is probably missing"),
    ]:
        answer(page, {GRID: text})
        assert expected in error_at(page, GRID)
    answer(page, {GRID: "A B C\nHome 2.1 2.05 2.15\nDraw 3.4 3.3 3.4\nAway 3.6 3.7 3.5"})
    assert "only if each row is an outcome" in error_at(page, "Each row is")
    answer(page, {GRID: EVEN, "Kelly fraction": "7"})
    assert error_at(page, "Kelly fraction").startswith("Kelly fraction is 7")


def test_an_outcome_that_nobody_prices_is_not_lost(page, site):
    visit(page, site, "value")
    grid = "Cup;Home;Draw;Away\nAlder;1.04;13;-\nBirch;1.07;10;-\nCedar;1.02;19;-"
    for text, each_row in [
        (grid, "sources"),
        (grid.replace(";", " ").replace("-", "--"), "sources"),
        (grid.replace(";", "\t").replace("-", ""), "sources"),
        ("Cup;Alder;Birch;Cedar\nHome;1.04;1.07;1.02\nDraw;13;10;19\nAway;;;", "outcomes"),
        # Without its last column, this adds up the other way round.
        ("Cup Home Draw Away\nA 2.5 2.9 -\nB 2.6 2.9 -\nC 2.5 2.8 -", "sources"),
    ]:
        answer(page, {GRID: text, "Each row is": each_row})
        assert "No source prices it in full" in error_at(page, GRID), text
    answer(page, {GRID: grid.removeprefix("Cup;").replace("-", "")})
    assert '"Home" could head the names or the first prices' in error_at(page, GRID)


def test_non_runners_and_idle_bookmakers_leave_a_race_priced(page, site):
    visit(page, site, "value")
    race = "Race;Ash;Elm;Oak;Yew\nA;1.9;3.8;3.8;{0}\nB;1.8;3.6;3.6;{0}\nC;-;3.5;3.5;{0}\nD;;;;"
    for gap in ("-", "", "NR"):
        answer(page, {GRID: race.format(gap)})
        assert rows(page, "Race", "thead") == [["Bookmaker", "Ash", "Elm", "Oak"]]
        assert rows(page, "Race")[2] == ["C", "–", "3.5", "3.5"]
        expect(view(page).locator(".warning")).to_have_text("Priced without Yew, taken not to run.")


def test_a_commission_is_read_however_it_is_written(page, site):
    trust_sharp(page, site)
    market = "Book;Ash;Elm\nSharp;1.95;1.95\n{};1.7;2.25"
    names = ["Swap 10%", "Swap (10% comm)", "Swap [commission: 10 %]", "Swap - 10pc"]
    texts = [market.format(name) for name in [*names, "Swap (10,0%)"]]
    for text in [*texts, *(text.replace(";", " ") for text in texts[:2])]:
        answer(page, {GRID: text})
        assert rows(page, "Offers") == [["ElmBook", "Swap", "2.25", "2.00", "+6.3%", "66.67"]], text
    for name in ("Swap (97% payout)", "Swap 2% (5%)", "Swap (comm 5)", "Swap (0.05)"):
        answer(page, {GRID: market.format(name)})
        assert "is not a name and then a commission" in error_at(page, GRID), name
    answer(page, {GRID: "Book Ash Elm\nSharp 50% 50%\nSwap 1.7 2.25"})
    assert rows(page, "Offers")[0][4] == "+12.5%"


def test_no_format_misreads_decimals_beside_fractions(page, site):
    visit(page, site, "value")
    books = "Race;Ash;Elm;Oak;Yew\nA;5/4;2;9/2;6\nB;6/5;2;4;13/2"
    mixed = f"{books}\nSwap (2%);2.4;3.2;5.9;8"
    for text, chosen, expected in [
        (mixed, "fractional", '"2.4", which looks like decimal odds'),
        (mixed.replace(".", ","), "fractional", "3 as 3/1"),
        (f"{books}\nSwap (2%);-;-;-;8", "fractional", "would make it 8/1"),
        (mixed, "", "could be 2/1 or 2.0. Write each whole number as one of those."),
        (mixed, "decimal", "could be 2/1 or 2.0"),
        ("Race;Ash;Elm;Oak\nA;6/5;2/1;3/1\nB;2;2;3", "", 'or set Format to "fractional"'),
        ("Cup;Ash;Elm;Margin\nA;1.9;1.9;5.3%\nB;2;1.9;2.6%", "", "a commission or a margin"),
    ]:
        answer(page, {GRID: text, "Format": chosen})
        assert expected in error_at(page, GRID), text
    answer(page, {GRID: books, "Format": "fractional"})
    assert rows(page, "Race")[-1] == ["Best, net", "1.25/1", "2/1", "4.5/1", "6.5/1"]
    written_out = "Race;Ash;Elm;Oak;Yew\nA;5/4;2/1;9/2;6/1\nSwap;2.4;3.2;5.9;8"
    answer(page, {GRID: written_out, "Format": ""})
    assert rows(page, "Race")[-1] == ["Best, net", "2.40", "3.20", "5.90", "8.00"]
