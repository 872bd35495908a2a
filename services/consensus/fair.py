"""The fair price: each complete book without its margin, pooled by weight."""

from dataclasses import dataclass

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.consensus.books import AsideReason, Books
from services.consensus.outcomes import Outcomes, choose_outcomes
from services.consensus.outliers import reject_far_offers, reject_other_markets, reject_outliers
from services.consensus.quotes import Quotes, Rules, by_source
from services.errors import (
    BooksumError,
    IncompleteMarketError,
    NoSolutionError,
    OverfullMarketError,
)
from services.job import spend
from services.margins import Terms, remove_margins
from services.margins.books import flag_books
from services.margins.method import FAIR
from services.notices import Notice
from services.odds import Markets
from services.pooling import pool

# A margin thinner than this earns no more weight.
_THINNEST = 0.01
# How far a real spread can pass its book's margin, as prices move in ticks.
_TICKS = 0.015
_ERRORS: dict[AsideReason, type[BooksumError]] = {
    AsideReason.OVERFULL_MARKET: OverfullMarketError,
    AsideReason.NO_SOLUTION: NoSolutionError,
}
_ADVICE = {
    IncompleteMarketError: "so it has another outcome that is missing here, or a wrong price.",
    OverfullMarketError: "which is too high. Give each line a market of its own, check format, "
    "or raise max_booksum.",
}


@dataclass(frozen=True)
class FairPrices:
    books: Books
    outcomes: Outcomes
    # Of each cell, and of each quote's cell. NaN if the market has no fair price.
    probabilities: Floats
    quote_probabilities: Floats
    # The books that make the fair price, and how many each market has.
    pooled: Mask
    sources: Ints
    warnings: list[Notice]


def find_fair_prices(quotes: Quotes, rules: Rules) -> FairPrices:
    given = by_source(rules.weights, quotes.sources, "weights")
    books = Books(quotes, rules.terms.format)
    weights = given[books.source]
    outcomes = choose_outcomes(books, weights, rules.terms.min_booksum)
    p = _remove_margins(books, outcomes, rules)
    reject_outliers(books, outcomes, p, rules.outlier_gap, by_margin=not rules.weights)

    if not rules.weights:
        weights = np.maximum(abs(outcomes.booksum - 1), _THINNEST) ** -2
        # An arbitrage against itself is no sign of confidence.
        weights[outcomes.booksum < rules.terms.min_booksum - FAIR] = 0
    sound = np.ones(books.market_count, bool)
    sound[list(books.errors)] = False
    pooled = outcomes.complete & books.live & (weights > 0) & sound[books.market]
    sources = np.bincount(books.market[pooled], minlength=books.market_count)
    _explain_unpooled(books, outcomes, sound & (sources == 0))
    probabilities = _pool(books, outcomes, p, np.where(pooled, weights, 0))
    # The cell -1 is an outcome that its market does not have.
    by_quote = np.append(probabilities, np.nan)[outcomes.cell]
    if (partial := books.live & ~outcomes.complete).any():
        if quotes.lay is not None:
            reject_other_markets(books, partial, by_quote)
        reject_far_offers(books, partial, by_quote, rules.outlier_gap)
    used = outcomes.booksum[outcomes.complete & books.live & (sources > 0)[books.market]]
    warnings = [
        Notice(notice.code, f"In {count:,} of the sources' books: {notice.detail}")
        for notice, applies in flag_books(used, rules.terms)
        if (count := np.count_nonzero(applies))
    ]
    return FairPrices(books, outcomes, probabilities, by_quote, pooled, sources, warnings)


def _remove_margins(books: Books, outcomes: Outcomes, rules: Rules) -> Floats:
    """The probability of each quote of a complete book, and otherwise NaN."""
    odds, members = books.back, outcomes.complete[books.book] & (outcomes.cell >= 0)
    if books.quotes.lay is not None:
        spread = 1 / books.back - 1 / books.lay
        books.reject(
            members & (spread > 2 * rules.outlier_gap),
            AsideReason.WIDE_SPREAD,
            lambda at: (
                f"Its prices for {books.name_outcome(at)}, {books.back[at]:.6g} to back and "
                f"{books.lay[at]:.6g} to lay, are too far apart for their middle to mean much."
            ),
        )
        # Backing every other outcome is a lay too, at a spread of the book's margin. A lay price
        # that is much worse, or is twice its back, only holds a place.
        widest = np.maximum(outcomes.booksum - 1, 0)[books.book] + _TICKS
        near = (spread <= widest) & (books.lay / 2 <= books.back)
        odds = np.where(near, 2 / (1 / books.back + 1 / books.lay), odds)
    complete, p = np.flatnonzero(outcomes.complete), np.full(len(odds), np.nan)
    if len(complete):
        # Other books have shown which outcomes there are, so this one may be a little generous.
        terms = rules.terms._replace(min_booksum=min(rules.terms.min_booksum, Terms().min_booksum))
        markets = Markets(odds[members], outcomes.lengths[books.market[complete]], {})
        fair = remove_margins(markets, rules.method, terms)
        p[members] = fair.probabilities
        for index, error in fair.errors.items():
            detail = error.detail
            if isinstance(error, IncompleteMarketError | OverfullMarketError):
                detail = f"Its booksum is {error.value:.6g}, {_ADVICE[type(error)]}"
            books.put_aside(int(complete[index]), AsideReason(error.code), detail)
    return np.where(books.live[books.book], p, np.nan)


def _pool(books: Books, outcomes: Outcomes, p: Floats, weights: Floats) -> Floats:
    totals = np.bincount(books.market, weights, books.market_count)
    probabilities = np.full(len(outcomes.market), np.nan)
    used = np.flatnonzero((weights[books.book] > 0) & (outcomes.cell >= 0))
    if len(used):
        book, lengths = books.book[used], outcomes.lengths[outcomes.lengths > 0]
        shares = weights[book] / totals[books.market[book]]
        probabilities = pool(p[used], shares, outcomes.cell[used], lengths)
    return np.where(totals[outcomes.market] > 0, probabilities, np.nan)


def _explain_unpooled(books: Books, outcomes: Outcomes, unpooled: Mask) -> None:
    if not unpooled.any():
        return
    spend(calls=10 * int(unpooled.sum()))
    weightless = IncompleteMarketError(
        "no_weight", "No source that has a weight prices it in full, or each was set aside."
    )
    remaining = np.bincount(books.market, outcomes.complete & books.live, books.market_count)
    books.errors |= dict.fromkeys(np.flatnonzero(unpooled & (remaining > 0)).tolist(), weightless)
    for book in np.flatnonzero(outcomes.complete & unpooled[books.market]).tolist():
        if (market := int(books.market[book])) not in books.errors:
            reason, detail = books.set_aside[book]
            problem = (
                f"Every source that prices it was set aside, such as {books.name_source(book)}:"
            )
            books.errors[market] = _ERRORS.get(reason, IncompleteMarketError)(
                "all_set_aside", f"{problem} {detail}"
            )
