"""Columns derived from a football file's dates, teams and results, as in Koning and Zijm."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product
from unicodedata import normalize

import numpy as np
import polars as pl

from services.arrays import Floats, Ints
from services.errors import quote
from services.tables.cells.dates import Dates, as_dates, check_dates, read_dates
from services.tables.cells.labels import decode, read_keys, read_labels
from services.tables.layouts.events import Events
from services.tables.layouts.markets import first_alike
from services.tables.layouts.outcomes import read_scores
from services.tables.options import Columns
from services.tables.reading.table import Table
from services.tables.text import as_key, as_text, number_alike

_SIDES = ("HomeTeam", "AwayTeam")
# The points of the home and the away team, by result.
_POINTS = np.array([[3, 0], [1, 1], [0, 3]])
_SIDE_THAT_WON = {
    label: float(index)
    for labels in (("H", "D", "A"), ("1", "X", "2"), ("Home", "Draw", "Away"))
    for index, label in enumerate(labels)
}
_HOME = re.compile(r"home|^h|hg$")
_FORM_MATCHES = 3
_SMALLEST_LEAGUE, _LARGEST_LEAGUE = 6, 40
_ALIKE = 0.75
_NOT_LETTERS = re.compile(r"[\s.'’\u0300-\u036f-]")


class Fixtures:
    """Each derived column has an entry for each row."""

    def __init__(self, table: Table, events: Events, columns: Columns) -> None:
        self._table, self._events, self._columns = table, events, columns

    @cached_property
    def _results(self) -> Floats:
        """0, 1 and 2 for home, draw and away, whichever market is being tested."""
        table, columns = self._table, self._columns
        home_first = any(_HOME.search(as_key(name)) for name in columns.score_columns[:1])
        if home_first and not table.has("FTR"):
            return read_scores(table, columns, 3)
        column = "FTR" if table.has("FTR") else columns.result_column or "FTR"
        meanings = _SIDE_THAT_WON | dict.fromkeys(columns.void_values, np.nan)
        return decode(table, column, meanings, "form must know which side won.")

    @cached_property
    def _dates(self) -> Dates:
        return self._events.dates or read_dates(self._table, "Date")

    @cached_property
    def days(self) -> Floats:
        """Since 1 January 1970, a Thursday."""
        return check_dates(self._table, "Date", self._dates, self._events.ledger.kept)

    def weekend(self) -> Floats:
        """1 from Friday to Sunday."""
        return np.where(np.isnan(self.days), np.nan, (self.days + 3) % 7 >= 4)

    def year(self) -> pl.Series:
        return as_dates(self.days).dt.year().cast(pl.String)

    def league(self) -> pl.Series:
        """With its country, if there are several: more than one has a Super League."""
        leagues = read_labels(self._table, "League" if self._table.has("League") else "Div")
        countries = read_labels(self._table, "Country", optional=True)
        return (
            (countries + " " + leagues).fill_null(leagues) if countries.n_unique() > 1 else leagues
        )

    def form(self) -> Floats:
        """The home team's mean points over its last three matches of that league and season."""
        table = self._table
        played = (self._events.counted == np.arange(table.size)) & ~np.isnan(self._results)
        played &= ~table.stray
        both = pl.concat([as_text(table.cells(side)) for side in _SIDES])
        sides = number_alike(both, _as_name)
        for side, blank in zip(_SIDES, sides.is_null().to_numpy().reshape(2, -1), strict=True):
            problem = "and form needs both teams of every match."
            table.refuse(blank & played, side, "missing_team", problem)
        leagues = (
            number_alike(table.cells(c, optional=True), _as_name) for c in ("Country", "Div")
        )
        rows, days = np.flatnonzero(played), check_dates(table, "Date", self._dates, played)
        rows = rows[np.argsort(days[rows], kind="stable")]
        # Two entries for each match in date order: the home team's, and then the away team's.
        campaigns = np.repeat(first_alike(self.season(), *leagues)[rows], 2)
        names = sides.gather(np.column_stack([rows, rows + table.size]).ravel())
        teams = first_alike(pl.Series(campaigns), names)
        self._refuse_misspelt(rows, campaigns, teams)
        order, k = np.argsort(teams, kind="stable"), _FORM_MATCHES
        points = _POINTS[self._results[rows].astype(int)].ravel()[order]
        before, same = points.cumsum() - points, teams[order[k:]] == teams[order[:-k]]
        recent, form = np.full(len(order), np.nan), np.full(table.size, np.nan)
        recent[order[k:]] = np.where(same, (before[k:] - before[:-k]) / k, np.nan)
        form[rows] = recent[::2]
        return form

    def _refuse_misspelt(self, rows: Ints, campaigns: Ints, teams: Ints) -> None:
        """In a league, two names that never play on one day, and have one team's matches in all."""
        firsts = np.flatnonzero(teams == np.arange(len(teams)))
        firsts = firsts[np.argsort(campaigns[firsts], kind="stable")]
        counts, days = np.bincount(teams), np.repeat(self.days[rows], 2)
        cells = [self._table.cells(side) for side in _SIDES]
        for league in np.split(firsts, np.flatnonzero(np.diff(campaigns[firsts])) + 1):
            if not _SMALLEST_LEAGUE <= len(league) <= _LARGEST_LEAGUE:
                continue
            matches = counts[league]
            # Not the most, since a few teams have play-offs.
            usual = np.sort(matches)[len(league) * 3 // 4]
            few = league[2 * matches <= usual]
            if usual <= _FORM_MATCHES or 3 * len(few) > len(league):
                continue
            for rare, other in product(few.tolist(), league[matches < usual].tolist()):
                together = counts[rare] + counts[other]
                if rare == other or together > usual:
                    continue
                complete = together == usual and (matches != usual).sum() == 2
                names = [str(cells[t % 2][int(rows[t // 2])]) for t in (rare, other)]
                alike = (
                    SequenceMatcher(None, _as_name(names[0]), _as_name(names[1])).ratio() >= _ALIKE
                )
                if (complete or alike) and not np.isin(
                    *(days[teams == t] for t in (rare, other))
                ).any():
                    problem = (
                        f"which seems to be {quote(names[1])}. form needs one name for a team."
                    )
                    wrong = np.arange(self._table.size) == rows[rare // 2]
                    self._table.refuse(wrong, _SIDES[rare % 2], "misspelt_team", problem)

    def season(self) -> pl.Series:
        """The Season column, or else one season for each sheet, named after it."""
        table = self._table
        uses = Counter(sheet.name for sheet in table.sheets)
        names = [
            sheet.name if uses[sheet.name] == 1 else f"{number + 1:03} {sheet.name}"
            for number, sheet in enumerate(table.sheets)
        ]
        # Sheets that share a match are parts of one season.
        pairs = np.bincount(table.sheet_of * len(names) + table.sheet_of[self._events.counted])
        for pair in np.flatnonzero(pairs).tolist():
            first, last = sorted(divmod(pair, len(names)))
            names = [names[first] if name == names[last] else name for name in names]
        stated = read_keys(table, "Season", optional=True)
        return stated.fill_null(pl.Series(names).gather(table.sheet_of))


def _as_name(name: str) -> str:
    """Ham-Kam is HamKam, and Málaga is Malaga."""
    return _NOT_LETTERS.sub("", normalize("NFD", as_key(name)))
