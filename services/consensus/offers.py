"""The prices that can be taken, valued at the fair price."""

from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.consensus.fair import FairPrices
from services.consensus.quotes import Rules, by_source
from services.settlement import net_odds

# A fair price is no bet, and no arbitrage, whichever way its last digit was rounded.
ROUNDING = 1e-12


class Offers(NamedTuple):
    """By column: the back prices in the order of the books, and then the lay prices."""

    # Its quote's index in the input.
    row: Ints
    cell: Ints
    lay: Mask
    odds: Floats
    commission: Floats
    # What a unit of liability returns, and is expected to gain.
    net_odds: Floats
    expected_value: Floats
    is_bet: Mask


def value_offers(fair: FairPrices, rules: Rules, refunds: Floats | None = None) -> Offers:
    """`refunds` are the shares of a stake that are expected back, by index in the input."""
    books = fair.books
    commissions = by_source(rules.commissions, books.quotes.sources, "commissions")
    usable = books.live[books.book] & ~np.isnan(fair.quote_probabilities)
    prices = np.array([books.back, books.lay])
    side, at = np.nonzero(usable & ~np.isnan(prices))
    lay, odds = side == 1, prices[side, at]
    book, p = books.book[at], fair.quote_probabilities[at]
    commission = commissions[books.source[book]]
    net = net_odds(odds, lay, commission)
    value = np.where(lay, 1 - p, p) * net - 1
    if refunds is not None:
        value *= 1 - refunds[books.rows[at]]
    # A source that is the whole fair price beats it only by the way its margin was removed.
    alone = fair.pooled & (fair.sources[books.market] == 1)
    is_bet = (value > rules.min_expected_value + ROUNDING) & ~(alone[book] & (value > ROUNDING))
    return Offers(books.rows[at], fair.outcomes.cell[at], lay, odds, commission, net, value, is_bet)


def find_best(offers: Offers, among: Mask, cells: int) -> Ints:
    """For each cell, the index of the longest of those offers, or -1. Sources tie by name."""
    longest = np.zeros(cells)
    np.maximum.at(longest, offers.cell[among], offers.net_odds[among])
    tied = np.flatnonzero(among & (offers.net_odds == longest[offers.cell]))
    best = np.full(cells, len(among))
    np.minimum.at(best, offers.cell[tied], tied)
    return np.where(best < len(among), best, -1)


def order_seen(fair: FairPrices) -> tuple[Ints, Ints]:
    """Where each market and each cell first comes in the input."""
    books, end = fair.books, len(fair.books.quotes.markets.codes)
    markets = np.full(books.market_count, end)
    # One more, for the cell -1.
    cells = np.full(len(fair.probabilities) + 1, end)
    np.minimum.at(markets, books.quotes.markets.codes, np.arange(end))
    np.minimum.at(cells, fair.outcomes.cell, books.rows)
    return markets, cells[:-1]
