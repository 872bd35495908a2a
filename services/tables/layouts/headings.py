"""Which markets are one event, as far as the usual headings tell.

Results may decide how a whole table is read, but never which of its rows count: to keep only the
rows that ended differently would invent a bias of its own.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.dropping import Ledger
from services.errors import InvalidFileError, quote
from services.tables.cells.dates import Dates, read_dates, read_minutes
from services.tables.cells.labels import read_codes
from services.tables.layouts.copies import compared_columns, digest, plain
from services.tables.layouts.markets import MarketRows, first_alike
from services.tables.reading.table import Table
from services.tables.text import as_key, as_text, list_names, number_alike

# Headings, with only their letters and digits.
_EVENT = "(?:match|game|event|fixture|market|race|bout|fight|question|bet)"
_DATE = f"{_EVENT}?date(?:time)?(?:utc)?|gameday|(?:commence|start)(?:time|date)|timestamp"
_TIME = f"(?:{_EVENT}|start)?time(?:local|utc)?|kickoff.*|ko"
# What tells apart two markets of the same sides on one day.
_ROUND = "round|leg|map|game(?:no|num|number)?|market(?:type|name)?|(?:bet)?type"
_ID = f"{_EVENT}?id"
_NAME = f"(?:{_EVENT}|team|player|runner|horse|selection|fighter)(?:name)?|name|title"
_SIDE = "(?:team|player|fighter|side)"
# A table may list a game twice, with these the other way round.
_EITHER_WAY = [
    (f"{_SIDE}[1a](?:name)?|(?:r|red){_SIDE}", f"{_SIDE}[2b](?:name)?|(?:b|blue){_SIDE}"),
    (f"{_SIDE}(?:name)?", f"(?:opponent|opp){_SIDE}?(?:name)?"),
]
_SIDES = [
    (
        f"(?:home|h){_SIDE}(?:name)?|home|ht",
        f"(?:away|a|visitor|visiting|road){_SIDE}(?:name)?|away|at|visitor",
    ),
    *_EITHER_WAY,
    ("winner(?:name)?", "loser(?:name)?"),
]
# With fewer differing results to expect than this, their absence shows nothing.
_FEWEST_BY_CHANCE = 8


class Found(NamedTuple):
    # For each market, one that stands for its event.
    events: Ints
    dates: Dates | None = None
    # The markets that list a game again, from its other side.
    mirrored: Mask | np.bool_ = np.False_


def find_events(markets: MarketRows, winners: Floats, ledger: Ledger) -> Found:
    table, rows = markets.table, markets.first_rows
    date, ids = table.find(_DATE)[:1], table.find(_ID)[:1]
    sides, either_way = _find_sides(table) if date else ([], False)
    names = sides or ids or (date and table.find(_NAME)[:1])
    if not names and not markets.keys:
        ledger.remarks.append(
            "Each row was taken as a separate event, since the table has no date and sides, "
            "and no event_column was given."
        )
    events: Ints = np.arange(len(rows))
    if not names or (markets.keys and not (sides or ids)):
        return Found(events)
    dates = read_dates(table, date[0]) if date else None
    days = [_name_days(table, date[0], dates).gather(rows)] if dates else []
    dates = dates if date == ["date"] else None
    known = [read_codes(table, name).gather(rows) for name in names]
    alike = name_events([*known, *days])
    # Markets that differ in their keys cannot be whole rows that repeat.
    if sides or not markets.keys:
        events = _tell_apart(markets, alike, winners, ledger.kept, bool(sides))
    counted = np.where(ledger.kept & (events == np.arange(len(rows))), winners, np.nan)
    _refuse_repeats(markets, [*names, *date], alike, counted)
    if date and not sides:
        _refuse_repeats(markets, names, name_events(known), counted)
    if either_way and markets.rows is None:
        return _join_mirrored(table, sides, days, events)._replace(dates=dates)
    return Found(events, dates)


def _find_sides(table: Table) -> tuple[list[str], bool]:
    """The columns that name the two sides, and whether a game may be listed from either."""
    for one, other in _SIDES:
        columns = table.find(one)[:1] + table.find(other)[:1]
        if len(columns) == 2 and _are_names(table, columns):
            return columns, (one, other) in _EITHER_WAY
    return [], False


def _refuse_repeats(markets: MarketRows, columns: list[str], alike: Ints, winners: Floats) -> None:
    """Markets of one name that end alike too often to be different events."""
    settled = ~np.isnan(winners) & ~np.isnan(winners[alike])
    repeats = np.flatnonzero(settled & (alike != np.arange(len(alike))))
    if not len(repeats):
        return
    shares = np.unique_counts(winners[settled]).counts / settled.sum()
    by_chance = len(repeats) * (1 - shares @ shares)
    same = repeats[winners[repeats] == winners[alike[repeats]]]
    if by_chance >= _FEWEST_BY_CHANCE and len(repeats) - len(same) <= by_chance / 20:
        table, rows = markets.table, markets.first_rows
        later, earlier = (table.locate(int(rows[at])) for at in (same[0], alike[same[0]]))
        problem = (
            f"{quote(later.file)}, line {later.line} has the result and the "
            f"{list_names(list(map(table.title, columns)))} of {quote(earlier.file)}, line "
            f"{earlier.line}, and {len(same):,} of {len(repeats):,} such pairs end alike. They "
            "seem to be one event, as with a row for each bookmaker, market or day, and counting "
            "it twice invents bias. Keep the rows of one bookmaker, market or day; or set "
            "event_column to the columns that name an event."
        )
        raise InvalidFileError("repeated_events", problem, "files")


def _join_mirrored(table: Table, sides: list[str], days: list[pl.Series], events: Ints) -> Found:
    """If most games are listed from both sides, the side whose name comes first counts."""
    both = pl.concat([as_text(table.cells(column)) for column in sides])
    one, other = number_alike(both).to_numpy().reshape(2, -1).astype(float)
    ordered = (pl.Series(pick(one, other), nan_to_null=True) for pick in (np.minimum, np.maximum))
    games, turned = name_events([*ordered, *days]), one > other
    own = events == np.arange(len(events))
    paired = (np.bincount(games, own * np.where(turned, -1, 1)) == 0)[games]
    if 2 * paired.sum() <= len(events):
        return Found(events)
    partners = np.zeros_like(events)
    partners[games[~turned]] = events[~turned]
    return Found(np.where(paired & turned, partners[games], events), mirrored=paired & turned)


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


def name_events(names: list[pl.Series]) -> Ints:
    """A market with a blank among these is an event by itself."""
    blank = np.any([name.is_null().to_numpy() for name in names], axis=0)
    return np.where(blank, np.arange(len(blank)), first_alike(*names))


def _differ(events: Ints, cells: pl.Series, kept: Mask) -> bool:
    """Whether any event has two different values. A blank differs from nothing."""
    pairs = pl.DataFrame({"event": events, "value": cells}).filter(kept).drop_nulls().unique()
    return pairs["event"].n_unique() < len(pairs)
