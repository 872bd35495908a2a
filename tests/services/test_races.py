from itertools import combinations, permutations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from benchmarks.race_power import TRUTHS, rejection_rates
from services.dropping import Ledger
from services.errors import NotEstimableError
from services.inference import estimate
from services.margins import Method, Terms
from services.odds import read_markets
from services.ordering import RaceCard, Wanted, price_race
from services.ordering.model import Goal
from services.ordering.running_times import ExtendedHenery, Henery, Stern
from services.ordering.sequential import Discount, Harville
from services.races import RacePlan, study_races
from services.races.checks import check_model
from services.races.exponents import fit_exponent
from services.races.likelihood import Likelihood
from services.races.pricing import choose_model
from services.races.sample import Sample, build_sample
from tests.simulation import discount_orders, running_times, win_chances


def sample_of(win, depth):
    """`win` has a row for each race, with the finishers first."""
    races, runners = np.shape(win)
    return Sample(np.ravel(win), np.full(races, runners), np.full(races, depth))


def harville_races(races, runners, seed):
    random = np.random.default_rng(seed)
    win = win_chances(random, races, runners)
    return np.take_along_axis(win, discount_orders(random, win, [1], runners), axis=1)


def harville_chance(win, order):
    chances = win[list(order)]
    return (chances / (1 - chances.cumsum() + chances)).prod()


def test_a_sample_has_the_finishers_first_and_stops_at_a_dead_heat():
    win = np.array([0.5, 0, 0.3, 0.2, 0.1, 0.2, 0.3, 0.4, 0.6, 0.4])
    finishes = np.array([3, np.nan, 1, 2, 2, 2, np.nan, 1, 1, 1])
    sample = build_sample(win, np.array([4, 4, 2]), finishes, 3, Ledger(3))
    assert sample.win.tolist() == [0.3, 0.2, 0.5, 0.4, 0.1, 0.2, 0.3]
    assert (sample.lengths.tolist(), sample.depths.tolist()) == ([3, 4], [2, 1])
    assert sample.contests_for(2).win.tolist() == [0.2, 0.5]


def test_an_exponent_in_two_horse_races_has_a_closed_form():
    # A 2-to-1 favourite that wins four times in five: 2 ** exponent = 4.
    found = fit_exponent(sample_of([[2 / 3, 1 / 3]] * 80 + [[1 / 3, 2 / 3]] * 20, 1), (0, 5))
    assert (found.value, found.std_error) == approx((2, 1 / (4 * np.log(2))))
    assert found.gain == approx(80 * np.log(0.8 * 1.5) + 20 * np.log(0.2 * 3))
    on_bound = fit_exponent(sample_of([[2 / 3, 1 / 3]] * 9, 1), (0, 5))
    assert (on_bound.value, on_bound.std_error) == (5, None)
    with pytest.raises(NotEstimableError, match="equal prices"):
        fit_exponent(sample_of([[0.5, 0.5]] * 9, 1), (0, 5))


@pytest.mark.parametrize("model", [Harville(), Stern(shape=1)])
def test_the_likelihood_of_exponential_times_is_harvilles_product(model):
    win = harville_races(150, 7, seed=0)
    expected = sum(np.log(harville_chance(race, range(4))) for race in win)
    assert Likelihood(sample_of(win, 4))(model) == approx(expected, abs=1e-4)


def test_checks_agree_with_listing_every_selection():
    win, orders = harville_races(400, 5, seed=1), list(permutations(range(5), 3))
    chances = np.array([[harville_chance(race, order) for order in orders] for race in win])
    pays = {
        "place": [[runner in order for runner in range(5)] for order in orders],
        "quinella": [[set(p) == set(o[:2]) for p in combinations(range(5), 2)] for o in orders],
        "trifecta": np.eye(len(orders)),
    }
    for bet, check in check_model(Harville(), sample_of(win, 3), 3, 0.01).items():
        paid = np.array(pays[bet], float)
        expected = chances @ paid
        band = np.digitize(expected * 1.0001, [band.lower for band in check.bands]) - 1
        inside = band[..., None] == np.arange(len(check.bands))
        misses = ((paid[0] - expected)[..., None] * inside).sum(axis=1)
        total, products = misses.sum(axis=0), misses.T @ misses
        assert [b.observed - b.expected for b in check.bands] == approx(total)
        assert [b.std_error for b in check.bands] == approx(np.sqrt(products.diagonal()))
        assert [b.selections for b in check.bands] == inside.sum(axis=(0, 1)).tolist()
        assert check.test.statistic == approx(total @ np.linalg.pinv(products, 1e-10) @ total)
        assert check.test.df == len(check.bands) - 1


def test_equal_chances_on_the_edge_of_a_band_stay_together():
    checks = check_model(Henery(), sample_of(np.full((400, 6), 1 / 6), 3), 3, 0.01)
    assert list(checks.values()) == [None] * 3


def test_the_checks_hold_their_level():
    samples, alpha = 150, 0.1
    low, high = stats.binom.interval(0.998, samples, alpha)
    rates = rejection_rates(TRUTHS["Henery"], 400, samples, runners=5, alpha=alpha)
    assert len(rates) == 3
    assert all(low <= samples * rate <= high for rate in rates.values()), rates


def test_the_checks_find_the_wrong_model():
    assert min(rejection_rates(TRUTHS["Harville"], 4000, 4).values()) >= 0.75


@pytest.mark.parametrize(
    ("best", "std_error", "words"),
    [
        (ExtendedHenery(kappa=0.08), 0.02, None),
        (Discount(), 0.1, None),
        (Stern(shape=0.5), None, None),
        (ExtendedHenery(kappa=0.25), 0.02, "cannot price an ordinary race"),
        (ExtendedHenery(delta=0, gamma=2), None, "on a bound"),
        (Discount(exponents=[0.8, 2]), 0.7, "too uncertain"),
    ],
)
def test_pricing_passes_over_an_unsafe_fit(best, std_error, words):
    races, warnings = sample_of(harville_races(100, 4, seed=0), 3), []
    ranked = [(best, [estimate("x", 1, std_error, None)]), (Harville(), []), (Stern(), [])]
    assert choose_model(ranked, races, warnings) == (Stern() if words else best)
    assert [words in warning.detail for warning in warnings] == [True] * bool(words)


def largest_pricing_error(races, seed):
    """In the favourite's top-three chance, over 200 of the races: Henery's, with β = 1.15."""
    random = np.random.default_rng(seed)
    win = win_chances(random, races, 8)
    solved = [Henery().solve(part, Goal(3)) for part in np.split(win, races // 200)]
    abilities = np.concatenate([part.abilities for part in solved])
    finishes = running_times(random, abilities, {"name": "henery"}).argsort().argsort() + 1.0
    shares = win ** (1 / 1.15)
    odds = (0.84 * shares.sum(axis=1, keepdims=True) / shares).clip(1.01)
    markets = read_markets(odds.ravel().tolist(), np.full(races, 8), None)
    plan = RacePlan(Method.BETA, Terms(), 3, ("discount", "henery", "stern"), 0, 0.01)
    pricing = study_races(markets, finishes.ravel(), None, plan, Ledger(races)).pricing
    errors = []
    for prices, truth in zip(odds.tolist(), solved[0].ranks(3).sum(axis=2), strict=False):
        card = RaceCard(prices, None, pricing.method, Terms(beta=pricing.beta))
        errors.append(price_race(card, Wanted(pricing.model, 3)).place[:, 2].max() - truth.max())
    return np.abs(errors).max()


def test_pricing_counts_the_bias_once():
    assert largest_pricing_error(20_000, seed=0) < 0.01
