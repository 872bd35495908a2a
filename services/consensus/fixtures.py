"""A football or tennis file as quotes: each bookmaker's earlier prices for each match."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.consensus.options import QuoteColumns
from services.consensus.quote_rows import LeftOut, QuoteTable, list_rows, list_stray_rows
from services.consensus.quotes import Quotes
from services.consensus.refunds import expect_refunds
from services.errors import InvalidFileError, InvalidRequestError, quote
from services.job import check_limit
from services.names import Names, gather_names
from services.records.cells import read_given_days, take_or_blank
from services.records.record import NO_RESULT
from services.settlement import settle_line
from services.tables.cells.dates import as_dates
from services.tables.cells.labels import decode, is_among, read_labels
from services.tables.cells.numbers import read_numbers, read_prices
from services.tables.layouts import published
from services.tables.layouts.events import count_events
from services.tables.layouts.markets import row_by_row
from services.tables.layouts.published import Bookmaker
from services.tables.options import FootballMarket
from services.tables.reading.table import Table
from services.tables.results import LayoutName

_EXCHANGES = ("BFE",)
_OUTCOMES = {
    FootballMarket.RESULT: ("Home", "Draw", "Away"),
    FootballMarket.TOTALS: ("Over 2.5", "Under 2.5"),
    FootballMarket.ASIAN_HANDICAP: ("Home", "Away"),
}
_LONGEST_LINE = 50
# Every closing price is at one line, so this needs no name or prices.
_AT_THE_CLOSE = Bookmaker("C", [], closing=True)
_NO_LINE = "has prices whose handicap is blank, or no multiple of 0.25. They are not used."


def read_fixtures(table: Table, layout: LayoutName, columns: QuoteColumns) -> QuoteTable:
    tennis, market = layout is LayoutName.TENNIS, columns.market
    handicap = market is FootballMarket.ASIAN_HANDICAP
    listed = published.list_bookmakers(table, layout, market)
    early = _choose_sources(table, listed, columns.sources)
    labels = ("Winner", "Loser") if tennis else _OUTCOMES[market]
    # The prices are read by row, then by bookmaker, then by outcome.
    shape = table.size, len(early), len(labels)
    check_limit("max_values", int(np.prod(shape)), "prices", "files")
    back = read_prices(table, [column for b in early for column in b.columns])
    closing = read_prices(table, [c for b in early for c in _closing_columns(b, listed)])
    lines, same_line = _read_lines(table, early, handicap)

    leads = _read_leads(table, tennis, market)
    first_prices = back.numbers.reshape(shape)[:, 0].ravel()
    kept = count_events(row_by_row(table, len(labels)), (), leads, first_prices).ledger.kept
    quoted: Mask = np.any(~back.blank.reshape(shape), axis=2)
    is_line = (lines % 0.25 == 0) & (abs(lines) <= _LONGEST_LINE)
    closed = ~closing.blank.reshape(shape).all(axis=2) & same_line
    priced = kept & (quoted & is_line).any(axis=1)
    present = priced[:, None] & is_line & (quoted | closed)
    cells = np.flatnonzero(np.repeat(present, len(labels)))
    rows, source, outcome = np.unravel_index(cells, shape)
    line = lines[rows, source]
    closing = take_or_blank(closing, np.where(same_line[rows, source], cells, -1))

    days = read_given_days(table, "Date", priced) if table.has("Date") else None
    titles = labels if tennis else ("HomeTeam", "AwayTeam")
    sides = [read_labels(table, title).fill_null("?") for title in titles]
    events = _name_events(days, sides, tennis)

    def name_outcomes(at: Ints) -> list[str]:
        if tennis:
            return pl.concat(sides).gather(rows[at] + table.size * outcome[at]).to_list()
        return _name_handicaps(outcome[at], line[at])

    quotes = Quotes(
        _name_markets(events, rows, line),
        gather_names([bookmaker.prefix for bookmaker in early], source),
        gather_names(labels, outcome),
        back.take(cells),
    )
    return QuoteTable(
        table,
        quotes,
        rows,
        events=gather_names(events, rows),
        days=None if days is None else days[rows],
        results=None
        if np.isnan(leads).all()
        else _settle(leads[rows] + line, outcome, len(labels)),
        closing=None if closing.blank.all() else closing,
        left_out=_list_left_out(table, kept, quoted, is_line),
        exchanges=_EXCHANGES,
        name_outcomes=name_outcomes if tennis or handicap else None,
        refunds=expect_refunds(line) if handicap else None,
    )


def _choose_sources(table: Table, listed: list[Bookmaker], names: Sequence[str]) -> list[Bookmaker]:
    early = [bookmaker for bookmaker in listed if not bookmaker.closing and not bookmaker.pooled]
    if not listed:
        raise published.unrecognised(
            table, "Check market; or set the columns of a table of quotes."
        )
    if not early:
        problem = (
            f"{quote(table.sheets[0].name)} has only closing, maximum or average prices for this "
            "market. Choosing bets takes the earlier prices of single bookmakers."
        )
        raise InvalidFileError("no_early_prices", problem, "files")
    chosen = [published.choose_bookmaker(table, listed, name) for name in names]
    for bookmaker in chosen:
        if bookmaker not in early:
            problem = (
                f"names {quote(bookmaker.prefix)}, whose prices are closing, maximum or average "
                "ones. They were not on offer when a bet would have been chosen."
            )
            raise InvalidRequestError("no_early_prices", problem, "sources")
    return [bookmaker for bookmaker in early if bookmaker in chosen or not chosen]


def _closing_columns(bookmaker: Bookmaker, listed: list[Bookmaker]) -> list[str]:
    """If it has none, columns that no sheet has, which read as blank."""
    for other in listed:
        if other.closing and other.name == bookmaker.name:
            return other.columns
    return [f"closing {column}" for column in bookmaker.columns]


def _read_lines(table: Table, early: list[Bookmaker], handicap: bool) -> tuple[Floats, Mask]:
    """For each row and bookmaker, the home side's handicap, and whether it held to the close."""
    if not handicap:
        return np.zeros((table.size, len(early))), np.ones((table.size, len(early)), bool)
    lines = np.column_stack([published.read_handicaps(table, bookmaker) for bookmaker in early])
    # At another line it is another bet, so its closing price says nothing of this one.
    return lines, lines == published.read_handicaps(table, _AT_THE_CLOSE)[:, None]


def _list_left_out(table: Table, kept: Mask, quoted: Mask, is_line: Mask) -> list[LeftOut]:
    return [
        *list_stray_rows(table),
        *list_rows(table, ~kept & ~table.stray, "duplicate", "is a match that another line has."),
        *list_rows(table, kept & ~quoted.any(axis=1), "missing_price", "has no prices."),
        *list_rows(table, kept & (quoted & ~is_line).any(axis=1), "not_a_line", _NO_LINE),
    ]


def _read_leads(table: Table, tennis: bool, market: FootballMarket) -> Floats:
    """How far the first outcome is ahead, before any handicap. NaN if there is no result."""
    if tennis:
        # Bookmakers differ on a match that was not finished, so it is void.
        return np.where(is_among(table, "Comment", ["completed", ""], optional=True), 1.0, np.nan)
    if market is FootballMarket.RESULT and table.has("FTR"):
        return decode(table, "FTR", {"H": 1.0, "D": 0.0, "A": -1.0}, "")
    needed = np.ones(table.size, bool)
    home, away = (read_numbers(table, side, needed, optional=True) for side in ("FTHG", "FTAG"))
    return home + away - 2.5 if market is FootballMarket.TOTALS else home - away


def _settle(leads: Floats, outcome: Ints, outcomes: int) -> Ints:
    own = np.where(outcome == 0, leads, -leads)
    if outcomes == 3:
        # A side must win by a goal, and the draw needs a lead of none.
        own = np.where(outcome == 1, 0.5 - abs(leads), own - 0.5)
    return np.where(np.isnan(own), NO_RESULT, settle_line(np.nan_to_num(own)))


def _name_events(days: Floats | None, sides: list[pl.Series], tennis: bool) -> list[str]:
    """With the date, since the same sides meet again, and a record counts an event once."""
    one, other = (pl.lit(side) for side in sides)
    if tennis:
        # The file's order gives the result away.
        one, other = pl.min_horizontal(one, other), pl.max_horizontal(one, other)
    parts = [one, pl.lit("v"), other]
    if days is not None:
        parts.insert(0, pl.lit(as_dates(days).cast(pl.String)))
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series().to_list()


def _name_handicaps(outcomes: Ints, home_lines: Floats) -> list[str]:
    labels = _OUTCOMES[FootballMarket.ASIAN_HANDICAP]
    own_lines = np.where(outcomes == 0, home_lines, -home_lines)
    pairs = zip(outcomes.tolist(), own_lines.tolist(), strict=True)
    return [f"{labels[outcome]} {line:+zg}" for outcome, line in pairs]


def _name_markets(events: list[str], rows: Ints, lines: Floats) -> Names:
    """Each row is a market of its own, and so is each of its handicap lines."""
    quarters = (4 * (lines + _LONGEST_LINE)).astype(np.intp)
    keys = rows * (8 * _LONGEST_LINE + 1) + quarters
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    named = zip(rows[firsts].tolist(), lines[firsts].tolist(), strict=True)
    names = [f"{events[row]} ({line:+g})" if line else events[row] for row, line in named]
    return Names(codes, names, names)
