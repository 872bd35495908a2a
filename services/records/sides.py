"""Which bets of a table are lays. One that is read as a back has the wrong profit."""

import re

import numpy as np
import polars as pl

from services.arrays import Mask
from services.errors import InvalidFileError, quote
from services.tables.cells.labels import MISSING, YES_OR_NO, decode
from services.tables.reading.table import Table
from services.tables.text import as_key, as_label, distinct

_BACK, _LAY = ("back", "back bet", "backed"), ("lay", "lay bet", "laid", "layed")
_SIDES = dict.fromkeys([*_BACK, "b"], 0.0) | dict.fromkeys([*_LAY, "l"], 1.0)
# Headings, as keys.
_IS_LAY = re.compile(r"(?:is ?)?(?:lay|laid)(?: bet)?\??")
_LAY_PRICE = re.compile(r"lay ?(?:odds|price)")


def read_lays(table: Table, column: str, stated: bool, odds_column: str, settled: Mask) -> Mask:
    """`column` is the one that was `stated`, or else any that is called side."""
    # A column called "side" often holds the team.
    if column and (stated or _holds_sides(_labels(table.cells(column)))):
        meanings = YES_OR_NO | _SIDES if _IS_LAY.fullmatch(as_key(column)) else _SIDES
        return (decode(table, column, meanings, "", settled) > 0) & settled
    if _LAY_PRICE.fullmatch(as_key(odds_column)):
        problem = f"The prices in {quote(table.title(odds_column))} seem to be those of lays."
        advice = "Add a column side that says back or lay."
        raise InvalidFileError("required", f"{problem} {advice}", "side_column")
    for sheet in table.sheets:
        for position, title in enumerate(sheet.titles):
            if _marks_lays(as_key(title), sheet.column(position)):
                problem = (
                    f"The column {quote(title)} marks some bets as lays, and a lay read as a back "
                    "has the wrong profit. Set side_column."
                )
                raise InvalidFileError("required", problem, "side_column")
    return np.zeros(table.size, bool)


def _labels(cells: pl.Series) -> set[str]:
    return set(map(as_label, distinct(cells)[0])) - MISSING


def _holds_sides(labels: set[str]) -> bool:
    return not labels.isdisjoint([*_BACK, *_LAY]) or labels <= _SIDES.keys()


def _marks_lays(key: str, cells: pl.Series) -> bool:
    if _IS_LAY.fullmatch(key) and any(YES_OR_NO.get(label) for label in _labels(cells)):
        return True
    if cells.dtype != pl.String:
        return False
    # Only the short texts are looked at, since a column of notes has as many as it has rows.
    short = cells.str.strip_chars().str.len_chars() <= len("back bet")
    labels = _labels(cells.filter(short & ~cells.str.contains("[0-9]")))
    letters = short.all() and "l" in labels and labels <= {"b", "l"}
    return not labels.isdisjoint(_LAY) or (letters and ("b" in labels or "lay" in key))
