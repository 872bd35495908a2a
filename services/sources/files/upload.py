"""The comparison of the sources in a table of any shape."""

from dataclasses import replace

import numpy as np

from services.arrays import Floats
from services.errors import InvalidRequestError
from services.sources.columns import SourceColumns
from services.sources.comparison import ComparisonPlan, compare_sources
from services.sources.files.reading import Reading
from services.sources.files.side_by_side import read_markets_table, read_selections_table
from services.sources.files.stacked import read_stacked_events, read_stacked_selections
from services.sources.results import SourceComparison
from services.tables.cells.dates import read_days
from services.tables.options import Columns
from services.tables.uploads import Files


def compare_table(
    files: Files, columns: Columns, named: SourceColumns, plan: ComparisonPlan
) -> SourceComparison:
    reading = _read(files, columns, named)
    if named.date_column and not plan.holdout:
        raise InvalidRequestError("no_effect", "has no effect without a holdout.", "date_column")
    days = _read_days(reading, named.date_column) if plan.holdout else None
    comparison = compare_sources(replace(reading.evidence, days=days), plan)
    source = reading.table.source(reading.price_columns, reading.result_column)
    return replace(comparison, source=source, warnings=reading.table.warnings + comparison.warnings)


def _read(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    if named.source_column:
        if named.outcome_column or columns.given("odds_column won_column"):
            return read_stacked_selections(files, columns, named)
        return read_stacked_events(files, columns, named)
    if named.outcome_column:
        raise InvalidRequestError(
            "no_effect", "has no effect without source_column.", "outcome_column"
        )
    prices = "odds_column odds_columns probability_column"
    columns.refuse(prices, "without source_column; set sources")
    if columns.given("market_column rows_per_market"):
        return read_selections_table(files, columns, named)
    return read_markets_table(files, columns, named)


def _read_days(reading: Reading, column: str) -> Floats | None:
    """Files are often newest first, or league by league, and a holdout must be the latest."""
    table, ledger = reading.table, reading.evidence.ledger
    if not (column or table.has("Date")):
        ledger.remarks.append(
            "There is no date_column, so the rows were taken to be in date order."
        )
        return None
    needed = np.zeros(table.size, bool)
    needed[reading.rows[ledger.kept]] = True
    return read_days(table, column or "Date", needed)[reading.rows]
