"""Tables in which each source has its own rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, count_by_row
from services.dropping import DropReason, Ledger
from services.errors import InvalidRequestError
from services.job import check_limit
from services.names import name_key
from services.odds import Blanks
from services.records.cells import take_or_blank
from services.sources.columns import SourceColumns
from services.sources.files.reading import Reading, read_row_prices, read_row_results
from services.sources.forecaster import Forecaster, check_names
from services.sources.sample import Evidence
from services.tables.cells.labels import MISSING, is_among, read_codes, read_keys, read_labels
from services.tables.cells.numbers import is_priced, read_prices
from services.tables.layouts.markets import (
    MarketRows,
    check_sizes,
    first_alike,
    refuse_totals,
    row_by_row,
)
from services.tables.layouts.outcomes import read_yes_or_no
from services.tables.layouts.published import recognise
from services.tables.options import Columns
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.text import as_key, as_label, distinct, list_names
from services.tables.uploads import Files


class _Source(NamedTuple):
    name: str
    gives_odds: bool
    # Its row for each event or selection, or -1.
    rows: Ints


def read_stacked_events(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    """A row for each source and event."""
    kind = "with a row for each source and event"
    columns.refuse("market market_column rows_per_market", f"in a table {kind}")
    columns.need("event_column", kind)
    columns.need("odds_columns probability_column", kind)
    used = columns.odds_columns or [columns.probability_column]
    if columns.odds_columns and len(set(map(as_key, used))) < max(len(used), 2):
        problem = "must name two or more different columns. Repeat the field for each."
        raise InvalidRequestError("too_few_columns", problem, "odds_columns")
    table, outcomes = (
        _open(files, [named.source_column, *columns.event_column], used),
        max(len(used), 2),
    )
    check_sizes(row_by_row(table, outcomes))
    prices = read_row_prices(table, used)
    results = read_row_results(table, used, prices, recognise(table, used), columns)
    rows, event_of = _number(table, columns.event_column)
    ledger = _open_ledger(table, rows, event_of)
    winners = _agree(table, results.winners, results.column, event_of)
    ledger.drop(np.isnan(winners), DropReason.VOID)
    forecasters = []
    for source in _split_sources(table, columns, named, event_of, outcomes, ledger):
        priced = source.rows >= 0
        cells = (source.rows[priced, None] * outcomes + np.arange(outcomes)).ravel()
        lengths = np.where(priced, outcomes, 0)
        forecasters.append(
            Forecaster(
                source.name, prices.take(cells), lengths, source.gives_odds, blanks=Blanks.MISSING
            )
        )
    evidence = Evidence(forecasters, winners, ledger, results.ordered, results.labels)
    return Reading(evidence, table, rows, used, results.column)


def read_stacked_selections(files: Files, columns: Columns, named: SourceColumns) -> Reading:
    """A row for each source and selection. An event and a market name a market together."""
    kind = "with a row for each source and selection"
    unused = "market rows_per_market odds_columns result_column score_columns"
    columns.refuse(unused, f"in a table {kind}")
    if not named.outcome_column:
        problem = f"A table {kind} also needs outcome_column, to match the sources' rows."
        raise InvalidRequestError("required", problem, "outcome_column")
    if not columns.event_column:
        columns.need("market_column", kind)
    columns.need("odds_column probability_column", kind)
    columns.need("won_column", kind)
    keys = [*columns.event_column, *columns.market_column]
    used = [columns.odds_column or columns.probability_column]
    table = _open(files, [named.source_column, *keys, named.outcome_column], used)
    prices = read_prices(table, used)
    rows, market_of = _number(table, keys)
    selection_rows, selection_of = _number(table, [*keys, named.outcome_column])
    # The selections, market by market.
    order = np.argsort(market_of[selection_rows], kind="stable")
    markets = MarketRows(table, np.bincount(market_of[selection_rows]), selection_rows[order])
    check_sizes(markets)
    ledger = _open_ledger(table, rows, market_of)
    winners = _find_winners(markets, columns, is_priced(prices), selection_of, order, ledger)
    forecasters = []
    for name, gives_odds, quoted in _split_sources(table, columns, named, selection_of, 1, ledger):
        own_rows = quoted[order]
        own = take_or_blank(prices, own_rows)
        refuse_totals(replace(markets, rows=own_rows), used[0], own)
        forecasters.append(
            Forecaster(name, own, markets.lengths, gives_odds, blanks=Blanks.NON_RUNNERS)
        )
    evidence = Evidence(forecasters, winners, ledger, ordered=False)
    return Reading(evidence, table, rows, used, columns.won_column)


def _open(files: Files, keys: Sequence[str], price_columns: Sequence[str]) -> Table:
    table = Table(files, having([*keys, *price_columns]))
    table.require([*keys, *price_columns])
    for column in keys:
        problem = "but each row must say whose price it is, and for what. Fill in every row."
        table.refuse(read_codes(table, column).is_null().to_numpy(), column, "missing_key", problem)
    return table


def _number(table: Table, keys: Sequence[str]) -> tuple[Ints, Ints]:
    """Rows alike in these columns are an item, in any file. Its first row, and each row's item."""
    firsts = first_alike(*(read_keys(table, column) for column in keys))
    return np.unique(firsts, return_inverse=True)


def _open_ledger(table: Table, first_rows: Ints, market_of: Ints) -> Ledger:
    ledger = Ledger(len(first_rows), lambda market: table.locate(int(first_rows[market])))
    ledger.drop(market_of[table.stray], DropReason.STRAY_CELLS)
    return ledger


def _agree(table: Table, results: Floats, column: str, item_of: Ints) -> Floats:
    """Each item's result, on which those of its rows that have one must agree."""
    settled, agreed = ~(np.isnan(results) | table.stray), np.full(item_of.max() + 1, np.nan)
    agreed[item_of[settled]] = results[settled]
    problem = "but a later row for the same thing has another result. Check the event's columns."
    table.refuse(settled & (results != agreed[item_of]), column, "conflicting_results", problem)
    return agreed


def _find_winners(
    markets: MarketRows,
    columns: Columns,
    priced: Mask,
    selection_of: Ints,
    order: Ints,
    ledger: Ledger,
) -> Floats:
    """Each market's winner. As elsewhere, a priced selection that is marked void voids it."""
    table, column = markets.table, columns.won_column
    by_row = read_yes_or_no(table, column, columns, priced & ~table.stray)
    won = _agree(table, by_row, column, selection_of)[order]
    blank = is_among(table, column, MISSING.difference(map(as_label, columns.void_values)))
    marked = np.bincount(selection_of, np.isnan(by_row) & priced & ~blank)[order] > 0
    unsettled = count_by_row(~np.isnan(won), markets.lengths) == 0
    void = unsettled | (count_by_row(marked, markets.lengths) > 0)
    winners = np.where(void, np.nan, markets.find_single(won == 1))
    ledger.drop(void, DropReason.VOID)
    ledger.drop(np.isnan(winners), DropReason.NO_SINGLE_WINNER)
    return winners


def _split_sources(
    table: Table, columns: Columns, named: SourceColumns, item_of: Ints, width: int, ledger: Ledger
) -> list[_Source]:
    """Of a source's rows for one item, the last counts. A row has `width` prices."""
    own_rows, items = _find_sources(table, named), int(item_of.max()) + 1
    check_limit("max_values", len(own_rows) * items * width, "sources × outcomes", "files")
    sources, repeats = [], 0
    for (name, own), odds in zip(own_rows.items(), named.find_odds([*own_rows]), strict=True):
        last = np.full(items, -1)
        np.maximum.at(last, item_of[own], own)
        sources.append(_Source(name, odds and not columns.probability_column, last))
        repeats += len(own) - int((last >= 0).sum())
    if repeats:
        ledger.remarks.append(
            f"Rows left out because the same source has a later price: {repeats:,}."
        )
    return sources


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
