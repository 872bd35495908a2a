"""The layouts of football-data.co.uk and tennis-data.co.uk, which need no options."""

import re
from collections.abc import Collection, Sequence, Set
from itertools import chain
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.errors import InvalidFileError, InvalidRequestError, quote
from services.tables.cells.labels import is_blank
from services.tables.cells.numbers import read_numbers
from services.tables.options import Columns, FootballMarket
from services.tables.reading.sheet import Sheet, unreadable
from services.tables.reading.table import Table, describe_header
from services.tables.results import LayoutName
from services.tables.text import as_key, list_names

_SIDES = [("hometeam", "awayteam"), ("home", "away"), ("home team", "away team"), ("ht", "at")]
# The extra leagues' names for the main leagues' columns.
_OTHER_NAMES = {"ftr": "res", "div": "league", "fthg": "hg", "ftag": "ag"}
_SUFFIXES = {
    FootballMarket.RESULT: ("H", "D", "A"),
    FootballMarket.TOTALS: (">2.5", "<2.5"),
    FootballMarket.ASIAN_HANDICAP: ("AHH", "AHA"),
}
_TENNIS_SUFFIXES = ("W", "L")
_PREFERRED = ("B365", "B365C", "PS", "PSC", "AVG", "AVGC")
# Pinnacle has two prefixes.
_SAME_PREFIX = {"P": "PS", "PC": "PSC"}
# A last C marks closing prices, except in these and in a name that comes again with another C.
_NAMES_IN_C = {"VC", "BETCLIC"}
_FULL_ENOUGH = 0.99


class Bookmaker(NamedTuple):
    """One set of prices for one market."""

    # In capitals, with the C of closing prices: "B365", "PSC".
    prefix: str
    columns: list[str]
    closing: bool

    @property
    def name(self) -> str:
        """The same for a bookmaker's early and closing prices."""
        return self.prefix[:-1] if self.closing else self.prefix

    @property
    def best(self) -> bool:
        return self.name in ("MAX", "BBMX")

    @property
    def pooled(self) -> bool:
        """A maximum or an average over bookmakers, at which nobody takes bets."""
        return self.best or self.name in ("AVG", "BBAV")


def is_published_header(keys: Set[str]) -> bool:
    """Cells of data may say "Winner" and "Loser" too, so a header needs dates or odds as well."""
    sides = any(keys >= set(pair) for pair in (*_SIDES, ("winner", "loser")))
    suffixes = (*_SUFFIXES.values(), _TENNIS_SUFFIXES)
    return sides and ("date" in keys or any(_prefixes(keys, ends) for ends in suffixes))


def recognise(table: Table, odds_columns: Sequence[str] = ()) -> LayoutName | None:
    """Name the layout. From then on, a football table answers to the main leagues' headings."""
    layouts = {_recognise(sheet, set(map(as_key, odds_columns))) for sheet in table.sheets}
    if len(layouts) > 1:
        problem = "The files have different layouts. Upload each kind alone."
        raise InvalidFileError("mixed_layouts", problem, "files")
    return layouts.pop()


def usual_columns(columns: Columns) -> list[str]:
    """Those that the calibration of a football file reads, if its first bookmaker is full."""
    if columns.odds_columns:
        return []
    prices = [(columns.bookmaker or _PREFERRED[0]) + end for end in _SUFFIXES[columns.market]]
    fixtures = [*chain(*_SIDES, *_OTHER_NAMES.items()), "date", "season", "country"]
    return [*prices, *fixtures, *columns.covariates, *columns.factors]


def list_bookmakers(
    table: Table, layout: LayoutName | None, market: FootballMarket = FootballMarket.RESULT
) -> list[Bookmaker]:
    """Those that any sheet has columns for, in the order of the columns."""
    if market is not FootballMarket.RESULT and layout is not LayoutName.FOOTBALL:
        raise InvalidRequestError("no_effect", "is only for football files.", "market")
    suffixes = _TENNIS_SUFFIXES if layout is LayoutName.TENNIS else _SUFFIXES[market]
    sheets = table.sheets if layout else []
    stems = {_as_prefix(p): p for s in sheets for p in _prefixes(s.positions, suffixes)}
    renamed = {p: new for p, new in _SAME_PREFIX.items() if new not in stems}
    closing = {p for p in stems if p.endswith("C") and f"{p}C" not in stems} - _NAMES_IN_C
    return [
        Bookmaker(renamed.get(p, p), [stems[p] + end for end in suffixes], p in closing)
        for p in stems
    ]


def count_priced(table: Table, bookmaker: Bookmaker) -> int:
    """The rows in which it prices every outcome."""
    blanks = [is_blank(table, column) for column in bookmaker.columns]
    return table.size - int(np.any(blanks, axis=0).sum())


def choose_bookmaker(table: Table, bookmakers: list[Bookmaker], prefix: str = "") -> Bookmaker:
    """The one with that prefix, or else the first preferred one that is nearly the fullest."""
    known = {bookmaker.prefix: bookmaker for bookmaker in bookmakers}
    if prefix:
        wanted = _as_prefix(prefix)
        if found := known.get(wanted) or known.get(_SAME_PREFIX.get(wanted, wanted)):
            return found
        problem = (
            f"has no columns for the bookmaker {quote(prefix)}. It has {list_names([*known])}."
        )
        raise InvalidFileError(
            "unknown_bookmaker", f"{quote(table.sheets[0].name)} {problem}", "bookmaker"
        )
    preferred = [known[prefix] for prefix in _PREFERRED if prefix in known]
    # No bookmaker prices more than every row, so the first choice often needs no comparison.
    if preferred and count_priced(table, preferred[0]) >= _FULL_ENOUGH * table.size:
        return preferred[0]
    counts = {bookmaker.prefix: count_priced(table, bookmaker) for bookmaker in bookmakers}
    full = [b for b in preferred if counts[b.prefix] >= _FULL_ENOUGH * max(counts.values())]
    others = [bookmaker for bookmaker in bookmakers if not bookmaker.best] or bookmakers
    return full[0] if full else max(others, key=lambda bookmaker: counts[bookmaker.prefix])


def unrecognised(table: Table, advice: str) -> InvalidFileError:
    problem = "has no odds columns as football and tennis files name them, such as B365H."
    detail = f"{problem} {describe_header(table.sheets[0])} {advice}"
    return unreadable(table.sheets[0].name, "unknown_layout", detail)


def read_goals(table: Table) -> tuple[Floats, Floats]:
    """The home and the away side's, at full time. NaN if the match has no score."""
    needed = np.ones(table.size, bool)
    return read_numbers(table, "FTHG", needed), read_numbers(table, "FTAG", needed)


def read_handicaps(table: Table, bookmaker: Bookmaker) -> Floats:
    """The line that goes with its Asian handicap prices, added to the home side's goals."""
    names = ["AHCh"] if bookmaker.closing else [bookmaker.columns[0][:-1], "AHh", "BbAHh"]
    lines, needed = np.full(table.size, np.nan), np.ones(table.size, bool)
    for name in names:
        lines = np.where(np.isnan(lines), read_numbers(table, name, needed, optional=True), lines)
    return lines


def tells_result(table: Table, layout: LayoutName | None, column: str) -> bool:
    """Whether the column was only known after the match."""
    key = as_key(column)
    if layout is LayoutName.FOOTBALL:
        counts = r"(?:ft|ht)(?:hg|ag|r)|res|result|[ha](?:g|xg|s|st|hw|c|f|fkc|o|y|r|bp)"
        return bool(re.fullmatch(rf"{counts}|(?:home|away) ?(?:score|goals)", key))
    if layout is not LayoutName.TENNIS:
        return False
    # A tennis file has the winner first, so any of its paired columns gives the result away.
    swap = str.maketrans("wl", "lw")
    twins = {key[:1].translate(swap) + key[1:], key[:-1] + key[-1:].translate(swap)} - {key}
    named = re.search(r"winner|loser|^[wl](?:rank|pts|sets|[1-5])$", key)
    return bool(named) or any(map(table.has, twins))


def _recognise(sheet: Sheet, odds_columns: Set[str]) -> LayoutName | None:
    positions = sheet.positions
    for home, away in _SIDES:
        if home in positions and away in positions and home not in odds_columns:
            for main, other in {"hometeam": home, "awayteam": away, **_OTHER_NAMES}.items():
                if other in positions:
                    positions.setdefault(main, positions[other])
            return LayoutName.FOOTBALL
    return LayoutName.TENNIS if "winner" in positions and "loser" in positions else None


def _as_prefix(text: str) -> str:
    return as_key(text).replace(" ", "").upper()


def _prefixes(keys: Collection[str], suffixes: Sequence[str]) -> list[str]:
    first, *others = (suffix.lower() for suffix in suffixes)
    stems = [key.removesuffix(first) for key in keys if key.endswith(first)]
    for end in others:
        stems = [stem for stem in stems if stem + end in keys]
    return [stem.upper() for stem in stems]
