import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from tests.simulation import football
from tests.support import codes, drops

ODDS, RESULTS = football(1500, seed=1)
BODY = {"odds": ODDS.tolist(), "results": RESULTS.tolist()}
P = (1 / ODDS) / (1 / ODDS).sum(axis=1, keepdims=True)
Y = RESULTS == 0
FORECASTS = {"probabilities": P[:, 0].tolist(), "occurred": Y.tolist()}
NOISE = np.random.default_rng(5).normal(size=1500)


def column(entries, name):
    return np.array([entry[name] for entry in entries])


def basis(x, knots):
    u, (*_, before, last) = [np.maximum(x - t, 0) ** 3 for t in knots], knots
    tails = [u[-2] * (last - t) - u[-1] * (before - t) for t in knots[:-2]]
    terms = [
        (u[j] - tail / (last - before)) / (last - knots[0]) ** 2 for j, tail in enumerate(tails)
    ]
    return np.stack([x, *terms], axis=-1)


@pytest.fixture(scope="module")
def result(api):
    return api.ok("/calibrate", BODY | {"covariates": {"noise": NOISE.tolist()}})


def test_the_full_fit_and_its_tests_match_a_direct_calculation(result):
    fit, x = result["reports"][0]["full"], np.log(1 / P[:, 0] - 1)
    knots = np.quantile(x, [0.05, 0.275, 0.5, 0.725, 0.95])
    design = np.column_stack([np.ones(1500), basis(x, knots), NOISE])
    beta = optimize.root(
        lambda b: design.T @ (Y - special.expit(design @ b)), np.zeros(6), tol=1e-13
    ).x
    fitted = special.expit(design @ beta)
    covariance = np.linalg.inv(design.T * (fitted * (1 - fitted)) @ design)
    assert fit["knots"] == approx(knots)
    assert column(fit["coefficients"], "estimate") == approx(beta, rel=1e-6)
    assert column(fit["coefficients"], "std_error") == approx(np.diag(covariance) ** 0.5, rel=1e-6)
    gap = beta - [0, -1, 0, 0, 0, 0]
    for name, part in (
        ("overall", slice(0, 6)),
        ("nonlinear", slice(2, 5)),
        ("joint", slice(5, 6)),
    ):
        statistic = gap[part] @ np.linalg.solve(covariance[part, part], gap[part])
        assert fit[name]["p_value"] == approx(stats.chi2.sf(statistic, len(gap[part])), rel=1e-6)


def test_the_verdict_doubles_the_smaller_of_its_two_p_values(result):
    report = result["reports"][0]
    least = min(report["spline"]["overall"]["p_value"], report["full"]["joint"]["p_value"])
    assert report["verdict"]["p_value"] == min(1, 2 * least)
    assert (
        "no evidence of bias in the basic probabilities of outcome 0"
        in report["verdict"]["summary"]
    )


def test_bins_and_scores(result):
    report, order = result["reports"][0], np.argsort(P[:, 0])
    bins, sizes = report["bins"], column(report["bins"], "n")
    assert (len(bins), sizes.sum()) == (10, 1500)
    assert (column(bins, "upper")[:-1] < column(bins, "lower")[1:]).all()
    rows = order[: sizes[0]]
    interval = stats.binomtest(int(Y[rows].sum()), len(rows)).proportion_ci(0.99, "wilson")
    assert (bins[0]["frequency_lower"], bins[0]["frequency_upper"]) == approx(interval)
    returns = Y[rows] * ODDS[rows, 0] - 1
    assert (bins[0]["mean_return"], bins[0]["return_std_error"]) == approx(
        (returns.mean(), stats.sem(returns))
    )
    observed, expected = sizes * column(bins, "frequency"), sizes * column(bins, "mean_probability")
    statistic = ((observed - expected) ** 2 / (expected * (1 - expected / sizes))).sum()
    assert report["hosmer_lemeshow"]["p_value"] == approx(stats.chi2.sf(statistic, 10))
    scores = report["scores"]
    assert scores["brier"] == approx(np.mean((P[:, 0] - Y) ** 2))
    assert scores["brier"] == approx(
        scores["miscalibration"] - scores["discrimination"] + scores["uncertainty"]
    )


def test_isotonic_scores_by_hand(api):
    # The frequencies 0.4 and 0.2 are out of order and pool to 0.3; 0.8 stays.
    occurred = [1] * 8 + [0] * 12 + [1] * 4 + [0] * 16 + [1] * 16 + [0] * 4
    result = api.ok(
        "/calibrate/forecasts",
        probabilities=np.repeat([0.2, 0.5, 0.7], 20).tolist(),
        occurred=occurred,
    )
    scores = result["reports"][0]["scores"]
    assert scores["brier"] - scores["miscalibration"] == approx((2 * 0.21 + 0.16) / 3)


def test_whole_markets_match_a_market_by_market_calculation(result, api):
    x, won = np.log(1 / P - 1), np.eye(3)[RESULTS]
    terms = basis(x, np.quantile(x, [0.05, 0.275, 0.5, 0.725, 0.95]))
    terms = np.concatenate([terms, np.broadcast_to(np.eye(3)[:, 1:], (1500, 3, 2))], axis=2)
    score = sum(d.T @ (y - p) for d, y, p in zip(terms, won, P, strict=True))
    variance = sum(d.T @ (np.diag(p) - np.outer(p, p)) @ d for d, p in zip(terms, P, strict=True))
    market = result["reports"][0]["market"]
    assert market["test"]["statistic"] == approx(score @ np.linalg.solve(variance, score))
    assert market["test"]["df"] == 6
    assert market["brier"] == approx(((P - won) ** 2).sum(axis=1).mean())
    assert market["rps"] == approx(((P - won).cumsum(axis=1) ** 2).sum(axis=1).mean() / 2)
    shin = np.array(api.ok("/shin/batch", odds=BODY["odds"])["probabilities"])
    gains = np.log(P[won == 1] / shin[won == 1])
    (comparison,) = result["comparisons"]
    assert (comparison["log_loss_difference"], comparison["std_error"]) == approx(
        (gains.mean(), stats.sem(gains))
    )


def test_two_way_markets(api):
    odds = 1 / (1.04 * np.column_stack([P[:, 0], 1 - P[:, 0]]).clip(max=0.95))
    result = api.ok(
        "/calibrate", odds=odds.tolist(), results=(1 - Y).tolist(), methods=["shin", "additive"]
    )
    assert result["reports"][0]["market"]["test"]["df"] == 3
    assert result["comparisons"][0]["p_value"] == 1


def test_mincer_zarnowitz_on_forecasts_tests_the_intercept_too(api, result):
    forecasts = api.ok("/calibrate/forecasts", FORECASTS)
    p, report = P[:, 0], forecasts["reports"][0]
    slope, intercept = np.polyfit(p, Y - p, 1, w=(p * (1 - p)) ** -0.5)
    assert column(forecasts["mincer_zarnowitz"]["coefficients"], "estimate") == approx(
        [intercept, slope]
    )
    assert forecasts["mincer_zarnowitz"]["overall"]["df"] == 2
    assert result["mincer_zarnowitz"]["overall"]["df"] == 2
    assert len(result["mincer_zarnowitz"]["coefficients"]) == 3
    assert report["method"] is report["market"] is report["bins"][0]["mean_return"] is None
    assert report["linear"]["overall"] == approx(result["reports"][0]["linear"]["overall"])


def test_a_sparse_covariate_cannot_hide_a_bias(api):
    odds, results = football(4000, seed=2, beta=1.5)
    sparse = {"known": [*NOISE[:100].tolist(), *[None] * 3900]}
    report = api.ok("/calibrate", odds=odds.tolist(), results=results.tolist(), covariates=sparse)[
        "reports"
    ][0]
    assert (report["verdict"]["rejected"], report["spline"]["n"], report["covariates"]["n"]) == (
        True,
        4000,
        100,
    )
    assert [bias["direction"] for bias in report["verdict"]["bias"]] == [
        "overestimated",
        "underestimated",
    ]


def test_rows_are_dropped_for_all_methods_and_counted(api):
    odds = [
        [2, 3, 5],
        [0, 3, 5],
        [9, 9],
        [1.9, "NR", 2],
        ["NR", 2, 1.9],
        [1.01, 21, 501],
        *BODY["odds"],
    ]
    results = [None, 0, 0, 1, 1, 0, *BODY["results"]]
    result = api.ok("/calibrate", odds=odds, results=results, methods=["basic", "additive"])
    first_rows = {entry["reason"]: entry["rows"][0] for entry in result["dropped"]}
    reasons = "void invalid_odds incomplete_market unpriced_winner unpriced_outcome no_solution"
    assert first_rows == {reason: row for row, reason in enumerate(reasons.split())}
    assert result["n"] + sum(drops(result).values()) == 1506
    assert [report["linear"]["n"] for report in result["reports"]] == [result["n"]] * 2


def test_the_favourite_is_tested_and_joint_favourites_are_dropped(api):
    result = api.ok("/calibrate", BODY | {"favourite": True})
    alone = (ODDS.min(axis=1, keepdims=True) == ODDS).sum(axis=1) == 1
    assert drops(result) == {"joint_favourites": (~alone).sum()}
    brier = np.mean((P.max(axis=1) - (P.argmax(axis=1) == RESULTS))[alone] ** 2)
    assert result["reports"][0]["scores"]["brier"] == approx(brier)


def test_factors_and_units(api):
    factors = {"season": ["b", "a", "c", None, "a"] * 300, "league": ["x"] * 1500}
    small = api.ok("/calibrate", BODY | {"factors": factors, "covariates": {"t": NOISE.tolist()}})
    fit = small["reports"][0]["covariates"]
    assert list(column(fit["coefficients"], "name")[2:]) == ["t", "season[b]", "season[c]"]
    assert (fit["n"], codes(small)) == (1200, ["single_level_factor"])
    large = api.ok(
        "/calibrate",
        BODY | {"factors": factors, "covariates": {"t": (1e15 + 1e9 * NOISE).tolist()}},
    )
    assert large["reports"][0]["covariates"]["overall"] == approx(fit["overall"], rel=1e-6)


@pytest.mark.parametrize(
    ("extra", "hint"),
    [
        ({"covariates": {"flat": [0.1] * 1500}}, '"flat" is constant'),
        ({"covariates": {"a": NOISE.tolist(), "twin": (2 * NOISE).tolist()}}, '"twin" duplicates'),
        ({"covariates": {"leak": Y.tolist()}}, 'predicted by the column "leak"'),
        ({"covariates": {"part": (Y & (NOISE > 1)).tolist()}}, 'predicted by the column "part"'),
        ({"covariates": {"empty": [None] * 1500}}, "no row has"),
        ({"factors": {"empty": [None] * 1500}}, "no row has"),
    ],
)
def test_a_fit_that_the_data_cannot_support_is_null(api, extra, hint):
    result = api.ok("/calibrate", BODY | extra)
    report = result["reports"][0]
    assert (report["covariates"], report["full"], report["spline"]["n"]) == (None, None, 1500)
    assert hint in result["warnings"][0]["detail"]
    assert "could not be tested" in report["verdict"]["summary"]


def test_four_distinct_forecasts(api):
    coarse = np.array([0.2, 0.4, 0.6, 0.8])[np.digitize(P[:, 0], [0.3, 0.5, 0.7])]
    result = api.ok("/calibrate/forecasts", FORECASTS | {"probabilities": coarse.tolist()})
    report = result["reports"][0]
    assert (report["spline"], len(report["bins"]), codes(result)) == (None, 4, ["not_estimable"])
    assert "linear fit was tested" in report["verdict"]["summary"]
    assert b"<svg" in api.ok("/calibrate/plot", result).content


def test_a_gross_bias_in_a_small_sample_is_found_where_walds_test_fails(api):
    missed_by_wald = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        p = random.uniform(0.1, 0.9, 200)
        occurred = random.random(200) < special.expit(5 * special.logit(p))
        result = api.ok(
            "/calibrate/forecasts", probabilities=p.tolist(), occurred=occurred.tolist()
        )
        report = result["reports"][0]
        assert report["verdict"]["rejected"]
        missed_by_wald += bool(report["spline"]) and not report["spline"]["overall"]["rejected"]
    assert missed_by_wald


def test_a_vanishing_forecast_costs_only_the_least_squares_fit(api):
    result = api.ok("/calibrate/forecasts", FORECASTS | {"probabilities": [1e-320, *P[1:, 0]]})
    assert result["mincer_zarnowitz"] is None


def test_swapped_columns_are_noticed(api):
    swapped = BODY | {"odds": ODDS[:, ::-1].tolist()}
    assert "reversed" in api.refused("invalid_request", "/calibrate", swapped)
    contrary = FORECASTS | {"occurred": (~Y).tolist()}
    assert "results_reversed" in codes(api.ok("/calibrate/forecasts", contrary))


@pytest.mark.parametrize(
    ("change", "code", "hint"),
    [
        ({"probabilities": [*P[1:, 0], 1.0 - Y[-1]]}, "invalid_request", "probabilities[1499] is"),
        ({"probabilities": [1.2, *P[1:, 0]]}, "invalid_request", "probabilities[0] is 1.2"),
        ({"occurred": [1] * 1500}, "not_estimable", "1,500 of 1,500"),
        ({"occurred": [None] * 1500}, "not_estimable", "1,500 as void"),
        ({"occurred": (P[:, 0] > 0.5).tolist()}, "not_estimable", "separation"),
        ({"probabilities": [0.4] * 1500}, "not_estimable", "constant"),
        ({"occurred": [2] * 1500}, "invalid_request", "occurred[0] is 2"),
        ({"covariates": {"short": [1]}}, "invalid_request", "covariates.short has 1"),
        ({"factors": {"id": list(range(1500))}}, "too_large", "1,499 covariate columns"),
        ({"knot_quantiles": [0.5, 0.1, 0.9]}, "invalid_request", "must increase"),
    ],
)
def test_forecast_refusals(api, change, code, hint):
    assert hint in api.refused(code, "/calibrate/forecasts", FORECASTS | change)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"results": [0]}, "results has 1"),
        ({"results": [3] * 1500}, "results[0] is 3"),
        ({"results": [True] * 1500}, "results[0] is true"),
        ({"outcome": 3}, "outcome is 3"),
        ({"outcome": 1, "favourite": True}, "no effect"),
        ({"methods": ["shin", "shin"]}, "twice"),
    ],
)
def test_odds_refusals(api, change, hint):
    assert hint in api.refused("invalid_request", "/calibrate", BODY | change)


def test_plot(api, result):
    svg = api.ok("/calibrate/plot", result)
    assert svg.headers["content-type"] == "image/svg+xml"
    groups = ElementTree.fromstring(svg.content).iter("{http://www.w3.org/2000/svg}g")
    assert sum(group.get("id", "").startswith("axes_") for group in groups) == 4
    assert api.ok("/calibrate/plot?format=png", result).content.startswith(b"\x89PNG")
    api.refused("invalid_request", "/calibrate/plot?format=gif", result)
    report = result["reports"][0]
    broken = report | {"curve": report["curve"] | {"linear": [0.5]}}
    assert "one length" in api.refused(
        "invalid_request", "/calibrate/plot", result | {"reports": [broken]}
    )


@pytest.mark.parametrize(
    ("skip", "intercept", "basic", "shin"),
    [("", 0.0032, 0.1895, 0.1664), ("2009", 0.0145, 0.2405, 0.2095)],
)
def test_the_papers_p_values_need_one_season_left_out(api, shared, skip, intercept, basic, shin):
    def league(name):
        odds, results = [], []
        for path in sorted((shared / "data/football").glob(f"{name}_*.csv")):
            rows = csv.DictReader(path.read_text("latin-1").splitlines())
            for row in rows if path.stem != f"{name}_{skip}" else ():
                if row["FTR"]:
                    odds.append([row[f"B365{side}"] or None for side in "HDA"])
                    results.append("HDA".index(row["FTR"]))
        assert len(odds) == (6460 if skip else 6840)
        return api.ok("/calibrate", odds=odds, results=results)["reports"]

    england = league("E0")
    assert england[0]["linear"]["coefficients"][0]["p_value"] == approx(intercept, abs=5e-5)
    assert [r["spline"]["nonlinear"]["p_value"] for r in england] == approx([basic, shin], abs=5e-5)
    assert [r["spline"]["nonlinear"]["rejected"] for r in league("SP1")] == [True, bool(skip)]


def test_percentages_are_told_to_divide(api):
    body = {"probabilities": [62, 35], "occurred": [True, False]}
    assert "by 100" in api.refused("invalid_request", "/calibrate/forecasts", body)
