"""Numbers and prices, whichever marks they use for decimals and thousands."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from services.arrays import Floats, Ints, Mask
from services.calibration.design import LARGEST_COVARIATE
from services.odds.formats import OddsFormat
from services.odds.prices import Price, Prices
from services.odds.spelling import LONGEST_PRICE, NUMBER, Kind, normalise, read_spelling
from services.tables.cells.labels import MISSING, YES_OR_NO
from services.tables.reading.sheet import Sheet
from services.tables.reading.table import Table
from services.tables.text import as_key, as_text, distinct
from services.tables.uploads import DecimalMark, Files

NON_RUNNER = "NR"
WITHDRAWN = re.compile(
    r"(?:n/?r|non[ -]?\w+er|(?:late )?scr\w*|w/?d|withdr\w+|dns|w[vx](?:-a|nr)?)\.?"
)
_FIGURES = re.compile(
    r"([+-]?)(?:(?:hk|us|a)?[$£€¥] ?)?([0-9.,]+(?:[\s'’][0-9]{3}[0-9.,]*)*)"
    r"(e[+-]?[0-9]+)?\s?(%?)[$£€]?"
)
_GROUPING = re.compile(r"[\s'’]")
_POINT, _COMMA = DecimalMark.POINT, DecimalMark.COMMA
_PATTERNS = {
    _POINT: re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]*)?"),
    _COMMA: re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]+)?"),
}
_TO_PLAIN = {_POINT: str.maketrans("", "", ","), _COMMA: str.maketrans(",", ".", ".")}
# Beyond doubt a number with a decimal point, or none: "1.500" could be fifteen hundred.
_PLAIN = r"^(?:[0-9]{1,20}(?:\.(?:[0-9]{1,2}|[0-9]{4,30}))?|0\.[0-9]{3})$"
_ROWS_SAMPLED = 256
_MONEY = re.compile("stake|wager|amount")
# A cell's value under each decimal mark that fits it, or under None if no mark matters.
_Readings = dict[DecimalMark | None, Price]


def read_prices(table: Table, columns: Sequence[str]) -> Prices:
    """Row by row, for the one price parser. Blank in a sheet that lacks the column."""
    found = [_read_figures(table, column, optional=True) for column in columns]
    if table.files.format is None:
        _refuse_odds_to_one(table, columns, found)
    offsets = np.cumsum([0, *(len(prices.spellings) for prices in found)])
    cells = np.concatenate([p.cells * len(found) + at for at, p in enumerate(found)])
    codes = np.concatenate([p.codes + offsets[at] for at, p in enumerate(found)])
    order, numbers = np.argsort(cells, kind="stable"), np.column_stack([p.numbers for p in found])
    spellings = [spelling for prices in found for spelling in prices.spellings]
    return Prices(numbers.ravel(), cells[order], codes[order], spellings)


def read_numbers(
    table: Table, column: str, needed: Mask, advice: str = "", optional: bool = False
) -> Floats:
    """NaN for a blank or for text, which is refused in the `needed` rows. Yes is 1, and no is 0."""
    figures = _read_figures(table, column, optional)
    numbers = figures.numbers.copy()
    numbers[figures.cells] = np.array(list(map(_as_number, figures.spellings)))[figures.codes]
    wrong = abs(numbers) > LARGEST_COVARIATE
    problem = f"which is not a usable number. {advice}".strip()
    table.refuse(wrong & needed, column, "not_a_number", problem)
    return np.where(wrong, np.nan, numbers)


def is_priced(prices: Prices) -> Mask:
    """The cells that are neither blank nor marked as a non-runner."""
    priced = ~np.isnan(prices.numbers)
    priced[prices.cells] = np.array([text != NON_RUNNER for text in prices.spellings])[prices.codes]
    return priced


def _read_figures(table: Table, column: str, optional: bool) -> Prices:
    """What is not a number stays text. So does a signed number: a sign can mark American odds."""
    cells = table.cells(column, optional)
    if cells.dtype == pl.Float64 or cells.dtype.is_integer():
        return Prices(cells.cast(pl.Float64).to_numpy())
    text = as_text(cells)
    numbers = text.cast(pl.Float64, strict=False).to_numpy(writable=True)
    if cells.dtype.is_numeric():
        return Prices(numbers)
    plain = text.str.contains(_PLAIN)
    rows = (~plain).arg_true().to_numpy().astype(np.intp)
    if not len(rows):
        return Prices(numbers)
    values, codes = distinct(text.gather(rows))
    readings = list(map(read_cell, values))
    doubtful = np.array([len(found) > 1 for found in readings])[codes]
    if doubtful.any():
        pointed = plain.fill_null(False) & text.str.contains(".", literal=True)
        shown = {mark: np.zeros(table.size, bool) for mark in DecimalMark}
        for mark, flags in shown.items():
            flags[rows] = np.array([list(found) == [mark] for found in readings])[codes]
        shown[_POINT] |= pointed.to_numpy()
        commas = _choose_marks(table, column, shown, rows[doubtful])[table.sheet_of[rows]]
        codes = codes + len(values) * (doubtful & commas)
    # Each value as read with a decimal point, and then each as read with a comma.
    figures = [r.get(mark, next(iter(r.values()))) for mark in DecimalMark for r in readings]
    numbers[rows] = np.array([f if type(f) is float else np.nan for f in figures])[codes]
    spelt = np.array([type(figure) is str for figure in figures])[codes]
    used, codes = np.unique(codes[spelt], return_inverse=True)
    return Prices(numbers, rows[spelt], codes, [str(figures[code]) for code in used.tolist()])


def read_cell(cell: str) -> _Readings:
    text = normalise(cell)
    if text in MISSING:
        return {None: None}
    parts = _FIGURES.fullmatch(text) if len(text) <= LONGEST_PRICE else None
    readings: _Readings = {}
    if parts and parts[2].strip(".,"):
        sign, digits, exponent, percent = parts.groups("")
        digits = _GROUPING.sub("", digits)
        for mark, pattern in _PATTERNS.items():
            if pattern.fullmatch(digits):
                plain = digits.translate(_TO_PLAIN[mark]) + exponent
                readings[mark] = sign + plain + percent if sign or percent else float(plain)
    if len(readings) == 2 and readings[_POINT] == readings[_COMMA]:
        return {None: readings[_POINT]}
    return readings or {None: NON_RUNNER if WITHDRAWN.fullmatch(text) else cell}


def _choose_marks(
    table: Table, column: str, shown: dict[DecimalMark, Mask], doubtful: Ints
) -> Mask:
    """The sheets that use a decimal comma, from the rows that have `shown` each mark."""
    sheets = table.sheet_of
    showing = {mark: np.bincount(sheets, rows, len(table.sheets)) for mark, rows in shown.items()}
    commas = np.zeros(len(table.sheets), bool)
    for number in np.unique(sheets[doubtful]).tolist():
        marks = {mark for mark in DecimalMark if showing[mark][number]}
        mark = _find_mark(table.files, table.sheets[number], column, marks)
        if mark is None:
            wrong = np.isin(np.arange(table.size), doubtful[sheets[doubtful] == number])
            problem = "in which the mark could be for decimals or for thousands."
            advice = 'Set decimal_mark to "point" or "comma".'
            table.refuse(wrong, column, "ambiguous_mark", f"{problem} {advice}")
        commas[number] = mark is _COMMA
    return commas


def _find_mark(
    files: Files, sheet: Sheet, column: str, marks: set[DecimalMark]
) -> DecimalMark | None:
    """The mark that the column's other numbers use, or else those in the sheet's first rows."""
    own = sheet.column(sheet.positions[as_key(column)][0])
    # Numbers became text only to stand beside another file's.
    if own.dtype.is_numeric():
        return _POINT
    if files.decimal_mark:
        return files.decimal_mark
    if not marks:
        rows = sheet.sample(np.arange(min(len(sheet.lines), _ROWS_SAMPLED)))
        cells = {cell for row in rows for cell in row if isinstance(cell, str)}
        marks = {m for found in map(read_cell, cells) for m in found if m and len(found) == 1}
    if len(marks) == 1:
        return marks.pop()
    # 1.500 may be fifteen hundred in a sum of money, or in the countries that use semicolons.
    money = files.format is OddsFormat.AMOUNT or _MONEY.search(as_key(column))
    marked = as_text(own).str.contains("[,€]").any()
    return None if money or marked or sheet.separator == ";" else _POINT


def _refuse_odds_to_one(table: Table, columns: Sequence[str], found: list[Prices]) -> None:
    """A tote board writes 4/1 as 4, beside 5/2. Read as decimal odds, that is 3/1."""
    for column, prices in zip(columns, found, strict=True):
        kinds = [read_spelling(text, OddsFormat.DECIMAL).kind for text in prices.spellings]
        if Kind.FRACTION in kinds:
            numbers = np.concatenate([p.numbers[np.isfinite(p.numbers)] for p in found])
            fractions = np.zeros(table.size, bool)
            fractions[prices.cells] = (np.array(kinds) == Kind.FRACTION)[prices.codes]
            if len(numbers) and (numbers == numbers.round()).all():
                problem = "and beside it whole numbers could be odds to 1 or decimal odds."
                advice = 'Set format to "fractional" or "decimal".'
                table.refuse(fractions, column, "ambiguous_format", f"{problem} {advice}")
            return


def _as_number(figure: str) -> float:
    """Infinite for text that is no number."""
    text = figure.removesuffix("%")
    if len(text) > LONGEST_PRICE or not NUMBER.fullmatch(text):
        return YES_OR_NO.get(as_key(figure), np.inf)
    return float(text) / (100 if figure.endswith("%") else 1)
