"""The value bets in an upload, as a table that `records` reads back."""

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, first
from services.consensus.fair import FairPrices, find_fair_prices
from services.consensus.fixtures import read_fixtures
from services.consensus.offers import Offers, find_best, order_seen, value_offers
from services.consensus.options import ConsensusTable, QuoteColumns
from services.consensus.quote_rows import QuoteTable, read_quote_rows, required_columns
from services.consensus.quotes import Quotes, Rules
from services.consensus.report import list_errors, list_set_aside
from services.errors import BooksumError, InvalidFileError, InvalidRequestError, quote
from services.names import name_key
from services.notices import Notice, WarningCode
from services.records.cells import on_line
from services.records.record import NO_RESULT
from services.settlement import BetResult, BetSide
from services.tables.cells.dates import as_dates
from services.tables.layouts import published
from services.tables.options import FootballMarket, TableFormat
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.results import WrittenTable
from services.tables.uploads import Files
from services.tables.writing import write_table


def find_table_bets(
    files: Files, columns: QuoteColumns, rules: Rules, wanted: ConsensusTable, output: TableFormat
) -> WrittenTable:
    found = _read(files, columns)
    if not len(found.rows):
        raise InvalidFileError("no_rows", "No row has a price.", "files")
    fair = _find_prices(found, found.quotes, rules)
    books, (market_rows, cell_rows) = fair.books, order_seen(fair)
    if wanted is ConsensusTable.LEFT_OUT:
        aside = [(a.market, a.source, a.reason, a.detail) for a in list_set_aside(books)]
        errors = [(e.market, None, e.reason, e.detail) for e in list_errors(books, market_rows)]
        titles = dict.fromkeys(["market", "source", "reason", "detail"], pl.String)
        frame = pl.DataFrame([*errors, *aside, *found.left_out], titles, orient="row")
        return write_table(frame.get_columns(), output, found.table.warnings)
    if not fair.sources.any():
        # An empty table would read as a finding that there is no value.
        market = min(books.errors, key=market_rows.__getitem__)
        error, name = books.errors[market], quote(found.quotes.markets.spellings[market])
        problem = f"No market has a fair price. For example, {name}: {error.detail}"
        raise type(error)(error.reason, problem, "files")

    offers = value_offers(fair, rules)
    stated = set(map(name_key, rules.commissions))
    unstated = set(map(name_key, found.exchanges)) - stated
    sources = found.quotes.sources
    withheld = np.array([key in unstated for key in sources.keys])[sources.codes[offers.row]]
    cells, wanted_bets = len(fair.probabilities), offers.is_bet & ~withheld
    best = np.concatenate(
        [find_best(offers, wanted_bets & s, cells) for s in (~offers.lay, offers.lay)]
    )
    best = best[best >= 0]
    cell = offers.cell[best]
    best = best[np.lexsort([cell_rows[cell], market_rows[fair.outcomes.market[cell]]])]
    flags = {
        WarningCode.SET_ASIDE: bool(books.set_aside),
        WarningCode.MARKETS_FAILED: bool(books.errors or found.left_out),
        WarningCode.UNKNOWN_COMMISSION: bool(withheld.any()),
    }
    warnings = [Notice(code, "") for code, applies in flags.items() if applies]
    written = _describe(found, fair, Offers._make(column[best] for column in offers), rules)
    return write_table(written, output, [*found.table.warnings, *fair.warnings, *warnings])


def _read(files: Files, columns: QuoteColumns) -> QuoteTable:
    by_row = any(value for name, value in vars(columns).items() if name.endswith("_column"))
    has_quotes = having(required_columns(columns))
    table = Table(
        files, lambda k: has_quotes(k) or (not by_row and published.is_published_header(k))
    )
    by_row = by_row or all(map(table.has, required_columns(columns)))
    if not by_row and (layout := published.recognise(table)):
        return read_fixtures(table, layout, columns)
    if columns.sources or columns.market is not FootballMarket.RESULT:
        option = "sources" if columns.sources else "market"
        raise InvalidRequestError("unused_option", "is only for football and tennis files.", option)
    return read_quote_rows(table, columns)


def _find_prices(found: QuoteTable, quotes: Quotes, rules: Rules) -> FairPrices:
    try:
        return find_fair_prices(quotes, rules)
    except BooksumError as error:
        if error.reason != "conflicting_quotes":
            raise
        raise on_line(found.table, int(found.rows[int(error.path[1])]), error) from None


def _describe(found: QuoteTable, fair: FairPrices, bets: Offers, rules: Rules) -> list[pl.Series]:
    """Which columns there are depends on the upload, and not on which bets were found."""
    quotes, rows = found.quotes, bets.row
    texts = {"event": found.events.spell(rows)}
    if found.names_markets:
        texts["market"] = quotes.markets.spell(rows)
    texts["outcome"] = (found.name_outcomes or quotes.outcomes.spell)(rows)
    texts["source"] = quotes.sources.spell(rows)
    if quotes.lay is not None:
        texts["side"] = np.where(bets.lay, BetSide.LAY, BetSide.BACK).tolist()
    numbers = {"odds": bets.odds} | ({"commission": bets.commission} if rules.commissions else {})
    numbers |= {"probability": fair.probabilities[bets.cell], "expected_value": bets.expected_value}
    days = np.full(len(rows), np.nan) if found.days is None else found.days[rows]
    columns = [
        as_dates(days).alias("date"),
        *(pl.Series(name, cells, pl.String) for name, cells in texts.items()),
        *(pl.Series(name, cells) for name, cells in numbers.items()),
    ]
    if found.results is not None:
        results = _share_results(found, fair)[bets.cell]
        # A lay ends the opposite way to a back.
        own = np.where(bets.lay, len(BetResult) - 1 - results, results)
        labels = pl.Series("result", [*(result.value for result in BetResult), None])
        columns.append(labels.gather(np.where(results == NO_RESULT, len(BetResult), own)))
    if found.closing is not None:
        at_close = _find_prices(found, quotes._replace(back=found.closing, lay=None), rules)
        chances = _closing_probabilities(fair, at_close)[rows]
        columns.append(pl.Series("closing_probability", chances, nan_to_null=True))
    return columns


def _share_results(found: QuoteTable, fair: FairPrices) -> Ints:
    """The result of each cell, from whichever of its quotes give one."""
    assert found.results is not None
    rows, cell = fair.books.rows, fair.outcomes.cell
    results, shared = found.results[rows], np.full(len(fair.probabilities) + 1, NO_RESULT)
    np.maximum.at(shared, cell, results)
    differs = (results != NO_RESULT) & (results != shared[cell]) & (cell >= 0)
    if (at := first(differs)) is not None:
        problem = "gives its outcome another result than a different line does."
        error = InvalidFileError("conflicting_results", problem)
        raise on_line(found.table, int(found.rows[rows[at]]), error)
    return shared


def _closing_probabilities(fair: FairPrices, at_close: FairPrices) -> Floats:
    """By the quote's index in the input. NaN where a runner came or went before the close."""
    books = at_close.books
    same_field = (fair.outcomes.lengths == at_close.outcomes.lengths)[books.market[books.book]]
    chances = np.full(len(books.quotes.markets.codes), np.nan)
    chances[books.rows] = np.where(same_field, at_close.quote_probabilities, np.nan)
    return chances
