import json

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from tests.simulation import football, win_chances
from tests.support import codes, drops

N = 900
ODDS, RESULTS = football(N, seed=3)
P = (1 / ODDS) / (1 / ODDS).sum(axis=1, keepdims=True)
NOISY = special.softmax(np.log(P) + np.random.default_rng(1).normal(0, 0.6, P.shape), axis=1)
BOOK = {"name": "book", "odds": ODDS.tolist()}
MINE = {"name": "mine", "probabilities": NOISY.tolist()}
BODY = {"sources": [BOOK, MINE], "results": RESULTS.tolist(), "method": "basic"}
PATH = "/calibrate/sources"


def mine(rows):
    """The body, with these of the model's markets replaced."""
    probabilities = [rows.get(row, p) for row, p in enumerate(MINE["probabilities"])]
    return BODY | {"sources": [BOOK, MINE | {"probabilities": probabilities}]}


def blended(w, rows=slice(None)):
    return special.softmax(w[0] * np.log(P[rows]) + w[1] * np.log(NOISY[rows]) + [0, *w[2:]], 1)


def losses(p, rows=slice(None)):
    return -np.log(p[np.eye(3, dtype=bool)[RESULTS[rows]]])


def direct_fit(rows=slice(None)):
    return optimize.minimize(lambda w: losses(blended(w, rows), rows).sum(), np.zeros(4), tol=1e-9)


@pytest.fixture(scope="module")
def result(api):
    return api.ok(PATH, BODY)


def test_scores_are_those_of_a_calibration_and_differences_are_paired(api, result):
    book, model = result["sources"]
    alone = api.ok("/calibrate", odds=BOOK["odds"], results=BODY["results"])["reports"][0]
    for name, value in alone["market"].items():
        assert book[name] == approx(value)
    assert book["mean_booksum"] == approx((1 / ODDS).sum(axis=1).mean())
    assert book["p_value"] is model["mean_booksum"] is None
    gaps = losses(NOISY) - losses(P)
    assert (model["log_loss_difference"], model["std_error"]) == approx(
        (gaps.mean(), stats.sem(gaps))
    )
    assert result["best"] == "book"
    for claim in ('clearly ahead of "mine"', '"book" adds', 'no evidence that "mine" adds'):
        assert claim in result["summary"]


def test_the_blend_and_its_holdout_match_a_direct_fit(result):
    blend, expected = result["blend"], direct_fit()
    found = [e["estimate"] for e in blend["exponents"] + blend["intercepts"]]
    assert (found, blend["log_likelihood"]) == (approx(expected.x, abs=1e-5), approx(-expected.fun))
    last = slice(630, None)
    gaps = losses(blended(direct_fit(slice(630)).x, last), last) - losses(P[last], last)
    holdout = blend["holdout"]
    assert (holdout["n"], holdout["baseline"]) == (270, "book")
    assert holdout["log_loss_difference"] == approx(gaps.mean(), abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "shin", "gross_margin": 0.02}, {"method": "beta", "beta": 1.3}],
)
def test_a_saved_recipe_gives_the_fitted_probabilities(api, options):
    fit = api.ok(PATH, BODY | options)
    saved = json.loads(json.dumps(fit["recipe"], sort_keys=True))
    again = api.ok("/blend", sources=[MINE | {"name": " MINE"}, BOOK], recipe=saved)
    assert again["errors"] == []
    assert -losses(np.array(again["probabilities"])).sum() == approx(fit["blend"]["log_likelihood"])


def test_one_source_on_races_is_the_beta_model(api):
    random = np.random.default_rng(2)
    wins = [win_chances(random, 1, runners)[0] for runners in random.integers(5, 12, 300)]
    winners = [int((1.4 * np.log(p) + random.gumbel(size=len(p))).argmax()) for p in wins]
    odds = [[*(1 / p).tolist(), "NR"] for p in wins]
    finishes = [
        [1 if i == w else None for i in range(len(o))] for o, w in zip(odds, winners, strict=True)
    ]
    beta = api.ok("/calibrate/races", odds=odds, finishes=finishes, depth=1)["bias"]["beta"]
    source = [{"name": "beta", "odds": odds}]
    fit = api.ok(PATH, sources=source, results=winners, method="basic")
    assert fit["blend"]["exponents"] == [approx(beta)]
    assert fit["recipe"]["intercepts"] == fit["recipe"]["outcomes"] == []
    assert "favourites win more often" in fit["summary"]
    priced = api.ok("/implied/batch", odds=odds, method="beta", beta=beta["estimate"])
    again = api.ok("/blend", sources=source, recipe=fit["recipe"])
    assert again["probabilities"] == [approx(row) for row in priced["probabilities"]]


def test_a_market_that_one_source_cannot_price_is_dropped_for_all(api):
    won = np.eye(3)[RESULTS]
    rounded = (won[3] + np.roll(won[3], 1)) / 2
    body = mine(
        {0: None, 1: [0.5, 0.2, 0.1], 2: won[2].tolist(), 3: rounded.tolist(), 4: [2, 3, 6]}
    )
    result = api.ok(PATH, body | {"results": [*BODY["results"][:-1], None]})
    reasons = {"missing_price": 2, "incomplete_market": 1, "certain": 1, "invalid_odds": 1}
    assert drops(result) == reasons | {"void": 1}
    assert [source["unpriced"] for source in result["sources"]] == [0, 5]
    assert result["sources"][0]["log_loss"] == approx(losses(P)[5:-1].mean())


@pytest.mark.parametrize(
    ("twin", "code"),
    [
        (P, "identical_sources"),
        (P.round(4), "identical_sources"),
        (special.softmax(0.5 * np.log(P), axis=1), "identical_sources"),
        (np.tile([0.45, 0.27, 0.28], (N, 1)), "not_estimable"),
    ],
)
def test_a_source_that_repeats_the_others_leaves_no_blend(api, twin, code):
    result = api.ok(PATH, mine(dict(enumerate(twin.tolist()))))
    assert (result["blend"], result["recipe"], codes(result)) == (None, None, [code])
    assert '"mine"' in result["warnings"][0]["detail"]
    assert b"<svg" in api.ok("/calibrate/plot", result).content


def only(**source):
    return BODY | {"sources": [{"name": "mine", **source}]}


@pytest.mark.parametrize(
    ("body", "code", "hint"),
    [
        (mine({7: [0.5, 0.5]}), "invalid_request", '[7] has 2 outcomes in the source "mine"'),
        (mine({7: np.roll(np.eye(3)[RESULTS[7]], 1).tolist()}), "invalid_request", '"mine" gives'),
        (mine(dict.fromkeys(range(5, N))), "not_estimable", '"mine" cannot price 895'),
        (mine(dict.fromkeys(range(N))), "not_estimable", '"mine" cannot price 900'),
        (
            mine(dict(enumerate((0.1 + 0.7 * np.eye(3)[RESULTS] + NOISY / 99).tolist()))),
            "not_estimable",
            '"mine" predicts',
        ),
        (only(probabilities=BOOK["odds"]), "invalid_request", "give them as odds"),
        (only(odds=MINE["probabilities"]), "invalid_odds", '"mine": Most of its odds'),
        (only(odds=(-100 * ODDS).tolist()), "invalid_odds", '"mine": Of 900 markets'),
        (only(odds=ODDS[:, ::-1].tolist()), "invalid_request", "another order"),
        (only(), "invalid_request", "either odds or probabilities"),
        (BODY | {"sources": [BOOK, {"name": "b", "odds": [None]}]}, "invalid_request", 'In "b"'),
        (BODY | {"sources": [BOOK, MINE | {"name": "Book "}]}, "invalid_request", "Two sources"),
        (BODY | {"sources": [{"name": "a", "odds": [None]}] * 31}, "too_large", "max_sources"),
        (BODY | {"results": [0] * N}, "not_estimable", "Outcome 1 never wins"),
        (BODY | {"results": [3] * N}, "invalid_request", "results[0] is 3"),
        (BODY | {"results": []}, "invalid_request", "results has 0"),
    ],
)
def test_refusals_name_the_source(api, body, code, hint):
    assert hint in api.refused(code, PATH, body)


def test_a_market_that_the_recipe_does_not_suit_fails_alone(api):
    close = special.softmax(np.log(P) + np.random.default_rng(4).normal(0, 0.05, P.shape), axis=1)
    recipe = api.ok(PATH, mine(dict(enumerate(close.tolist()))))["recipe"]
    odds, p = [1.4, 4.8, 8], [0.68, 0.2, 0.12]
    markets = [(odds, p), ([1.9, 1.9], [0.5, 0.5]), (odds, p[::-1]), (odds, None), (None, None)]
    markets += [(odds, [0.75, 0.25, 0]), (odds, [0.5, 0.2, 0.1]), ([1.4, 0.5, 8], p)]
    book, model = zip(*markets, strict=True)
    sources = [BOOK | {"odds": book}, MINE | {"probabilities": model}]
    result = api.ok("/blend", sources=sources, recipe=recipe)
    assert result["probabilities"][0] == approx(p, abs=0.05)
    assert result["probabilities"][1:] == [None] * 7
    reasons = (
        "wrong_length outlier missing_price missing_price missing_price wrong_sum wrong_format"
    )
    assert [error["reason"] for error in result["errors"]] == reasons.split()
    assert result["errors"][-2]["pointer"] == "/sources/1/probabilities/6"
    assert result["errors"][-1]["pointer"] == "/sources/0/odds/7/1"


@pytest.mark.parametrize(
    ("sources", "change", "hint"),
    [
        ([BOOK], {}, 'lacks "mine"'),
        ([BOOK, MINE, MINE | {"name": "x"}], {}, 'sources[2].name is "x"'),
        ([BOOK, MINE], {"method": "beta"}, "needs a value for beta"),
        ([BOOK, MINE], {"intercepts": [0, 1]}, "recipe.intercepts has 2"),
    ],
)
def test_blend_refusals(api, result, sources, change, hint):
    body = {"sources": sources, "recipe": result["recipe"] | change}
    assert hint in api.refused("invalid_request", "/blend", body)


def test_exponents_too_large_to_use_give_no_number(api):
    recipe = {"method": "shin", "exponents": {"a": -1.7e308}}
    result = api.ok("/blend", sources=[{"name": "a", "odds": [[1.1, 9]]}], recipe=recipe)
    assert (result["probabilities"], result["errors"][0]["code"]) == ([None], "no_solution")
