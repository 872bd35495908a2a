"""Tables from an xlsx workbook."""

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from services.arrays import slices
from services.errors import InvalidFileError, quote
from services.tables.budget import Budget
from services.tables.headers import HEADER_SEARCH_ROWS, Headers, Row, is_header, missing_header
from services.tables.table import CHUNK_ROWS, Chunk, Table

# The reference of a cell that has content; an empty one that is only formatted ends in "/>".
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3}[0-9]{1,7})"[^<>/]*>')
_DAMAGED = (BadZipFile, zlib.error, CalamineError, EOFError, RuntimeError, ValueError, OSError)


def read_workbook(
    name: str, content: bytes, headers: Headers, budget: Budget
) -> tuple[list[Table], list[str]]:
    """The visible sheets that have such a header, and the names of the others that hold data."""
    try:
        _check_size(content, budget)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            (sheet, _rows(book, sheet.name))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except _DAMAGED as error:
        raise InvalidFileError(
            "unreadable",
            f"{quote(name)} is a zip archive, but cannot be read as an xlsx workbook: "
            f"{quote(str(error))}.",
            "files",
        ) from None
    tables, skipped = [], []
    searched: list[Row] = []
    for sheet, rows in sheets:
        opening = rows[:HEADER_SEARCH_ROWS] if sheet.visible == SheetVisibleEnum.Visible else []
        searched += opening
        line = next((n for n, row in enumerate(opening, 1) if is_header(row, headers)), None)
        if line:
            title = f"{name} [{sheet.name}]" if len(sheets) > 1 else name
            tables.append(
                Table(title, rows[line - 1], partial(_chunks, rows, line), "", len(rows) - line)
            )
        elif rows:
            skipped.append(sheet.name)
    if not tables:
        raise missing_header(name, searched, headers)
    return tables, skipped


def _rows(book: CalamineWorkbook, sheet: str) -> Sequence[Row]:
    """From the sheet's first row, even if that is empty, so that row numbers are the user's."""
    return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)


def _chunks(rows: Sequence[Row], header_line: int) -> Iterator[Chunk]:
    body, lines = rows[header_line:], range(header_line + 1, len(rows) + 1)
    return ((body[part], lines[part]) for part in slices(len(body), CHUNK_ROWS))


def _check_size(content: bytes, budget: Budget) -> None:
    """The reader fills the rectangle up to a sheet's farthest cell, however few cells it has."""
    with ZipFile(io.BytesIO(content)) as archive:
        budget.spend_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            rows, last_column = 0, b""
            # Reading to the end also proves that the declared size is true.
            with archive.open(member) as part:
                while chunk := part.read(2**22) + part.readline(2**10):
                    if references := b" ".join(_FILLED_CELL.findall(chunk)):
                        columns = set(references.translate(None, b"0123456789").split())
                        numbers = set(references.translate(None, bytes(range(65, 91))).split())
                        rows = max(rows, *map(int, numbers))
                        last_column = max(last_column, *columns, key=_column_number)
            budget.spend_cells(rows, _column_number(last_column))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)
