"""The two shapes of table: a row for each market, or a row for each selection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask, count_by_row, starts_of
from services.errors import InvalidRequestError
from services.job import check_limit
from services.odds.formats import OddsFormat
from services.odds.prices import Prices
from services.tables.cells.labels import read_codes
from services.tables.cells.numbers import is_priced, read_prices
from services.tables.layouts import published
from services.tables.options import Columns
from services.tables.reading.sheet import having, unreadable
from services.tables.reading.table import Table
from services.tables.results import LayoutName
from services.tables.text import as_key, as_text, list_names
from services.tables.uploads import Files

_TOTAL = r"(?i)totals?\b|^\s*(?:sum|pool|all)\W*$"
_MOST_BY_CHANCE = 3


@dataclass(frozen=True)
class MarketRows:
    """Where a table's markets are. Selections are listed end to end, market by market."""

    table: Table
    lengths: Ints
    # With a row for each selection, the row of each; and the columns that name its market.
    rows: Ints | None = None
    keys: Sequence[str] = ()

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.lengths)

    @cached_property
    def first_rows(self) -> Ints:
        return np.arange(self.table.size) if self.rows is None else self.rows[self.starts]

    def any(self, flags: Mask) -> Mask:
        """The markets in which any row is flagged."""
        return flags if self.rows is None else count_by_row(flags[self.rows], self.lengths) > 0

    def find_single(self, flags: Mask) -> Floats:
        """The index in each market of its one flagged selection, or NaN if it has not just one."""
        places = np.add.reduceat(np.where(flags, np.arange(len(flags)), 0), self.starts)
        return np.where(count_by_row(flags, self.lengths) == 1, places - self.starts, np.nan)

    def arrange(self, columns: Sequence[Floats]) -> Floats:
        """A value for each selection, from one column for each outcome or one for all."""
        return np.column_stack(columns).ravel() if self.rows is None else columns[0][self.rows]

    def arrange_prices(self, prices: Prices) -> Prices:
        """As `arrange`, for what `read_prices` returns."""
        return prices if self.rows is None else prices.take(self.rows)


@dataclass(frozen=True)
class PricedRows:
    markets: MarketRows
    odds_columns: Sequence[str]
    prices: Prices
    layout: LayoutName | None = None

    def find(self, market: int, outcome: int) -> tuple[int, str]:
        """The row and column of a price."""
        if self.markets.rows is None:
            return market, self.odds_columns[outcome]
        return int(self.markets.rows[self.markets.starts[market] + outcome]), self.odds_columns[0]


def read_market_rows(
    files: Files, columns: Columns, advice: str, likely: Sequence[str] = ()
) -> PricedRows:
    """`advice` names the options that would read a table that is not recognised.

    `likely` is as for `Table`.
    """
    if columns.given("odds_column market_column rows_per_market"):
        kind = "with a row for each selection"
        columns.refuse("odds_columns bookmaker market", f"in a table {kind}, which has odds_column")
        columns.need("odds_column", kind)
        columns.need("market_column rows_per_market", kind)
        table = Table(files, having([*columns.market_column, columns.odds_column]))
        return read_selections(
            table, columns.odds_column, columns.market_column, columns.rows_per_market
        )
    names = columns.odds_columns
    if names:
        columns.refuse("bookmaker market", "beside odds_columns, which choose the prices")
        if len(set(map(as_key, names))) < max(len(names), 2):
            problem = "and must name two or more different columns. Repeat the field for each."
            raise InvalidRequestError(
                "too_few_columns", f"is {list_names(names)}, {problem}", "odds_columns"
            )
        check_limit("max_outcomes", len(names), "odds columns", "odds_columns")
    table = Table(files, having(names) if names else published.is_published_header, likely)
    table.require(names)
    layout = published.recognise(table, names)
    if not names:
        bookmakers = published.list_bookmakers(table, layout, columns.market)
        if not bookmakers:
            raise published.unrecognised(table, advice)
        names = published.choose_bookmaker(table, bookmakers, columns.bookmaker).columns
    return PricedRows(row_by_row(table, len(names)), names, read_prices(table, names), layout)


def row_by_row(table: Table, outcomes: int) -> MarketRows:
    check_limit("max_markets", table.size, "rows", "files")
    check_limit("max_values", table.size * outcomes, "prices", "files")
    return MarketRows(table, np.full(table.size, outcomes))


def read_selections(
    table: Table, odds_column: str, keys: Sequence[str], rows_per_market: int | None
) -> PricedRows:
    table.require([*keys, odds_column])
    prices = read_prices(table, [odds_column])
    if rows_per_market:
        markets = _cut(table, rows_per_market)
    else:
        markets = group_rows(table, keys, is_priced(prices))
    prices = markets.arrange_prices(prices)
    refuse_totals(markets, odds_column, prices)
    return PricedRows(markets, [odds_column], prices)


def refuse_totals(markets: MarketRows, column: str, amounts: Prices) -> None:
    """Among amounts, a row of totals reads as a selection with exactly half of the pool."""
    table, lengths, numbers = markets.table, markets.lengths, amounts.numbers
    if table.files.format is not OddsFormat.AMOUNT or markets.rows is None:
        return
    pools = np.repeat(np.add.reduceat(np.nan_to_num(numbers), markets.starts), lengths)
    several = np.repeat(count_by_row(numbers > 0, lengths) > 2, lengths)
    totals = np.zeros(table.size, bool)
    totals[markets.rows[several & np.isclose(2 * numbers, pools, rtol=1e-9)]] = True
    # A few may be chance, unless they end every market or their rows say so.
    last = totals[markets.rows[lengths.cumsum() - 1]]
    usual = totals.sum() > max(len(lengths) // 2, _MOST_BY_CHANCE) or (len(last) > 1 and last.all())
    if totals.any() and not usual:
        texts = (as_text(table.cells(name)).fill_null("") for name in table.find(".*"))
        totals &= np.any([text.str.contains(_TOTAL).to_numpy() for text in texts], axis=0)
    problem = "the sum of its market's other rows. Remove totals."
    table.refuse(totals, column, "row_of_totals", problem)


def group_rows(table: Table, keys: Sequence[str], needed: Mask) -> MarketRows:
    """Rows of one sheet that agree in these columns are a market. `needed` rows must fill them."""
    names = [read_codes(table, column) for column in keys]
    for column, cells in zip(keys, names, strict=True):
        problem = "but the row has a price. Fill in every row."
        table.refuse(cells.is_null().to_numpy() & needed, column, "missing_key", problem)
    firsts = first_alike(pl.Series(table.sheet_of), *names)
    lengths = np.bincount(firsts)
    return MarketRows(table, lengths[lengths > 0], np.argsort(firsts, kind="stable"), keys)


def check_sizes(markets: MarketRows) -> None:
    check_limit("max_markets", len(markets.lengths), "markets", "files")
    check_limit("max_outcomes", int(markets.lengths.max()), "outcomes in a market", "files")


def hash_rows(columns: Iterable[pl.Series]) -> Ints:
    """Among a million different rows, the chance that any two agree is 3 in 100 million."""
    frame = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
    return frame.hash_rows().to_numpy()


def first_alike(*columns: pl.Series) -> Ints:
    """For each row, the first that equals it in all these columns."""
    # A Polars window over a million groups takes over 200 MB.
    hashes = hash_rows(columns)
    order = np.argsort(hashes)
    ordered = hashes[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(order)])
    firsts = np.empty_like(order)
    firsts[order] = np.repeat(
        np.minimum.reduceat(order, starts), np.diff(starts, append=len(order))
    )
    return firsts


def _cut(table: Table, length: int) -> MarketRows:
    for sheet in table.sheets:
        if len(sheet.lines) % length:
            problem = (
                f"has {len(sheet.lines):,} rows, which do not divide into markets of {length}."
            )
            raise unreadable(
                sheet.name, "uneven_rows", f"{problem} Look for a missing or extra row."
            )
    # Two lost rows would shift the markets between them, and the dates usually show it.
    for column in table.find("date"):
        days = read_codes(table, column)
        shifted = days != days.gather(np.arange(table.size) // length * length)
        problem = "unlike its market's first row. Look for a missing or extra row above it."
        table.refuse(shifted.fill_null(False).to_numpy(), column, "uneven_rows", problem)
    return MarketRows(table, np.full(table.size // length, length), np.arange(table.size))
