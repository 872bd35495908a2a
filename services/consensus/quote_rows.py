"""A table with a row for each quote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.consensus.options import QuoteColumns
from services.consensus.quotes import Quotes
from services.errors import quote
from services.job import check_limit
from services.names import Names, gather_names
from services.odds import Prices
from services.records.cells import find_column, read_bet_results, read_given_days, read_names
from services.tables.cells.numbers import read_prices
from services.tables.reading.table import Table
from services.tables.text import distinct

# A market, source, reason and detail.
LeftOut = tuple[str | None, str | None, str, str]


@dataclass(frozen=True)
class QuoteTable:
    """Quotes, and what else a table says of each. None if it has no such column."""

    table: Table
    quotes: Quotes
    # The table's row for each quote.
    rows: Ints
    events: Names
    days: Floats | None
    # Only known afterwards, so no part of `quotes`: the index in `BetResult` of backing each
    # outcome, and each quote's closing price.
    results: Ints | None
    closing: Prices | None
    left_out: list[LeftOut]
    # The sources that take a commission.
    exchanges: Sequence[str] = ()
    # Names the outcomes of those quotes, where their own names would say too little.
    name_outcomes: Callable[[Ints], list[str]] | None = None
    # Whether a market has a name of its own, besides its event's.
    names_markets: bool = False
    # On lines that can push, the share of each quote's stake that is expected back.
    refunds: Floats | None = None


def required_columns(columns: QuoteColumns) -> list[str]:
    return [
        *(columns.market_column or ["market"]),
        columns.source_column or "source",
        columns.outcome_column or "outcome",
        columns.odds_column or "odds",
    ]


def read_quote_rows(table: Table, columns: QuoteColumns) -> QuoteTable:
    check_limit("max_quotes", table.size, "rows", "files")
    *keys, source, outcome, odds = required_columns(columns)
    advice = (
        "With a row for each quote, set market_column, source_column, outcome_column and "
        "odds_column. A football file needs HomeTeam and AwayTeam."
    )
    table.require(required_columns(columns), advice)
    lay, event, date, result, closing = (
        find_column(table, getattr(columns, f"{field}_column"), field)
        for field in ("lay", "event", "date", "result", "closing_odds")
    )
    # One event may have several markets, and many events a market called "h2h".
    keys = list(dict.fromkeys(map(table.title, [event, *keys] if event else keys)))
    back, lays = read_prices(table, [odds]), read_prices(table, [lay]) if lay else None
    offered = ~back.blank if lays is None else ~back.blank | ~lays.blank
    names, usable = [read_names(table, name) for name in (*keys, source, outcome)], ~table.stray
    for column, found in zip((*keys, source, outcome), names, strict=True):
        blank = found.codes == found.blank
        problem = "but the row has a price. Fill in every row."
        table.refuse(blank & offered, column, "missing_key", problem)
        usable = usable & ~blank
    *parts, sources, outcomes = names
    markets, rows = _join(parts), np.flatnonzero(usable)
    named = markets.select(rows), sources.select(rows), outcomes.select(rows)
    quotes = Quotes(*named, back.take(rows), lays.take(rows) if lays else None)
    return QuoteTable(
        table,
        quotes,
        rows,
        events=(parts[0] if event else markets).select(rows),
        days=read_given_days(table, date, usable)[rows] if date else None,
        results=read_bet_results(table, result, usable)[rows] if result else None,
        closing=read_prices(table, [closing]).take(rows) if closing else None,
        left_out=list_stray_rows(table),
        names_markets=bool(event) and len(parts) > 1,
    )


def list_rows(table: Table, wrong: Mask, reason: str, problem: str) -> list[LeftOut]:
    places = map(table.locate, np.flatnonzero(wrong).tolist())
    return [(None, None, reason, f"{quote(at.file)}, line {at.line} {problem}") for at in places]


def list_stray_rows(table: Table) -> list[LeftOut]:
    return list_rows(table, table.stray, "stray_cells", "has more cells than the header.")


def _join(parts: list[Names]) -> Names:
    if len(parts) == 1:
        return parts[0]
    texts = [pl.Series(str(i), p.spellings).gather(p.codes) for i, p in enumerate(parts)]
    joined = pl.select(pl.concat_str(texts, separator=" / ")).to_series()
    return gather_names(*distinct(joined))
