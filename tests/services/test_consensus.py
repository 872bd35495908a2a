"""The consensus against its formulas, and on any mixture of good and bad quotes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.consensus import find_consensus
from services.consensus.quotes import Quotes, Rules
from services.margins import Method
from services.names import gather_names
from services.odds.prices import gather_prices


def as_quotes(rows):
    columns = list(zip(*rows, strict=True))
    return Quotes(*map(gather_names, columns[:3]), *map(gather_prices, columns[3:]))


def test_thin_margins_weigh_most():
    odds = np.array([[1.8, 2.24], [1.7, 2.2], [1.6, 2.2]])
    rows = [("m", str(source), "AB"[side], price) for (source, side), price in np.ndenumerate(odds)]
    (market,) = find_consensus(as_quotes(rows), Rules(Method.BASIC)).markets
    weights = np.maximum((1 / odds).sum(axis=1) - 1, 0.01) ** -2
    ratio = np.exp(np.average(np.log(odds[:, 1] / odds[:, 0]), weights=weights))
    assert market.probabilities == pytest.approx([ratio / (1 + ratio), 1 / (1 + ratio)], abs=1e-14)


PRICES = st.sampled_from([1.9, 2.0, 2.8, 3.0] * 4 + [1.0, 1e-3, 1e250, None, "NR", "?"])
NAMES = st.tuples(st.sampled_from("mn"), st.sampled_from("abc"), st.sampled_from("xxyyz"))


@settings(max_examples=150)
@given(
    st.dictionaries(NAMES, st.tuples(PRICES, st.none() | st.none() | PRICES), min_size=4),
    st.sampled_from([Method.SHIN, Method.POWER, Method.ADDITIVE]),
)
def test_every_market_is_priced_or_explained(prices, method):
    rows = [(*names, *pair) for names, pair in prices.items()]
    found = find_consensus(as_quotes(rows), Rules(method, min_expected_value=-1))
    answered = [entry.market for entry in (*found.markets, *found.errors)]
    assert sorted(answered) == sorted({row[0] for row in rows})
    for market in found.markets:
        assert sum(market.probabilities) == pytest.approx(1)
        assert np.isfinite([market.fair_odds, market.best_odds]).all()
    aside = {(entry.market, entry.source) for entry in found.set_aside}
    for bet in found.bets:
        assert (bet.market, bet.source) not in aside
        assert bet.odds == prices[bet.market, bet.source, bet.outcome][bet.side == "lay"]
        assert np.isfinite(bet.expected_value)
