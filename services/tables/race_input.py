"""A table with a row for each runner, as races."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from services.arrays import Floats, count_by_row, row_numbers
from services.dropping import DropReason, Ledger, Source
from services.errors import InvalidFileError, InvalidRequestError, quote
from services.notices import Notice
from services.odds import Blanks, Markets, read_markets
from services.odds.formats import OddsFormat
from services.odds.prices import Price
from services.tables.column import Column
from services.tables.dataset import Dataset, Files, Grouping
from services.tables.headers import as_key
from services.tables.layouts import blanks

_ODDS, _POOL = "win_odds", "win_pool"
# "1", "1.0", "1st", "1 DH", "=1", "1=", "T3"; but not a time or a margin such as "1.5".
_POSITION = re.compile(r"(?:=|t|dh)? ?([0-9]{1,4})(?:[.,]0*)?(?![.,:/-]?[0-9]).*")
_WITHDRAWN = re.compile(
    r"(?:n/?r|non[ -]?\w+er|(?:late )?scr\w*|w/?d|withdr\w+|dns|w[vx](?:-a|nr)?)\.?"
)
_RAN_UNPLACED = frozenset(
    ["pu", "ur", "f", "fe", "fell", "bd", "ro", "su", "dnf", "dq", "dsq", "disq"]
)


@dataclass(frozen=True, kw_only=True)
class RaceColumns:
    race_column: Sequence[str]
    odds_column: str
    finish_column: str
    group_column: str
    event_column: str


@dataclass(frozen=True)
class RaceResults:
    markets: Markets
    finishes: Floats
    groups: list[str] | None
    ledger: Ledger
    source: Source
    warnings: list[Notice]


def read_races(files: Files, columns: RaceColumns, odds_format: OddsFormat | None) -> RaceResults:
    candidates = [columns.odds_column] if columns.odds_column else [_ODDS, _POOL]
    data = Dataset(files, [[*columns.race_column, c, columns.finish_column] for c in candidates])
    odds_column = next(filter(data.has, candidates), None)
    if odds_column is None:
        raise InvalidFileError(
            "unreadable",
            f"Some files have {_ODDS} and others {_POOL}. Upload each kind alone.",
            "files",
        )
    odds_format = _format_of(odds_column, odds_format)
    others = (columns.finish_column, columns.group_column, columns.event_column)
    data.load([*columns.race_column, odds_column, *others])
    amounts = odds_format is OddsFormat.AMOUNT
    (prices,) = data.prices([odds_column], amounts)
    finishes, prices = _read_finishes(data, columns.finish_column, prices)
    grouping = data.group(columns.race_column, ~blanks(prices))
    files.limits.check("max_races", len(grouping.lengths), "races", "files")
    longest = int(grouping.lengths.max())
    advice = "If races share a number, repeat race_column to add the date."
    files.limits.check("max_runners", longest, "runners in a race", "files", advice=advice)
    markets = read_markets(
        prices.take(grouping.rows).tolist(),
        grouping.lengths,
        odds_format,
        blanks=Blanks.NON_RUNNERS,
    )
    if amounts:
        _refuse_totals(data, odds_column, grouping, markets, finishes)
    ledger = data.ledger(grouping.first_rows, columns.event_column)
    unpriced = blanks(prices) & data.keys(columns.finish_column).where(_RAN_UNPLACED.__contains__)
    ledger.drop(
        count_by_row(unpriced[grouping.rows], grouping.lengths) > 0, DropReason.MISSING_PRICE
    )
    return RaceResults(
        markets,
        finishes[grouping.rows],
        _read_groups(data, columns.group_column, grouping) if columns.group_column else None,
        ledger,
        data.source([odds_column], columns.finish_column),
        data.warnings,
    )


def _refuse_totals(
    data: Dataset, column: str, grouping: Grouping, pools: Markets, finishes: Floats
) -> None:
    """A row of totals reads as an unplaced runner with exactly half of the pool."""
    totals = grouping.rows[(abs(pools.decimal_odds - 2) < 1e-9) & np.isnan(finishes[grouping.rows])]
    if len(totals) > max(len(grouping.lengths) // 2, 1):
        raise data.fault(totals[0], column, "the sum of its race's other rows. Remove totals.")


def _format_of(odds_column: str, stated: OddsFormat | None) -> OddsFormat | None:
    if as_key(odds_column) != _POOL:
        return stated
    if stated not in (None, OddsFormat.DECIMAL, OddsFormat.AMOUNT):
        raise InvalidRequestError(
            "unreadable",
            f'format is "{stated}", but the column {_POOL} holds amounts. Leave it out.',
            "format",
        )
    return OddsFormat.AMOUNT


def _read_finishes(
    data: Dataset, column: str, prices: Column[Price]
) -> tuple[Floats, Column[Price]]:
    """Positions, NaN for the unplaced; and the prices, less those of runners marked withdrawn."""
    keys = data.keys(column)
    positions = keys.map(_position).array(float)
    for row in np.flatnonzero(positions < 0)[:1].tolist():
        raise data.fault(row, column, "which is not a finishing position.")
    withdrawn = keys.where(_is_withdrawn) | prices.where(_is_withdrawn)
    codes = np.where(withdrawn, len(prices.values), prices.codes)
    return positions, Column([*prices.values, None], codes)


def _position(key: str) -> float:
    """NaN for a code such as PU, and −1 for a number that is no position."""
    if found := _POSITION.fullmatch(key):
        # Form guides write 0 for a runner that finished out of the places.
        return int(found[1]) or np.nan
    return -1 if key[:1].isdigit() else np.nan


def _is_withdrawn(cell: Price) -> bool:
    return isinstance(cell, str) and bool(_WITHDRAWN.fullmatch(as_key(cell)))


def _read_groups(data: Dataset, column: str, grouping: Grouping) -> list[str]:
    labels = data.labels(column)
    groups = labels.take(grouping.first_rows)
    expected, stated = groups.take(row_numbers(grouping.lengths)), labels.take(grouping.rows)
    for cell in np.flatnonzero((stated.codes != expected.codes) & stated.where(bool))[:1].tolist():
        problem = f"but the race's first row has {quote(expected[cell])}. A race is in one group."
        raise data.fault(grouping.rows[cell], column, problem)
    return groups.tolist()
