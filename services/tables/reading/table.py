"""All the sheets of an upload, read as one table: a column runs through every file in order."""

import re
from collections.abc import Iterable, Set
from functools import partial

import numpy as np
import polars as pl

from services.arrays import Ints, Mask, first, row_numbers
from services.dropping import FileRead, Location, Source
from services.errors import InvalidFileError, quote
from services.notices import Notice, WarningCode
from services.tables.reading.budget import Budget
from services.tables.reading.columnar import ARROW_FILE, ARROW_STREAM, PARQUET, read_columnar
from services.tables.reading.delimited import TextReader
from services.tables.reading.sheet import IsHeader, Sheet, tidy, unreadable
from services.tables.reading.workbook import OLD_OFFICE, ZIP, read_workbook
from services.tables.text import as_key, as_text, list_names
from services.tables.uploads import Files


class Table:
    """Columns are named without regard to case or spacing. Rows are numbered through all sheets.

    Where no row passes `is_header`, the likeliest is taken, so that asking for a column that is
    not there shows the user the real header. Naming the `likely` columns only saves time, on wide
    text files of which few columns are used.
    """

    def __init__(self, files: Files, is_header: IsHeader, likely: Iterable[str] = ()) -> None:
        self.files = files
        self.sheets, self.warnings = _read_sheets(files, is_header, set(map(as_key, likely)))
        self.sheet_of = row_numbers(np.array([len(sheet.lines) for sheet in self.sheets]))
        self.size = len(self.sheet_of)
        self.stray: Mask = np.concatenate([sheet.stray for sheet in self.sheets])
        # The file and line of a row. A ledger can keep this without keeping the cells.
        self.locate = partial(_locate, [(sheet.name, sheet.lines) for sheet in self.sheets])
        self._cells: dict[str, pl.Series] = {}
        if not self.size:
            raise unreadable(self.sheets[0].name, "no_rows", "has a header and no rows.")

    def has(self, column: str) -> bool:
        """Whether every sheet has it."""
        key = as_key(column)
        return all(key in sheet.positions for sheet in self.sheets)

    def find(self, pattern: str) -> list[str]:
        """The columns that every sheet has, and whose heading's letters and digits match."""
        matches, (own, *others) = re.compile(pattern).fullmatch, self.sheets
        shared = set(own.positions).intersection(*(sheet.positions for sheet in others))
        keys = (key for key in own.positions if key in shared)
        return [key for key in keys if matches("".join(filter(str.isalnum, key)))]

    def require(self, columns: Iterable[str], advice: str = "") -> None:
        for column in columns:
            key = as_key(column)
            for sheet in self.sheets:
                if key not in sheet.positions:
                    problem = f"has no column {quote(column)}. {describe_header(sheet)} {advice}"
                    raise unreadable(sheet.name, "missing_column", problem.strip())

    def title(self, column: str) -> str:
        """The column's name as the file spells it."""
        key = as_key(column)
        titles = (s.titles[s.positions[key][0]] for s in self.sheets if key in s.positions)
        return next(titles, column).strip()

    def cells(self, column: str, optional: bool = False) -> pl.Series:
        """Null for a blank, and with `optional`, throughout a sheet that lacks the column."""
        self.require([] if optional else [column])
        key = as_key(column)
        if key not in self._cells:
            self._cells[key] = self.stack([_column(sheet, key) for sheet in self.sheets]).alias(key)
        return self._cells[key]

    def stack(self, parts: list[pl.Series | None]) -> pl.Series:
        """A column from each sheet's part or None: text, unless of one type or all numbers."""
        types = {part.dtype for part in parts if part is not None} - {pl.Null()}
        if len(types) > 1:
            parts = [None if part is None else as_text(part) for part in parts]
        numeric = pl.Float64() if all(dtype.is_numeric() for dtype in types) else pl.String()
        dtype = types.pop() if len(types) == 1 else numeric
        if all(part is None for part in parts):
            return pl.Series(dtype=dtype).clear(self.size)
        filled = [
            pl.Series(dtype=dtype).clear(len(sheet.lines)) if part is None else part.cast(dtype)
            for sheet, part in zip(self.sheets, parts, strict=True)
        ]
        return pl.concat(filled, rechunk=len(filled) > 1)

    def source(self, odds_columns: Iterable[str], result_column: str) -> Source:
        files = [FileRead(sheet.name, len(sheet.lines)) for sheet in self.sheets]
        return Source(files, list(map(self.title, odds_columns)), self.title(result_column))

    def subject(self, row: int, column: str) -> str:
        """A cell, as the subject of an error."""
        at = self.locate(row)
        return f"{quote(at.file)}, line {at.line}: {quote(self.title(column))}"

    def refuse(self, wrong: Mask, column: str, reason: str, problem: str) -> None:
        """Refuse the first `wrong` row, if any, showing its cell. Stray rows are dropped anyway."""
        if (row := first(wrong & ~self.stray)) is not None:
            value = as_text(self.cells(column, optional=True).slice(row, 1)).item() or ""
            detail = f"{self.subject(row, column)} is {quote(value)}, {problem}"
            raise InvalidFileError(reason, detail, "files")


def describe_header(sheet: Sheet) -> str:
    return f"Its columns seem to be {list_names([t.strip() for t in sheet.titles if t.strip()])}."


def identical(name: str, earlier: str) -> InvalidFileError:
    problem = f"is identical to {quote(earlier)}, and counting it twice overstates the evidence."
    return unreadable(name, "identical_files", f"{problem} Upload it once.")


def _locate(sheets: list[tuple[str, Ints]], row: int) -> Location:
    for name, lines in sheets:
        if row < len(lines):
            return Location(name, int(lines[row]))
        row -= len(lines)
    raise IndexError(row)


def _column(sheet: Sheet, key: str) -> pl.Series | None:
    if key not in sheet.positions:
        return None
    cells, *others = map(sheet.column, sheet.positions[key])
    if not all(other.equals(cells) for other in others):
        title = sheet.titles[sheet.positions[key][0]]
        problem = f"has {len(others) + 1} different columns named {quote(title)}."
        raise unreadable(sheet.name, "repeated_column", f"{problem} Rename all but one.")
    return cells


def _read_sheets(
    files: Files, is_header: IsHeader, likely: Set[str]
) -> tuple[list[Sheet], list[Notice]]:
    budget, sheets, warnings = Budget(), [], []
    reader = TextReader(files, is_header, likely, budget)
    for number, upload in enumerate(files.uploads):
        for earlier in files.uploads[:number]:
            if earlier.content == upload.content:
                raise identical(upload.name, earlier.name)
        if upload.content.startswith((ZIP, OLD_OFFICE)):
            found, skipped = read_workbook(upload, files.header, is_header, budget)
            sheets += found
            if skipped:
                detail = f"In {quote(upload.name)}, these sheets are hidden or lack the columns"
                warnings.append(
                    Notice(WarningCode.SHEET_SKIPPED, f"{detail}: {list_names(skipped)}.")
                )
        elif upload.content.startswith((PARQUET, ARROW_FILE, ARROW_STREAM)):
            sheets.append(read_columnar(upload, files.header, budget))
        else:
            sheets.append(reader.add(upload))
    texts = [sheet for sheet in sheets if sheet.separator]
    tidied = iter(tidy(texts, likely) if texts else ())
    return [next(tidied) if sheet.separator else sheet for sheet in sheets], warnings
