"""The bias and the order models, fitted to a table of race results."""

from dataclasses import replace

import numpy as np

from services.arrays import count_by_row, row_numbers
from services.dropping import DropReason
from services.errors import InvalidRequestError
from services.job import check_limit
from services.odds import Blanks, Markets, OddsFormat, Prices, read_markets
from services.races import RacePlan, RaceStudy, study_races
from services.tables.cells.labels import read_labels
from services.tables.cells.numbers import is_priced
from services.tables.layouts.events import count_events
from services.tables.layouts.finishes import Finishes, read_finishes
from services.tables.layouts.markets import (
    MarketRows,
    PricedRows,
    read_market_rows,
    read_selections,
)
from services.tables.options import Columns
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.text import as_key
from services.tables.uploads import Files

_ODDS, _POOL = "win_odds", "win_pool"


def study_race_table(files: Files, columns: Columns, plan: RacePlan) -> RaceStudy:
    found, odds, finishes = read_races(files, columns)
    races, table = found.markets, found.markets.table
    winners, values = (
        races.find_single(finishes.positions == 1),
        (odds.decimal_odds, finishes.positions),
    )
    ledger = count_events(races, columns.event_column, winners, *values).ledger
    ledger.drop(count_by_row(finishes.void, races.lengths) > 0, DropReason.VOID)
    unpriced = finishes.ran & ~is_priced(found.prices)
    ledger.drop(count_by_row(unpriced, races.lengths) > 0, DropReason.MISSING_PRICE)
    groups = _read_groups(races, columns.group_column) if columns.group_column else None
    study = study_races(odds, finishes.positions, groups, plan, ledger)
    source = table.source(found.odds_columns, finishes.column)
    return replace(study, source=source, warnings=table.warnings + study.warnings)


def read_races(files: Files, columns: Columns) -> tuple[PricedRows, Markets, Finishes]:
    """The odds leave out the runners whose finish says that they were withdrawn."""
    found = _read_runners(files, columns)
    races, table = found.markets, found.markets.table
    check_limit("max_races", len(races.lengths), "races", "files")
    advice = "If races share a number, repeat race_column to add the date."
    check_limit(
        "max_runners", int(races.lengths.max()), "runners in a race", "files", advice=advice
    )
    finishes, (numbers, cells, codes, spellings) = read_finishes(races, columns), found.prices
    running = ~finishes.withdrawn
    texts = running[cells]
    prices = Prices(np.where(running, numbers, np.nan), cells[texts], codes[texts], spellings)
    odds = read_markets(prices, races.lengths, table.files.format, blanks=Blanks.NON_RUNNERS)
    return found, odds, finishes


def _read_runners(files: Files, columns: Columns) -> PricedRows:
    if columns.odds_columns:
        columns.refuse(
            "odds_column race_column rows_per_market finish_column", "beside odds_columns"
        )
        return read_market_rows(files, columns, "")
    columns.refuse("finish_columns", "without odds_columns")
    if columns.rows_per_market:
        columns.refuse("race_column", "beside rows_per_market")
    keys = () if columns.rows_per_market else columns.race_column
    names = [columns.odds_column] if columns.odds_column else [_ODDS, _POOL]
    table = Table(files, having(*([*keys, name] for name in names)))
    name = next(filter(table.has, names), names[0])
    if as_key(name) == as_key(_POOL):
        if files.format not in (None, OddsFormat.DECIMAL, OddsFormat.AMOUNT):
            problem = f"but the column {_POOL} holds amounts. Leave it out."
            raise InvalidRequestError("no_effect", problem, "format", value=files.format)
        table.files = replace(files, format=OddsFormat.AMOUNT)
    table.require([*keys, name], "Set race_column, odds_column and finish_column.")
    return read_selections(table, name, keys, columns.rows_per_market)


def _read_groups(races: MarketRows, column: str) -> list[str]:
    labels = read_labels(races.table, column)
    if races.rows is not None:
        firsts = np.empty_like(races.rows)
        firsts[races.rows] = races.first_rows[row_numbers(races.lengths)]
        others = labels.is_not_null() & labels.ne_missing(labels.gather(firsts))
        problem = "unlike the race's first row. A race is in one group."
        races.table.refuse(others.to_numpy(), column, "mixed_groups", problem)
    return labels.gather(races.first_rows).fill_null("").to_list()
