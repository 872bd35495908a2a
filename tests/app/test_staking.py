from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from tests.support import codes

SIZES = {
    "win": 1,
    "place": 1,
    "exacta": 2,
    "trifecta": 3,
    "quinella": 2,
    "trio": 3,
    "quinella_place": 2,
}


def win_bets(odds):
    return [{"pool": "win", "runners": [i], "odds": price} for i, price in enumerate(odds)]


def pays(bet, order):
    runners = bet["runners"]
    if bet["pool"] in ("win", "exacta", "trifecta"):
        return list(order[: len(runners)]) == runners
    depth = bet.get("places") or (2 if bet["pool"] == "quinella" else 3)
    return set(runners) <= set(order[:depth])


def growth(body, chances, stakes):
    """The objective, written out order by order from its definition."""
    bets, tote, runners = body["bets"], body.get("tote", {}), len(body["probabilities"])
    kept, total = 1 - tote.get("take", 0), 0.0
    for order, chance in chances.items():
        wealth = body["bankroll"] - stakes.sum()
        for bet, stake in zip(bets, stakes, strict=False):
            if pays(bet, order) and (pool := tote.get("totals", {}).get(bet["pool"])):
                own = sum(s for b, s in zip(bets, stakes, strict=False) if b["pool"] == bet["pool"])
                wealth += stake * kept * (pool + own) / (kept * pool / bet["odds"] + stake)
            elif pays(bet, order):
                wealth += stake * bet["odds"]
        for k, name in ((2, "place_pool"), (3, "show_pool")):
            if name in tote:
                own = stakes[len(bets) + (k - 2) * runners :][:runners]
                money = tote[name] + own
                profit = max(kept * money.sum() - money[list(order[:k])].sum(), 0)
                wealth += sum(own[i] * (1 + profit / (k * money[i])) for i in order[:k])
        total += chance * np.log(wealth / body["bankroll"])
    return total


@pytest.mark.parametrize(
    ("probabilities", "odds", "stakes"),
    [
        ([0.6, 0.4], [2], [0.2]),
        ([0.5, 0.3, 0.2], [2.2, 3.2, 3.5], [0.109756, 0.031707, 0]),
        # A fair book: adding to every bet changes nothing, so the least total is wanted.
        ([0.6, 0.4], [2, 2], [0.2, 0]),
        # An arbitrage: the whole bankroll goes on, in proportion to the probabilities.
        ([0.5, 0.3, 0.2], [2.4, 3.6, 5.1], [0.5, 0.3, 0.2]),
    ],
)
def test_known_stakes(api, probabilities, odds, stakes):
    result = api.ok("/stake", probabilities=probabilities, bets=win_bets(odds))
    assert result["stakes"] == approx(stakes, abs=5e-7)
    assert [stake == 0 for stake in result["stakes"]] == [stake == 0 for stake in stakes]
    assert max(sum(result["stakes"]), result["total_stake"]) <= 1
    assert result["expected_values"] == approx(
        [p * o - 1 for p, o in zip(probabilities, odds, strict=False)]
    )


@pytest.mark.parametrize("odds", [[1.9, 3.2, 4.5], [2, 1 / 0.3, 5]])
def test_no_edge_means_no_stake(api, odds):
    result = api.ok("/stake", probabilities=[0.5, 0.3, 0.2], bets=win_bets(odds))
    assert (result["stakes"], result["expected_log_growth"]) == ([0, 0, 0], 0)


@pytest.mark.parametrize("seed", range(20))
def test_win_bets_match_the_closed_form(api, seed):
    random = np.random.default_rng(seed)
    p, q = random.dirichlet(np.ones(10), 2) * [[1], [1.15]]
    reserve, chosen = 1.0, []
    for runner in np.argsort(-p / q):
        if p[runner] / q[runner] > reserve:
            chosen.append(runner)
            reserve = (1 - p[chosen].sum()) / (1 - q[chosen].sum())
    result = api.ok(
        "/stake", probabilities=p.tolist(), bets=win_bets(1 / q), max_expected_value=1e9
    )
    assert result["stakes"] == approx(np.maximum(p - reserve * q, 0), abs=1e-7)


def test_own_money_dilutes_a_tote_price(api):
    body = {"probabilities": [0.1, 0.9], "bets": win_bets([15]), "bankroll": 100_000}
    assert api.ok("/stake", body)["stakes"] == approx([3571.43], abs=0.01)
    pooled = api.ok("/stake", body | {"tote": {"take": 0.2, "totals": {"win": 10_000}}})
    stake = pooled["stakes"][0]
    assert stake == approx(124, abs=0.5)
    assert pooled["expected_values"] == approx([0.08 * (10_000 + stake) / (8000 / 15 + stake) - 1])


@pytest.mark.parametrize("seed", range(30))
def test_mixed_bets_meet_the_conditions_for_a_maximum(api, seed):
    random = np.random.default_rng(seed)
    p, model = random.dirichlet(np.full(5, 3)), {"name": ["henery", "discount", "stern"][seed % 3]}
    race = {"probabilities": p.tolist(), "model": model}
    pool = api.ok("/ordering", pools=["trifecta"], **race)["pools"][0]
    chances = dict(zip(map(tuple, pool["runners"]), pool["probabilities"], strict=True))
    bets = []
    for name, size in SIZES.items():
        options = [
            list(r)
            for r in permutations(range(5), size)
            if name[-2:] == "ta" or list(r) == sorted(r)
        ]
        for index in random.choice(len(options), 3, replace=False):
            bet = {"pool": name, "runners": options[index]} | (
                {"places": 2} if name == "place" else {}
            )
            chance = sum(c for order, c in chances.items() if pays(bet, order))
            bets.append(bet | {"odds": max(random.lognormal(-0.15, 0.25) / chance, 1.05)})
    body = race | {"bets": bets, "bankroll": 10.0 ** random.integers(2, 6)}
    if seed % 2:
        place, show = (1000 * random.dirichlet(np.full(5, 4), 2)).tolist()
        totals = {"exacta": 5000, "trio": 800}
        body["tote"] = {"take": 0.15, "totals": totals, "place_pool": place, "show_pool": show}
    result = api.ok("/stake", body)
    stakes = np.concatenate([result["stakes"], *(result["tote"] or {}).values()])
    assert stakes.min() >= 0
    assert stakes.sum() == approx(result["total_stake"])
    assert stakes.sum() <= body["bankroll"]
    assert growth(body, chances, stakes) == approx(result["expected_log_growth"], abs=1e-9)
    steps = 1e-3 * np.eye(len(stakes))
    slopes = np.array(
        [growth(body, chances, stakes + h) - growth(body, chances, stakes - h) for h in steps]
    )
    slopes *= body["bankroll"] / 2e-3
    # Every bet taken earns the same at the margin, and none earns more: 0 unless all is staked.
    worth = slopes.max() if stakes.sum() > body["bankroll"] * (1 - 1e-9) else 0
    assert worth >= 0
    assert slopes[stakes > 0] == approx(worth, abs=1e-5)
    assert slopes.max() < worth + 1e-5


def test_large_edges_do_not_end_in_ruin(api):
    race = {"model": {"name": "harville"}, "bankroll": 1000}
    tote = {"take": 0.17, "show_pool": [2000, 27000, 18000, 25000, 18000]}
    shown = api.ok("/stake", probabilities=[0.29, 0.01, 0.01, 0.68, 0.01], tote=tote, **race)
    assert shown["tote"]["show_stakes"] == approx([985.7, 0, 0, 14.2, 0], abs=0.1)
    won = api.ok(
        "/stake", probabilities=[0.01, 0.98, 0.01], bets=win_bets([91.7, 1.7, 112.6]), **race
    )
    assert won["stakes"] == approx([10, 980, 10])


def test_an_arbitrage_over_hundreds_of_bets_stakes_the_probabilities(api):
    random = np.random.default_rng(0)
    race = {"probabilities": random.dirichlet(np.full(9, 2)).tolist()}
    pool = api.ok("/ordering", pools=["trifecta"], **race)["pools"][0]
    odds = random.lognormal(0.1, 0.05, 504) / pool["probabilities"]
    bets = [
        {"pool": "trifecta", "runners": r, "odds": o}
        for r, o in zip(pool["runners"], odds, strict=True)
    ]
    assert api.ok("/stake", bets=bets, **race)["stakes"] == approx(pool["probabilities"], abs=1e-9)


def test_a_fraction_scales_the_stakes(api):
    result = api.ok(
        "/stake", probabilities=[0.6, 0.4], bets=win_bets([2]), bankroll=50, kelly_fraction=0.5
    )
    assert result["stakes"] == approx([5])
    assert result["expected_log_growth"] == approx(0.6 * np.log(1.1) + 0.4 * np.log(0.9))


def test_repeated_bets_share_one_stake(api):
    result = api.ok("/stake", probabilities=[0.6, 0.4], bets=win_bets([2]) * 2 + win_bets([1.9]))
    assert (result["total_stake"], result["stakes"][2]) == (approx(0.2), 0)


def test_a_bet_on_a_withdrawn_runner_gets_nothing(api):
    result = api.ok("/stake", probabilities=[0.5, 0.3, 0.2], scratched=[0], bets=win_bets([9, 2]))
    assert result["stakes"] == approx([0, 2 * 0.5838965408 - 1])
    assert codes(result) == ["withdrawn_runner"]


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"bets": []}, "empty"),
        ({"bets": [{"pool": "place", "runners": [0], "odds": 2}]}, "places is required"),
        ({"bets": [{"pool": "win", "runners": [0], "odds": 2, "places": 2}]}, "only there"),
        ({"bets": [{"pool": "exacta", "runners": [0, 0], "odds": 2}]}, "2 different"),
        ({"bets": [{"pool": "win", "runners": [3], "odds": 2}]}, "is 3"),
        ({"bets": [{"pool": "place", "runners": [0], "odds": 2, "places": 4}]}, "3 starters"),
        ({"tote": {"take": 0.2, "totals": {"win": 9}}, "bankroll": None}, "bankroll is required"),
        ({"tote": {"take": 0.2, "totals": {"exacta": 9}}}, "no bet is in"),
        ({"tote": {"take": 0.2, "totals": {"quinella_place": 9}}}, "not a field"),
        ({"tote": {"take": 0.2, "totals": {"win": 9}}, "bets": win_bets([2]) * 2}, "repeats"),
        ({"tote": {"take": 0.2, "place_pool": [5, 0, 5]}}, "place_pool[1] is 0"),
        ({"tote": {"take": 0.2, "show_pool": [5, 5]}}, "3 runners"),
        ({"tote": {"take": 0.2}}, "no pool"),
    ],
)
def test_refusals(api, change, hint):
    body = {"probabilities": [0.5, 0.3, 0.2], "bets": win_bets([2.2]), "bankroll": 10}
    assert hint in api.refused("invalid_request", "/stake", body | change)


@pytest.mark.parametrize("odds_format", ["fractional", "hong_kong"])
def test_decimal_odds_are_not_staked_as_odds_to_one(api, odds_format):
    event = {"probabilities": [0.48, 0.52], "format": odds_format}
    for odds in ([2.2], [2.2, 2]):
        detail = api.refused("invalid_request", "/stake", event | {"bets": win_bets(odds)})
        assert 'leave out format. If not, write "2.2/1"' in detail
    for odds in (["2.2/1"], [1.2], [1.7], [2.2, 0.4]):
        assert api.ok("/stake", event | {"bets": win_bets(odds)})["stakes"][0] > 0
