"""Which bets of a table are lays. One that is read as a back has the wrong profit."""

import re

import numpy as np
import polars as pl

from services.arrays import Mask
from services.errors import InvalidFileError, quote
from services.odds.spelling import NUMBER
from services.tables.cells.labels import MISSING, YES_OR_NO
from services.tables.reading.table import Table
from services.tables.text import as_key, as_label, convert, distinct

_BACK, _LAY = re.compile(r"\bback(?:ed)?\b"), re.compile(r"\b(?:lay|laid|layed)\b")
_LETTERS = {"b": False, "l": True}
_MARKS = {**dict.fromkeys(MISSING, 0.0), **YES_OR_NO, "x": 1.0}
_LAY_ALONE = r"(?i)^\s*(?:lay|laid|layed)(?: bet)?\s*$"
# Headings, as keys: a flag for one side, and a column that may say what kind of bet it is.
_FLAG = re.compile(r"(?:is ?)?(lay|laid|back)(?: bet)?\??")
_KIND = re.compile(r"side|type|kind|strategy|direction|back|lay|^bet$|^b/l$")


def read_lays(table: Table, column: str, stated: bool, amounts: list[str], settled: Mask) -> Mask:
    """`column` was `stated`, or else is any that is called side. `amounts` hold odds and stakes."""
    # A column called "side" often holds the team.
    if column and (stated or _holds_sides(_labels(table.cells(column)))):
        key = as_key(column)
        sides = convert(table.cells(column), lambda t: _is_lay(key, as_label(t)), pl.Boolean)
        problem = "which is neither back nor lay."
        table.refuse(sides.is_null().to_numpy() & settled, column, "unknown_label", problem)
        return np.asarray(sides.fill_null(False).to_numpy() & settled)
    for name in amounts:
        if _LAY.search(as_key(name)):
            problem = f"The column {quote(table.title(name))} seems to be that of lays."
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


def _is_lay(key: str, label: str) -> bool | None:
    """None if the label, under that heading, does not say."""
    if label in _MARKS and (flag := _FLAG.fullmatch(key)):
        return bool(_MARKS[label]) != (flag[1] == "back")
    if label in MISSING:
        return False
    back, lay = bool(_BACK.search(label)), bool(_LAY.search(label))
    return _LETTERS.get(label, lay if back != lay else None)


def _labels(cells: pl.Series) -> set[str]:
    return set(map(as_label, distinct(cells)[0])) - MISSING


def _holds_sides(labels: set[str]) -> bool:
    """To sell is to lay, but at a price that means something else, so it is refused."""
    named = any(_LAY.search(label) or label in ("back", "sell") for label in labels)
    return named or labels <= _LETTERS.keys()


def _marks_lays(key: str, cells: pl.Series) -> bool:
    """Under other headings the word must be alone, since a horse may be called Lay Low."""
    if cells.dtype == pl.String and cells.str.contains(_LAY_ALONE).any():
        return True
    if not _KIND.search(key):
        return False
    labels = _labels(cells)
    if _FLAG.fullmatch(key):
        # Under these headings there may be prices instead.
        labels = {label for label in labels if label in YES_OR_NO or not NUMBER.fullmatch(label)}
    elif not labels <= _LETTERS.keys():
        labels -= _LETTERS.keys()
    return any(_is_lay(key, label) for label in labels)
