"""Dates and times, in the spellings that publishers and spreadsheets use."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import polars as pl
from dateutil.parser import parse

from services.arrays import Floats, Mask
from services.errors import InvalidFileError, quote
from services.odds.spelling import NUMBER
from services.tables.reading.table import Table
from services.tables.text import as_text, distinct
from services.tables.uploads import DateOrder

_TIME = r"(?i)(?:^|[ T])([0-9]{1,2}):([0-9]{2})[0-9:.]* ?([ap]m)?"
# Perhaps after a weekday, and perhaps before anything else.
_NUMERIC = (
    r"^(?:\p{L}+[.,]* )?([0-9]{1,2})[/. -] ?([0-9]{1,2})[/. -] ?([0-9]{4}|[0-9]{2})(?:[ T,.]|$)"
)
_SERIAL = re.compile(r"[0-9]{5}(?:\.[0-9]+)?")
_EPOCH, _SERIAL_OF_EPOCH = date(1970, 1, 1), 25569


class Dates(NamedTuple):
    # Since 1 January 1970, a Thursday. NaN where the cell is no date.
    days: Floats
    # What keeps the days from being trusted as more than names, if anything.
    doubt: InvalidFileError | None


def read_days(table: Table, column: str, needed: Mask) -> Floats:
    """Days that can be put in order. In the rows that are `needed`, a cell must be a date."""
    return check_dates(table, column, read_dates(table, column), needed)


def check_dates(table: Table, column: str, dates: Dates, needed: Mask) -> Floats:
    if dates.doubt:
        raise dates.doubt
    table.refuse(np.isnan(dates.days) & needed, column, "not_a_date", "which is not a date.")
    return dates.days


def read_dates(table: Table, column: str) -> Dates:
    """In each file, the dates that fit only one order decide whether the day or month is first.

    A file that shows no order follows the others if they agree, and otherwise has the day first.
    """
    cells = as_text(table.cells(column))
    if cells.str.contains(":", literal=True).any():
        cells = cells.str.replace(_TIME + r"(?:Z|[+-][0-9:]{2,5})?", "")
    texts, codes = distinct(cells)
    parts = pl.Series(texts).str.strip_chars().str.extract_groups(_NUMERIC).struct.unnest()
    numbers = parts.cast(pl.Int32).fill_null(-1).to_numpy()
    others = np.full(len(texts), np.nan)
    unread = np.flatnonzero(numbers[:, 0] < 0)
    others[unread] = [_parse(texts[code].strip()) for code in unread.tolist()]
    first, second, year = (part[codes] for part in numbers.T)
    days = others[codes]

    def shows(flags: Mask) -> Mask:
        """The sheets in which any row is flagged."""
        return np.bincount(table.sheet_of[flags & ~table.stray], minlength=len(table.sheets)) > 0

    day_first, month_first, stated = shows(first > 12), shows(second > 12), table.files.date_order
    shown = day_first != month_first
    swapped = np.where(shown, month_first, shown.any() and month_first[shown].all())
    if stated:
        swapped[:] = stated is DateOrder.MONTH_FIRST
    numeric, whole = first >= 0, ~np.isnan(days)
    doubts = {
        "are part text, as when a spreadsheet has swapped day and month. Use the original": (
            shows(numeric) & shows(whole) & ~shows(as_dates(others).dt.day().to_numpy()[codes] > 12)
        ),
        "seem to begin with a two-digit year. Write the year in full": (
            _count_values(table, year) > np.maximum(_count_values(table, first), 12)
        )
        & ~shows(year > 31),
        "do not show whether the day or the month comes first. Set date_order": (
            shows(first != second) & ~shown & (stated is None)
        ),
    }
    day, month = np.where(swapped[table.sheet_of], (second, first), (first, second))
    days = np.where(numeric, _from_numbers(year, month, day), days)
    for doubt, sheets in doubts.items():
        if sheets.any():
            detail = f"The dates in {quote(table.sheets[sheets.argmax()].name)} {doubt}."
            return Dates(days, InvalidFileError("doubtful_dates", detail, "files"))
    return Dates(days, None)


def as_dates(days: Floats) -> pl.Series:
    return pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date)


def are_dates(texts: list[str]) -> list[bool]:
    """Bare numbers are not counted, though a date column may hold them."""
    numeric = pl.Series(texts, dtype=pl.String).str.contains(_NUMERIC)
    spelt = (not NUMBER.fullmatch(text) and not np.isnan(_parse(text)) for text in texts)
    return [one or other for one, other in zip(numeric, spelt, strict=True)]


def read_minutes(cells: pl.Series) -> pl.Series:
    """The time of day in each cell, or null. Programs write midnight for a date without one."""
    hour, minute, half = as_text(cells).str.extract_groups(_TIME).struct.unnest()
    hours, afternoon = hour.cast(pl.Int32), half.str.to_lowercase() == "pm"
    hours = (hours % 12 + afternoon.cast(pl.Int32) * 12).fill_null(hours)
    return (hours * 60 + minute.cast(pl.Int32)).replace(0, None)


def _count_values(table: Table, numbers: Floats) -> Floats:
    """How many different numbers under 32 each sheet has."""
    seen = np.zeros((len(table.sheets), 33), bool)
    seen[table.sheet_of, np.minimum(numbers, 32)] = True
    counts: Floats = seen[:, :32].sum(axis=1)
    return counts


def _from_numbers(year: Floats, month: Floats, day: Floats) -> Floats:
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    start, end = ((months + later).astype("datetime64[D]").astype(float) for later in (0, 1))
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(real, start + day - 1, np.nan)


def _parse(text: str) -> float:
    if _SERIAL.fullmatch(text):
        return int(float(text)) - _SERIAL_OF_EPOCH
    with suppress(ValueError):
        return (datetime.fromisoformat(text).date() - _EPOCH).days
    # The parser guesses at missing parts and order. A sure date reads the same under two guesses.
    guesses = ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), not text[:4].isdigit()))
    with suppress(ValueError, OverflowError):
        if 6 <= len(text) <= 60 and not NUMBER.fullmatch(text):
            one, other = (parse(text, default=d, dayfirst=f, ignoretz=True) for d, f in guesses)
            return (one.date() - _EPOCH).days if one.date() == other.date() else np.nan
    return np.nan
