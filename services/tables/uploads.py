"""From uploaded bytes to tables."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, islice

import numpy as np
from charset_normalizer import from_bytes

from services.errors import InvalidFileError, quote
from services.job import Limits
from services.notices import Notice, WarningCode
from services.tables.budget import Budget
from services.tables.headers import HEADER_SEARCH_ROWS, Headers, is_header, missing_header
from services.tables.table import CHUNK_ROWS, Chunk, Table
from services.tables.workbook import read_workbook

_SEPARATORS = ",;\t|"
# Left to choose among every code page, the library takes Western European names for other scripts.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_HEADER_LINES = 50
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


def read_tables(
    uploads: Sequence[Upload], headers: Headers, encoding: str | None, limits: Limits
) -> tuple[list[Table], list[Notice]]:
    """A table for each text file, and for each sheet of a workbook that has such a header."""
    budget, tables, warnings = Budget(limits), [], []
    seen: dict[bytes, Upload] = {}
    for upload in uploads:
        first = seen.setdefault(upload.content, upload)
        if first is not upload:
            raise identical(upload.name, first.name)
        if upload.content.startswith(_OLD_OFFICE):
            raise InvalidFileError(
                "unreadable",
                f"{quote(upload.name)} is an old .xls workbook, or has a password. "
                "Save it as plain xlsx or CSV.",
                "files",
            )
        if upload.content.startswith(_ZIP):
            sheets, skipped = read_workbook(upload.name, upload.content, headers, budget)
            tables += sheets
            if skipped:
                detail = f"In {quote(upload.name)}, these sheets are hidden or lack the columns: "
                names = ", ".join(map(quote, skipped[:20]))
                warnings.append(Notice(WarningCode.SHEET_SKIPPED, f"{detail}{names}."))
        else:
            tables.append(_read_text(upload, headers, encoding, budget))
    return tables, warnings


def identical(name: str, earlier: str) -> InvalidFileError:
    return InvalidFileError(
        "unreadable",
        f"{quote(name)} is identical to {quote(earlier)}, and counting a market twice invents "
        "bias. Upload it once.",
        "files",
    )


def _read_text(upload: Upload, headers: Headers, encoding: str | None, budget: Budget) -> Table:
    candidates = [encoding] if encoding else _ENCODINGS
    decoded = from_bytes(upload.content, cp_isolation=candidates, threshold=1.0).best()
    if decoded is None:
        raise InvalidFileError(
            "unreadable",
            f"{quote(upload.name)} is not text in {' or '.join(candidates)}, nor an xlsx "
            "workbook. Save it as UTF-8 CSV, or set encoding.",
            "files",
        )
    lines = partial(_lines, upload.content, decoded.encoding)
    opening, splits = list(islice(lines(), HEADER_SEARCH_ROWS)), []
    for start in range(len(opening)):
        for separator in _SEPARATORS:
            row, length = _first_row(opening[start : start + _MOST_HEADER_LINES], separator)
            splits.append(row)
            if is_header(row, headers):
                raw = np.frombuffer(upload.content, np.uint8)
                *ends, cells = (int(np.count_nonzero(raw == ord(c))) for c in f"\r\n{separator}")
                budget.spend_cells(max(ends), len(row), cells)
                last_line = max(ends) + (not upload.content.endswith((b"\n", b"\r")))
                read = partial(_chunks, upload.name, lines, separator, start + length)
                return Table(upload.name, row, read, separator, last_line - start - length)
    raise missing_header(upload.name, splits, headers)


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")


def _first_row(lines: list[str], separator: str) -> tuple[list[str], int]:
    """Its cells, and how many lines it takes: a heading may be wrapped."""
    texts = (line.removeprefix("\ufeff") for line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _chunks(
    name: str, lines: Callable[[], Iterator[str]], separator: str, header_line: int
) -> Iterator[Chunk]:
    body = islice(lines(), header_line, None)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        before = header_line + reader.line_num
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, CHUNK_ROWS))
        except csv.Error as error:
            raise InvalidFileError(
                "unreadable",
                f"{quote(name)}, line {before + sum(map(_lines_in, rows)) + 1}: the row cannot be "
                f"read ({error}). Look for a stray quotation mark.",
                "files",
            ) from None
        if not rows:
            return
        if header_line + reader.line_num == before + len(rows):
            yield rows, range(before + 1, before + len(rows) + 1)
        else:
            yield rows, [before + ends for ends in accumulate(map(_lines_in, rows))]


def _lines_in(row: list[str]) -> int:
    """A quoted cell may run over several lines."""
    text = ",".join(row)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")
