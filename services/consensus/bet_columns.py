"""The columns of a table of value bets, under the names that `records` reads."""

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, first
from services.consensus.fair import FairPrices
from services.consensus.offers import Offers
from services.consensus.quote_rows import QuoteTable
from services.errors import InvalidFileError
from services.records.cells import on_line
from services.records.record import NO_RESULT
from services.settlement import SHARE_LOST, SHARE_WON, BetResult, BetSide
from services.tables.cells.dates import as_dates

_MOST_DEAD_HEATS = 0.2


def describe_bets(
    found: QuoteTable,
    fair: FairPrices,
    at_close: FairPrices | None,
    bets: Offers,
    with_commission: bool,
) -> list[pl.Series]:
    """Which columns there are depends on the request, and not on which bets were found."""
    quotes, rows = found.quotes, bets.row
    texts = {"event": found.events.spell(rows)}
    if found.names_markets:
        texts["market"] = quotes.markets.spell(rows)
    texts["outcome"] = (found.name_outcomes or quotes.outcomes.spell)(rows)
    texts["source"] = quotes.sources.spell(rows)
    if quotes.lay is not None:
        texts["side"] = np.where(bets.lay, BetSide.LAY, BetSide.BACK).tolist()
    numbers = {"odds": bets.odds}
    if with_commission:
        numbers["commission"] = bets.commission
    numbers["probability"] = fair.probabilities[bets.cell]
    numbers["expected_value"] = bets.expected_value
    if found.refunds is not None:
        numbers["expected_refund"] = found.refunds[rows]
    days = np.full(len(rows), np.nan) if found.days is None else found.days[rows]
    columns = [
        as_dates(days).alias("date"),
        *(pl.Series(name, cells, pl.String) for name, cells in texts.items()),
        *(pl.Series(name, cells) for name, cells in numbers.items()),
    ]
    if found.results is not None:
        results = _share_results(found, found.results, fair)[bets.cell]
        # A lay ends the opposite way to a back.
        own = np.where(bets.lay, len(BetResult) - 1 - results, results)
        labels = pl.Series("result", [*(result.value for result in BetResult), None])
        columns.append(labels.gather(np.where(results == NO_RESULT, len(BetResult), own)))
    if at_close is not None:
        chances = _closing_probabilities(fair, at_close)[rows]
        columns.append(pl.Series("closing_probability", chances, nan_to_null=True))
    return columns


def _share_results(found: QuoteTable, by_quote: Ints, fair: FairPrices) -> Ints:
    """The result of each cell, from whichever of its quotes give one."""
    rows, cell = fair.books.rows, fair.outcomes.cell
    results, shared = by_quote[rows], np.full(len(fair.probabilities) + 1, NO_RESULT)
    np.maximum.at(shared, cell, results)
    differs = (results != NO_RESULT) & (results != shared[cell]) & (cell >= 0)
    if (at := first(differs)) is not None:
        problem = "gives its outcome another result than a different line does."
        error = InvalidFileError("conflicting_results", problem)
        raise on_line(found.table, int(found.rows[rows[at]]), error)
    _require_one_winner(found, shared[:-1], fair)
    return shared


def _require_one_winner(found: QuoteTable, results: Ints, fair: FairPrices) -> None:
    """Refuse more markets without one than dead heats would explain. `results` are by cell."""
    market, cell, settled = fair.outcomes.market, fair.outcomes.cell, results != NO_RESULT
    won, lost = (np.bincount(market, settled * of[results] > 0) for of in (SHARE_WON, SHARE_LOST))
    wrong = (won > 1) | ((lost == np.bincount(market)) & (lost > 0))
    if wrong.sum() > _MOST_DEAD_HEATS * np.count_nonzero(won + lost):
        row = fair.books.rows[wrong[market[cell]] & (cell >= 0)].min()
        problem = (
            "is in a market in which several outcomes won, or all lost, as in over a fifth of the "
            "settled markets. A row's result must say how backing its own outcome ended."
        )
        error = InvalidFileError("no_single_winner", problem)
        raise on_line(found.table, int(found.rows[row]), error)


def _closing_probabilities(fair: FairPrices, at_close: FairPrices) -> Floats:
    """By the quote's index in the input. NaN where a runner came or went before the close."""
    books = at_close.books
    same_field = (fair.outcomes.lengths == at_close.outcomes.lengths)[books.market[books.book]]
    chances = np.full(len(books.quotes.markets.codes), np.nan)
    chances[books.rows] = np.where(same_field, at_close.quote_probabilities, np.nan)
    return chances
