"""What every shape of table shares: a source's prices, and the results, in each row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from services.arrays import Ints
from services.odds import Prices
from services.sources.sample import Evidence
from services.tables.cells.numbers import read_numbers, read_prices
from services.tables.layouts.markets import PricedRows, row_by_row
from services.tables.layouts.outcomes import Results, read_results, read_scores, read_yes_or_no
from services.tables.options import Columns
from services.tables.reading.table import Table
from services.tables.results import LayoutName


class Reading(NamedTuple):
    evidence: Evidence
    table: Table
    # A row that describes each market.
    rows: Ints
    price_columns: Sequence[str]
    result_column: str


def read_row_prices(table: Table, names: Sequence[str]) -> Prices:
    """A lone column is the probability of the first of two outcomes."""
    if len(names) > 1:
        return read_prices(table, names)
    p = read_numbers(table, names[0], np.ones(table.size, bool))
    return Prices(np.column_stack([p, 1 - p]).ravel())


def read_row_results(
    table: Table, names: Sequence[str], prices: Prices, layout: LayoutName | None, columns: Columns
) -> Results:
    """For each row, given the columns and prices of one source."""
    if len(names) > 1:
        return read_results(
            PricedRows(row_by_row(table, len(names)), names, prices, layout), columns
        )
    columns.refuse("won_column", "in a table of forecasts")
    columns.need("result_column score_columns", "of forecasts")
    if columns.score_columns:
        columns.refuse("result_values", "beside score_columns")
        winners = read_scores(table, columns, 2)
        return Results(winners, np.isnan(winners), columns.score_columns[0])
    winners = 1 - read_yes_or_no(table, columns.result_column, columns, None)
    labels = columns.result_values or ("yes", "no")
    return Results(winners, np.isnan(winners), columns.result_column, labels)
