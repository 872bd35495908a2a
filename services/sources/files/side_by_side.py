"""Tables in which each source has its own columns."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from services.dropping import DropReason
from services.errors import InvalidRequestError, quote
from services.job import check_limit
from services.odds import Blanks
from services.sources.columns import SourceColumns
from services.sources.files.reading import Reading, read_row_prices, read_row_results
from services.sources.forecaster import Forecaster, check_names
from services.sources.sample import Evidence
from services.tables.cells.numbers import read_prices
from services.tables.layouts import published
from services.tables.layouts.events import count_events
from services.tables.layouts.markets import (
    MarketRows,
    check_sizes,
    read_selections,
    refuse_totals,
    row_by_row,
)
from services.tables.layouts.outcomes import Results, read_results
from services.tables.layouts.published import Bookmaker
from services.tables.options import Columns
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.results import LayoutName
from services.tables.text import as_key
from services.tables.uploads import Files

# A name and its columns.
_Source = tuple[str, list[str]]
_FULL_ENOUGH = 0.9
_ADVICE = (
    "With a row for each market, give each of sources as name=column,column. With a row for each "
    "selection, set market_column and won_column too. With a row for each source, set "
    "source_column and event_column."
)


def read_selections_table(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    """A row for each selection, and a column for each source."""
    kind, names = "with a row for each selection", named.sources
    columns.refuse("market", f"in a table {kind}")
    columns.need("market_column rows_per_market", kind)
    if not names:
        problem = f"A table {kind} also needs sources, the columns of prices or probabilities."
        raise InvalidRequestError("required", problem, "sources")
    check_names(names, "sources")
    table = Table(files, having([*columns.market_column, *names]))
    table.require(names)
    check_limit("max_values", table.size * len(names), "prices", "files")
    found = read_selections(table, names[0], columns.market_column, columns.rows_per_market)
    markets = found.markets
    check_sizes(markets)
    prices = [found.prices, *(markets.arrange_prices(read_prices(table, [n])) for n in names[1:])]
    for name, own in zip(names[1:], prices[1:], strict=True):
        refuse_totals(markets, name, own)
    forecasters = [
        Forecaster(name, own, markets.lengths, gives_odds, blanks=Blanks.NON_RUNNERS)
        for name, own, gives_odds in zip(names, prices, named.find_odds(names), strict=True)
    ]
    return _open_ledger(markets, forecasters, read_results(found, columns), names, columns)


def read_markets_table(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    """A row for each market. A source is a bookmaker's prefix, or `name=column,column`."""
    check_limit("max_sources", len(named.sources), "sources", "sources")
    entries = list(map(_split, named.sources))
    listed = [column for _, own in entries for column in own]
    table = Table(files, having(listed) if listed else published.is_published_header)
    table.require(listed)
    layout = published.recognise(table, listed)
    found = _find_columns(table, layout, columns, entries)
    sources = [source[:2] for source in found]
    chosen = [source for source in found if isinstance(source, Bookmaker)]
    names = [name for name, _ in sources]
    check_names(names, "sources")
    odds = named.find_odds(names)
    outcomes = _count_outcomes(sources, odds)
    check_limit("max_values", table.size * outcomes * len(sources), "prices", "files")
    markets = row_by_row(table, outcomes)
    check_sizes(markets)
    forecasters = [
        Forecaster(name, read_row_prices(table, own), markets.lengths, gives, blanks=Blanks.MISSING)
        for (name, own), gives in zip(sources, odds, strict=True)
    ]
    # A bookmaker's columns say what the results are called.
    lead = found.index(max([*chosen, *found], key=lambda source: len(source[1])))
    results = read_row_results(table, sources[lead][1], forecasters[lead].prices, layout, columns)
    used = list(chain.from_iterable(own for _, own in sources))
    reading = _open_ledger(markets, forecasters, results, used, columns)
    if len({bookmaker.closing for bookmaker in chosen}) > 1:
        closing = ", ".join(bookmaker.prefix for bookmaker in chosen if bookmaker.closing)
        reading.evidence.ledger.remarks.append(
            f"Closing prices ({closing}) have later news than the others."
        )
    return reading


def _split(source: str) -> _Source:
    name, equals, listed = source.partition("=")
    own = [column.strip() for column in listed.split(",")] if equals else []
    if not (name.strip() and all(own)) or len(set(map(as_key, own))) < len(own):
        problem = f"has {quote(source)}. Write a name, = and its different columns: book=H,D,A."
        raise InvalidRequestError("bad_source", problem, "sources")
    return name.strip(), own


def _find_columns(
    table: Table, layout: LayoutName | None, columns: Columns, entries: list[_Source]
) -> Sequence[_Source | Bookmaker]:
    """An entry without columns is a bookmaker's prefix. With no entries, the table decides."""
    if entries and all(own for _, own in entries):
        return entries
    bookmakers = published.list_bookmakers(table, layout, columns.market)
    if not bookmakers:
        raise published.unrecognised(table, _ADVICE)
    if not entries:
        return _choose_bookmakers(table, bookmakers)
    return [
        (name, own) if own else published.choose_bookmaker(table, bookmakers, name)
        for name, own in entries
    ]


def _choose_bookmakers(table: Table, bookmakers: list[Bookmaker]) -> list[Bookmaker]:
    """A maximum or an average is made of the others, which would then seem to add nothing."""
    least = _FULL_ENOUGH * table.size
    full = [b for b in bookmakers if published.count_priced(table, b) >= least]
    if not full:
        prefixes = ", ".join(bookmaker.prefix for bookmaker in bookmakers)
        problem = f"No bookmaker prices 90% of the rows. Choose sources from: {prefixes}."
        raise InvalidRequestError("required", problem, "sources")
    return [bookmaker for bookmaker in full if not bookmaker.pooled] or full


def _count_outcomes(sources: Sequence[_Source], odds: list[bool]) -> int:
    outcomes = max(2, *(len(own) for _, own in sources))
    for (name, own), gives_odds in zip(sources, odds, strict=True):
        if len(own) != outcomes and (gives_odds or outcomes > 2):
            problem = (
                f"The source {quote(name)} needs a column for each of {outcomes} outcomes, and has "
                f"{len(own)}. One column will do for the probability of the first of two, if the "
                "source is in probability_sources."
            )
            raise InvalidRequestError("wrong_length", problem, "sources")
    return outcomes


def _open_ledger(
    markets: MarketRows,
    forecasters: list[Forecaster],
    results: Results,
    used: Sequence[str],
    columns: Columns,
) -> Reading:
    table = markets.table
    # Prices tell the copies of a market apart only between sheets.
    compared = forecasters if len(table.sheets) > 1 else []
    odds = (source.read(table.files.format).decimal_odds for source in compared)
    ledger = count_events(markets, columns.event_column, results.winners, *odds).ledger
    ledger.drop(results.void, DropReason.VOID)
    ledger.drop(np.isnan(results.winners), DropReason.NO_SINGLE_WINNER)
    evidence = Evidence(forecasters, results.winners, ledger, results.ordered, results.labels)
    return Reading(evidence, table, markets.first_rows, used, results.column)
