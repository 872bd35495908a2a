import csv
import json
from itertools import groupby

import numpy as np
import pytest
from pytest import approx

from schemas.ordering import OrderingRequest
from services.dropping import Ledger
from services.margins import Method, Terms
from services.ordering import RaceCard, Wanted, price_race
from services.ordering.running_times import ExtendedHenery
from services.races.models import FitName, Fitter
from services.races.sample import build_sample
from tests.simulation import discount_orders, raced, win_chances
from tests.support import ROOT, codes, drops

FILES = ["hk_kaggle_2014_2017.csv", "ohenery_2019.csv"]


def by_name(result):
    return {fit["name"]: fit for fit in result["models"]}


def assert_recovers(parameter, truth):
    assert abs(parameter["estimate"] - truth) < 3 * parameter["std_error"]


@pytest.fixture(scope="module")
def body(api):
    return raced(api, {"name": "henery"}, 200, 6, seed=1)


@pytest.mark.parametrize("name", FILES)
def test_reference_races(api, shared, reference, name):
    odds, finishes = [], []
    rows = csv.DictReader((shared / "data/racing" / name).read_text().splitlines())
    for _, race in groupby(rows, lambda row: row["race_id"]):
        prices = [
            (row.get("win_odds") or row["win_pool"], row["finish"].split()[0]) for row in race
        ]
        places = [
            int(place) if place.isdigit() else None for price, place in prices if price != "---"
        ]
        if len(places) >= 4 and all(places.count(position) == 1 for position in (1, 2, 3)):
            odds.append([float(price) for price, _ in prices if price != "---"])
            finishes.append(places)
    odds_format = "decimal" if name == FILES[0] else "amount"
    result = api.ok(
        "/calibrate/races", odds=odds, finishes=finishes, format=odds_format, method="basic"
    )
    expected, fits = reference("racing")[name], by_name(result)
    assert result["races"] == expected["races"]
    for found in (result["bias"]["beta"], *fits["discount"]["parameters"]):
        assert {key: found[key] for key in ("estimate", "std_error")} == approx(
            expected[found["name"]], rel=1e-6
        )
    assert {key: fit["log_likelihood"] for key, fit in fits.items()} == approx(
        expected["log_likelihood"], abs=1e-3
    )
    assert fits["stern"]["model"]["shape"] == approx(expected["stern_shape"], rel=0.01)


@pytest.mark.parametrize("name", FILES)
def test_reference_files_as_uploaded(api, shared, reference, name):
    result = api.ok(
        "/calibrate/races/file",
        files=[shared / "data/racing" / name],
        models="discount",
        method="basic",
    )
    expected = reference("racing")[name]["as_uploaded"]
    counts = result["races"], result["truncated"], sum(drops(result).values())
    assert counts == (expected["races"], expected["truncated"], expected["dropped"])
    assert result["bias"]["beta"]["estimate"] == approx(expected["beta"], abs=5e-7)
    assert result["models"][0]["log_likelihood"] == approx(
        expected["harville_log_likelihood"], abs=5e-5
    )


def test_beta_and_the_exponents_are_recovered(api):
    random = np.random.default_rng(3)
    win = win_chances(random, 3000, 8)
    finishes = np.full(win.shape, None)
    np.put_along_axis(finishes, discount_orders(random, win, [0.8, 0.6, 0.5], 4), [[1, 2, 3, 4]], 1)
    body = {"odds": (1 / win).tolist(), "finishes": finishes.tolist(), "models": ["discount"]}
    fit = by_name(api.ok("/calibrate/races", body | {"depth": 4}))["discount"]
    assert [parameter["name"] for parameter in fit["parameters"]] == ["lambda", "tau", "exponent_4"]
    for parameter, truth in zip(fit["parameters"], [0.8, 0.6, 0.5], strict=True):
        assert_recovers(parameter, truth)
    assert (fit["baseline"], fit["test"]["df"], fit["test"]["rejected"]) == ("harville", 3, True)
    bets = {"odds": (win ** (1 / 1.2)).tolist(), "format": "amount", "groups": ["b", "a"] * 1500}
    result = api.ok("/calibrate/races", body | bets)
    bias = result["bias"]
    assert (bias["risk_attitude"], bias["arrow_pratt"]) == (
        "risk_loving",
        1 - bias["beta"]["estimate"],
    )
    assert [(group["group"], group["races"]) for group in result["bias_by_group"]] == [
        ("a", 1500),
        ("b", 1500),
    ]
    for found in (bias, *(group["bias"] for group in result["bias_by_group"])):
        assert_recovers(found["beta"], 1.2)


def test_sterns_shape_is_recovered(api):
    body = raced(api, {"name": "stern", "shape": 3}, 1500, 8, seed=4)
    result = api.ok("/calibrate/races", body | {"depth": 5, "models": ["stern", "henery"]})
    assert_recovers(by_name(result)["stern"]["parameters"][0], 3)
    assert result["best"] == "stern"


def log_likelihood(body, model, depth, races=slice(None), **terms):
    """By pricing each race's result as a ticket."""
    total, method = 0, Method(terms.pop("method", "basic"))
    for odds, finishes in zip(body["odds"][races], body["finishes"][races], strict=True):
        ticket = [[finishes.index(place + 1)] for place in range(depth)]
        card = RaceCard(odds, None, method, Terms(**terms))
        total += np.log(price_race(card, Wanted(model, 1), [ticket]).tickets[0].probability)
    return total


def assert_near_the_truth(body, truth, reached):
    """Whatever the standard errors, the truth is inside the likelihood's 99.9% region."""
    assert -1e-3 < reached - log_likelihood(body, ExtendedHenery(**truth), 5) < 6.9


@pytest.mark.parametrize(
    ("name", "truth"),
    [(FitName.GAMMA, {"delta": 0, "gamma": 0.58}), (FitName.KAPPA, {"kappa": 0.08})],
)
def test_the_papers_values_are_recovered(api, name, truth):
    # A request would fit the whole family.
    body = raced(api, {"name": "extended_henery"} | truth, 400, 8, seed=5)
    win, finishes = 1 / np.ravel(body["odds"]), np.ravel(body["finishes"])
    sample = build_sample(win, np.full(400, 8), finishes, 5, Ledger(400))
    fit = Fitter(sample, 0.01, [], lambda: None).fit(name)
    (parameter,) = fit.parameters
    assert_recovers(vars(parameter), truth[parameter.name])
    assert_near_the_truth(body, truth, fit.log_likelihood)


def test_the_papers_two_parameters_are_recovered(api):
    name, truth = "extended_henery_gamma_delta", {"delta": 0.05, "gamma": 0.6}
    body = raced(api, {"name": "extended_henery"} | truth, 400, 8, seed=5)
    result = api.ok(
        "/calibrate/races", body | {"depth": 5, "models": ["extended_henery"], "method": "basic"}
    )
    fits = by_name(result)
    for parameter in fits[name]["parameters"]:
        if parameter["std_error"] is None:
            doubt = f"{name}, {parameter['name']} has no"
            assert any(doubt in warning["detail"] for warning in result["warnings"])
        else:
            assert_recovers(parameter, truth[parameter["name"]])
    assert_near_the_truth(body, truth, fits[name]["log_likelihood"])
    assert fits[name]["log_likelihood"] >= fits["extended_henery_gamma"]["log_likelihood"] - 1e-3


def test_fitted_models_paste_into_ordering_and_give_their_likelihoods(api, body):
    result = api.ok("/calibrate/races", body | {"holdout": 0.25})
    terms = {name: value for name, value in result["pricing"].items() if name != "model"}
    assert (result["races"], result["holdout_races"]) == (200, 50)
    for fit in result["models"]:
        pasted = terms | {"odds": body["odds"][0], "model": fit["model"]}
        assert api.ok("/ordering", pasted)["model"] == fit["model"]
        model = OrderingRequest(**pasted).model
        fitted = log_likelihood(body, model, 3, slice(150), **terms)
        assert fit["log_likelihood"] == approx(fitted, abs=1e-3)
        held_out = log_likelihood(body, model, 3, slice(150, None), **terms)
        assert fit["holdout_log_likelihood"] == approx(held_out, abs=1e-3)
        assert fit["aic"] == 2 * len(fit["parameters"]) - 2 * fit["log_likelihood"]
    assert (
        result["best"]
        == max(result["models"], key=lambda fit: fit["holdout_log_likelihood"])["name"]
    )
    api.ok("/implied", odds=[2, 3, 4], method="beta", beta=result["bias"]["beta"]["estimate"])


def test_odd_races_are_counted(api, body):
    options = {"models": [], "method": "basic"}
    plain = api.ok("/calibrate/races", body | options)
    odd = [
        ([2, 4, 8, 8], [1, 1, 3, 4]),
        ([2, 4, 8, 8], [None] * 4),
        ([2, 4, 4, None], [1, 2, None, 3]),
        ([2, 4, 8, 0], [1, 2, 3, 4]),
        ([2, 4, 8, 8], [1, 2, 2, 4]),
        ([2, 4, 8, 8], [2, 1, None, 4]),
        ([2, "NR", 2], [1, None, None]),
    ]
    both = {
        "odds": body["odds"] + [o for o, _ in odd],
        "finishes": body["finishes"] + [f for _, f in odd],
    }
    result = api.ok("/calibrate/races", both | options)
    assert drops(result) == {"no_single_winner": 2, "unpriced_finisher": 1, "invalid_odds": 1}
    assert (result["races"], result["truncated"]) == (203, 2)
    added = result["models"][0]["log_likelihood"] - plain["models"][0]["log_likelihood"]
    assert added == approx(np.log(0.5 * (0.25 * 0.5 / 0.75) * 0.5))


def test_a_flat_likelihood_gives_no_standard_error(api):
    random = np.random.default_rng(6)
    odds = random.uniform(3.99, 4.01, (30, 4))
    odds[:10, 0] = 3.5
    finishes = [[4, 3, 1, 2], [1, 2, 3, 4], [2, 1, 4, 3]] * 10
    result = api.ok(
        "/calibrate/races",
        odds=odds.tolist(),
        finishes=finishes,
        models=["stern", "extended_henery"],
        method="basic",
    )
    errors = [parameter["std_error"] for fit in result["models"] for parameter in fit["parameters"]]
    assert errors == [None] * 5
    doubts = [code for code in codes(result) if code not in ("underround", "few_events")]
    assert set(doubts) <= {"flat_likelihood", "estimate_on_bound"}
    assert len(doubts) == 5


def test_a_freak_result_gets_its_true_likelihood(api, body):
    options = {"method": "power", "models": ["henery"]}
    freak = {
        "odds": [*body["odds"], [1.001, 5, 10, 5000]],
        "finishes": [*body["finishes"], [4, 3, 2, 1]],
    }
    before, after = (api.ok("/calibrate/races", b | options)["models"][1] for b in (body, freak))
    assert after["log_likelihood"] - before["log_likelihood"] == approx(-34.303, abs=0.01)


def test_a_group_that_is_wholly_held_out_is_still_listed(api, body):
    result = api.ok("/calibrate/races", body | {"holdout": 0.1, "groups": ["a"] * 180 + ["b"] * 20})
    assert result["bias_by_group"][1] == {"group": "b", "races": 0, "bias": None}


def test_a_groups_label_matches_in_any_case(api, body):
    groups = ["York", "ascot", "Ascot ", "YORK"] * 50
    found = api.ok("/calibrate/races", body | {"groups": groups, "models": []})["bias_by_group"]
    assert [(group["group"], group["races"]) for group in found] == [("ascot", 100), ("York", 100)]


def test_winners_alone_fit_only_the_bias(api, body):
    result = api.ok("/calibrate/races", body | {"depth": 1})
    assert (list(by_name(result)), codes(result)) == (["harville"], ["not_estimable"] * 3)


@pytest.mark.parametrize(
    ("change", "code", "hint"),
    [
        ({"finishes": [[1, 2]]}, "invalid_request", "finishes has 1"),
        ({"finishes": [[1, 2]] * 200}, "invalid_request", "finishes[0] has 2"),
        ({"finishes": [[0] * 6] * 200}, "invalid_request", "finishes[0][0] is 0"),
        ({"groups": ["a"]}, "invalid_request", "groups has 1"),
        ({"holdout": 0.001}, "invalid_request", "keeps none"),
        ({"finishes": [[None] * 6] * 200}, "not_estimable", "200 as no_single_winner"),
        ({"odds": [[6] * 6] * 200}, "not_estimable", "equal prices"),
        ({"odds": [[2, 2.2]] * 9, "finishes": [[1, 2]] * 9}, "not_estimable", "infinite"),
    ],
)
def test_refusals(api, body, change, code, hint):
    assert hint in api.refused(code, "/calibrate/races", body | change)


def test_progress_events_end_in_the_result(api, body):
    response = api.client.post(
        "/calibrate/races", json=body, headers={"accept": "text/event-stream"}
    )
    assert response.headers["content-type"] == "text/event-stream"
    events = [block.split("\ndata: ") for block in response.text.removesuffix("\n\n").split("\n\n")]
    *progress, (last, result) = events
    assert {name for name, _ in progress} == {"event: progress"}
    done = [json.loads(data)["done"] for _, data in progress]
    assert (done, done[-1]) == (sorted(done), 4)
    assert (last, json.loads(result)) == ("event: result", api.ok("/calibrate/races", body))


def test_hong_kong_longshots_are_placed_less_often_than_henery_says(api, shared):
    files = [shared / "data/racing" / FILES[0]]
    fits = by_name(api.ok("/calibrate/races/file", files=files, models="henery", checks="true"))
    place, quinella, _ = fits["henery"]["checks"]
    longshots = place["bands"][0]
    assert longshots["upper"] == 0.05
    assert longshots["observed"] < 0.75 * longshots["expected"]
    assert (place["test"]["rejected"], quinella["test"]["rejected"]) == (True, False)
    assert all(check["test"]["rejected"] for check in fits["harville"]["checks"])


@pytest.fixture(scope="module")
def season(api):
    return raced(api, {"name": "henery"}, 900, 7, seed=2) | {"models": ["henery"], "checks": True}


@pytest.mark.parametrize(
    ("options", "winners"),
    [
        ({}, {"place": 2700, "quinella": 900, "trifecta": 900}),
        ({"depth": 2}, {"place": 1800, "quinella": 900}),
        ({"depth": 1}, {"place": 900}),
        ({"depth": 4, "holdout": 0.5}, {"place": 1800, "quinella": 450, "trifecta": 450}),
    ],
)
def test_checks_go_as_deep_as_the_fit_and_use_the_held_out_races(api, season, options, winners):
    result = api.ok("/calibrate/races", season | options)
    checks = result["models"][-1]["checks"]
    for total in ("expected", "observed"):
        found = {check["bet"]: sum(band[total] for band in check["bands"]) for check in checks}
        assert found == approx(winners, abs=0.01)
    drawn = api.ok("/calibrate/plot", result).text
    assert f"In the first {result['depth']}" in drawn
    assert ("Trifecta" in drawn) == ("trifecta" in winners)


def test_too_few_races_have_no_checks_and_say_so(api, body):
    assert api.ok("/calibrate/races", body)["models"][0]["checks"] is None
    result = api.ok("/calibrate/races", body | {"checks": True, "holdout": 0.1, "models": []})
    assert result["models"][0]["checks"] == []
    assert "no check of harville for place, quinella, trifecta" in result["warnings"][-1]["detail"]


def test_checks_of_too_many_combinations_are_refused(api):
    body = raced(api, {"name": "harville"}, 20, 180, seed=1) | {"checks": True, "models": []}
    assert "leave checks out" in api.refused("too_large", "/calibrate/races", body)


def test_a_saved_fit_draws_and_its_labels_stay_text(api):
    saved = json.loads((ROOT / "tests/saved/races_v1.json").read_text())
    saved["bias_by_group"][0]["group"] = "<b>$x^$"
    drawn = api.ok("/calibrate/plot", saved).text
    assert "&lt;b&gt;$x^$: 1.07" in drawn
    assert "extended_henery_kappa: best" in drawn


def test_a_few_races_price_with_the_defaults(api, body):
    result = api.ok("/calibrate/races", {name: rows[:30] for name, rows in body.items()})
    assert (result["pricing"]["beta"], result["pricing"]["model"]) == (1, {"name": "henery"})
    assert codes(result).count("few_events") == 2


@pytest.mark.parametrize("options", [{"depth": 1}, {"models": []}])
def test_harville_does_not_price_for_want_of_a_rival(api, body, options):
    result = api.ok("/calibrate/races", body | options)
    assert (result["best"], result["pricing"]["model"]) == ("harville", {"name": "henery"})


@pytest.mark.parametrize("seed", range(4))
def test_results_that_belong_to_other_races_are_refused(api, body, seed):
    finishes = np.random.default_rng(seed).permutation(body["finishes"]).tolist()
    response = api.send("/calibrate/races", body | {"finishes": finishes})
    assert response.json()["errors"][0]["reason"] in ("unrelated_results", "results_reversed")


def test_results_that_only_faintly_follow_the_odds_are_refused(api):
    random = np.random.default_rng(0)
    p = random.dirichlet(np.full(10, 2), 3000).clip(0.002)
    p /= p.sum(axis=1, keepdims=True)
    order = np.argsort(-0.3 * np.log(p) - random.gumbel(size=p.shape))
    body = {"odds": (1 / p).tolist(), "finishes": (order.argsort() + 1).tolist()}
    assert "runner's number" in api.refused("not_estimable", "/calibrate/races", body)
