"""A fair price from many sources."""

import csv
import io
import itertools
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import skellam

from tests.support import ROOT, codes

HDA = ("Home", "Draw", "Away")
HONEST = {"a": (2.0, 3.6, 4.1), "b": (1.95, 3.5, 4.0), "c": (2.02, 3.4, 3.9)}


def quotes(books, outcomes=HDA, market="m"):
    """A pair is a back and a lay price, and ... is no quote."""
    return [
        {"market": market, "source": source, "outcome": outcome}
        | (dict(zip(("odds", "lay"), p, strict=True)) if type(p) is tuple else {"odds": p})
        for source, prices in books.items()
        for outcome, p in zip(outcomes, prices, strict=False)
        if p is not ...
    ]


def aside(result):
    return {entry["source"]: entry["reason"] for entry in result["set_aside"]}


def failures(result):
    return {error["market"]: error["reason"] for error in result["errors"]}


def rounded(result):
    """A batch of margins is solved until its slowest is, which can move the others' last digit."""
    return json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 10))


def upload(text):
    return [("table.csv", text.encode())]


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.text)))


def test_reference_answers(api, reference):
    for case in reference("markets")["consensus"]:
        result, expected = api.ok("/consensus", case["request"]), case["expect"]
        (market,) = result["markets"]
        assert market["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-10)
        assert list(aside(result)) == expected["set_aside"]
        found, wanted = (
            {(b["source"], b["outcome"]): b["expected_value"] for b in r["bets"]}
            for r in (result, expected)
        )
        assert found == pytest.approx(wanted, abs=1e-10)
        assert list(found.values()) == sorted(found.values(), reverse=True)
        profit = (market["arbitrage"] or {}).get("profit")
        assert profit == pytest.approx(expected["arbitrage_profit"], abs=1e-10)


def test_an_exchange_gives_mid_prices(api, shared):
    path = shared / "data/other/exchange_afl.csv"
    frame = pl.read_csv(path, infer_schema_length=None).select(
        market=pl.col("MARKET_ID").cast(str),
        source=pl.lit("exchange"),
        outcome="RUNNER_NAME",
        odds="BEST_BACK_FIRST_BOUNCE",
        lay="BEST_LAY_FIRST_BOUNCE",
    )
    result = api.ok("/consensus", quotes=frame.to_dicts(), method="basic")
    mid = 1 / pl.col("odds") + 1 / pl.col("lay")
    shares = frame.select("market", "outcome", p=mid / mid.sum().over("market"))
    found = {
        (m["market"], outcome): p
        for m in result["markets"]
        for outcome, p in zip(m["outcomes"], m["probabilities"], strict=True)
    }
    assert found == pytest.approx({(m, o): p for m, o, p in shares.rows()}, abs=1e-12)
    assert result["bets"] == []


def test_commission_lays_and_arbitrage_by_hand(api):
    books = {"fair": (2, 2), "x": ((2.2, 2.24), (1.8, 1.82)), "y": (..., 1.95)}
    result = api.ok(
        "/consensus", quotes=quotes(books), weights={" FAIR": 1}, commissions={"X": 0.05}
    )
    bets = [(b["outcome"], b["side"], b["odds"], b["expected_value"]) for b in result["bets"]]
    assert bets == [
        ("Draw", "lay", 1.82, pytest.approx(0.5 * 0.95 / 0.82 - 0.5)),
        ("Home", "back", 2.2, pytest.approx(0.07)),
    ]
    (market,) = result["markets"]
    assert (market["sources"], market["best_sources"]) == (1, ["x", "fair"])
    returns = np.multiply(market["arbitrage"]["stakes"], [2.14, 2])
    assert returns == pytest.approx([1 + market["arbitrage"]["profit"]] * 2)
    assert sum(market["arbitrage"]["stakes"]) == pytest.approx(1)


def random_books(random, sources, outcomes, noise=0.04):
    truth = random.dirichlet(np.full(outcomes, 4))
    views = truth * np.exp(random.normal(0, noise, (sources, outcomes)))
    views *= random.uniform(1.02, 1.08, (sources, 1)) / views.sum(axis=1, keepdims=True)
    return {f"s{i}": odds for i, odds in enumerate((1 / views).round(2).clip(1.01).tolist())}


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_order_and_company_change_no_number(api, seed):
    random, markets = np.random.default_rng(seed), []
    for name in "wxyz":
        books = random_books(random, random.integers(1, 7), random.integers(2, 6), 0.2)
        markets.append([q for q in quotes(books, "ABCDE", name) if random.random() > 0.05])

    def facts(*results):
        found = set()
        for result in results:
            for m in result["markets"]:
                columns = m["outcomes"], m["probabilities"], m["best_odds"], m["best_sources"]
                profit = (m["arbitrage"] or {}).get("profit")
                found |= {(m["market"], profit, *row) for row in zip(*columns, strict=True)}
            found |= {tuple(e.values()) for k in ("bets", "set_aside", "errors") for e in result[k]}
        return found

    whole = list(itertools.chain(*markets))
    shuffled = [whole[i] for i in random.permutation(len(whole))]
    result, together = api.ok("/consensus", quotes=shuffled), api.ok("/consensus", quotes=whole)
    assert facts(result) == facts(together)
    alone = [api.ok("/consensus", quotes=market) for market in markets if market]
    assert facts(*rounded(alone)) == facts(rounded(together))
    for market in result["markets"]:
        seen = [q["outcome"] for q in shuffled if q["market"] == market["market"]]
        assert market["outcomes"] == sorted(market["outcomes"], key=seen.index)


def test_swapped_sides_make_no_bet_or_arbitrage(api):
    random, sent = np.random.default_rng(1), []
    for market in range(1500):
        books = random_books(random, random.integers(2, 7), random.integers(2, 5))
        odds = books["s0"]
        i, j = random.choice(len(odds), 2, replace=False)
        if abs(1 / odds[i] - 1 / odds[j]) / sum(1 / o for o in odds) > 0.1:
            odds[i], odds[j] = odds[j], odds[i]
            sent += quotes(books, "ABCD", str(market))
    result = api.ok("/consensus", quotes=sent, method="basic")
    assert len(result["markets"]) > 500
    caught = {entry["market"] for entry in result["set_aside"] if entry["source"] == "s0"}
    for market in result["markets"]:
        assert market["market"] in caught
        assert "s0" not in market["best_sources"]
    assert "s0" not in {bet["source"] for bet in result["bets"]}


@pytest.mark.parametrize(
    ("prices", "reason"),
    [
        ((4.1, 3.6, 2.0), "outlier"),
        ((3.0, ..., ...), "outlier"),
        ((2.4, ..., 2.0), "outlier"),
        (((None, 1.3), ..., ...), "outlier"),
        ((2.0, "soon", 4.1), "invalid_odds"),
        ((-110, 260, 310), "invalid_odds"),
        (((2.1, 2.0), 3.6, 4.1), "crossed_prices"),
        (((1.3, 50), 3.6, 4.1), "wide_spread"),
        ((1.1, 2.5, 3.0), "overfull_market"),
        ((2.4, 4.4, 5.0), "incomplete_market"),
        ((2.0, 3.6, 4.1, 30), "unknown_outcome"),
    ],
)
def test_a_bad_source_fails_alone(api, prices, reason):
    clean = api.ok("/consensus", quotes=quotes(HONEST))
    result = api.ok("/consensus", quotes=quotes(HONEST | {"d": prices}, (*HDA, "Other")))
    assert aside(result) == {"d": reason}
    assert rounded(result | {"set_aside": []}) == rounded(clean)


@pytest.mark.parametrize(
    ("books", "reason"),
    [
        ({"a": (1.2, 7.0), "b": (1.22, 6.5)}, "booksum_too_low"),
        ({"a": (1.1, 9.0, None), "b": (1.08, 9.5, None)}, "too_few_outcomes"),
        ({"a": (1.04, 13, None), "b": (1.07, 10), "c": (1.02, 19, None)}, "too_few_outcomes"),
        ({"a": (1.04, 13), "b": (1.07, 10), "c": (..., ..., None)}, "too_few_outcomes"),
        ({"a": (2.0,)}, "too_few_outcomes"),
        ({"a": (1.7, 2.25), "b": (2.25, 1.7)}, "no_majority"),
        ({"a": (1.7, 2.25), "b": (2.25, 1.7), "c": (1.7, 2.2), "d": (2.2, 1.7)}, "no_majority"),
        ({"a": (1.5, 2.7), "b": (2.0, 1.85)}, "no_majority"),
        ({"a": (1.1, 8), "b": (1.7, 2.25)}, "no_majority"),
        ({"a": (-145, 130)}, "unreadable"),
        ({"a": (1.1, 1.2)}, "all_set_aside"),
    ],
)
def test_a_bad_market_fails_alone(api, books, reason):
    bad = quotes(books, market="bad")
    result, clean = (api.ok("/consensus", quotes=q + quotes(HONEST)) for q in (bad, []))
    assert failures(result) == failures(api.ok("/consensus", quotes=bad)) == {"bad": reason}
    assert rounded(result | {"set_aside": [], "errors": []}) == rounded(clean)


@pytest.mark.parametrize(
    ("books", "set_aside"),
    [
        # Each is within the gap of their median, and they agree on the favourite.
        ({"a": (1.5, 2.7), "b": (1.25, 4.2)}, []),
        ({"a": (1.2, 5), "b": (1.5, 2.7), "c": (2.2, 1.7)}, ["a", "c"]),
    ],
)
def test_sources_that_differ_without_a_swap_still_give_a_price(api, books, set_aside):
    result = api.ok("/consensus", quotes=quotes(books))
    assert list(aside(result)) == set_aside
    assert result["markets"][0]["sources"] == len(books) - len(set_aside)


def test_names_may_be_numbers(api):
    (market,) = api.ok("/consensus", quotes=quotes({7: (2, 2)}, (10, 11), 2073))["markets"]
    assert (market["market"], market["outcomes"]) == ("2073", ["10", "11"])


def test_a_slipped_decimal_point_on_an_outsider_is_no_bet(api):
    books = {"a": (1.25, 6, 11), "b": (1.24, 6, 12), "c": (1.25, 6, 110), "d": (..., ..., 110)}
    result = api.ok("/consensus", quotes=quotes(books))
    assert (aside(result), result["bets"]) == ({"c": "outlier", "d": "outlier"}, [])
    assert api.ok("/consensus", quotes=quotes(books), outlier_gap=1)["set_aside"] == []


def test_which_outcomes_a_market_has(api):
    def market(books, outcomes=HDA):
        result = api.ok("/consensus", quotes=quotes(books, outcomes))
        return result["markets"][0]["outcomes"], result["markets"][0]["sources"], aside(result)

    # Most sources lack the outsider, and their books show it.
    assert market({"a": (1.2, 7), "b": (1.2, 7), "c": (1.18, 7, 15)}) == ([*HDA], 1, {})
    # Draw no bet beside the three-way market.
    assert market({"b": HONEST["a"], "a": (1.45, ..., 2.8)}) == ([*HDA], 1, {})
    two_way = {"a": (1.45, ..., 2.8), "b": (1.44, ..., 2.85), "c": HONEST["a"]}
    assert market(two_way) == (["Home", "Away"], 2, {"c": "unknown_outcome"})
    # A null shows that there is a draw, so the two-way books are outvoted.
    assert market({"d": (2.0, None, 4.1)} | two_way) == ([*HDA], 1, {})
    assert market({"a": (1.9, "NR", 1.9), "b": (1.9, None, 1.9)}) == (["Home", "Away"], 2, {})
    race = {"a": (2, 3, "NR", 5), "b": ("EVS", "2/1", None, "4/1")}
    assert market(race, "ABCD") == ([*"ABD"], 2, {})


@pytest.mark.parametrize("mark", ["NR", "scr", "7/1 NR"])
def test_a_book_that_prices_a_non_runner_is_stale(api, mark):
    fresh = {"x": ((2.28, 2.32), (3.25, 3.3), (4.0, 4.1), mark), "y": (2.2, 3.1, 3.9, None)}
    stale = dict.fromkeys("abc", (2.4, 3.4, 4.2, 7.5)) | {"d": (..., ..., ..., (None, 8))}
    result, clean = (api.ok("/consensus", quotes=quotes(b, "ABCD")) for b in (stale | fresh, fresh))
    assert aside(result) == dict.fromkeys("abcd", "non_runner")
    assert '"D", which "x" marks' in result["set_aside"][0]["detail"]
    assert rounded(result | {"set_aside": []}) == rounded(clean)


def test_a_withdrawal_with_no_new_book_leaves_no_price(api):
    sent = quotes({"a": (2.4, 3.4, 4.2, 7.5), "x": (..., ..., ..., None)}, "ABCD")
    sent += quotes({"x": ("NR",)}, "D") + quotes(HONEST, "BCD", "other")
    for order in (sent, sent[::-1]):
        result = api.ok("/consensus", quotes=order)
        assert (failures(result), aside(result)) == ({"m": "all_set_aside"}, {"a": "non_runner"})


@pytest.mark.parametrize(
    ("prices", "set_aside"),
    [
        (((1.19, 1.2), ..., (6, 6.2)), {"x": "other_market"}),
        (((1.19, 1.2), None, (6, 1000)), {"x": "other_market"}),
        (((None, 1.2), ..., (None, 6.4)), {"x": "other_market"}),
        # Backs alone, a part of the right market, and the whole of it.
        ((1.19, ..., 6), {}),
        (((1.34, 1.36), ..., (9, 9.4)), {}),
        (((1.34, 1.36), (None, 7), (9, 9.4)), {}),
    ],
)
def test_the_lays_of_draw_no_bet_are_not_valued_as_the_match(api, prices, set_aside):
    books = {"a": (1.3, 5.8, 8), "b": (1.3, 6, 7.8), "x": prices}
    result = api.ok("/consensus", quotes=quotes(books))
    assert aside(result) == set_aside
    assert all(bet["expected_value"] < 0.05 for bet in result["bets"])


def test_an_exchange_may_lack_the_outsider_of_a_field(api):
    books = {"a": (1.9, 3.1, 4.8, 67), "x": ((2, 2.04), (3.3, 3.4), (5.1, 5.3))}
    assert api.ok("/consensus", quotes=quotes(books, "ABCD"))["set_aside"] == []


@pytest.mark.parametrize(
    ("usual", "wrong"),
    [((1.6, 2.35), (1.82, 2.2)), ((1.6, 2.35), (1.79, 2.2)), ((2, 3.4, 3.7), (2, 3.4, 5.1))],
)
def test_a_wrong_price_does_not_win_weight_by_thinning_its_margin(api, usual, wrong):
    books = dict.fromkeys("abcd", usual)
    result = api.ok("/consensus", quotes=quotes(books | {"e": wrong}))
    assert aside(result) == {"e": "outlier"}
    assert rounded(result | {"set_aside": []}) == rounded(
        api.ok("/consensus", quotes=quotes(books))
    )
    pair = api.ok("/consensus", quotes=quotes({"a": usual, "e": wrong}))
    assert failures(pair) == {"m": "no_majority"}
    assert "almost no margin" in pair["errors"][0]["detail"]


@pytest.mark.parametrize(
    ("ahead", "options"),
    [
        ({"x": ((1.82, 1.84), (2.2, 2.22))}, {}),
        ({"x": (1.82, 2.2), "y": (1.8, 2.18)}, {}),
        ({"x": (1.82, 2.2)}, {"weights": {"x": 1}}),
        ({"x": (1.82, 2.2)}, {"outlier_gap": 1}),
    ],
)
def test_a_thin_book_that_is_borne_out_may_lead_the_market(api, ahead, options):
    sent = quotes(dict.fromkeys("abcd", (1.6, 2.35)) | ahead)
    result = api.ok("/consensus", quotes=sent, **options)
    assert result["set_aside"] == []
    assert result["markets"][0]["probabilities"][0] < 0.56


def test_sources_that_all_lack_a_margin_may_differ(api):
    result = api.ok("/consensus", quotes=quotes({"a": (2, 2), "b": (1.8, 2.25)}))
    assert (result["markets"][0]["sources"], result["set_aside"]) == (2, [])


def test_a_book_under_min_booksum_has_no_default_weight(api):
    sent = quotes(HONEST | {"d": (2.1, 3.7, 4.1)})
    (market,), (clean,) = (
        api.ok("/consensus", quotes=q)["markets"] for q in (sent, quotes(HONEST))
    )
    assert market["probabilities"] == pytest.approx(clean["probabilities"])
    assert (market["sources"], market["best_odds"]) == (3, [2.1, 3.7, 4.1])
    assert api.ok("/consensus", quotes=sent, weights={"d": 1})["markets"][0]["sources"] == 1


@pytest.mark.parametrize(
    ("prices", "at", "lay"),
    [
        ([(1.44, 1.45), (5, 5.1), (8.6, 8.8)], 2, 1000),
        ([(1.44, 1.45), (5, 5.1), (8.6, 8.8)], 2, 15),
        ([(1.44, 1.45), (5, 5.1), (8.6, 8.8)], 0, 1.8),
        ([(1.35, 1.45), (4.4, 5.1), (8.6, 8.8)], 2, 20),
    ],
)
def test_a_lay_far_from_its_back_is_no_part_of_the_mid_price(api, prices, at, lay):
    def price(lay):
        exchange = [*prices[:at], (prices[at][0], lay), *prices[at + 1 :]]
        return api.ok("/consensus", quotes=quotes({"a": (1.4, 4.8, 7.5), "x": exchange}))

    assert price(lay) == price(None) != price(prices[at][1])
    assert price(lay)["markets"][0]["sources"] == 2


def test_a_lone_source_does_not_beat_itself(api):
    result = api.ok("/consensus", quotes=quotes({"a": (1.25, 5.1)}))
    assert (result["bets"], result["markets"][0]["arbitrage"]) == ([], None)
    assert codes(result) == ["underround"]
    fair = api.ok("/consensus", quotes=quotes({"a": (1.25, 5), "b": (1.25, 5)}))
    assert (fair["bets"], fair["markets"][0]["arbitrage"]) == ([], None)


def test_a_weighted_source_that_is_absent_leaves_no_price(api):
    sent = quotes(HONEST) + quotes({"b": HONEST["b"]}, market="n")
    assert failures(api.ok("/consensus", quotes=sent, weights={"a": 1})) == {"n": "no_weight"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"commissions": {"a": 2}}, "write 2% as 0.02"),
        ({"commissions": {"z": 0.02}}, '"z", which has no quote'),
        ({"weights": {"a": 1, "A": 2}}, "twice"),
        ({"weights": {"a": 0}}, "all 0"),
        ({"format": "amount"}, "no price"),
        ({"quotes": quotes(HONEST) + quotes({" A": (2.1,)})}, "quotes[9] gives"),
        ({"quotes": quotes({" ": (2, 2)})}, "quotes[0].source is blank"),
    ],
)
def test_refusals(api, change, words):
    assert words in api.refused(
        "invalid_request", "/consensus", {"quotes": quotes(HONEST)} | change
    )


def test_a_repeated_quote_counts_once(api):
    again = quotes({"A ": ("EVS", 3.6, 4.1)}, ("HOME", "draw", "Away"), "M")
    assert api.ok("/consensus", quotes=quotes(HONEST) + again) == api.ok(
        "/consensus", quotes=quotes(HONEST)
    )


def backtest(api, files, **options):
    table = api.ok("/consensus/file", files=files, **options)
    return table, api.ok("/calibrate/bets/file", files=[("bets", table.content)])


@pytest.mark.parametrize("output", ["csv", "parquet", "arrow"])
def test_reference_backtest(api, shared, reference, output):
    expected = reference("markets")["backtest"]
    files = [shared / f"data/recent/E0_{year}.csv" for year in range(2020, 2024)]
    _, study = backtest(api, files, sources=expected["sources"], output=output)
    assert study["n"] == expected["bets"]
    for name in ("roi", "closing_value"):
        found = [study[name]["estimate"], study[name]["std_error"]]
        assert found == pytest.approx(expected[name], abs=1e-6)


@pytest.mark.parametrize("market", ["result", "totals", "asian_handicap"])
def test_nothing_known_later_chooses_a_bet(api, shared, market):
    frame = pl.read_csv(shared / "data/recent/SP1_2022.csv", infer_schema=False)
    later = pl.col(r"^(FT.*|Max.*|Avg.*|AHCh|(B365|BW|IW|PS|P|WH|VC)C.+)$")

    def choices(frame):
        options = {"market": market, "min_expected_value": -0.02}
        table = api.ok("/consensus/file", files=upload(frame.write_csv()), **options)
        return [list(row.values())[:7] for row in rows_of(table)]

    chosen = choices(frame)
    assert len(chosen) > 20
    assert chosen == choices(frame.with_columns(later.shuffle(1))) == choices(frame.drop(later))


LINES = """Date,HomeTeam,AwayTeam,FTHG,FTAG,AHh,B365AHH,B365AHA,AHCh,B365CAHH,B365CAHA,P>2.5,P<2.5
13/08/2024,A,B,1,1,-0.25,1.9,1.9,-0.25,1.5,2.5,1.9,1.9
14/08/2024,C,D,2,1,-0.75,1.9,1.9,-1,1.9,1.9,1.9,1.9
15/08/2024,E,F,0,1,1,1.9,1.9,1,1.9,1.9,1.9,1.9
16/08/2024,G,H,,,0,1.9,1.9,,,,1.9,1.9
17/08/2024,I,J,3,0,1.28,1.9,1.9,,,,,
"""


def test_lines_are_settled_by_halves(api):
    options = {"market": "asian_handicap", "min_expected_value": -1, "method": "basic"}
    table, study = backtest(api, upload(LINES), **options)
    found = [(r["outcome"], r["result"], r["closing_probability"][:5]) for r in rows_of(table)]
    assert found == [
        ("Home -0.25", "half_lost", "0.625"),
        ("Away +0.25", "half_won", "0.375"),
        ("Home -0.75", "half_won", ""),
        ("Away +0.75", "half_lost", ""),
        ("Home +1", "push", "0.5"),
        ("Away -1", "push", "0.5"),
        ("Home +0", "", ""),
        ("Away +0", "", ""),
    ]
    assert (study["n"], study["events"], study["profit"]) == (6, 3, pytest.approx(-0.1))
    assert table.headers["x-booksum-warnings"] == "markets_failed"
    (left,) = rows_of(api.ok("/consensus/file", files=upload(LINES), table="left_out", **options))
    assert "line 6" in left["detail"]
    totals = api.ok("/consensus/file", files=upload(LINES), **options | {"market": "totals"})
    assert [r["result"] for r in rows_of(totals)][:4] == ["lost", "won", "won", "lost"]


def test_a_line_that_can_push_is_valued_on_the_whole_stake(api):
    options = {"market": "asian_handicap", "min_expected_value": -1, "method": "basic"}
    table, study = backtest(api, upload(LINES), **options)
    # The first match is a quarter line, on which a draw returns half.
    home, away = np.hypot(0.125, 1.1) + np.array([0.125, -0.125])
    lead = skellam(home, away)
    bet, in_play = rows_of(table)[0], 1 - lead.pmf(0) / 2
    assert float(bet["expected_refund"]) == pytest.approx(lead.pmf(0) / 2)
    assert float(bet["expected_value"]) == pytest.approx(in_play * (0.5 * 0.9 - 0.5))
    assert study["curve"]["expected"][0] == pytest.approx(in_play * (0.625 * 0.9 - 0.375))


def test_expected_refunds_come_true(api, shared):
    files = sorted((shared / "data/recent").glob("*.csv"))
    options = {"market": "asian_handicap", "min_expected_value": -1, "output": "parquet"}
    bets = pl.read_parquet(api.ok("/consensus/file", files=files, **options).content)
    shares = {"push": 1.0, "half_won": 0.5, "half_lost": 0.5}
    bets = bets.unique("event", keep="first").with_columns(
        back=pl.col("result").replace_strict(shares, default=0, return_dtype=pl.Float64)
    )
    assert len(bets) > 4000
    for _, line in bets.group_by("expected_refund"):
        if len(line) > 100:
            miss = line["back"] - line["expected_refund"]
            assert abs(miss.mean()) <= 3.5 * miss.std() / len(line) ** 0.5


def test_an_exchange_offers_no_bet_until_its_commission_is_known(api):
    text = "Date,HomeTeam,AwayTeam,PSH,PSD,PSA,BFEH,BFED,BFEA\n13/08/2024,A,B,2,3.9,3.9,2.2,3.5,3.5"
    table = api.ok("/consensus/file", files=upload(text))
    assert "BFE" not in table.text
    assert table.headers["x-booksum-warnings"] == "unknown_commission"
    bet = rows_of(api.ok("/consensus/file", files=upload(text), commissions="bfe=0.02"))[0]
    assert (bet["source"], bet["commission"]) == ("BFE", "0.02")
    assert float(bet["expected_value"]) == pytest.approx(float(bet["probability"]) * 2.176 - 1)
    detail = api.refused(
        "invalid_request", "/consensus/file", files=upload(text), commissions="BFE=2"
    )
    assert "2% is 0.02" in detail


def test_tennis_files_and_closing_prices_alone(api, shared):
    table, study = backtest(api, [shared / "data/tennis/atp_2017.xlsx"], min_expected_value=-1)
    assert study["n"] == 2 * study["events"] > 4000
    assert -0.05 < study["roi"]["estimate"] < 0.02
    assert all(row["outcome"] in row["event"] for row in rows_of(table))
    files = [shared / "data/football/BRA_all.csv"]
    assert "only closing" in api.refused("invalid_file", "/consensus/file", files=files)
    files = [ROOT / "examples/bookmakers.csv"]
    assert "closing" in api.refused(
        "invalid_request", "/consensus/file", files=files, sources="AceC"
    )


QUOTES = """Event,Market,Source,Outcome,Odds,Lay,Result,Closing odds
=1+1,h2h,fair,A,2,,W,1.6
=1+1,h2h,fair,B,2,,L,2.4
=1+1,h2h,x,A,2.2,2.24,,
=1+1,h2h,x,B,1.8,1.82,,
second,h2h,fair,A,1.9,,L,
second,h2h,fair,B,1.9,,W,
"""


def test_a_row_for_each_quote_chains_with_lays_and_commission(api):
    options = {"weights": "fair=1", "commissions": "x=0.05", "method": "basic"}
    table, study = backtest(api, upload(QUOTES), **options)
    found = [(r["event"], r["outcome"], r["side"], r["result"]) for r in rows_of(table)]
    assert found == [("'=1+1", "A", "back", "won"), ("'=1+1", "B", "lay", "won")]
    assert (study["staked"], study["profit"]) == pytest.approx((1.82, 0.95 * 2.2))
    assert study["curve"]["expected"][-1] == pytest.approx(0.6 * 0.95 * 2.2 - 0.4 * 1.82)


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("invalid_request", QUOTES + "second,h2h,fair,A,1.8,,L,", "line 8 gives"),
        ("invalid_file", QUOTES.replace("2.24,", "2.24,L"), "another result"),
        ("invalid_file", QUOTES + "second,h2h,,A,1.8,,L,", "Fill in every row"),
        ("invalid_file", QUOTES.replace("Source", "Book"), "source_column"),
        ("invalid_odds", "market,source,outcome,odds\nm,a,x,0.5\nm,a,y,0.55", "probability"),
    ],
)
def test_file_refusals(api, code, text, words):
    assert words in api.refused(code, "/consensus/file", files=upload(text))


def test_a_non_runner_in_a_file_sets_stale_books_aside(api):
    books = {"a": (2.4, 3.4, 4.2, 7.5), "b": (2.2, 3.1, 3.9, "Scratched")}
    text = pl.DataFrame(quotes(books, "ABCD"), schema_overrides={"odds": pl.String}).write_csv()
    (left,) = rows_of(api.ok("/consensus/file", files=upload(text), table="left_out"))
    assert (left["source"], left["reason"]) == ("a", "non_runner")
