"""A record of bets, as JSON and in files."""

import csv
from xml.etree import ElementTree

import pytest

from tests.support import ROOT, codes, drops
from tests.tables import columnar, rows_of, text, typed, workbook

LOG = ROOT / "examples/bets.csv"


def upload(*lines):
    return [("log.csv", "\n".join(lines).encode())]


def test_a_record_by_hand(api):
    bets = [
        {"odds": 3, "stake": 10, "result": "won", "commission": 0.05, "closing_probability": 0.4},
        {"odds": "+400", "stake": 2, "result": "lost", "side": "lay", "closing_odds": 8},
        {"odds": 2, "stake": 4, "result": "half_won", "event": "e", "group": "Lines"},
        {"odds": 2, "stake": 4, "result": "half_lost", "event": " E", "group": "lines"},
        {"odds": 9, "stake": 6, "result": "push"},
        {"odds": None, "result": None},
    ]
    for bet, day in zip(bets, (5, 1, 3, 2, 4, 6), strict=True):
        bet["date"] = f"2026-01-0{day}"
    study = api.ok("/calibrate/bets", bets=bets, closing_overround=0.25)
    assert (study["n"], study["events"], drops(study)) == (5, 4, {"void": 1})
    assert (study["staked"], study["profit"], study["drawdown"]) == pytest.approx((32, 11, 10))
    assert study["curve"]["profit"] == pytest.approx([-8, -10, -8, -8, 11])
    assert study["curve"]["expected"] == pytest.approx([1, 1, 1, 1, 2.6])
    assert study["closing_value"]["estimate"] == pytest.approx(2.6 / 18)
    squares = sum((gain - 11 / 32 * s) ** 2 for gain, s in [(19, 10), (-8, 8), (0, 8), (0, 6)])
    assert study["roi"]["std_error"] == pytest.approx((4 / 3 * squares) ** 0.5 / 32)
    # It takes the first bet, with the lay or both halves.
    assert study["luck_p_value"] == pytest.approx((1 - 0.2 * 0.5) / 2.9)
    assert [(g["group"], g["n"], g["profit"]) for g in study["by_group"]] == [
        (None, 3, 11),
        ("Lines", 2, 0),
    ]
    assert codes(study) == ["few_events"]


def test_a_run_of_losers_is_no_certainty(api):
    study = api.ok("/calibrate/bets", bets=[{"odds": 20, "result": "lost"}] * 50)
    assert (study["roi"]["std_error"], study["luck_p_value"], study["drawdown"]) == (None, 1, 50)


def test_a_long_record_has_a_short_curve(api):
    bets = [{"odds": 2.5, "result": result} for result in ("won", "lost", "lost")] * 900
    curve = api.ok("/calibrate/bets", bets=bets)["curve"]
    assert (len(curve["bets"]), curve["bets"][-1], curve["profit"][-1]) == (1000, 2700, -450)


@pytest.mark.parametrize(
    ("code", "bet", "options", "words"),
    [
        ("invalid_odds", {"odds": -110}, {}, "bets[1].odds is -110"),
        ("invalid_odds", {"odds": None}, {}, "bets[1].odds has no price"),
        ("invalid_odds", {"odds": 150}, {}, "American"),
        ("invalid_odds", {"odds": 1, "side": "lay"}, {}, "risks nothing"),
        ("invalid_request", {"commission": 5}, {}, "write 2% as 0.02"),
        ("invalid_request", {"closing_odds": 1.9}, {}, "closing_overround is required"),
        ("invalid_request", {}, {"closing_overround": 0}, "no effect"),
        ("invalid_request", {"closing_odds": 2, "closing_probability": 0.5}, {}, "one of them"),
        ("invalid_request", {"date": "01/02/2026"}, {}, "bets[1].date"),
        ("not_estimable", {"result": None}, {}, "No bet has a result"),
    ],
)
def test_refusals(api, code, bet, options, words):
    bets = [{"odds": 2, "result": None}, {"odds": 2, "result": "won"} | bet]
    assert words in api.refused(code, "/calibrate/bets", bets=bets, **options)


def test_a_file_gives_what_json_does(api):
    bets = list(csv.DictReader(LOG.read_text().splitlines()))
    for bet in bets:
        bet |= {name: float(bet[name]) for name in ("odds", "stake", "closing_probability")}
        bet["result"] = {"W": "won", "L": "lost"}.get(bet["result"])
    from_file = api.ok("/calibrate/bets/file", files=[LOG])
    from_json = api.ok("/calibrate/bets", bets=bets)
    assert drops(from_file) == drops(from_json) == {"void": 3}
    assert from_file | {"source": None, "dropped": []} == from_json | {"dropped": []}


def test_results_as_people_write_them(api):
    results = ["W", "Lost", "half win", "Half-Loss", "½ won", "PUSH", "1", "Void", "", "cashed"]
    files = upload("Price;Wager;W/L", *(f"2,5;£10;{result}" for result in results))
    options = {"odds_column": "price", "stake_column": "wager", "result_column": "w/l"}
    study = api.ok("/calibrate/bets/file", files=files, void_values="cashed", **options)
    assert study["curve"]["profit"] == [15, 5, 12.5, 7.5, 15, 15, 30]
    assert drops(study) == {"void": 3}


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["odds,result", "2,W", "2,P"], 'line 3: "result" is "P"'),
        (["odds,result", "2,1", "2,0.5"], "does not say how"),
        (["odds,result", "2,1", "2,0", "2,-1"], "does not say how"),
        (["odds,result", "2,1", "2,2"], "does not say how"),
        (["odds,result", "2,W", "2,L", "2,0"], "may be a push"),
        (["odds,result", *["2,W", "3,"] * 3], "may be a loser"),
        (["odds,result,side", "2,1,lay"], "the bet or its selection"),
        (["odds,result,type", "2,W,Back", "2,W,Lay"], "Set side_column"),
        (["odds,result,type", "2,W,B", "2,W,L"], "Set side_column"),
        (["odds,result,type", "2,W,Single", "2,W,Lay bet"], "Set side_column"),
        (["odds,result,bet type", "2,W,Single", "2,W,Exchange lay"], "Set side_column"),
        (["odds,result,is_back", "2,W,true", "2,W,false"], "Set side_column"),
        (["odds,result,lay", "2,W,x", "2,W,"], "Set side_column"),
        (["odds,result,side", "2,W,BUY", "2,W,SELL"], "neither back nor lay"),
        (["odds,result,lay", "2,W,TRUE", "2,W,FALSE"], "Set side_column"),
        (["odds,result,stake", "5/2,W,€1.000", "1/2,L,€500"], "Set decimal_mark"),
        (["odds,result,stake", "2,W,5", "2,L,"], "a stake is above 0"),
        (["odds,result,commission", "2,W,5"], "write 2% or 0.02"),
        (["odds,result,closing probability", "2,W,52"], "from 0 to 1"),
    ],
)
def test_doubtful_cells_are_refused(api, lines, words):
    assert words in api.refused("invalid_file", "/calibrate/bets/file", files=upload(*lines))


@pytest.mark.parametrize(
    ("title", "lay", "back"),
    [
        ("side", "Lay single", "Back bet"),
        ("is_back", "0", "1"),
        ("B/L", "L", "B"),
        ("lay", "y", "n"),
    ],
)
def test_lays_as_people_mark_them(api, title, lay, back):
    files = upload(f"odds,stake,result,{title}", f"5,€10,lost,{lay}", f"3,€10,won,{back}")
    options = {} if title == "side" else {"side_column": title}
    assert api.ok("/calibrate/bets/file", files=files, **options)["curve"]["profit"] == [-40, -20]


def test_other_uses_of_the_word_lay_are_no_sides(api):
    files = upload("odds,result,horse,lay,type", "5,W,Lay Low,5.2,L", "3,L,Ash,3.1,G1")
    assert api.ok("/calibrate/bets/file", files=files)["profit"] == 3


def test_prices_that_are_headed_as_lays_need_a_side(api):
    files, options = upload("Lay odds,result", "5,W"), {"odds_column": "lay odds"}
    assert "side" in api.refused("invalid_file", "/calibrate/bets/file", files=files, **options)


def test_sheets_that_overlap_are_refused(api):
    header, *bets = rows = rows_of("examples/bets.csv")
    tennis = [header, *(bet for bet in bets if "tennis" in bet)]
    for files, words in (
        ([text(rows), columnar(typed(rows), "parquet")], "identical"),
        ([workbook(rows, tennis)], "line 2 repeats"),
        ([text(rows[:200], "old.csv"), text([header, *bets[190:]])], 'repeats "old.csv", line 192'),
    ):
        assert words in api.refused("invalid_file", "/calibrate/bets/file", files=files)
    parts = [text(rows[:200]), text([header, *bets[199:]])]
    assert api.ok("/calibrate/bets/file", files=parts)["n"] == 297


def test_level_bets_in_two_files_may_look_alike(api):
    files = [text([["odds", "result"], *([1.91, r] for r in run * 20)]) for run in ("WL", "LLW")]
    assert api.ok("/calibrate/bets/file", files=files)["n"] == 100


def test_a_bad_price_is_placed_on_its_line(api):
    files = upload("odds,result,side", "2,W,home", "n/k,open,away", "0.5,L,over")
    assert 'line 4: "odds" is 0.5' in api.refused(
        "invalid_odds", "/calibrate/bets/file", files=files
    )


def test_the_figure(api):
    study = api.ok("/calibrate/bets/file", files=[("<b>$x$.csv", LOG.read_bytes())])
    words = "".join(ElementTree.fromstring(api.ok("/calibrate/plot", study).content).itertext())
    assert "<b>$x$.csv" in words
    assert "At the closing prices" in words
