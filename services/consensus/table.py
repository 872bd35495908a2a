"""The value bets in an upload, as a table that `records` reads back."""

from collections.abc import Set

import numpy as np
import polars as pl

from services.arrays import Mask
from services.consensus.bet_columns import describe_bets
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
    if wanted is ConsensusTable.LEFT_OUT:
        return write_table(_describe_left_out(found, fair), output, found.table.warnings)
    _refuse_if_none_priced(fair)

    offers = value_offers(fair, rules, found.refunds)
    withheld = _lacks_commission(found, rules)[offers.row]
    bets = _choose_bets(fair, offers, offers.is_bet & ~withheld)
    at_close = None
    if found.closing is not None:
        at_close = _find_prices(found, found.quotes._replace(back=found.closing, lay=None), rules)
    flags = {
        WarningCode.SET_ASIDE: bool(fair.books.set_aside),
        WarningCode.MARKETS_FAILED: bool(fair.books.errors or found.left_out),
        WarningCode.UNKNOWN_COMMISSION: bool(withheld.any()),
    }
    warnings = [Notice(code, "") for code, applies in flags.items() if applies]
    written = describe_bets(found, fair, at_close, bets, bool(rules.commissions))
    return write_table(written, output, [*found.table.warnings, *fair.warnings, *warnings])


def _read(files: Files, columns: QuoteColumns) -> QuoteTable:
    names_columns = any(value for name, value in vars(columns).items() if name.endswith("_column"))
    has_quotes = having(required_columns(columns))

    def is_header(keys: Set[str]) -> bool:
        return has_quotes(keys) or (not names_columns and published.is_published_header(keys))

    table = Table(files, is_header)
    by_row = names_columns or all(map(table.has, required_columns(columns)))
    if not by_row and (layout := published.recognise(table)):
        return read_fixtures(table, layout, columns)
    if columns.sources or columns.market is not FootballMarket.RESULT:
        option = "sources" if columns.sources else "market"
        raise InvalidRequestError("no_effect", "is only for football and tennis files.", option)
    return read_quote_rows(table, columns)


def _find_prices(found: QuoteTable, quotes: Quotes, rules: Rules) -> FairPrices:
    try:
        return find_fair_prices(quotes, rules)
    except BooksumError as error:
        if error.reason != "conflicting_quotes":
            raise
        raise on_line(found.table, int(found.rows[int(error.path[1])]), error) from None


def _describe_left_out(found: QuoteTable, fair: FairPrices) -> list[pl.Series]:
    market_rows, _ = order_seen(fair)
    errors = [(e.market, None, e.reason, e.detail) for e in list_errors(fair.books, market_rows)]
    aside = [(a.market, a.source, a.reason, a.detail) for a in list_set_aside(fair.books)]
    titles = dict.fromkeys(["market", "source", "reason", "detail"], pl.String)
    return pl.DataFrame([*errors, *aside, *found.left_out], titles, orient="row").get_columns()


def _refuse_if_none_priced(fair: FairPrices) -> None:
    """An empty table would read as a finding that there is no value."""
    if fair.sources.any():
        return
    books, (market_rows, _) = fair.books, order_seen(fair)
    market = min(books.errors, key=market_rows.__getitem__)
    error, name = books.errors[market], quote(books.quotes.markets.spellings[market])
    problem = f"No market has a fair price. For example, {name}: {error.detail}"
    raise type(error)(error.reason, problem, "files")


def _lacks_commission(found: QuoteTable, rules: Rules) -> Mask:
    """The quotes of exchanges whose commission was not stated."""
    unstated = set(map(name_key, found.exchanges)) - set(map(name_key, rules.commissions))
    sources = found.quotes.sources
    return np.asarray(np.array([key in unstated for key in sources.keys])[sources.codes])


def _choose_bets(fair: FairPrices, offers: Offers, among: Mask) -> Offers:
    """The best back and the best lay of each outcome, in the order of the table."""
    cells = len(fair.probabilities)
    backs = find_best(offers, among & ~offers.lay, cells)
    lays = find_best(offers, among & offers.lay, cells)
    best = np.concatenate([backs[backs >= 0], lays[lays >= 0]])
    cell, (market_rows, cell_rows) = offers.cell[best], order_seen(fair)
    best = best[np.lexsort([cell_rows[cell], market_rows[fair.outcomes.market[cell]]])]
    return Offers._make(column[best] for column in offers)
