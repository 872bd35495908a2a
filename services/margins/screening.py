"""Margins for a sample that is to be tested or fitted.

Leaving out a few bad markets is harmless. When the format is wrong, the markets that happen to
parse are a biased remnant, and a verdict on them would be a plausible wrong number.
"""

import numpy as np

from services.dropping import DropReason, Ledger
from services.errors import IncompleteMarketError, NoSolutionError, OverfullMarketError
from services.margins.batch import FairMarkets, remove_margins
from services.margins.books import HIGH_BOOKSUM
from services.margins.method import Method, Terms
from services.notices import Notice
from services.odds import Blanks, Markets, OddsFormat, read_markets

_MOST_UNREAD = 0.2
_MARKETS_TRIED = 2000
# Even the best closing prices of all bookmakers have a median booksum over 0.98.
_LOWEST_MEDIAN = 0.95


def price_sample(markets: Markets, method: Method, terms: Terms, ledger: Ledger) -> FairMarkets:
    """Drop the markets that cannot be priced, or refuse them all if they look misread."""
    fair = remove_margins(markets, method, terms)
    with_prices = markets.count_priced() > 1
    for row, error in markets.errors.items():
        with_prices[row] = error.reason != DropReason.MISSING_PRICE
    with_prices &= ledger.kept
    unread = [
        row
        for row, error in sorted(fair.errors.items())
        if with_prices[row] and not isinstance(error, NoSolutionError)
    ]
    if len(unread) > _MOST_UNREAD * with_prices.sum():
        example = fair.errors[unread[0]]
        raise type(example)(
            "wrong_format",
            f"Of {with_prices.sum():,} markets with prices, {len(unread):,} cannot be used, which "
            f"is too many to leave out. {_advise(markets, terms)} "
            f"For example: {ledger.cite(unread[0], example)}",
            "format",
        )
    ledger.drop_errors(fair.errors)
    if ledger.kept.any():
        _check_median(float(np.median(fair.booksum[ledger.kept])), markets, terms)
    return fair


def booksum_warnings(fair: FairMarkets, ledger: Ledger) -> list[Notice]:
    kept = ledger.kept
    return [
        Notice(notice.code, f"In {count:,} of the markets: {notice.detail}")
        for notice in fair.warnings
        if (count := int(kept[notice.markets].sum()))
    ]


def _check_median(booksum: float, markets: Markets, terms: Terms) -> None:
    if booksum < _LOWEST_MEDIAN and terms.min_booksum == Terms().min_booksum:
        raise IncompleteMarketError(
            "booksum_too_low",
            f"The median booksum is {booksum:.3g}, so most markets seem to lack an outcome. Send "
            "every one, losers included. If none is missing, lower min_booksum.",
            "min_booksum",
        )
    if booksum >= HIGH_BOOKSUM and terms.format is None and terms.max_booksum is None:
        raise OverfullMarketError(
            "wrong_format",
            f"Read as decimal odds, the median booksum is {booksum:.3g}. {_advise(markets, terms)} "
            'If they are decimal odds with so large a margin, set format to "decimal".',
            "format",
        )


def _advise(markets: Markets, terms: Terms) -> str:
    """Name the first other format in which the markets have ordinary booksums."""
    if markets.given is not None:
        lengths = markets.lengths[:_MARKETS_TRIED]
        prices = markets.given.take(np.arange(lengths.sum()))
        for other in OddsFormat:
            # Any positive numbers can be amounts, so only large ones suggest that.
            small = not (prices.numbers >= 100).sum() > len(prices.numbers) / 2
            if other is (terms.format or OddsFormat.DECIMAL) or (other == "amount" and small):
                continue
            again = read_markets(prices, lengths, other, blanks=Blanks.NON_RUNNERS)
            priced = again.count_priced() > 1
            ordinary = remove_margins(again, Method.BASIC, Terms()).booksum < HIGH_BOOKSUM
            if ordinary.sum() > (1 - _MOST_UNREAD) * (priced.sum() + len(again.errors)):
                return f'The format "{other}" reads them: set format to that.'
    return "No other format reads them. Check that each market has all its outcomes, and no more."
