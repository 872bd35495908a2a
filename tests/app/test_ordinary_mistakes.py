"""Inputs that could be misread into a plausible wrong number: each is read rightly or refused."""

import csv

import numpy as np
import pytest
from pytest import approx

from tests.simulation import football, running_times, win_chances
from tests.support import ROOT, codes, drops

RACES = ROOT / "examples/races.csv"
FIELD = [2.2, 4, 5, 7, 13]


def bet(runner, odds, **more):
    return {"pool": "win", "runners": [runner], "odds": odds} | more


def wins(odds, first=0):
    return [bet(runner, price) for runner, price in enumerate(odds, first)]


@pytest.mark.parametrize(
    ("body", "stake"),
    [
        (
            {"odds": [-145, 130], "format": "american", "method": "basic", "bets": [bet(1, 150)]},
            0.039182,
        ),
        ({"probabilities": [0.6, 0.4], "bets": [bet(0, "-110")]}, 0.16),
        ({"probabilities": [0.6, 0.4], "format": "american", "bets": [bet(0, -110)]}, 0.16),
        ({"probabilities": [0.6, 0.4], "format": "fractional", "bets": [bet(0, 1)]}, 0.2),
        ({"odds": [600, 400], "format": "amount", "bets": [bet(0, 2)]}, 0.2),
    ],
)
def test_a_bets_odds_are_in_the_requests_format(api, body, stake):
    assert api.ok("/stake", body)["stakes"] == approx([stake], abs=5e-7)


def test_the_method_is_chosen_and_named(api):
    body = {"odds": [1.73, 4.5, 7, 11, 17, 26, 41, 67], "bets": [bet(7, 101)]}
    assert "method is required" in api.refused("invalid_request", "/stake", body)
    result = api.ok("/stake", body | {"method": "shin"})
    assert (result["method"], result["model"]) == ("shin", {"name": "henery"})
    assert (result["stakes"], result["expected_values"]) == ([0], approx([-0.43], abs=0.005))


@pytest.mark.parametrize(
    ("body", "code", "hint"),
    [
        ({"probabilities": [0.55, 0.45], "bets": [bet(0, 110)]}, "invalid_request", '"american"'),
        ({"odds": [2.1, 3.4, 6], "bets": wins([2.1, 3.4, 6])}, "incomplete_market", "missing"),
        (
            {"odds": FIELD, "method": "shin", "scratched": [0], "bets": wins(FIELD[1:], 1)},
            "invalid_request",
            "will be cut",
        ),
        (
            {"probabilities": [0.5, 0.3, 0.2], "scratched": [0], "bets": wins([3.2, 4.8], 1)},
            "invalid_request",
            "will be cut",
        ),
        (
            {"probabilities": [0.5, 0.3, 0.2], "bets": [bet(0, 1.1, pool="place", places=3)]},
            "invalid_request",
            "cannot lose",
        ),
        (
            {
                "probabilities": [0.5, 0.3, 0.2],
                "bets": wins([2.2, 3.6, 5.5]),
                "bankroll": 100,
                "tote": {"take": 0.2, "totals": {"win": 1e6}},
            },
            "invalid_request",
            "sum to 1.25",
        ),
        (
            {"probabilities": [0.6, 0.4], "bets": [bet(0, 2)], "model": {"name": "taylor"}},
            "invalid_request",
            "approximation",
        ),
        ({"probabilities": [0.6, 0.4], "bets": wins(["5/2", 4])}, "invalid_odds", "bets[1].odds"),
        ({"probabilities": [0.6, 0.4], "bets": [bet(0, "NR")]}, "invalid_odds", "bets[0].odds"),
        ({"probabilities": [0.6], "bets": [bet(0, 2)]}, "invalid_request", "every outcome"),
    ],
)
def test_a_mistake_that_reads_as_an_edge_is_refused(api, body, code, hint):
    assert hint in api.refused(code, "/stake", body)


def test_a_small_withdrawal_leaves_the_prices_standing(api):
    odds = [1.9, 3.2, 5, 41]
    api.ok("/stake", odds=odds, method="shin", scratched=[3], bets=wins(odds[:3]))


@pytest.mark.parametrize(
    ("odds", "code", "hint"),
    [
        ([1.1, 9.0, None], "incomplete_market", '"NR"'),
        ([1.01, 1.01], "overfull_market", "(1.4)"),
        ([1.01, 3.4, 3.6], "overfull_market", "(1.5)"),
        ([1.6, 1.4, 3.3], "overfull_market", '"fractional"'),
        (["5/2", "4", "9/2", "6", "3"], "invalid_odds", '"fractional"'),
        (["5/2", 4, "EVS"], "invalid_odds", '"fractional"'),
        ([150, 220, 260], "incomplete_market", '"american"'),
    ],
)
@pytest.mark.parametrize("path", ["/implied", "/ordering"])
def test_a_doubtful_market_is_refused_alone_and_in_a_batch(api, path, odds, code, hint):
    assert hint in api.refused(code, path, odds=odds)
    assert [e["code"] for e in api.ok(f"{path}/batch", odds=[odds, [2, 2]])["errors"]] == [code]


def test_prices_that_say_what_they_mean_are_read(api):
    board = ["5/2", "4", "9/2", "6", "3"]
    win = api.ok("/ordering", odds=board, format="fractional")["win"]
    assert (win[0], win[4]) == approx((0.269, 0.236), abs=5e-4)
    assert api.ok("/shin", odds=board, format="decimal")["decimal_odds"][1] == 4
    assert api.ok("/shin", odds=["5/2", "4.0", "EVS"])["decimal_odds"][1] == 4
    for mark in ("NR", "n/r", " SCR", "WD", "8/1 NR"):
        found = api.ok("/implied", odds=[1.5, "2,60", mark], method="basic")["probabilities"]
        assert found == approx([0.634146, 0.365854, 0], abs=5e-7)
    impossible = api.ok("/implied", odds=[0.55, 0.55, 0], format="probability")
    assert impossible["probabilities"] == approx([0.5, 0.5, 0])


def test_a_request_with_no_prices_is_not_told_that_it_has_both(api):
    assert "both" not in api.refused("invalid_request", "/ordering", positions=2)


def test_a_generated_clients_defaults_are_not_refused_as_idle(api):
    sent = {"format": "decimal", "method": "basic", "min_booksum": 0.9, "max_booksum": 2.0}
    api.ok("/ordering", probabilities=[0.6, 0.4], **sent)
    api.ok("/stake", probabilities=[0.6, 0.4], bets=[bet(0, 2)], **sent)


def test_the_default_fit_counts_the_bias_once(api):
    fit = api.ok("/calibrate/races/file", files=[RACES])
    best = next(entry for entry in fit["models"] if entry["name"] == fit["best"])
    assert (fit["best"], best["log_likelihood"]) == ("henery", approx(-2663.842, abs=1e-3))
    pricing = fit["pricing"]
    assert (pricing["method"], pricing["model"]) == ("beta", {"name": "henery"})
    assert pricing["beta"] == approx(1.189661, abs=5e-7)
    api.ok("/stake", pricing | {"odds": FIELD, "bets": [bet(0, 2.6)]})


@pytest.mark.parametrize("method", ["basic", "shin", "power", "additive"])
def test_beta_is_the_same_under_every_method(api, method):
    fit = api.ok("/calibrate/races/file", files=[RACES], method=method, models="harville")
    assert fit["bias"]["beta"]["estimate"] == approx(1.189661, abs=5e-7)
    assert api.ok("/ordering", fit["pricing"] | {"odds": [2, 3, 5]})["method"] == method


def test_fitting_and_then_pricing_recovers_the_true_place_chances(api):
    random = np.random.default_rng(0)
    truth = win_chances(random, 200, 8)
    priced = api.ok("/ordering/batch", probabilities=truth.tolist())["results"]
    abilities = np.tile([race["abilities"] for race in priced], (100, 1))
    finishes = running_times(random, abilities, {"name": "henery"}).argsort().argsort() + 1
    bets = truth ** (1 / 1.15)
    odds = (0.83 * bets.sum(axis=1, keepdims=True) / bets).clip(1.01).tolist()
    fit = api.ok("/calibrate/races", odds=odds * 100, finishes=finishes.tolist())
    found = api.ok("/ordering/batch", fit["pricing"] | {"odds": odds})["results"]
    for ours, exact, favourite in zip(found, priced, truth.argmax(axis=1), strict=True):
        assert ours["place"][favourite][2] == approx(exact["place"][favourite][2], abs=0.01)


def test_odds_to_one_in_a_fit_name_their_format(api):
    header, *rows = csv.reader(RACES.read_text().splitlines())
    lines = [header, *([*row[:3], f"{float(row[3]) - 1:.1f}", row[4]] for row in rows)]
    files = [("net.csv", "\n".join(map(",".join, lines)).encode())]
    response = api.send("/calibrate/races/file", files=files)
    assert (response.status_code, '"fractional"' in response.json()["detail"]) == (422, True)
    fit = api.ok("/calibrate/races/file", files=files, format="fractional", models="harville")
    assert fit["bias"]["beta"]["estimate"] == approx(1.189661, abs=5e-7)


def test_a_sample_in_another_format_gets_no_verdict_from_the_rows_that_parse(api):
    odds, results = football(400, seed=1)
    american = np.where(odds >= 2, 100 * (odds - 1), -100 / (odds - 1))
    for prices, name in (
        (american, "american"),
        (1 / odds, "probability"),
        (odds - 1, "fractional"),
    ):
        body = {
            "odds": odds[:100].tolist() + prices.tolist(),
            "results": [0] * 100 + results.tolist(),
        }
        assert api.send("/calibrate", body).status_code == 422
        body = {"odds": prices.tolist(), "results": results.tolist()}
        assert f'"{name}" reads them' in api.send("/calibrate", body).json()["detail"]
        assert api.ok("/calibrate", body | {"format": name})["n"] == 400


def test_races_without_their_last_finishers_are_refused(api):
    random = np.random.default_rng(1)
    win = win_chances(random, 200, 14)
    order = (-np.log(win) - random.gumbel(size=win.shape)).argsort()
    odds = np.take_along_axis(1 / win, order[:, :-2], axis=1)
    body = {"odds": odds.tolist(), "finishes": [[*range(1, 13)]] * 200, "models": ["discount"]}
    assert "median booksum" in api.refused("incomplete_market", "/calibrate/races", body)
    assert "underround" in codes(api.ok("/calibrate/races", body | {"min_booksum": 0.5}))


def test_a_large_margin_needs_a_stated_format_and_reaches_the_response(api):
    random = np.random.default_rng(1)
    win = win_chances(random, 100, 12)
    finishes = (-np.log(win) - random.gumbel(size=win.shape)).argsort().argsort() + 1
    body = {"odds": (1 / (1.45 * win)).clip(1.01).tolist(), "finishes": finishes.tolist()}
    assert "median booksum" in api.refused("overfull_market", "/calibrate/races", body)
    assert "high_overround" in codes(api.ok("/calibrate/races", body | {"format": "decimal"}))
    backwards = body | {"finishes": (13 - finishes).tolist(), "format": "decimal"}
    assert "reversed" in api.refused("invalid_request", "/calibrate/races", backwards)


def test_the_market_test_sees_a_bias_towards_one_side(api):
    random = np.random.default_rng(2)
    p = random.uniform(0.48, 0.52, 20_000)
    odds = (1 / (1.04 * np.column_stack([p, 1 - p]))).tolist()
    body = {"odds": odds, "results": (random.random(20_000) > p + 0.1).astype(int).tolist()}
    assert api.ok("/calibrate", body)["reports"][0]["market"]["test"]["p_value"] < 1e-50


def test_the_summary_owns_up_to_dropped_rows_and_several_tests(api):
    odds, results = football(1000, seed=1)
    body = {"odds": odds.tolist(), "results": [None] * 100 + results[100:].tolist()}
    noise = {"noise": np.random.default_rng(0).normal(size=1000).tolist()}
    summary = api.ok("/calibrate", body | {"covariates": noise})["reports"][0]["verdict"]["summary"]
    assert "10% of the 1,000 rows were left out" in summary
    assert "multiplied by 2" in summary


def test_walds_test_is_blamed_only_where_it_misses(api):
    blamed = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        p = random.uniform(0.1, 0.9, 200)
        occurred = random.random(200) < 1 / (1 + (1 / p - 1) ** 3)
        body = {"probabilities": p.tolist(), "occurred": occurred.tolist()}
        report = api.ok("/calibrate/forecasts", body)["reports"][0]
        if "Wald" in report["verdict"]["summary"]:
            blamed += 1
            assert not (report["spline"] or report["linear"])["overall"]["rejected"]
    assert blamed


def test_certain_forecasts_that_came_true_are_dropped(api):
    p = np.linspace(0.1, 0.9, 100)
    occurred = (np.random.default_rng(0).random(100) < p).tolist()
    result = api.ok("/calibrate/forecasts", probabilities=[*p, 1, 0], occurred=[*occurred, 1, 0])
    assert (result["n"], drops(result)) == (100, {"certain": 2})


def test_positions_that_count_from_0_are_refused(api):
    header, *rows = (line.rpartition(",") for line in RACES.read_text().splitlines())
    lines = ["".join(header), *(f"{rest},{int(finish) - 1}" for rest, _, finish in rows)]
    files = [("ranks.csv", "\n".join(lines).encode())]
    assert "count from 0" in api.refused("invalid_file", "/calibrate/races/file", files=files)


def test_percentages_are_not_called_prices(api):
    assert "by 100" in api.refused("invalid_request", "/ordering", probabilities=[45, 25, 30])
    assert "as odds" in api.refused("invalid_request", "/ordering", probabilities=[2, 3, 6])
