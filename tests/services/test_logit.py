import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import softmax
from statsmodels.discrete.conditional_models import ConditionalLogit as Reference

from services.logit import ConditionalLogit
from services.pooling import pool


def ragged(seed, markets, truth):
    random = np.random.default_rng(seed)
    lengths = random.integers(2, 9, markets)
    columns, starts = random.normal(size=(len(truth), lengths.sum())), lengths.cumsum() - lengths
    utilities = np.split(truth @ columns + random.gumbel(size=lengths.sum()), starts[1:])
    return columns, lengths, starts + [u.argmax() for u in utilities]


def test_ragged_markets_match_statsmodels():
    columns, lengths, winners = ragged(1, 80, np.array([1, -0.5, 0]))
    won = np.isin(np.arange(lengths.sum()), winners).astype(int)
    model = Reference(won, columns.T, groups=np.repeat(np.arange(80), lengths))
    expected = model.fit(method="newton", disp=False)
    found = ConditionalLogit(columns, lengths, winners).fit(np.zeros(3))
    assert found.coefficients == approx(expected.params, abs=1e-7)
    assert np.diag(found.covariance) ** 0.5 == approx(expected.bse, rel=1e-5)
    assert found.log_likelihood == approx(expected.llf)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.floats(-3, 3), st.floats(1e-3, 100))
def test_the_maximum_depends_on_neither_start_nor_units(seed, start, unit):
    columns, lengths, winners = ragged(seed, 60, np.array([0.7]))
    expected = ConditionalLogit(columns, lengths, winners).fit(np.zeros(1)).coefficients
    scaled = ConditionalLogit(columns * unit, lengths, winners)
    assert scaled.fit(np.array([start / unit])).coefficients * unit == approx(expected)
    assert scaled.fit_within(-1e4, 1e4).coefficients * unit == approx(expected)


@pytest.mark.parametrize(("truth", "bound"), [(1e9, 20), (-1e9, -20)])
def test_separated_winners_have_no_maximum_but_a_bound(truth, bound):
    model = ConditionalLogit(*ragged(2, 50, np.array([truth])))
    assert model.fit(np.ones(1)) is None
    found = model.fit_within(-20, 20)
    assert (found.coefficients[0], found.covariance) == (bound, None)


def test_a_maximum_past_a_bound_stops_there():
    model = ConditionalLogit(*ragged(3, 200, np.array([1.0])))
    assert [model.fit_within(*ends).coefficients[0] for ends in ((0, 0.5), (2, 3))] == [0.5, 2]


def test_a_redundant_column_is_found():
    (a, b), lengths, winners = ragged(4, 50, np.ones(2))
    level = np.repeat(np.arange(50.0), lengths)
    found = [
        ConditionalLogit(np.array(columns), lengths, winners).find_redundant()
        for columns in ([a, b], [a, level], [a, b, a - 2 * b + level])
    ]
    assert found == [None, 1, 2]


def test_pooling_a_list_of_quotes_with_weights_by_market():
    p = np.array([0.6, 0.4, 0.8, 0.2, 0.5, 0.5, 0, np.nan])
    weights, cells = np.array([0.25, 0.25, 0.75, 0.75, -1, -1, -1, 0]), [0, 1, 0, 1, 2, 3, 4, 2]
    expected = softmax(0.25 * np.log([0.6, 0.4]) + 0.75 * np.log([0.8, 0.2]))
    assert pool(p, weights, np.array(cells), np.array([2, 3])) == approx([*expected, 0.5, 0.5, 0])
