"""A table with a row for each bet."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.dropping import DropReason, Ledger
from services.errors import BooksumError
from services.job import check_limit
from services.odds import Prices
from services.records.cells import find_column, read_bet_results, read_given_days, read_names
from services.records.options import BetColumns
from services.records.record import LARGEST_STAKE, NO_RESULT, SMALLEST_STAKE, Record, Settings
from services.records.results import RecordStudy
from services.records.sides import read_lays
from services.records.study import study_record
from services.settlement import SHARE_LOST
from services.tables.cells.dates import read_minutes
from services.tables.cells.labels import MISSING, is_among
from services.tables.cells.numbers import read_numbers, read_prices
from services.tables.layouts.copies import compared_columns, plain, refuse_overlap
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.text import as_key
from services.tables.uploads import Files


class _Number(NamedTuple):
    """What a column of numbers may hold."""

    default: float
    lowest: float
    highest: float
    rule: str
    may_be_blank: bool = True


_UNDER_ONE = 1 - 1e-9
_NUMBERS = {
    "stake": _Number(1, SMALLEST_STAKE, LARGEST_STAKE, "a stake is above 0", may_be_blank=False),
    "commission": _Number(0, 0, _UNDER_ONE, "commission is a share: write 2% or 0.02"),
    "closing_probability": _Number(np.nan, 0, 1, "a probability is from 0 to 1"),
    "expected_refund": _Number(0, 0, _UNDER_ONE, "a refund is a share of the stake, under 1"),
}
_OPTIONAL = (*_NUMBERS, "side", "event", "date", "closing_odds", "group")
# These say that something happened, and not whether that was good for the bettor.
_YES_OR_NO = ("1", "0", "true", "false", "yes", "no", "y", "n", "winner", "loser")
_FEWEST_SUSPECT = 3


def study_record_table(files: Files, columns: BetColumns, settings: Settings) -> RecordStudy:
    odds, result = columns.odds_column or "odds", columns.result_column or "result"
    table = Table(files, having([odds, result]))
    check_limit("max_recorded_bets", table.size, "rows", "files")
    table.require([odds, result], "Set odds_column and result_column.")
    named = {f: find_column(table, getattr(columns, f"{f}_column"), f) for f in _OPTIONAL}
    named["odds"] = odds
    ledger = Ledger(table.size, table.locate)
    ledger.drop(table.stray, DropReason.STRAY_CELLS)
    results = read_bet_results(table, result, ledger.kept, columns.void_values)
    results[table.stray] = NO_RESULT
    settled = results != NO_RESULT
    _refuse_blank_losers(table, result, results)
    amounts = [odds, named["stake"]]
    lay = read_lays(table, named["side"], bool(columns.side_column), amounts, settled)
    problem = "which on a lay could be about the bet or its selection. Write won or lost."
    table.refuse(lay & is_among(table, result, _YES_OR_NO), result, "ambiguous_label", problem)
    if not named["stake"]:
        ledger.remarks.append("The table has no stake column, so each stake was taken as 1.")

    def read(field: str) -> Floats:
        return _read_number(table, named[field], _NUMBERS[field], settled)

    closing_odds = Prices(np.full(table.size, np.nan))
    if named["closing_odds"]:
        closing_odds = read_prices(table, [named["closing_odds"]])
    record = Record(
        odds=read_prices(table, [odds]),
        results=results,
        stakes=read("stake"),
        lay=lay,
        commission=read("commission"),
        closing_probability=read("closing_probability"),
        closing_odds=closing_odds,
        expected_refund=read("expected_refund"),
        times=_read_times(table, named["date"], settled),
        events=read_names(table, named["event"]),
        groups=read_names(table, named["group"]),
    )
    if len(table.sheets) > 1:
        others = compared_columns(table, [as_key(named["date"])])
        cells = [pl.Series(record.times, nan_to_null=True), *map(plain, map(table.cells, others))]
        refuse_overlap(table, cells, settled)

    def place(error: BooksumError) -> BooksumError:
        if isinstance(row := error.path[0], str):
            return error
        subject = table.subject(row, named[str(error.path[1])])
        return type(error)(error.reason, error.words(subject), "files")

    study = study_record(record, settings, ledger, place)
    source, warnings = table.source([odds], result), table.warnings + study.warnings
    return replace(study, source=source, warnings=warnings)


def _read_number(table: Table, column: str, number: _Number, settled: Mask) -> Floats:
    if not column:
        return np.full(table.size, number.default, float)
    values = read_numbers(table, column, settled)
    wrong = (values < number.lowest) | (values > number.highest)
    if not number.may_be_blank:
        wrong |= np.isnan(values)
    table.refuse(wrong & settled, column, "out_of_range", f"and {number.rule}.")
    return np.where(np.isnan(values), number.default, values)


def _refuse_blank_losers(table: Table, column: str, results: Ints) -> None:
    """Some people mark only their winners, and those alone are a wonderful record."""
    settled = results[results != NO_RESULT]
    if len(settled) >= _FEWEST_SUSPECT and not SHARE_LOST[settled].any():
        blank = is_among(table, column, MISSING)
        if blank.sum() >= _FEWEST_SUSPECT:
            problem = "and no row says lost, so a blank may be a loser. Write lost or open."
            table.refuse(blank, column, "ambiguous_label", problem)


def _read_times(table: Table, column: str, settled: Mask) -> Floats:
    if not column:
        return np.full(table.size, np.nan)
    minutes = read_minutes(table.cells(column)).fill_null(0).to_numpy()
    return np.asarray(read_given_days(table, column, settled) * 24 * 60 + minutes)
