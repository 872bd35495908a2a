"""Counting an event twice invents bias, so each counts once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.dropping import DropReason, Ledger
from services.errors import quote
from services.tables.cells.dates import Dates
from services.tables.cells.labels import read_codes
from services.tables.layouts.copies import digest, refuse_copies
from services.tables.layouts.headings import Found, find_events, name_events
from services.tables.layouts.markets import MarketRows, first_alike
from services.tables.reading.sheet import unreadable

_MOST_STRAY = 0.2


@dataclass(frozen=True)
class Events:
    # Has the markets with stray cells, and the repeats, dropped.
    ledger: Ledger
    # For each market, the one that counts for its event.
    counted: Ints
    # The table's Date column, if it had to be read.
    dates: Dates | None = None


def count_events(
    markets: MarketRows, event_columns: Sequence[str], winners: Floats, *values: Floats
) -> Events:
    """Open the ledger. Of the markets of one event, the last that has a result counts.

    `winners` has the index of each market's winner, or NaN. `values` are arrays with a number for
    each selection, such as its price, which are equal in two copies of a market.
    """
    table, rows = markets.table, markets.first_rows
    locate = table.locate
    ledger = Ledger(len(rows), lambda market: locate(int(rows[market])))
    _drop_stray(markets, ledger)
    contents = None
    if len(table.sheets) > 1:
        winning = np.repeat(markets.starts + winners, markets.lengths)
        numbers = [*values, np.where(np.isnan(winning), np.nan, winning == np.arange(len(winning)))]
        contents = digest(markets, [pl.Series(v, nan_to_null=True).round(9) for v in numbers])
        refuse_copies(table, rows, contents.to_numpy())
    if event_columns:
        names = [read_codes(table, name).gather(rows) for name in event_columns]
        events, dates, mirrored = Found(name_events(names))
    else:
        events, dates, mirrored = find_events(markets, winners, ledger)
        if markets.keys and contents is not None:
            keys = [read_codes(table, name).gather(rows) for name in markets.keys]
            events = events[first_alike(contents, *keys)]
    own = np.arange(len(rows))
    events = np.where(ledger.kept, events, len(rows) + own)
    last = np.zeros(2 * len(rows), np.intp)
    np.maximum.at(last, events, own + len(rows) * (2 * ~mirrored + ~np.isnan(winners)))
    counted = last[events] % len(rows)
    ledger.drop(counted != own, DropReason.DUPLICATE)
    return Events(ledger, counted, dates)


def find_stray(markets: MarketRows) -> Mask:
    """The markets that have a row with stray cells, or that such a row may have been part of."""
    stray = markets.table.stray
    if markets.keys and stray.any():
        # If the key was shifted too, the row is a market by itself, and missing from a neighbour.
        lost = np.zeros(len(stray) + 1, bool)
        lost[markets.first_rows[~markets.any(~stray)]] = True
        stray = stray | lost[1:] | np.roll(lost, 1)[:-1]
    return markets.any(stray)


def _drop_stray(markets: MarketRows, ledger: Ledger) -> None:
    table = markets.table
    if table.stray.sum() > max(_MOST_STRAY * table.size, 10):
        row = int(table.stray.argmax())
        sheet = table.sheets[table.sheet_of[row]]
        problem = (
            f"has more cells than its header on line {table.locate(row).line}, and "
            f"{table.stray.sum():,} rows are like that, so columns may be shifted. Quote any value "
            f"that holds {quote(sheet.separator)}, or give the extra columns names."
        )
        raise unreadable(sheet.name, "stray_cells", problem)
    ledger.drop(find_stray(markets), DropReason.STRAY_CELLS)
