"""Whether a record is luck: against enumeration, and on fair records."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from services.names import gather_names
from services.odds import OddsFormat, Prices
from services.records import luck, study_record
from services.records.record import Record, Settings


def study(odds, won, stakes=1.0, events=None, closing=np.nan):
    n = len(odds)
    blank, gaps = gather_names([""] * n), np.full(n, np.nan)
    record = Record(
        odds=Prices(np.asarray(odds, float)),
        results=np.where(won, 0, 4),
        stakes=np.ones(n) * stakes,
        lay=np.zeros(n, bool),
        commission=np.zeros(n),
        closing_probability=np.ones(n) * closing,
        closing_odds=Prices(gaps),
        expected_refund=np.zeros(len(odds)),
        times=gaps,
        events=blank if events is None else gather_names(list(map(str, events))),
        groups=blank,
    )
    return study_record(record, Settings(OddsFormat.DECIMAL))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([1.2, 1.9, 21 / 11, 2, 3.5, 20]),
            st.booleans(),
            st.sampled_from([1, 2, 3, 250]),
            st.integers(0, 5),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_luck_against_enumeration(bets):
    odds, won, stakes, events = map(np.array, zip(*bets, strict=True))
    # One uniform draw for each event: a bet wins if the draw is under its chance.
    pieces = []
    for event in set(events):
        own = events == event
        cuts = np.unique([0, 1, *1 / odds[own]])
        returns = [(stakes * odds)[own & (1 / odds >= cut)].sum() for cut in cuts[1:]]
        pieces.append(list(zip(np.diff(cuts), returns, strict=True)))
    observed, ways = (stakes * odds)[won].sum(), map(np.array, product(*pieces))
    exact = sum(way[:, 0].prod() for way in ways if way[:, 1].sum() >= observed - 1e-9)
    assert study(odds, won, stakes, events).luck_p_value == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize(
    ("bets", "odds"),
    [(50, 20), (400, 21 / 11), (3000, 2), (3000, 500), (40_000, 1.05), (40_000, 8)],
)
def test_luck_at_one_price_is_binomial(bets, odds):
    for tail in (0.6, 0.05, 0.002):
        wins = binom.isf(tail, bets, 1 / odds)
        found = study(np.full(bets, odds), np.arange(bets) < wins).luck_p_value
        assert found == pytest.approx(binom.sf(wins - 1, bets, 1 / odds), rel=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_the_inversion_against_a_convolution(monkeypatch, seed):
    """Whole payouts can be convolved exactly, however many there are."""
    monkeypatch.setattr(luck, "_MOST_ENUMERATED", 3000)
    random = np.random.default_rng(seed)
    count = [25, 60, 150, 300][seed % 4]
    cents = random.integers(190, 196, count) if seed < 4 else 101 + random.geometric(0.002, count)
    payouts, chances = cents * random.choice([1, 2], count), 100 / cents
    if seed % 2:
        payouts[0] *= 100
    exact = np.zeros(payouts.sum() + 1)
    exact[0], end = 1, 1
    for payout, chance in zip(payouts, chances, strict=True):
        moved = exact[:end] * chance
        exact[:end] -= moved
        exact[payout : payout + end] += moved
        end += payout
    tails = exact[::-1].cumsum()[::-1]
    for level in (0.5, 0.05, 0.005):
        observed = np.flatnonzero((tails < level) & (exact > 0))[0]
        found = luck.luck_p_value(payouts * 1.0, chances, np.arange(count), float(observed))
        assert found == pytest.approx(tails[observed], rel=0.05)


@pytest.mark.parametrize("kind", ["longshots", "several on each event", "uneven stakes"])
def test_fair_records_hold_the_level(monkeypatch, kind):
    monkeypatch.setattr(luck, "_MOST_ENUMERATED", 30_000)
    monkeypatch.setattr(luck, "_MOST_FREQUENCIES", 200)
    random, trials, rejections = np.random.default_rng(2), 400, np.zeros(2)
    for _ in range(trials):
        events = np.repeat(np.arange(15), 4) if kind.startswith("several") else np.arange(50)
        count = events.max() + 1
        odds = np.full(50, 20.0) if kind == "longshots" else random.uniform(2, 4, count)[events]
        stakes = np.exp(random.normal(0, 1.5, 50)) if kind == "uneven stakes" else 1.0
        closing = np.exp(random.normal(-0.005, 0.1, count))[events] / odds
        found = study(odds, random.random(count)[events] < closing, stakes, events, closing)
        rejections += np.array([found.luck_p_value, found.closing_value.p_value]) < 0.05
    assert (rejections <= binom.isf(0.01, trials, 0.05)).all()
    assert (rejections > 0).all()
