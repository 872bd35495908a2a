"""Probabilities for many markets, of any lengths. A bad market fails alone."""

from dataclasses import dataclass

import numpy as np

from services.arrays import Floats, Mask, check_rows, count_by_row, equal_length_blocks
from services.errors import BooksumError
from services.margins.books import explain_failures, flag_books, solve_books
from services.margins.method import Method, Terms, check_terms
from services.notices import BatchNotice
from services.odds import Markets, PriceRows, read_markets
from services.results import BatchError, FloatsWithGaps, Rows, as_rows, batch_errors


@dataclass(frozen=True)
class FairMarkets:
    """`probabilities` are end to end, like the odds; the other arrays have one entry a market."""

    probabilities: Floats
    parameter: Floats
    booksum: Floats
    solved: Mask
    errors: dict[int, BooksumError]
    warnings: list[BatchNotice]


@dataclass(frozen=True)
class Batch:
    method: Method
    """The method used."""
    probabilities: Rows
    """For each market; null if it failed."""
    booksum: FloatsWithGaps
    """For each market; null if it failed."""
    errors: list[BatchError]
    """The entries that failed, in order."""
    warnings: list[BatchNotice]


@dataclass(frozen=True)
class ImpliedBatch(Batch):
    """Many markets without their margins, by column."""

    parameter: FloatsWithGaps
    """For each market; null if it failed, or for `basic`."""


@dataclass(frozen=True)
class ShinBatch(Batch):
    """Many markets without their margins, by Shin's method."""

    z: FloatsWithGaps
    """The insider fraction of each market; null if it failed."""


def imply_batch(odds: PriceRows, method: Method, terms: Terms) -> ImpliedBatch:
    check_terms([method], terms)
    check_rows(odds.lengths, "markets", "odds")
    fair = remove_margins(read_markets(*odds, terms.format, terms.winners), method, terms)
    rows = as_rows(fair.probabilities, odds.lengths, fair.solved)
    errors = batch_errors(fair.errors, "odds")
    return ImpliedBatch(method, rows, fair.booksum, errors, fair.warnings, fair.parameter)


def imply_shin_batch(odds: PriceRows, terms: Terms) -> ShinBatch:
    return ShinBatch(*vars(imply_batch(odds, Method.SHIN, terms)).values())


def remove_margins(markets: Markets, method: Method, terms: Terms) -> FairMarkets:
    priced = ~np.isnan(markets.decimal_odds)
    q = 1 / markets.decimal_odds[priced]
    count = len(markets.lengths)
    p, parameter, booksum = np.empty(len(q)), np.empty(count), np.empty(count)
    solved = np.empty(count, bool)
    errors: dict[int, BooksumError] = {}
    for rows, cells in equal_length_blocks(count_by_row(priced, markets.lengths)):
        block = q[cells]
        books = solve_books(block, method, terms)
        p[cells], parameter[rows], booksum[rows], solved[rows] = books
        if not books.solved.all():
            failed = ~books.solved
            causes = explain_failures(block[:, failed], method, terms)
            errors.update(zip(rows[failed].tolist(), causes, strict=True))
    parameter[~solved] = booksum[~solved] = np.nan
    probabilities = np.zeros(len(priced))
    probabilities[priced] = p
    warnings = [
        BatchNotice(notice.code, notice.detail, np.flatnonzero(applies))
        for notice, applies in flag_books(booksum, terms)
        if applies.any()
    ]
    return FairMarkets(probabilities, parameter, booksum, solved, errors | markets.errors, warnings)
