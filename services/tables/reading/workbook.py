"""Workbooks: xlsx, xls and ods."""

import io
import re
import zlib
from collections.abc import Sequence
from datetime import datetime, time
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from services.errors import quote
from services.tables.reading.budget import Budget
from services.tables.reading.sheet import (
    HEADER_SEARCH_ROWS,
    IsHeader,
    Sheet,
    guess_header,
    numbered,
    tidy,
    unreadable,
)
from services.tables.reading.workbook_size import measure_archive
from services.tables.text import as_key
from services.tables.uploads import Upload

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = (
    *(BadZipFile, zlib.error, ExpatError, CalamineError, pl.exceptions.PanicException),
    *(EOFError, LookupError, OSError, RuntimeError, ValueError),
)
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_Rows = Sequence[Sequence[object]]


def read_workbook(
    upload: Upload, header: bool, is_header: IsHeader, budget: Budget
) -> tuple[list[Sheet], list[str]]:
    """The visible sheets that have the header, and the names of the others that hold data."""
    try:
        grids, hidden = _read_grids(upload.content, budget)
    except _DAMAGED as error:
        problem = f"cannot be read as an xlsx, xls or ods workbook: {quote(str(error))}."
        raise unreadable(upload.name, "damaged_file", problem) from None
    openings = {
        name: [list(map(_as_text, row)) for row in rows[:HEADER_SEARCH_ROWS]]
        for name, rows in grids.items()
        if rows
    }
    if not openings:
        raise unreadable(upload.name, "empty_file", "is empty.")
    # The line of each sheet's header, or 0 if there is to be none.
    found = {} if header else dict.fromkeys(openings, 0)
    for name, rows in openings.items():
        for line, row in enumerate(rows, 1):
            if name not in found and is_header(set(map(as_key, row))):
                found[name] = line
    if not found:
        longest = max(openings, key=lambda name: len(grids[name]))
        found[longest] = guess_header(openings[longest]) + 1
    sheets = []
    for name, line in found.items():
        titles = openings[name][line - 1] if line else numbered(len(grids[name][0]))
        body = grids[name][line:]
        columns = [_as_column([row[at] for row in body]) for at in range(len(titles))]
        title = f"{upload.name} [{name}]" if len(grids) + len(hidden) > 1 else upload.name
        sheets.append(Sheet.of(title, titles, columns, line + 1))
    return tidy(sheets), [name for name in openings if name not in found] + hidden


def _read_grids(content: bytes, budget: Budget) -> tuple[dict[str, _Rows], list[str]]:
    if content.startswith(ZIP):
        measure_archive(content, budget)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    grids: dict[str, _Rows] = {}
    hidden = []
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            hidden.append(about.name)
        elif about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.end and content.startswith(OLD_OFFICE):
                budget.spend_cells(sheet.end[0] + 1, sheet.end[1] + 1)
            # From the sheet's first row, even if that is empty, so that lines are the user's.
            grids[about.name] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
    return grids, hidden


def _as_column(cells: list[object]) -> pl.Series:
    if set(map(type, cells)) <= {float, int, type(None)}:
        numbers = pl.Series(cells, dtype=pl.Float64)
        whole = numbers.cast(pl.Int64, strict=False)
        return whole if whole.equals(numbers) else numbers
    return pl.Series([None if cell is None else _as_text(cell) for cell in cells], dtype=pl.String)


def _as_text(cell: object) -> str:
    if isinstance(cell, str) or cell is None:
        return cell or ""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    text = str(cell).removesuffix(".0")
    # A fourth decimal keeps the number 1.125 from being read as text that may mean 1125.
    return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text
