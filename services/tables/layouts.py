"""The layouts of football-data.co.uk and tennis-data.co.uk, which need no options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from services.arrays import Ints, Mask
from services.errors import InvalidFileError, InvalidRequestError, quote
from services.odds.prices import Price
from services.tables.bookmakers import choose_columns
from services.tables.column import Column, combine, join, named
from services.tables.dataset import Dataset, Files
from services.tables.dates import DateOrder, Dates, read_dates
from services.tables.headers import as_key, list_columns
from services.tables.table import Table


@dataclass(frozen=True)
class Layout:
    sides: tuple[str, str]
    # A bookmaker's odds columns are its prefix followed by these.
    suffixes: str
    result_column: str
    other_columns: tuple[str, ...]


FOOTBALL = Layout(("HomeTeam", "AwayTeam"), "HDA", "FTR", ("Date", "Season", "Country", "Div"))
TENNIS = Layout(("Winner", "Loser"), "WL", "Winner", ("Date", "Comment"))

# Other names of the main leagues' columns, as in the extra leagues' files.
_OTHER_SIDES = [
    ("Home", "Away"),
    ("Home Team", "Away Team"),
    ("Home_Team", "Away_Team"),
    ("HT", "AT"),
]
_OTHER_NAMES = {"ftr": "res", "div": "league"}
_TELLS_WINNER = re.compile(r"winner|loser|^[wl](?:rank|pts|sets|[1-5])$")
_OTHER_SIDE = str.maketrans("wl", "lw")


@dataclass(frozen=True)
class MarketTable:
    """A table with a row for each market."""

    data: Dataset
    layout: Layout | None
    odds_columns: list[str]
    # Row by row. A blank is a missing price.
    prices: list[Price]
    incomplete: Mask

    @cached_property
    def dates(self) -> list[Dates]:
        """For each file. One whose dates show no order follows the others, if they agree."""
        columns = [table.column("Date") for table in self.data.tables]
        found = [read_dates(column, self.data.files.date_order) for column in columns]
        if {dates.order for dates in found} - {None} != {DateOrder.MONTH_FIRST}:
            return found
        days = (read_dates(column, DateOrder.MONTH_FIRST).days for column in columns)
        return [dates._replace(days=read) for dates, read in zip(found, days, strict=True)]

    def events(self) -> Ints:
        """A code for each date and pair of sides, or −1 where the table does not have them."""
        if self.layout is None or not self.data.has("Date"):
            return np.full(self.data.size, -1)
        sides = [self.data.keys(side) for side in self.layout.sides]
        # Columns called Home and Away may hold goals.
        if "team" not in as_key(self.data.title(self.layout.sides[0])):
            sides = [side.map(lambda name: "" if name.isdigit() else name) for side in sides]
        return combine(
            named(join([dates.days for dates in self.dates]).merged()), *map(named, sides)
        )

    def refuse_leaks(self, option: str, columns: Sequence[str]) -> None:
        """A tennis file has the winner first, so its paired columns give the result away."""
        if self.layout is not TENNIS:
            return
        for index, column in enumerate(columns):
            key = as_key(column)
            twins = {
                key[:1].translate(_OTHER_SIDE) + key[1:],
                key[:-1] + key[-1:].translate(_OTHER_SIDE),
            }
            if _TELLS_WINNER.search(key) or any(map(self.data.has, twins - {key})):
                raise InvalidRequestError(
                    "unreadable",
                    f"{option} names {quote(column)}, which describes the winner or the loser, and "
                    "so gives the result away. Leave it out.",
                    *(option, index),
                )


def read_market_table(
    files: Files, odds_columns: Sequence[str], bookmaker: str, other_columns: Sequence[str] = ()
) -> MarketTable:
    """`other_columns` are those that the caller will ask for next."""
    if odds_columns and bookmaker:
        raise InvalidRequestError(
            "unreadable",
            "bookmaker and odds_columns both choose the prices. Give one of them.",
            "bookmaker",
        )
    if odds_columns:
        if len(set(map(as_key, odds_columns))) < max(len(odds_columns), 2):
            raise InvalidRequestError(
                "unreadable",
                f"odds_columns is {list_columns(odds_columns)}, and must name two or more "
                "different columns. Repeat the field for each.",
                "odds_columns",
            )
        files.limits.check("max_outcomes", len(odds_columns), "odds columns", "odds_columns")
    headers = [odds_columns] if odds_columns else [FOOTBALL.sides, *_OTHER_SIDES, TENNIS.sides]
    data = Dataset(files, headers)
    data.limit_markets()
    layouts = {_recognise(table, odds_columns) for table in data.tables}
    if len(layouts) > 1:
        raise InvalidFileError(
            "unreadable", "The files have different layouts. Upload each kind alone.", "files"
        )
    layout = layouts.pop()
    columns = list(odds_columns)
    if layout:
        other_columns = [*other_columns, *layout.sides, layout.result_column, *layout.other_columns]
        columns = columns or choose_columns(data, layout.suffixes, bookmaker, other_columns)
    data.load([*columns, *other_columns])
    files.limits.check("max_values", data.size * len(columns), "prices", "files")
    figures = data.prices(columns)
    prices = np.column_stack([column.array(object) for column in figures]).ravel().tolist()
    incomplete = np.logical_or.reduce([blanks(column) for column in figures])
    return MarketTable(data, layout, columns, prices, incomplete)


def blanks(prices: Column[Price]) -> Mask:
    return prices.where(lambda price: price is None)


def _recognise(table: Table, odds_columns: Sequence[str]) -> Layout | None:
    """Name the layout, and let a football table answer to the main leagues' column names."""
    priced, positions = set(map(as_key, odds_columns)), table.positions
    for home, away in (FOOTBALL.sides, *_OTHER_SIDES):
        if table.has(home) and table.has(away) and as_key(home) not in priced:
            names = {"hometeam": as_key(home), "awayteam": as_key(away), **_OTHER_NAMES}
            for main, other in names.items():
                if other in positions:
                    positions.setdefault(main, positions[other])
            return FOOTBALL
    return TENNIS if all(map(table.has, TENNIS.sides)) else None
