"""Koning and Zijm's covariates, derived from a football file's dates, teams and results."""

from collections import Counter
from datetime import date
from functools import cached_property

import numpy as np

from services.arrays import Floats, Ints
from services.errors import InvalidFileError, quote
from services.tables.column import Column, combine, join
from services.tables.layouts import FOOTBALL, MarketTable

RESULTS = {"H": 0.0, "D": 1.0, "A": 2.0}
# The points of the home and the away team, by result.
_POINTS = np.array([[3, 0], [1, 1], [0, 3]])
_FORM_MATCHES = 3
_FRIDAY = 4


class Fixtures:
    """`last_rows` gives, for each row, the last row of the same match: the one that counts."""

    def __init__(self, table: MarketTable, last_rows: Ints) -> None:
        self._table, self._data, self._last_rows = table, table.data, last_rows

    @cached_property
    def _results(self) -> Floats:
        return self._data.decode(FOOTBALL.result_column, RESULTS, "")

    @cached_property
    def _days(self) -> Ints:
        """Each row's date as an ordinal, in which day 1 is a Monday."""
        for table, found in zip(self._data.tables, self._table.dates, strict=True):
            if found.doubt:
                raise InvalidFileError(
                    "unreadable", f"The dates in {quote(table.name)} {found.doubt}.", "files"
                )
        dates = join([found.days for found in self._table.dates])
        days = dates.map(lambda day: day.toordinal() if isinstance(day, date) else 0).array(int)
        for row in np.flatnonzero((days == 0) & ~np.isnan(self._results))[:1].tolist():
            raise self._data.fault(row, "Date", "which is not a date.")
        return days

    def weekend(self) -> Floats:
        return np.where(self._days > 0, (self._days - 1) % 7 >= _FRIDAY, np.nan)

    def form(self) -> Floats:
        """The home team's mean points over its last three matches of that league and season."""
        data, rows = self._data, np.arange(self._data.size)
        played = rows[(self._last_rows == rows) & ~np.isnan(self._results)]
        played = played[np.argsort(self._days[played], kind="stable")]
        leagues = (data.keys(column, optional=True).codes for column in ("Country", "Div"))
        sides = [data.keys(side) for side in FOOTBALL.sides]
        for side, names in zip(FOOTBALL.sides, sides, strict=True):
            for row in played[~names.where(bool)[played]][:1].tolist():
                raise data.fault(row, side, "and form needs both teams of every match.")
        teams = join(sides).merged().codes
        campaigns = combine(np.tile(combine(self.season.codes, *leagues), 2), teams)
        # Two entries for each match, home and then away, sorted by campaign and within it by date.
        campaigns = campaigns.reshape(2, -1).T[played].ravel()
        order = np.argsort(campaigns, kind="stable")
        points = _POINTS[self._results[played].astype(int)].ravel()[order]
        before, campaigns, k = points.cumsum() - points, campaigns[order], _FORM_MATCHES
        recent = np.full(len(order), np.nan)
        same = campaigns[k:] == campaigns[:-k]
        recent[order[k:]] = np.where(same, (before[k:] - before[:-k]) / k, np.nan)
        form = np.full(data.size, np.nan)
        form[played] = recent[::2]
        return form

    @cached_property
    def season(self) -> Column[str]:
        """The Season column, or else one season for each file, named after it."""
        data = self._data
        uses = Counter(table.name for table in data.tables)
        names = [
            table.name if uses[table.name] == 1 else f"{number + 1:03} {table.name}"
            for number, table in enumerate(data.tables)
        ]
        # Files that share a match are parts of one season.
        pairs = np.bincount(data.table_of * len(names) + data.table_of[self._last_rows])
        for first, last in (divmod(pair, len(names)) for pair in pairs.nonzero()[0].tolist()):
            names = [names[first] if name == names[last] else name for name in names]
        stated = data.keys("Season", optional=True)
        codes = np.where(stated.where(bool), stated.codes + len(names), data.table_of)
        return Column([*names, *stated.values], codes).merged()
