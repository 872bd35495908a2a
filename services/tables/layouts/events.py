"""Counting an event twice invents bias, so each counts once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.dropping import DropReason, Ledger
from services.errors import quote
from services.tables.cells.dates import Dates, read_dates, read_minutes
from services.tables.cells.labels import read_codes
from services.tables.layouts.copies import compared_columns, digest, plain, refuse_copies
from services.tables.layouts.markets import MarketRows, first_alike
from services.tables.reading.sheet import unreadable
from services.tables.reading.table import Table
from services.tables.text import as_key, as_text, number_alike

# Headings, with only their letters and digits.
_EVENT = "(?:match|game|event|fixture|market|race|bout|fight|question|bet)"
_DATE = f"{_EVENT}?date(?:time)?(?:utc)?|gameday|(?:commence|start)(?:time|date)|timestamp"
_TIME = f"(?:{_EVENT}|start)?time(?:local|utc)?|kickoff.*|ko"
_ROUND = r"round|leg|map|game(?:no|num|number)?"
_ID = f"{_EVENT}?id"
_NAME = f"(?:{_EVENT}|team|player|runner|horse|selection|fighter)(?:name)?|name|title"
_SIDE = "(?:team|player|fighter|side)"
_SIDES = [
    (
        f"(?:home|h){_SIDE}(?:name)?|home|ht",
        f"(?:away|a|visitor|visiting|road){_SIDE}(?:name)?|away|at|visitor",
    ),
    (f"{_SIDE}[1a](?:name)?|(?:r|red){_SIDE}", f"{_SIDE}[2b](?:name)?|(?:b|blue){_SIDE}"),
    ("winner(?:name)?", "loser(?:name)?"),
    (f"{_SIDE}(?:name)?", f"(?:opponent|opp){_SIDE}?(?:name)?"),
]
# With fewer differing results to expect than this, their absence shows nothing.
_FEWEST_BY_CHANCE = 8
_MOST_STRAY = 0.2


@dataclass(frozen=True)
class Events:
    # Has the markets with stray cells, and the repeats, dropped.
    ledger: Ledger
    # For each market, the one that counts for its event.
    counted: Ints
    # The table's Date column, if it had to be read.
    dates: Dates | None = None


class _Found(NamedTuple):
    # For each market, the first of its event.
    events: Ints
    dates: Dates | None = None
    # The markets whose sides are not in the order of their names.
    turned: Mask | np.bool_ = np.False_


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
        events, dates, turned = _Found(_name_events(names))
    else:
        events, dates, turned = _find_events(markets, winners, ledger)
        if markets.keys and contents is not None:
            keys = [read_codes(table, name).gather(rows) for name in markets.keys]
            events = events[first_alike(contents, *keys)]
    own = np.arange(len(rows))
    events = np.where(ledger.kept, events, len(rows) + own)
    last = np.zeros(2 * len(rows), np.intp)
    # A game listed from both sides may have its loser last, so the names choose between those.
    np.maximum.at(last, events, own + len(rows) * (2 * ~np.isnan(winners) + ~turned))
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


def _find_events(markets: MarketRows, winners: Floats, ledger: Ledger) -> _Found:
    """As far as the usual headings tell."""
    table, rows = markets.table, markets.first_rows
    date, ids = table.find(_DATE)[:1], table.find(_ID)[:1]
    pairs = (table.find(one)[:1] + table.find(other)[:1] for one, other in _SIDES)
    sides = next((p for p in pairs if date and len(p) == 2 and _are_names(table, p)), [])
    names = sides or ids or (date and table.find(_NAME)[:1])
    if not names and not markets.keys:
        ledger.remarks.append(
            "Each row was taken as a separate event, since the table has no date and sides, "
            "and no event_column was given."
        )
    if not names or (markets.keys and not (sides or ids)):
        return _Found(np.arange(len(rows)))
    dates = read_dates(table, date[0]) if date else None
    days = [_name_days(table, date[0], dates).gather(rows)] if dates else []
    if sides:
        known, turned = _order_sides(table, sides, rows)
        # A forecast has one value and two outcomes.
        winners = np.where(turned, np.maximum(markets.lengths - 1, 1) - winners, winners)
    else:
        known, turned = [read_codes(table, names[0]).gather(rows)], np.zeros(len(rows), bool)
    alike = _name_events([*known, *days])
    dates = dates if date == ["date"] else None
    # An ID or a name may be one event on several days, or else be used again for another.
    for events in [alike] if sides else [_name_events(known), alike]:
        if _share_their_results(events, np.where(ledger.kept, winners, np.nan)):
            return _Found(_part_by_result(events, winners), dates, turned)
    # Markets that differ in their keys cannot be whole rows that repeat.
    if markets.keys and not sides:
        return _Found(np.arange(len(rows)), dates)
    return _Found(_tell_apart(markets, alike, winners, ledger.kept, bool(sides)), dates, turned)


def _order_sides(table: Table, columns: list[str], rows: Ints) -> tuple[list[pl.Series], Mask]:
    """The two sides in order of their names, and the rows that have them the other way round."""
    both = pl.concat([as_text(table.cells(column).gather(rows)) for column in columns])
    one, other = number_alike(both).to_numpy().reshape(2, -1).astype(float)
    ordered = np.minimum(one, other), np.maximum(one, other)
    return [pl.Series(side, nan_to_null=True) for side in ordered], one > other


def _share_their_results(events: Ints, winners: Floats) -> bool:
    """Whether markets of one name end alike too often to be different events."""
    settled = ~np.isnan(winners) & ~np.isnan(winners[events])
    repeats = settled & (events != np.arange(len(events)))
    if not repeats.any():
        return False
    shares = np.unique_counts(winners[settled]).counts / settled.sum()
    by_chance = repeats.sum() * (1 - shares @ shares)
    differing = (winners != winners[events])[repeats].sum()
    return bool(by_chance >= _FEWEST_BY_CHANCE and differing <= by_chance / 5)


def _part_by_result(events: Ints, winners: Floats) -> Ints:
    """A market with no result goes with one that has."""
    known = np.full(len(events), np.nan)
    np.fmax.at(known, events, winners)
    results = np.where(np.isnan(winners), known[events], winners)
    return first_alike(pl.Series(events), pl.Series(results, nan_to_null=True))


def _tell_apart(
    markets: MarketRows, events: Ints, winners: Floats, kept: Mask, has_sides: bool
) -> Ints:
    table, rows = markets.table, markets.first_rows
    repeated = np.bincount(events)[events] > 1
    if not repeated.any():
        return events
    clocks = [*table.find(_DATE)[:1], *table.find(_TIME)]
    times = [read_minutes(table.cells(name).gather(rows)) for name in clocks]
    rounds = [plain(table.cells(name).gather(rows)) for name in table.find(_ROUND)]
    told_apart = [pl.Series(winners, nan_to_null=True), *times, *rounds]
    if has_sides and not any(_differ(events, cells, kept) for cells in told_apart):
        return events
    # There are double-headers, or too little is known: only whole rows that repeat count once.
    compared = np.where(repeated, rows, 0) if markets.rows is None else markets.rows
    columns = compared_columns(table, clocks)
    whole = digest(markets, [plain(table.cells(key).gather(compared)) for key in columns])
    return first_alike(pl.Series(events), whole, *times)


def _are_names(table: Table, columns: list[str]) -> bool:
    """Columns called Home and Away may hold goals or prices. Teams may have numbers for names."""
    name = r"\p{L}|^[0-9]+$" if re.search(_SIDE, as_key(table.title(columns[0]))) else r"\p{L}"
    samples = (as_text(table.cells(column).drop_nulls().head(100)) for column in columns)
    return all(cells.str.contains(name).sum() > 0.8 * len(cells) for cells in samples)


def _name_days(table: Table, column: str, dates: Dates) -> pl.Series:
    """A cell that is no date is known by its text, as a number that is no day."""
    days = pl.Series(dates.days, nan_to_null=True)
    return days.fill_null(number_alike(table.cells(column)) + 0.5) if days.has_nulls() else days


def _name_events(names: list[pl.Series]) -> Ints:
    """A market with a blank among these is an event by itself."""
    blank = np.any([name.is_null().to_numpy() for name in names], axis=0)
    return np.where(blank, np.arange(len(blank)), first_alike(*names))


def _differ(events: Ints, cells: pl.Series, kept: Mask) -> bool:
    """Whether any event has two different values. A blank differs from nothing."""
    pairs = pl.DataFrame({"event": events, "value": cells}).filter(kept).drop_nulls().unique()
    return pairs["event"].n_unique() < len(pairs)
