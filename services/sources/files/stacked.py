"""Tables with a row for each event and source."""

import numpy as np

from services.arrays import Floats, Ints
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError
from services.job import check_limit
from services.names import name_key
from services.odds import Blanks, Prices
from services.sources.columns import SourceColumns
from services.sources.files.reading import Reading, read_row_prices, read_row_results
from services.sources.forecaster import Forecaster, check_names
from services.sources.sample import Evidence
from services.tables.cells.labels import read_keys, read_labels
from services.tables.layouts.markets import check_sizes, first_alike, row_by_row
from services.tables.layouts.outcomes import Results
from services.tables.layouts.published import recognise
from services.tables.options import Columns
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.text import as_key, distinct, list_names
from services.tables.uploads import Files


def read_stacked_table(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    kind = "with source_column"
    columns.refuse("market market_column rows_per_market", f"in a table {kind}")
    columns.need("event_column", kind)
    columns.need("odds_columns probability_column", kind)
    used = columns.odds_columns or [columns.probability_column]
    if columns.odds_columns and len(set(map(as_key, used))) < max(len(used), 2):
        problem = "must name two or more different columns. Repeat the field for each."
        raise InvalidRequestError("too_few_columns", problem, "odds_columns")
    needed = [named.source_column, *columns.event_column, *used]
    table, outcomes = Table(files, having(needed)), max(len(used), 2)
    table.require(needed)
    check_sizes(row_by_row(table, outcomes))
    prices = read_row_prices(table, used)
    results = read_row_results(table, used, prices, recognise(table, used), columns)
    rows, event_of = _number_events(table, columns, named.source_column)
    ledger = Ledger(len(rows), lambda event: table.locate(int(rows[event])))
    ledger.drop(event_of[table.stray], DropReason.STRAY_CELLS)
    winners = _settle(table, results, event_of, len(rows))
    ledger.drop(np.isnan(winners), DropReason.VOID)
    own_rows = _find_sources(table, named)
    check_limit("max_values", len(own_rows) * len(rows) * outcomes, "sources × outcomes", "files")
    forecasters, repeats = [], 0
    for (name, own), odds in zip(own_rows.items(), named.find_odds([*own_rows]), strict=True):
        # Of a source's rows for one event, the last counts.
        events, last = np.unique(event_of[own[::-1]], return_index=True)
        cells = (own[::-1][last, None] * outcomes + np.arange(outcomes)).ravel()
        lengths = np.bincount(events, minlength=len(rows)) * outcomes
        gives_odds = odds and not columns.probability_column
        forecasters.append(
            Forecaster(name, _take(prices, cells), lengths, gives_odds, blanks=Blanks.MISSING)
        )
        repeats += len(own) - len(events)
    if repeats:
        ledger.remarks.append(
            f"Left out: {repeats:,} rows that a later row of the same source and event replaces."
        )
    evidence = Evidence(forecasters, winners, ledger, results.ordered, results.labels)
    return Reading(evidence, table, rows, used, results.column)


def _number_events(table: Table, columns: Columns, source_column: str) -> tuple[Ints, Ints]:
    """The first row of each event, and the event of each row. An event may span files."""
    keys = {name: read_keys(table, name) for name in (source_column, *columns.event_column)}
    for name, cells in keys.items():
        problem = "but a row needs its source and its event. Fill in every row."
        table.refuse(cells.is_null().to_numpy(), name, "missing_key", problem)
    firsts = first_alike(*(keys[name] for name in columns.event_column))
    return np.unique(firsts, return_inverse=True)


def _settle(table: Table, results: Results, event_of: Ints, events: int) -> Floats:
    """Each event's result, on which those of its rows that have one must agree."""
    settled, winners = ~(np.isnan(results.winners) | table.stray), np.full(events, np.nan)
    winners[event_of[settled]] = results.winners[settled]
    problem = "but a later row of that event has another result. Check event_column."
    wrong = settled & (results.winners != winners[event_of])
    table.refuse(wrong, results.column, "conflicting_results", problem)
    return winners


def _find_sources(table: Table, named: SourceColumns) -> dict[str, Ints]:
    """The rows of each source that was asked for, or else of all."""
    labels, codes = distinct(read_labels(table, named.source_column))
    present = [code for code in np.unique(codes[~table.stray]).tolist() if labels[code]]
    code_of = {name_key(labels[code]): code for code in present}
    names = named.sources or [labels[code] for code in present]
    check_names(names, "sources")
    for name in names or [""]:
        if name_key(name) not in code_of:
            known = list_names([labels[code] for code in present]) or "no names"
            problem = f"which is not in source_column. That has {known}."
            raise InvalidRequestError("unknown_source", problem, "sources", value=name)
    return {name: np.flatnonzero(codes == code_of[name_key(name)]) for name in names}


def _take(prices: Prices, cells: Ints) -> Prices:
    codes = np.full(len(prices.numbers), -1)
    codes[prices.cells] = prices.codes
    spelt = np.flatnonzero(codes[cells] >= 0)
    return Prices(prices.numbers[cells], spelt, codes[cells[spelt]], prices.spellings)
