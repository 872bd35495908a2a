"""The kinds of bet, and the mistakes that each invites."""

from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from tests.support import codes, problem

MATCH = {"probabilities": [0.45, 0.25, 0.3]}
FIELD = {"odds": [2.2, 4, 5, 7, 13], "method": "shin"}


def bet(runner, odds, **more):
    return {"pool": "win", "runners": [runner], "odds": odds} | more


def lay(runner, odds, **more):
    return bet(runner, odds, side="lay", **more)


def each_way(runner, odds, places=3, fraction=0.2, **more):
    return bet(runner, odds, pool="each_way", places=places, place_fraction=fraction, **more)


def custom(*returns, **more):
    return {"pool": "custom", "returns": returns} | more


@pytest.mark.parametrize(
    ("probabilities", "offer", "stake", "liability", "chance", "value"),
    [
        ([0.4, 0.3, 0.3], lay(0, 2), 0.2, 0.2, 0.6, 0.2),
        ([0.2, 0.8], lay(0, 4), 0.066667, 0.2, 0.8, 1 / 15),
        ([0.2, 0.8], lay(0, 4, max_stake=0.05), 0.05, 0.15, 0.8, 1 / 15),
        ([0.55, 0.45], bet(0, 2, commission=0.05), 0.076316, 0.076316, 0.55, 0.0725),
        ([0.55, 0.45], bet(0, 2, max_stake=0), 0, 0, 0.55, 0.1),
        ([0.45, 0.25, 0.3], custom(1.8, 1, 0), 0.1, 0.1, 0.45, 0.06),
        ([0.46, 0, 0, 0, 0.54], custom(2.4, 1.7, 1, 0.5, 0), 0.074286, 0.074286, 0.46, 0.104),
        ([1 / 24] * 24, bet(0, 6, pool="place", places=5), 0.05, 0.05, 5 / 24, 0.25),
        ([1 / 200] * 200, bet(0, 2.2, pool="matchup", runners=[7, 9]), 1 / 12, 1 / 12, 0.5, 0.1),
    ],
)
def test_known_stakes(api, probabilities, offer, stake, liability, chance, value):
    result = api.ok("/stake", probabilities=probabilities, bets=[offer])
    found = [result[name][0] for name in ("stakes", "liabilities", "probabilities")]
    assert [*found, *result["expected_values"]] == approx(
        [stake, liability, chance, value], abs=5e-7
    )
    assert (result["total_stake"], result["warnings"]) == (approx(liability, abs=5e-7), [])


@pytest.mark.parametrize("seed", range(8))
def test_a_lay_equals_backing_the_rest(api, seed):
    random = np.random.default_rng(seed)
    p = random.dirichlet(np.full(4, 3))
    odds, kept = 1 + 0.7 * (1 / p[0] - 1), {"commission": 0.02 * seed}
    rest, other = odds / (odds - 1), bet(1, 1.2 / p[1])
    laid = api.ok("/stake", probabilities=p.tolist(), bets=[lay(0, odds, **kept), other])
    backed = [custom(0, rest, rest, rest, **kept), other]
    backed = api.ok("/stake", probabilities=p.tolist(), bets=backed)
    for name in ("liabilities", "probabilities", "expected_values", "expected_log_growth"):
        assert laid[name] == approx(backed[name], abs=1e-9)
    assert laid["liabilities"][0] == approx(laid["stakes"][0] * (odds - 1))


def profit(offer, order):
    """On a unit staked, as a bookmaker would settle it."""
    pool, runners, odds = offer["pool"], offer.get("runners"), offer["odds"]
    if pool == "each_way":
        place_odds = 1 + (odds - 1) * offer["place_fraction"]
        halves = [(order[0] == runners[0], odds), (runners[0] in order[:3], place_odds)]
    elif pool == "matchup":
        halves = [(min(runners, key=order.index) == runners[0], odds)]
    elif pool == "ticket":
        halves = [(all(r in p for r, p in zip(order, offer["positions"], strict=False)), odds)]
    else:
        halves = [(set(runners) == set(order[:4]), odds)]
    backed = np.array([price - 1 if won else -1 for won, price in halves])
    own = -backed if offer["side"] == "lay" else backed
    return np.where(own > 0, own * (1 - offer["commission"]), own).mean()


@pytest.mark.parametrize("seed", range(8))
def test_every_kind_together_meets_the_conditions_for_a_maximum(api, seed):
    random = np.random.default_rng(seed)
    p, orders = random.dirichlet(np.full(5, 8)), list(permutations(range(5)))
    chances = np.array([(p[[*o]] / p[[*o]][::-1].cumsum()[::-1]).prod() for o in orders])
    offers = [
        each_way(0, 1 / p[0]),
        each_way(1, 1 / p[1]),
        {"pool": "matchup", "runners": [2, 3], "odds": 2},
        {"pool": "matchup", "runners": [4, 0, 1], "odds": 3},
        {"pool": "ticket", "positions": [[0, 1], [1, 2, 3]], "odds": 4},
        {"pool": "first_four", "runners": [3, 0, 1, 2], "odds": 5},
    ]
    for offer in offers:
        offer |= {"side": str(random.choice(["back", "lay"])), "commission": 0.05 * (seed % 2)}
        offer |= {"odds": offer["odds"] * random.lognormal(0, 0.2), "max_stake": 0.1}
    result = api.ok("/stake", probabilities=p.tolist(), model={"name": "harville"}, bets=offers)
    table = np.array([[profit(offer, order) for offer in offers] for order in orders])
    stakes, risk = np.array(result["stakes"]), -table.min(axis=0)
    assert result["liabilities"] == approx(stakes * risk)
    assert result["expected_values"] == approx(chances @ table / risk)
    assert result["expected_log_growth"] == approx(chances @ np.log1p(table @ stakes))
    slopes, full = (chances / (1 + table @ stakes)) @ table, stakes > 0.1 - 1e-12
    assert stakes.max() <= 0.1
    assert (slopes[~full] < 1e-7).all()
    assert (slopes[stakes > 0] > -1e-7).all()


def test_max_exposure_caps_the_liabilities(api):
    result = api.ok("/stake", probabilities=[0.2, 0.8], bets=[lay(0, 4)], max_exposure=0.09)
    assert (result["stakes"], codes(result)) == (approx([0.03]), ["exposure_capped"])
    assert result["total_stake"] <= 0.09


@pytest.mark.parametrize(
    "offer",
    [
        each_way(0, 9, places=2),
        lay(0, 1.5),
        custom(2, 2, 0, 0),
        {"pool": "matchup", "runners": [1, 0], "odds": 2},
        {"pool": "ticket", "positions": [[1], [0, 2]], "odds": 9},
    ],
)
def test_any_bet_on_a_withdrawn_runner_is_void(api, offer):
    result = api.ok("/stake", probabilities=[0.25] * 4, scratched=[0], bets=[offer])
    assert (result["liabilities"], codes(result)) == ([0], ["withdrawn_runner"])


UNDERDOG = {"probabilities": [0.2, 0.25, 0.55]}
FRACTIONS = {"odds": ["5/2", "7/2", "4/1", "9/2", "6/1", "12/1", None], "method": "shin"}


@pytest.mark.parametrize(
    ("event", "bets"),
    [
        (UNDERDOG | {"max_expected_value": 10}, [bet(0, 1.75), bet(2, 4.8)]),
        # One price is far out, and the other is where it belongs.
        (UNDERDOG, [bet(0, 4.8), bet(2, 4.8)]),
        (FRACTIONS, [bet(2, 6.5)]),
        (FRACTIONS, [bet(2, "5/1")]),
        (FRACTIONS | {"format": "fractional"}, [bet(2, 5)]),
    ],
)
def test_a_real_edge_is_not_taken_for_a_mistake(api, event, bets):
    assert api.ok("/stake", event | {"bets": bets})["stakes"][-1] > 0


@pytest.mark.parametrize(
    ("event", "bets", "hint"),
    [
        (MATCH, [bet(0, 2.4, commission=5)], "write 0.05"),
        (MATCH, [each_way(0, 2.4, places=2, fraction=5)], "write 0.2"),
        (MATCH, [each_way(0, 2.4, places=2, fraction=None)], "place_fraction is required"),
        (MATCH, [each_way(0, 2.4)], "cannot lose"),
        (MATCH, [lay(0, 1)], "no price"),
        (MATCH, [lay(0, 1.02)], "its backer gets"),
        (MATCH, [bet(0, 2.3, commission=0.02), lay(0, 2.1, commission=0.02)], "swapped"),
        (FIELD, [lay(0, 2.2), lay(4, 13)], "prices to back at"),
        (FIELD, [bet(1, 4, pool="place", places=2)], "its win price"),
        (FIELD | {"scratched": [0]}, [each_way(1, 4, places=2)], "will be cut"),
        (MATCH, [custom(0.8, 0, -1)], "includes the stake"),
        (MATCH, [custom(0.8, 0, 0)], "cannot win"),
        (MATCH, [custom(2.1, 3.4, 3.6)], "cannot lose"),
        (MATCH, [custom(180, 100, 0)], "a stake of 1"),
        (MATCH, [custom(1.8, 0)], "each of 3 outcomes"),
        (MATCH, [custom(1.8, 1, 0, side="lay")], "no side"),
        (MATCH, [custom(1.8, 1, 0, odds=1.8)], "odds has no meaning"),
        (MATCH, [bet(0, None)], "odds is required"),
        (MATCH, [bet(0, 2, pool="matchup")], "2 different"),
        (MATCH, [{"pool": "ticket", "positions": [[0, 1, 2]], "odds": 2}], "cannot lose"),
        (MATCH, [{"pool": "ticket", "positions": [[0], [0]], "odds": 2}], "No result"),
        (MATCH, [{"pool": "ticket", "positions": [[0], [3]], "odds": 2}], "is 3"),
        (MATCH, [{"pool": "ticket", "positions": [[0, 1]] * 2, "odds": 60}], "whole stake"),
        (
            MATCH | {"model": {"name": "discount"}},
            [bet(0, 2, pool="matchup", runners=[0, 1])],
            "matchup",
        ),
        (MATCH, [bet(0, 110)], '"american"'),
        (UNDERDOG, [bet(0, 1.75), bet(1, 3.8), bet(2, 4.8)], "reverse order"),
        (UNDERDOG, [lay(0, 1.85), lay(2, 5.2)], "reverse order"),
        (UNDERDOG, [bet(1, 4.6), bet(2, 4.2)], "numbered from 1"),
        (FRACTIONS, [lay(2, 5)], "bets[0].odds is 5, which beside a fraction"),
        ({"odds": ["-2000", "+1200"], "method": "shin"}, [bet(1, 150)], '"american"'),
        (MATCH | {"model": {"name": "taylor"}}, [bet(0, 2)], "approximation"),
        ({"odds": [2.1, 3.4, 3.6]}, [bet(0, 2)], "method is required"),
        ({"odds": [2.1, 3.4, 6], "method": "shin"}, [bet(0, 2)], "missing"),
        (MATCH | {"method": "shin"}, [bet(0, 2)], "no effect"),
    ],
)
def test_a_mistake_is_refused_alone_and_in_a_slate(api, event, bets, hint):
    event = event | {"bets": bets}
    alone = api.send("/stake", event)
    assert (alone.status_code, hint in alone.json()["detail"]) == (422, True), alone.text
    sound = MATCH | {"bets": [bet(0, 2.4)]}
    inside = problem(api.send("/stake/slate", events=[sound, event]), alone.json()["code"])
    assert hint in inside["detail"]
    assert inside["detail"].startswith("events[1]")


@pytest.mark.parametrize("terms", [{"side": "lay"}, {"commission": 0.05}])
def test_a_tote_takes_no_lays_or_commission(api, terms):
    body = MATCH | {"bankroll": 9, "tote": {"take": 0.2, "totals": {"win": 1000}}}
    assert "tote pool" in api.refused(
        "invalid_request", "/stake", body | {"bets": [bet(0, 2, **terms)]}
    )
