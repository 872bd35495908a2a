"""Which outcomes each market has: the set that most of its sources price in full."""

from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, starts_of
from services.consensus.books import AsideReason, Books, best_of_each
from services.errors import BooksumError, IncompleteMarketError, InvalidOddsError
from services.job import check_limit, spend
from services.margins.method import FAIR

# As in a single market, a blank among more prices than this is a non-runner.
_SMALL_MARKET = 3
_TOO_FEW = IncompleteMarketError(
    "too_few_outcomes",
    "No source prices it in full. That takes a price for each of two or more outcomes; if one "
    'cannot happen, write "NR".',
)


class Outcomes(NamedTuple):
    """A *cell* is one outcome of one market. They are end to end, market by market."""

    # Of each market; 0 if no source prices it in full.
    lengths: Ints
    starts: Ints
    # Of each cell.
    market: Ints
    # Of each quote; -1 if its market has no such outcome.
    cell: Ints
    # Of each book: whether it has a back price for every outcome, and their inverses' sum.
    complete: Mask
    booksum: Floats


def choose_outcomes(books: Books, weights: Floats, min_booksum: float) -> Outcomes:
    """Between sets with as many sources the larger wins, since a part of it is only a short price.

    `weights` are those of the books, and settle any tie that is left.
    """
    priced = ~np.isnan(books.back)
    counts, booksum = books.total(priced), books.total(np.where(priced, 1 / books.back, 0))
    check_limit("max_outcomes", int(counts.max()), "outcomes in a market", "quotes")
    named, keys = priced | ~np.isnan(books.lay), books.outcome_keys(books.rows)
    whole = books.live & (counts > 1)
    if not priced.all():
        small = (books.lengths <= _SMALL_MARKET)[books.book]
        suspended = books.quotes.back.blank[books.rows] & small & ~books.withdrawn
        named |= suspended
        # One source's null shows that the outcome exists, so two prices without it are no market.
        shown = np.unique(keys[suspended])
        needed = np.bincount(shown // len(books.quotes.outcomes.keys), minlength=books.market_count)
        lacking = books.total(priced & np.isin(keys, shown)) < needed[books.market]
        whole &= (counts == books.total(named)) & ~(lacking & (counts < _SMALL_MARKET))
    voters = np.flatnonzero(whole & (booksum >= min_booksum - FAIR))

    sets = np.add.reduceat(np.where(priced, _scramble(books.outcome), 0), books.starts)[voters]
    # Markets are numbered on from the outcomes, so that a ballot names its market too.
    ballots = sets + _scramble(len(books.quotes.outcomes.keys) + books.market[voters])
    _, choice, votes = np.unique(ballots, return_inverse=True, return_counts=True)
    merits = votes[choice], counts[voters], weights[voters]
    chosen = np.zeros(len(counts), bool)
    chosen[voters[best_of_each(books.market[voters], *merits)]] = True

    market = books.market[books.book]
    members = chosen[books.book] & priced
    # A last key that no quote has gives every search somewhere to end.
    known = np.append(keys[members], np.iinfo(np.intp).max)
    cell = np.searchsorted(known, keys)
    cell[known[cell] != keys] = -1
    lengths = np.bincount(market[members], minlength=books.market_count)
    if not lengths.all():
        _explain_unpriced(books, lengths == 0, np.where(whole, booksum, 0), min_booksum)
    books.reject(
        named & (cell < 0) & (lengths[market] > 0),
        AsideReason.UNKNOWN_OUTCOME,
        lambda at: (
            f"It has the outcome {books.name_outcome(at)}, which is not among the "
            f"{lengths[market[at]]} that most sources price. Check its spelling, and its line."
        ),
    )
    complete = whole & books.live & (counts == lengths[books.market])
    return Outcomes(lengths, starts_of(lengths), market[members], cell, complete, booksum)


def _scramble(codes: Ints) -> Ints:
    """SplitMix64, so that a sum of these identifies a set of codes."""
    x = (codes.astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return x ^ (x >> 31)


def _explain_unpriced(books: Books, unpriced: Mask, booksum: Floats, min_booksum: float) -> None:
    """By the market's fullest book; or, if none has every price, by an unreadable one."""
    found = np.flatnonzero(unpriced[books.market])
    unreadable = np.where(books.live[found], 0, 1)
    best = found[best_of_each(books.market[found], booksum[found], unreadable)]
    spend(calls=10 * len(best))
    for book in best.tolist():
        error: BooksumError
        if book in books.set_aside:
            problem = f"No source prices it in full. From {books.name_source(book)}:"
            reason, detail = books.set_aside[book]
            error = InvalidOddsError("unreadable", f"{problem} {detail}")
            if reason is AsideReason.NON_RUNNER:
                error = IncompleteMarketError("all_set_aside", f"{problem} {detail}")
        elif booksum[book]:
            error = IncompleteMarketError(
                "booksum_too_low",
                f"No source prices it in full: the highest booksum is {booksum[book]:.6g}, under "
                f"min_booksum ({min_booksum:g}), so an outcome is probably missing. Send every "
                "outcome, check format, or lower min_booksum.",
            )
        else:
            error = _TOO_FEW
        books.errors[int(books.market[book])] = error
