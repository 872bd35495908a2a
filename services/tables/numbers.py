"""Numbers in cells, whichever marks they use for decimals and thousands."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from services.errors import quote
from services.odds.prices import Price
from services.odds.spelling import LONGEST_PRICE, NUMBER, normalise
from services.tables.column import Column
from services.tables.headers import Cell, as_text
from services.tables.table import Table


class DecimalMark(StrEnum):
    """The mark before the decimals of a number."""

    POINT = "point"
    COMMA = "comma"


MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "---", "–", "—"])
_FIGURES = re.compile(
    r"([+-]?)(?:(?:hk|us|a)?[$£€¥] ?)?([0-9.,]+(?:[\s'’][0-9]{3}[0-9.,]*)*)"
    r"(e[+-]?[0-9]+)?\s?(%?)[$£€]?"
)
_GROUPING = re.compile(r"[\s'’]")
_PATTERNS = {
    DecimalMark.POINT: re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]*)?"),
    DecimalMark.COMMA: re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?"),
}
_TO_PLAIN = {
    DecimalMark.POINT: str.maketrans("", "", ","),
    DecimalMark.COMMA: str.maketrans(",", ".", "."),
}
# Beyond doubt a number with a decimal point, or none: "1.500" could be fifteen hundred.
_PLAIN = re.compile(r"(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]{1,20}(?:\.[0-9]{1,30})?")


def read_figures(
    table: Table, column: str, mark: DecimalMark | None, amounts: bool
) -> Column[Price]:
    """A column with None for a missing value, and numbers as floats or in their plain spelling.

    What is not a number stays text. So does a signed number, since a sign can mark American odds.
    """
    cells = table.column(column)
    figures: list[Price] = []
    for code, cell in enumerate(cells.values):
        if type(cell) is str and _PLAIN.fullmatch(cell):
            figures.append(float(cell))
            continue
        readings = _readings(cell)
        if len(readings) > 1 and not (mark := mark or _infer_mark(table, cells.values, amounts)):
            raise table.fault(
                int((cells.codes == code).argmax()),
                f"{quote(table.title(column))} is {quote(cell)}, in which the mark could be for "
                'decimals or for thousands. Set decimal_mark to "point" or "comma".',
            )
        figures.append(readings[mark] if mark in readings else next(iter(readings.values())))
    return Column(figures, cells.codes)


def as_number(figure: Price) -> float | None:
    """NaN if the figure is missing, and None if it is no number."""
    if not isinstance(figure, str):
        return float("nan") if figure is None else figure
    text = figure.removesuffix("%")
    if len(text) > LONGEST_PRICE or not NUMBER.fullmatch(text):
        return None
    return float(text) / (100 if figure.endswith("%") else 1)


def _readings(cell: Cell) -> dict[DecimalMark | None, Price]:
    """The cell's value under each decimal mark that fits it, or under None if no mark matters."""
    if type(cell) is float or type(cell) is int:
        return {None: float(cell)}
    text = normalise(as_text(cell))
    if text in MISSING:
        return {None: None}
    parts = _FIGURES.fullmatch(text) if len(text) <= LONGEST_PRICE else None
    readings: dict[DecimalMark | None, Price] = {}
    if parts and parts[2].strip(".,"):
        sign, digits, exponent, percent = parts.groups("")
        digits = _GROUPING.sub("", digits)
        for mark, pattern in _PATTERNS.items():
            if pattern.fullmatch(digits):
                plain = digits.translate(_TO_PLAIN[mark]) + exponent
                readings[mark] = sign + plain + percent if sign or percent else float(plain)
    if len(readings) == 2 and len(set(readings.values())) == 1:
        return {None: readings[DecimalMark.POINT]}
    return readings or {None: as_text(cell)}


def _infer_mark(table: Table, column: Sequence[Cell], amounts: bool) -> DecimalMark | None:
    """The mark that the column's other numbers use, or else those in the table's first rows."""
    marks = _marks_in(column) or _marks_in({c for row in next(table.chunks())[0] for c in row})
    if len(marks) == 1:
        return marks.pop()
    # 1.500 may be fifteen hundred in a sum of money, or in the countries that use semicolons.
    commas = any("," in cell for cell in column if isinstance(cell, str))
    return None if commas or amounts or table.separator == ";" else DecimalMark.POINT


def _marks_in(cells: Iterable[Cell]) -> set[DecimalMark]:
    """The marks of those cells that can be read in only one way."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            if _PLAIN.fullmatch(cell):
                marks.add(DecimalMark.POINT)
            elif len(readings := _readings(cell)) == 1:
                marks.update(mark for mark in readings if mark)
    return marks
