"""Probabilities for many markets, of any lengths. A bad market fails alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from services.arrays import (
    BLOCK_SIZE,
    Floats,
    Ints,
    Mask,
    check_rows,
    count_by_row,
    equal_length_blocks,
    starts_of,
)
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
    q = 1 / (markets.decimal_odds if priced.all() else markets.decimal_odds[priced])
    lengths = count_by_row(priced, markets.lengths)
    p, solved = np.zeros(len(q)), np.zeros(len(lengths), bool)
    parameter, booksum = np.empty(len(lengths)), np.empty(len(lengths))
    for rows, cells in _padded_blocks(lengths, terms.winners):
        padded = lengths[rows[0]] < len(cells)
        books = solve_books(q.take(cells), method, terms, lengths[rows] if padded else None)
        p[cells], parameter[rows], booksum[rows], solved[rows] = books
    errors: dict[int, BooksumError] = {}
    if not solved.all():
        failed, q = np.flatnonzero(~solved), q[np.repeat(~solved, lengths)]
        for rows, cells in equal_length_blocks(lengths[failed]):
            causes = explain_failures(q[cells], method, terms)
            errors.update(zip(failed[rows].tolist(), causes, strict=True))
        parameter[failed] = booksum[failed] = np.nan
    probabilities = p
    if len(p) < len(priced):
        probabilities = np.zeros(len(priced))
        probabilities[priced] = p
    warnings = [
        BatchNotice(notice.code, notice.detail, np.flatnonzero(applies))
        for notice, applies in flag_books(booksum, terms)
        if applies.any()
    ]
    return FairMarkets(probabilities, parameter, booksum, solved, errors | markets.errors, warnings)


def _padded_blocks(lengths: Ints, winners: int) -> Iterator[tuple[Ints, Ints]]:
    """As `equal_length_blocks`, but a small batch is one block, with its shortest market first.

    Its time would otherwise go on starting the solver for each length.
    """
    if len(lengths) * lengths.max(initial=0) > BLOCK_SIZE:
        yield from equal_length_blocks(lengths)
        return
    rows = np.argsort(lengths, kind="stable")
    if len(rows := rows[lengths[rows] > winners]):
        outcomes = np.minimum(np.arange(lengths[rows[-1]])[:, None], lengths[rows] - 1)
        yield rows, starts_of(lengths)[rows] + outcomes
