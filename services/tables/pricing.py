"""A table of prices written back with probabilities beside each row."""

import numpy as np
import polars as pl

from services.arrays import Floats, Mask, row_numbers
from services.errors import InvalidFileError, quote
from services.margins.batch import FairMarkets, remove_margins
from services.margins.method import Method, Terms, check_terms
from services.notices import Notice
from services.odds.reading import Blanks, read_markets
from services.tables.layouts.events import find_stray
from services.tables.layouts.markets import PricedRows, check_sizes, read_market_rows
from services.tables.options import Columns, TableFormat
from services.tables.reading.budget import Budget
from services.tables.reading.table import Table
from services.tables.results import WrittenTable
from services.tables.text import as_key
from services.tables.uploads import Files
from services.tables.writing import write_table

_ADVICE = (
    "With a row for each market, set odds_columns. With a row for each selection, set odds_column, "
    "and market_column or rows_per_market."
)
_STRAY = f"{InvalidFileError.code}: A row has more cells than the header, so may be shifted."


def price_table(
    files: Files, columns: Columns, method: Method, terms: Terms, output: TableFormat
) -> WrittenTable:
    """The rows as sent, with their probabilities, booksum, parameter and error."""
    check_terms([method], terms)
    cells, warnings = _price_rows(read_market_rows(files, columns, _ADVICE), method, terms)
    return write_table(cells, output, warnings)


def _price_rows(
    found: PricedRows, method: Method, terms: Terms
) -> tuple[list[pl.Series], list[Notice]]:
    markets, table = found.markets, found.markets.table
    check_sizes(markets)
    blanks = Blanks.MISSING if markets.rows is None else Blanks.MISSING_IF_SMALL
    odds = read_markets(found.prices, markets.lengths, terms.format, terms.winners, blanks)
    fair, stray = remove_margins(odds, method, terms), find_stray(markets)
    failed = ~fair.solved | stray
    errors = _word_errors(found, fair, stray)
    if markets.rows is None:
        titles = [f"probability_{table.title(column)}" for column in found.odds_columns]
        numbers = [*fair.probabilities.reshape(table.size, -1).T, fair.booksum, fair.parameter]
    else:
        selections = np.argsort(markets.rows)
        market_of = row_numbers(markets.lengths)[selections]
        titles, failed, errors = ["probability"], failed[market_of], errors.gather(market_of)
        numbers = [
            fair.probabilities[selections],
            fair.booksum[market_of],
            fair.parameter[market_of],
        ]
    titles += ["booksum", "parameter"]
    added = [_unless(failed, title, v) for title, v in zip(titles, numbers, strict=True)]
    sent = _columns_sent(table, {*map(as_key, titles), errors.name})
    warnings = [*table.warnings, *(w for w in fair.warnings if not stray[w.markets].all())]
    return [*sent, *added, errors], warnings


def _unless(failed: Mask, title: str, values: Floats) -> pl.Series:
    shown = np.where(failed, np.nan, values) if failed.any() else values
    return pl.Series(title, shown, nan_to_null=True)


def _word_errors(found: PricedRows, fair: FairMarkets, stray: Mask) -> pl.Series:
    table, words = found.markets.table, {}
    titles = {column: quote(table.title(column)) for column in found.odds_columns}
    for market, error in fair.errors.items():
        outcome = error.path[-1] if error.path else None
        if not isinstance(outcome, int):
            words[market] = f"{error.code}: {error.detail}"
            continue
        row, column = found.find(market, outcome)
        line = "" if found.markets.rows is None else f" on line {table.locate(row).line}"
        words[market] = f"{error.code}: {error.words(titles[column] + line)}"
    words |= dict.fromkeys(np.flatnonzero(stray).tolist(), _STRAY)
    errors, failed = pl.Series("error", dtype=pl.String).clear(len(stray)), sorted(words)
    return errors.scatter(failed, [words[market] for market in failed]) if failed else errors


def _columns_sent(table: Table, added: set[str]) -> list[pl.Series]:
    """A column is known by its name, and by how many before it in its sheet share the name."""
    titles: dict[tuple[str, int], str] = {}
    by_sheet = []
    for sheet in table.sheets:
        names = [(key, sheet.positions[key].index(at)) for at, key in enumerate(sheet.keys)]
        by_sheet.append({name: sheet.column(at) for at, name in enumerate(names)})
        for name, title in zip(names, sheet.titles, strict=True):
            # Whoever reads "probability" from the result must get the new one.
            titles.setdefault(name, f"input_{title}" if name[0] in added else title)
    Budget().spend_cells(table.size, len(titles))
    return [
        table.stack([own.get(name) for own in by_sheet]).alias(title)
        for name, title in titles.items()
    ]
