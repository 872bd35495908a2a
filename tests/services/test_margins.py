from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq
from scipy.spatial.distance import jensenshannon

from services.arrays import lengths_of
from services.errors import NoSolutionError
from services.margins.batch import remove_margins
from services.margins.inverse import add_margin
from services.margins.market import remove_margin
from services.margins.method import Method, Terms
from services.odds import Markets

every_method = pytest.mark.parametrize("method", list(Method))


def terms_for(method, winners=1):
    return Terms(winners, beta=1.1 if method == "beta" else None, min_booksum=0, max_booksum=inf)


@st.composite
def books(draw):
    """2 to 1,000 outcomes, odds from 1.001 to 10,000, and booksums per winner from 0.9 to 3."""
    outcomes = draw(st.one_of(st.integers(2, 12), st.integers(2, 1000), st.just(1000)))
    winners = draw(st.integers(1, min(3, outcomes - 1)))
    booksum = winners * draw(st.one_of(st.floats(0.9, 1.3), st.floats(0.9, 3)))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    weights = np.exp(random.normal(0, draw(st.floats(0, 4)), outcomes))

    def inverse_odds(log_scale):
        return (weights * np.exp(log_scale)).clip(1e-4, 1 / 1.001)

    target = min(booksum, outcomes / 1.0011)
    return 1 / inverse_odds(brentq(lambda s: inverse_odds(s).sum() - target, -60, 60)), winners


def answer(odds, method, winners):
    try:
        return remove_margin(odds, method, terms_for(method, winners)).probabilities
    except NoSolutionError:
        # With one winner these methods have an answer for every such book.
        assert winners > 1 or method not in ("basic", "shin", "odds_ratio", "beta")
        return None


@every_method
@given(books())
def test_probabilities_sum_to_winners_keep_order_and_follow_a_permutation(method, book):
    odds, winners = book
    shuffle = np.random.default_rng(0).permutation(len(odds))
    p, shuffled = answer(odds, method, winners), answer(odds[shuffle], method, winners)
    assert (p is None) == (shuffled is None)
    if p is not None:
        assert p.sum() == approx(winners, abs=1e-12)
        assert 0 < p.min() <= p.max() <= 1
        assert np.diff(p[np.argsort(odds)]).max() <= 1e-15
        assert shuffled == approx(p[shuffle], abs=1e-12)


@pytest.mark.parametrize("method", [m for m in Method if m != "beta"])
@given(books())
def test_a_fair_book_is_unchanged(method, book):
    odds, winners = book
    p = (1 / odds) / (1 / odds).sum()
    winners = winners if p.max() * winners < 1 else 1
    market = remove_margin(1 / (p * winners), method, terms_for(method, winners))
    assert market.probabilities == approx(p * winners, abs=1e-12)
    assert market.warnings == []


@every_method
@given(books())
def test_putting_the_margin_back_gives_the_odds(method, book):
    odds, winners = book
    p = answer(odds, method, winners)
    # Within rounding of 1, a probability no longer determines its price.
    if p is not None and p.max() < 1 - 1e-6:
        overround, terms = (1 / odds).sum() / winners - 1, terms_for(method, winners)
        quote = add_margin(p.tolist(), overround, method, terms)
        assert 1 / quote.decimal_odds == approx(1 / odds, abs=1e-9)
        assert answer(quote.decimal_odds, method, winners) == approx(p, abs=1e-12)


@every_method
@settings(max_examples=25)
@given(st.lists(books(), min_size=1, max_size=12))
def test_alone_equals_in_a_batch(method, drawn):
    rows = [np.append(odds, [np.nan] * (len(odds) % 2)) for odds, _ in drawn]
    markets = Markets(np.concatenate(rows), lengths_of(rows), {})
    batch = remove_margins(markets, method, terms_for(method))
    for index, p in enumerate(np.split(batch.probabilities, markets.lengths.cumsum()[:-1])):
        alone = answer(rows[index], method, 1)
        assert (alone is None) == (index in batch.errors)
        assert alone is None or p == approx(alone, abs=1e-12)


@pytest.mark.parametrize("odds", [[1.0, 15], [1.3, 5, 9], [1.001, 1.001, 2], [1.01, 40, 60]])
def test_jsd_puts_every_outcome_at_one_distance(odds):
    market = remove_margin(np.array(odds), Method.JSD, terms_for("jsd"))
    for p, q in zip(market.probabilities, 1 / np.array(odds), strict=True):
        assert jensenshannon([p, 1 - p], [q, 1 - q]) == approx(market.parameter.value, abs=1e-10)


@pytest.mark.parametrize("method", ["power", "odds_ratio", "probit", "goto"])
def test_a_certainty_leaves_nothing_for_the_others(method):
    with pytest.raises(NoSolutionError, match='"shin" has one'):
        remove_margin(np.array([1.0, 15]), Method(method), Terms())


def test_goto_puts_back_a_margin_that_takes_the_odds_close_to_1():
    p, terms = [0.52, 0.48], terms_for("goto")
    odds = add_margin(p, 0.9979, Method.GOTO, terms).decimal_odds
    assert answer(odds, Method.GOTO, 1) == approx(p, abs=1e-13)
