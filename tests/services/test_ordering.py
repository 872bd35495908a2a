from itertools import permutations as every_order

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, stats

from services.errors import NoSolutionError
from services.ordering.enumeration import count_orders, permutations, stage_sizes, stages
from services.ordering.model import MODELS, Goal
from tests.simulation import discount_orders, running_times

RUNNING_TIMES = [
    {"name": "henery"},
    {"name": "harville"},
    {"name": "stern", "shape": 0.5},
    {"name": "stern", "shape": 4},
    {"name": "stern", "shape": 1000},
    {"name": "extended_henery", "delta": 0, "gamma": 0.6},
    {"name": "extended_henery", "delta": -1, "gamma": -0.6, "kappa": 0.05},
    {"name": "extended_henery", "kappa": -0.08},
]
EXACT = [*RUNNING_TIMES, {"name": "discount"}]
FIELD = np.array([0.35, 0.25, 0.15, 0.1, 0.09, 0.05, 0.01])
HARD_FIELDS = {
    "favourite": np.array([0.999, 0.0006, 0.0003, 0.0001]),
    "longshots": np.array([0.6, 0.399998, 1e-6, 1e-6]),
    "golf": np.geomspace(1, 2e-5, 200) / np.geomspace(1, 2e-5, 200).sum(),
    "golf with a favourite": np.append(0.999, np.full(199, 0.001 / 199)),
}


def solve(model, win, depth, **goal):
    parameters = {name: value for name, value in model.items() if name != "name"}
    return MODELS[model["name"]](**parameters).solve(np.array([win]), Goal(depth, **goal))


def assert_accurate(found, expected):
    """1e-8 relative or 1e-10 absolute, whichever is looser."""
    assert (abs(found - expected) <= np.maximum(1e-8 * abs(np.asarray(expected)), 1e-10)).all()


def test_reference_cases(reference):
    cases = reference("ordering")["cases"]
    assert len(cases) == 108
    for case in cases:
        runners, depth = len(case["ranks"]), len(case["ranks"][0])
        field = solve(case["model"], case["probabilities"], depth)
        assert_accurate(field.abilities[0], np.array(case["abilities"]))
        assert_accurate(field.ranks(depth)[0], np.array(case["ranks"]))
        for size, pool in ((2, "exacta"), (3, "trifecta")):
            if pool in case:
                expected = np.array(case[pool])[tuple(permutations(runners, size).T)]
                assert_accurate(field.orders(size)[0], expected)


@pytest.mark.parametrize("model", EXACT, ids=str)
def test_each_model_matches_a_simulation(model):
    random, draws = np.random.default_rng(1), 200_000
    field = solve(model, FIELD, 5)
    if model["name"] == "discount":
        orders = discount_orders(random, np.tile(FIELD, (draws, 1)), [0.76, 0.62], 5)
    else:
        orders = running_times(random, field.abilities[0], model, draws).argsort()[:, :5]
    counts = np.zeros((7, 7, 7))
    np.add.at(counts, tuple(orders[:, :3].T), 1)
    observed, expected = counts[tuple(permutations(7, 3).T)], field.orders(3)[0] * draws
    assert stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), 209) > 1e-4
    ranks = (orders[:, None] == np.arange(7)[:, None]).mean(axis=0)
    assert_allclose(field.ranks(5)[0], ranks, atol=4.5 * (0.25 / draws) ** 0.5)
    ticket = [[0, 1], [0, 1, 2], [2, 3, 4], [0, 3, 4, 5], [4, 5, 6]]
    hits = np.all([np.isin(orders[:, i], runners) for i, runners in enumerate(ticket)], axis=0)
    assert abs(field.ticket(stages(7, ticket))[0] - hits.mean()) < 4.5 * hits.std() / draws**0.5


@pytest.mark.parametrize("model", [*EXACT, {"name": "taylor", "delta": 0, "gamma": 0.58}], ids=str)
@settings(max_examples=15)
@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=7))
def test_orders_ranks_and_tickets_agree(model, weights):
    runners = len(weights)
    field = solve(model, np.array(weights) / sum(weights), 4)
    table, orders = permutations(runners, 4), field.orders(4)[0]
    assert_accurate(orders.sum(), 1.0)
    margins = np.column_stack([np.bincount(column, orders) for column in table.T])
    assert_accurate(field.ranks(4)[0], margins)
    box = [[0, 1, 2, 3]] * 4
    assert_accurate(field.ticket(stages(runners, box))[0], orders[(table < 4).all(axis=1)].sum())


@pytest.mark.parametrize(
    ("special", "general"),
    [
        ({"name": "harville"}, {"name": "stern", "shape": 1}),
        ({"name": "harville"}, {"name": "discount", "exponents": [1, 1]}),
        *[({"name": "henery"}, {"name": "extended_henery", "delta": d}) for d in (None, -3, 0, 3)],
    ],
    ids=str,
)
def test_special_cases(special, general):
    first, second = solve(special, FIELD, 7), solve(general, FIELD, 7)
    assert_accurate(second.orders(4), first.orders(4))
    assert_accurate(second.ranks(7), first.ranks(7))


@pytest.mark.parametrize("name", HARD_FIELDS)
@pytest.mark.parametrize("model", RUNNING_TIMES[:6], ids=str)
def test_hard_fields_agree_with_a_much_finer_rule(model, name):
    win = HARD_FIELDS[name]
    field, fine = solve(model, win, 3), solve(model, win, min(len(win), 30), accuracy=36)
    assert_allclose(field.ranks(3)[0, :, 0], win, rtol=1e-8)
    assert_accurate(field.ranks(3), fine.ranks(3))
    prefixes = np.array([[0, 1], [len(win) - 1, 0], [1, len(win) - 1]])
    assert_accurate(field.extend(prefixes)[..., 2], fine.extend(prefixes)[..., 2])


@pytest.mark.parametrize("name", HARD_FIELDS)
@pytest.mark.parametrize(
    ("model", "law"), [({"name": "henery"}, stats.norm), (RUNNING_TIMES[3], stats.loggamma(4))]
)
def test_hard_fields_agree_with_adaptive_quadrature(model, law, name):
    win = HARD_FIELDS[name]
    field = solve(model, win, 2)
    theta, last = field.abilities[0], len(win) - 1

    def longshot_then_favourite(t):
        return law.cdf(t - theta[last]) * law.pdf(t - theta[0]) * law.sf(t - theta[1:last]).prod()

    def longshot_wins(t):
        return law.pdf(t - theta[last]) * law.sf(t - theta[:last]).prod()

    def total(integrand):
        return integrate.quad(integrand, theta[0] - 12, theta[0] + 9, epsabs=0, epsrel=1e-11)[0]

    assert_allclose(total(longshot_wins), win[last], rtol=1e-8)
    assert_accurate(field.extend(np.array([[last]]))[0, 0, 0], total(longshot_then_favourite))


@pytest.mark.parametrize("model", [{"name": "henery"}, {"name": "harville"}], ids=str)
def test_all_positions_of_200_runners_add_up(model):
    ranks = solve(model, HARD_FIELDS["golf"], 200).ranks(200)[0]
    assert_allclose(ranks.sum(axis=0), 1, atol=1e-9)
    assert_allclose(ranks.sum(axis=1), 1, atol=1e-9)


def test_kappa_has_a_floor_and_the_answer_stays_on_the_true_branch():
    def field(longshot):
        win = np.append(np.full(7, (1 - longshot) / 7), longshot)
        return solve({"name": "extended_henery", "kappa": 0.15}, win, 1)

    abilities = [field(longshot).abilities[0, 7] for longshot in (1e-2, 3e-3, 1.5e-3, 1e-3)]
    assert abilities == sorted(abilities)
    with pytest.raises(NoSolutionError, match="floor"):
        field(1e-4)


def test_taylor_follows_the_papers_formula():
    win, n, psi = np.array([0.5, 0.3, 0.2]), 3, 0.5
    mean, square = (
        np.array([-1.5, 0, 1.5]) / np.pi**0.5,
        1 + np.array([1, -2, 1]) * 3**0.5 / (2 * np.pi),
    )
    a = -(0.05 + 0.58 * psi**2 / (1 + psi))
    m = a + mean / (1 - psi**2) ** 0.5 - a * square
    z0, c = stats.norm.ppf(1 / n), stats.norm.ppf(1 / 6)
    theta = (n - 1) * stats.norm.pdf(z0) * (stats.norm.ppf(win) - z0) / m[0]
    theta -= theta.mean()
    sums = [
        theta[[i, j]] @ m[:2] + (theta[i] + theta[j]) * m[:2].sum()
        for i, j in every_order(range(3), 2)
    ]
    expected = stats.norm.cdf(c + np.array(sums) / (6 * stats.norm.pdf(c)))
    field = solve({"name": "taylor", "delta": 0, "gamma": 0.58, "kappa": 0.05}, win, 2)
    assert_allclose(field.orders(2)[0], expected / expected.sum(), rtol=1e-10)


@given(st.lists(st.lists(st.integers(0, 5), min_size=1, unique=True), min_size=1, max_size=5))
def test_tickets_are_counted_and_their_work_is_bounded(allowed):
    orders = every_order(range(6), len(allowed))
    expected = sum(all(r in a for r, a in zip(order, allowed, strict=True)) for order in orders)
    assert count_orders(stages(6, allowed)) == expected
    if expected:
        built = [stage.running.size for stage in stages(6, allowed)]
        assert all(
            size <= bound for size, bound in zip(built, stage_sizes(6, allowed), strict=True)
        )


@pytest.mark.parametrize("model", RUNNING_TIMES, ids=str)
def test_a_matchup_is_the_sum_of_the_whole_orders_that_settle_it(model):
    field, rivals = solve(model, FIELD, 7), [6, 0, 3]
    ahead = permutations(7, 7).argsort(axis=1)[:, rivals].argmin(axis=1)
    assert_accurate(
        solve(model, FIELD, 1).matchup(rivals)[0], np.bincount(ahead, field.orders(7)[0])
    )


@pytest.mark.parametrize("win", HARD_FIELDS.values(), ids=HARD_FIELDS)
def test_a_henery_head_to_head_is_a_normal_probability(win):
    field = solve({"name": "henery"}, win, 1)
    for pair in ([0, -1], [-2, -1], [1, 2]):
        gap = np.diff(field.abilities[0, pair])[0] / 2**0.5
        assert_accurate(field.matchup(pair)[0], stats.norm.cdf([gap, -gap]))


@pytest.mark.parametrize("model", [*EXACT, {"name": "taylor"}], ids=str)
@pytest.mark.parametrize("depth", [1, 2, 7])
def test_sampled_orders_follow_the_model(model, depth):
    field, count = solve(model, FIELD, depth), 40_000
    (orders,) = field.sample(np.random.default_rng(1), count, depth)
    assert (np.diff(np.sort(orders)) > 0).all()
    seen = np.column_stack([np.bincount(column, minlength=7) for column in orders.T])
    expected = count * field.ranks(depth)[0]
    assert (abs(seen - expected) < 4.5 * np.sqrt(expected)).all()
