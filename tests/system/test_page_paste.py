"""Text as people paste it is read in one way, or refused."""

from tests.system.browsing import answer, error_at, figures, rows, view, visit

# Each outcome's number and name, and its decimal odds.
READINGS = {
    "2,60 3,30 2,75": {"1": "2.60", "2": "3.30", "3": "2.75"},
    "2,60; 3,30; 2,75;": {"1": "2.60", "2": "3.30", "3": "2.75"},
    "2.6,3.3,2.75": {"1": "2.60", "2": "3.30", "3": "2.75"},
    "4/5,5/2, 7 / 2": {"1": "1.80", "2": "3.50", "3": "4.50"},
    "-110,-110": {"1": "1.91", "2": "1.91"},
    "2 3 NR 6": {"1": "2.00", "2": "3.00", "3": "NR", "4": "6.00"},
    "4/5, 8/1 NR, EVS": {"1": "1.80", "2": "NR", "3": "2.00"},
    "1/2 Fav\tN/R\t11/4\tJF\t11/4\xa0JF": {"1": "1.50", "2": "NR", "3": "3.75", "4": "3.75"},
    "55 % 50 %": {"1": "1.82", "2": "2.00"},
    "Arsenal 2.60\nDraw 3.30\nSchalke 04 2.75": {
        "1 Arsenal": "2.60",
        "2 Draw": "3.30",
        "3 Schalke 04": "2.75",
    },
    "3 Marsh Warbler 4/5F\n7 May Queen 11/10 J\n8 Ash 8/1 NR\n": {
        "3 Marsh Warbler": "1.80",
        "7 May Queen": "2.10",
        "8 Ash": "NR",
    },
    "3 4/5F\n7 11/10 J\n8 8/1 NR": {"3": "1.80", "7": "2.10", "8": "NR"},
    "1.\tAsh\t1,85\r\n1A.\tElm\t1,95": {"1 Ash": "1.85", "1A Elm": "1.95"},
    "1860 Munich,1.85\n\nMainz 05,1.95": {"1 1860 Munich": "1.85", "2 Mainz 05": "1.95"},
    "1 2.6\nX 3.3\n2 2.75": {"1 1": "2.60", "2 X": "3.30", "3 2": "2.75"},
    "Over 2.5 1.85\nUnder 2.5 1.95": {"1 Over 2.5": "1.85", "2 Under 2.5": "1.95"},
    "Jets +3.5 -110\nBills -3.5 -110": {"1 Jets +3.5": "1.91", "2 Bills -3.5": "1.91"},
    "Ash\n1.85\nElm\n1.95": {"1 Ash": "1.85", "2 Elm": "1.95"},
    "Ash 1.85, Elm - 1.95": {"1 Ash": "1.85", "2 Elm": "1.95"},
    "2-0: 1.85\n2-1: 1.95": {"1 2-0": "1.85", "2 2-1": "1.95"},
    "<b>Ash</b> 1.85\n<img src=x> 1.95": {"1 <b>Ash</b>": "1.85", "2 <img src=x>": "1.95"},
}
REFUSALS = {
    "1,85/1,95": '"1,85/1,95" is ambiguous',
    "2,60,3,30,2,75": '"2,60,3,30,2,75" is ambiguous',
    "2.60,3,30,2.75": '"2.60,3,30,2.75" is ambiguous',
    "2 1/2 4/5": '"2 1/2" is ambiguous',
    "4/5 8/1 NR EVS": '"8/1 NR" is ambiguous',
    "7/1,,10/1": "Price 2 is empty",
    "2.6\t\t2.75": "Price 2 is empty",
    "1.85\n\n1.95": "Line 2 is empty",
    "1,500 2,250": 'Price 1 is "1,500", and its comma',
    "1.250,50 1.9": 'Price 1 is "1.250,50", and its comma',
    "2 3\n4 5": "Line 1 is ambiguous",
    "2 1/2\n3 1/4": "Line 1 is ambiguous",
    "2 1/2\n4/5": 'Line 1 has "2" before its price',
    "2.8 4 5.5\n7 10 15": "Line 1 is ambiguous",
    "Ash 1.85 1.9\nElm 1.95 2": 'Line 1 is ambiguous: both "1.85" and "1.9"',
    "Ash\t2\t3\nElm\t2\t3": "Line 1 is ambiguous",
    "Ash 2 1/2\nElm 1/2": "Line 1 is ambiguous",
    "Arsenal 1.3\nSchalke 04": "Line 2 (Schalke) has no price",
    "Arsenal 2.60 Draw 3.30 Schalke 04 2.75": '"Arsenal" is not a price',
    "Ash 1.85\nElm SP": 'Line 2 (Elm) is "SP", which is not a price',
}


def test_text_with_one_reading_is_shown_as_it_was_read(page, site):
    visit(page, site)
    for text, expected in READINGS.items():
        answer(page, {"Prices": text})
        assert view(page).get_by_role("alert").all_inner_texts() == [], text
        assert {row[0]: row[2] for row in rows(page, "Fair prices")} == expected, text
        priced = [float(odds) for odds in expected.values() if odds != "NR"]
        assert figures(page)["Outcomes"] == str(len(priced))
        assert abs(float(figures(page)["Booksum"]) - sum(1 / odds for odds in priced)) < 0.002


def test_text_with_two_readings_or_a_gap_is_refused(page, site):
    visit(page, site)
    for text, expected in REFUSALS.items():
        answer(page, {"Prices": text})
        assert view(page).get_by_role("alert").count() == 1, text
        assert expected in error_at(page, "Prices"), text


def test_a_refused_market_is_still_shown_as_it_was_read(page, site):
    visit(page, site, "race")
    answer(page, {"Win odds": "3 Marsh Warbler 5/2F\n7 May Queen 3/1 J\n8 Ash 8/1 NR"})
    assert error_at(page, "Win odds").startswith("The booksum is 0.5357, so an outcome is probably")
    assert rows(page, "As it was read") == [
        ["3 Marsh Warbler", "5/2F", "3.50"],
        ["7 May Queen", "3/1 J", "4.00"],
        ["8 Ash", "8/1 NR", "NR"],
    ]
    assert rows(page, "As it was read", "tfoot") == [
        ["2 runners, 1 non-runner", "Booksum", "0.5357"]
    ]


def test_a_non_runner_is_never_priced_wherever_its_mark_stands(page, site):
    visit(page, site, "race")
    card = "1 Elm 4/5\n2 Oak 11/10\n{}"
    for line in [
        "4 Ash (NR) 8/1",
        "4 Ash(n/r) 7/4 F",
        "4 Ash Non-Runner 8/1",
        "4\tAsh\tnon runner\t9.0",
        "4 Ash NR 8/1",
        "4 Ash (NR): 8/1",
        "4 [Scratched] Ash 8/1",
        "4 Ash 8/1 (WD)",
        "4 Ash Non-Runner",
    ]:
        answer(page, {"Win odds": card.format(line)})
        assert rows(page, "Win and place")[2][:3] == ["4 Ash", "NR", "–"], line
    for line in ["4 Ash Withdrawn 8/1", "4 Ash *NR* 8/1", "4 Ash SCR: 8/1", "Non-runners: 2"]:
        answer(page, {"Win odds": card.format(line)})
        assert "For a non-runner, write NR" in error_at(page, "Win odds"), line
    visit(page, site, "market")
    answer(page, {"Prices": "SCR Altach: 1.9\nFront Runner 1.9\nAsh (NR) 9"})
    assert [row[2] for row in rows(page, "Fair prices")] == ["1.90", "1.90", "NR"]
    visit(page, site, "value")
    answer(page, {"Grid of prices": "Race;Elm;Oak;Ash (NR)\nA;1.9;1.9;9\nB;2;1.8;10"})
    assert "is marked as a non-runner" in error_at(page, "Grid of prices")
