"""Many events at once."""

from functools import reduce

import numpy as np
import pytest
from pytest import approx

from tests.support import codes


def bet(runner, odds, **more):
    return {"pool": "win", "runners": [runner], "odds": odds} | more


def coin(chance, odds, **more):
    return {"probabilities": [chance, 1 - chance], "bets": [bet(0, odds, **more)]}


def flat(result, name="liabilities"):
    return np.concatenate([event[name] for event in result["events"]])


def match(random):
    p = random.dirichlet(np.full(3, 4))
    odds = np.maximum(random.lognormal(0, 0.15, 3) / p, 1.05).tolist()
    bets = [
        bet(0, odds[0], max_stake=float(random.choice([0.02, 1]))),
        bet(2, odds[2], side="lay", commission=0.05),
        {"pool": "custom", "returns": [0, 1, 1 + (odds[2] - 1) * 0.6]},
    ]
    return {"probabilities": p.tolist(), "bets": bets}


def listed_growth(events, liabilities):
    """Over every joint outcome, for the bets of `match`."""
    profits = []
    for event, (back, lay, custom) in zip(events, liabilities.reshape(-1, 3), strict=True):
        first, second, third = event["bets"]
        won = lay * 0.95 / (second["odds"] - 1)
        profit = np.array([back * first["odds"] + won, won, -lay]) - back
        profits.append(profit + custom * (np.array(third["returns"]) - 1))
    chances = reduce(np.multiply.outer, [np.array(event["probabilities"]) for event in events])
    return (chances * np.log1p(reduce(np.add.outer, profits))).sum()


@pytest.mark.parametrize(
    ("events", "options", "stake", "warnings"),
    [
        ([coin(0.55, 2)] * 2, {}, 0.099010, []),
        ([coin(0.53, 2)] * 10, {"max_exposure": 1}, 0.057997, []),
        ([coin(0.8, 1.35)] * 10, {}, 0.05, ["exposure_capped"]),
        ([coin(0.8, 1.35)] * 10, {"kelly_fraction": 0.8}, 0.05, ["exposure_capped"]),
        ([coin(0.55, 2)] * 2, {"kelly_fraction": 0.5, "bankroll": 20}, 0.99010, []),
        ([coin(0.55, 2, max_stake=3)] * 2, {"kelly_fraction": 0.5, "bankroll": 100}, 3, []),
        ([coin(0.5, 2)] * 3, {}, 0, []),
        ([coin(0.55, 100)] * 2, {"format": "american"}, 0.099010, []),
    ],
)
def test_known_stakes(api, events, options, stake, warnings):
    result = api.ok("/stake/slate", events=events, **options)
    assert flat(result, "stakes") == approx(stake, abs=5e-7 * options.get("bankroll", 1))
    assert codes(result) == warnings


def test_reference_slates(api, reference):
    for case in reference("markets")["slate"]:
        result, expected = api.ok("/stake/slate", case["request"]), case["expect"]
        assert flat(result) == approx(expected["liabilities"], abs=1e-6)
        assert result["expected_log_growth"] == approx(expected["expected_log_growth"], abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_no_stakes_nearby_grow_faster(api, seed):
    random = np.random.default_rng(seed)
    events, cap = [match(random) for _ in range(5)], [0.2, 1][seed % 2]
    result = api.ok("/stake/slate", events=events, max_exposure=cap)
    best, most = flat(result), [b.get("max_stake", 1) for event in events for b in event["bets"]]
    assert best.sum() <= cap
    assert (best <= most).all()
    assert listed_growth(events, best) == approx(result["expected_log_growth"], abs=1e-12)
    for size in (1e-2, 1e-4):
        for step in random.integers(-1, 2, (40, 15)) * (random.random((40, 15)) < 0.2):
            trial = np.clip(best + size * step, 0, most)
            trial *= min(1, (cap - 1e-9) / trial.sum())
            assert listed_growth(events, trial) <= result["expected_log_growth"] + 1e-10


@pytest.mark.parametrize("seed", range(8))
def test_a_slate_of_one_event_equals_stake(api, seed):
    random = np.random.default_rng(seed)
    event = match(random)
    event["bets"] += [
        bet(1, 1.15 / event["probabilities"][1], pool="each_way", places=2, place_fraction=0.25),
        {"pool": "matchup", "runners": [1, 0], "odds": 2.1},
    ]
    options = {"max_exposure": [0.1, 1][seed % 2], "kelly_fraction": 0.75}
    alone, slate = (
        api.ok("/stake", event | options),
        api.ok("/stake/slate", events=[event], **options),
    )
    for name in ("stakes", "liabilities", "probabilities", "expected_values"):
        assert flat(slate, name) == approx(alone[name], abs=1e-8)
    assert slate["expected_log_growth"] == approx(alone["expected_log_growth"], abs=1e-11)
    assert codes(slate) == codes(alone)


@pytest.mark.parametrize("cap", [0.5, 1])
def test_five_hundred_events_match_the_binomial(api, cap):
    from scipy.stats import binom

    result = api.ok("/stake/slate", events=[coin(0.55, 2)] * 500, max_exposure=cap)
    assert flat(result) == approx(cap / 500)
    assert result["total_stake"] <= cap
    won = np.arange(1, 501)
    expected = binom.pmf(won, 500, 0.55) @ np.log1p(cap / 500 * (2 * won - 500))
    assert result["expected_log_growth"] == approx(expected, abs=1e-11)


def test_an_event_takes_the_slates_options_unless_it_has_its_own(api):
    event = {"odds": [1.5, 4, 7], "bets": [bet(0, 1.7)]}
    events = [event, event | {"method": "basic"}, coin(0.55, 2)]
    result = api.ok("/stake/slate", events=events, method="shin")
    assert [entry["method"] for entry in result["events"]] == ["shin", "basic", None]


def test_a_null_option_of_an_event_is_the_slates(api):
    events = [coin(0.4, 2) | dict.fromkeys(("format", "method", "max_expected_value"))]
    assert api.ok("/stake/slate", events=events, format="fractional")["total_stake"] == approx(0.1)


@pytest.mark.parametrize(
    "pricing", [{"method": "beta", "beta": 1.19}, {"method": "shin", "gross_margin": 0.02}]
)
def test_the_slates_method_keeps_its_parameters_to_itself(api, pricing):
    event = {"odds": [1.5, 4, 7], "bets": [bet(0, 1.7)]}
    own = [{}, {"method": pricing["method"]}, {"method": "basic"}]
    found = api.ok("/stake/slate", events=[event | options for options in own], **pricing)
    for entry, options in zip(found["events"], [pricing, pricing, own[2]], strict=True):
        assert entry["probabilities"] == api.ok("/stake", event | options)["probabilities"]


def test_a_two_way_market_given_twice_is_noticed(api):
    events = [coin(0.55, 2), coin(0.553712, 2), coin(0.55, 2), coin(0.553712, 2.05)]
    (warning,) = api.ok("/stake/slate", events=events)["warnings"]
    assert (warning["code"], warning["events"]) == ("repeated_event", [1, 3])


def test_warnings_name_their_events(api):
    void = {"probabilities": [0.5, 0.3, 0.2], "scratched": [0], "bets": [bet(0, 3)]}
    twin = {"probabilities": [0.45, 0.25, 0.3], "bets": [bet(0, 2.4)]}
    result = api.ok("/stake/slate", events=[twin, void, twin, twin | {"name": "another"}])
    found = [(warning["code"], warning["events"]) for warning in result["warnings"]]
    assert found == [("withdrawn_runner", [1]), ("repeated_event", [0, 2])]
    assert result["events"][1]["stakes"] == [0]
    assert api.ok("/stake/slate", events=[void])["total_stake"] == 0


@pytest.mark.parametrize(
    ("code", "body", "hint"),
    [
        ("too_large", {"events": [coin(0.55, 2)] * 501}, "max_events"),
        ("too_large", {"events": [coin(0.5, 2) | {"bets": [bet(0, 2)] * 6}] * 500}, "max_bets"),
        ("invalid_request", {"events": []}, "events"),
        ("invalid_request", {"events": [{"probabilities": [0.5, 0.5]}]}, "events[0].bets is empty"),
        ("invalid_request", {"events": [coin(0.55, 2)], "max_exposure": 50}, "max_exposure"),
        ("invalid_request", {"events": [coin(0.55, 2)], "method": "shin"}, "no effect"),
        ("invalid_request", {"events": [coin(0.55, 2) | {"tote": {"take": 0}}]}, "tote"),
        (
            "invalid_request",
            {"events": [coin(0.55, 2) | {"name": "A v B"}, coin(0.6, 2) | {"name": " a v b"}]},
            "staked twice",
        ),
    ],
)
def test_refusals(api, code, body, hint):
    assert hint in api.refused(code, "/stake/slate", body)


def test_a_back_longer_than_a_lay_is_a_swap_unless_vouched_for(api):
    back = bet(0, 2.06) | {"commission": 0.02}
    events = [{"probabilities": [0.5, 0.5], "bets": [back, back | {"odds": 1.95, "side": "lay"}]}]
    detail = api.refused("invalid_request", "/stake/slate", events=events)
    assert "swapped" in detail
    assert "state max_expected_value" in detail
    assert min(api.ok("/stake/slate", events=events, max_expected_value=10)["events"][0]["stakes"])
