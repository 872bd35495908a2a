"""CSV and its relatives. Every cell is read as text, so that nothing is guessed from a few rows."""

import csv
import io
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from services.arrays import Ints, Mask
from services.errors import InvalidFileError, quote
from services.tables.reading.budget import Budget
from services.tables.reading.sheet import (
    HEADER_SEARCH_ROWS,
    IsHeader,
    Sheet,
    guess_header,
    numbered,
    unreadable,
)
from services.tables.text import as_key
from services.tables.uploads import Files, Upload

# Commas come last, since a file with another separator may have them in its numbers.
_SEPARATORS = "\t;|,"
# Left to choose among every code page, the library takes Western European names for other scripts.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_HEADER_LINES = 50
_CHARACTERS_SEARCHED = 2**22
_LINES_SEARCHED = HEADER_SEARCH_ROWS + _MOST_HEADER_LINES


@dataclass
class _Batch:
    """The rows of files of like width. For 18 seasons, one call takes half the time of 18."""

    separator: str
    contents: list[bytes] = field(default_factory=list)
    height: int = 0
    width: int = 0
    likely: set[int] = field(default_factory=set)
    columns: dict[int, pl.Series] = field(default_factory=dict)

    def read(self, position: int) -> pl.Series:
        if position not in self.columns:
            wanted = self.likely if position in self.likely else range(self.width)
            positions = sorted(set(wanted).difference(self.columns))
            frame = pl.read_csv(
                b"".join(self.contents),
                columns=positions,
                has_header=False,
                separator=self.separator,
                schema=dict.fromkeys(numbered(positions[-1] + 1), pl.String),
                missing_columns="insert",
                extra_columns="ignore",
                truncate_ragged_lines=True,
            )
            self.columns.update(zip(positions, frame, strict=True))
            if len(self.columns) == self.width:
                self.contents.clear()
        return self.columns[position]


class TextReader:
    """Add every file before reading a column of any.

    The `likely` columns are read in one pass, and all the others in a second, if any is asked for.
    """

    def __init__(self, files: Files, is_header: IsHeader, likely: Set[str], budget: Budget) -> None:
        self._files, self._is_header, self._likely, self._budget = files, is_header, likely, budget
        self._batches: dict[tuple[str, int], _Batch] = {}

    def add(self, upload: Upload) -> Sheet:
        separator, titles, above, content = _open(upload, self._files, self._is_header)
        has_quotes = b'"' in content
        if has_quotes and not _is_strictly_quoted(content, separator):
            content = _requote(upload.name, content, separator, above)
        # Polars says neither which line a row is on, nor which rows it has cut short.
        raw, width = np.frombuffer(content, np.uint8), len(titles)
        counts = [int(np.count_nonzero(raw == ord(mark))) for mark in ("\n", separator)]
        self._budget.spend_cells(counts[0], width, counts[1])
        ends, cell_ends = (np.flatnonzero(raw == ord(mark)) for mark in ("\n", separator))
        lines = np.arange(len(ends))
        if has_quotes:
            quoted = np.logical_xor.accumulate(raw == ord('"'))
            lines, cell_ends = lines[~quoted[ends]], cell_ends[~quoted[cell_ends]]
        filled, stray = _measure_rows(content, ends[lines], cell_ends, width)
        batch = self._batches.setdefault((separator, width.bit_length()), _Batch(separator))
        rows = range(batch.height + 1, batch.height + len(lines))
        sheet = Sheet(upload.name, titles, batch.read, rows, above + lines[1:], stray, separator)
        sheet = sheet.keep(filled)
        batch.contents.append(content)
        batch.height, batch.width = rows.stop, max(batch.width, width)
        batch.likely.update(at for key in self._likely for at in sheet.positions.get(key, ()))
        return sheet


def _open(upload: Upload, files: Files, is_header: IsHeader) -> tuple[str, list[str], int, bytes]:
    """As `_find_header`, and then the rows in UTF-8, after an empty line."""
    text = _decode(upload, files.encoding)
    lines = text[:_CHARACTERS_SEARCHED].split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    separator, titles, above = _find_header(lines, is_header, files.header)
    if not titles:
        raise unreadable(upload.name, "empty_file", "is empty.")
    # The empty line keeps Polars from taking the first letters for the mark of an archive.
    start = len("\n".join(lines[:above]))
    text = text[start:] if above else f"\n{text}"
    return separator, titles, above, text.encode() + b"\n" * (not text.endswith("\n"))


def _decode(upload: Upload, encoding: str) -> str:
    candidates = [encoding] if encoding else _ENCODINGS
    # Given no sample to judge, it takes the first that can decode the file. "€10" looks garbled.
    decoded = from_bytes(upload.content, 1, 0, 1.0, candidates, preemptive_behaviour=False).best()
    if decoded is None:
        problem = f"is not text in {' or '.join(candidates)}, nor a workbook, Parquet or Arrow."
        raise unreadable(upload.name, "not_text", f"{problem} Save it as UTF-8, or set encoding.")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(str(decoded), final=True)


def _find_header(lines: list[str], is_header: IsHeader, header: bool) -> tuple[str, list[str], int]:
    """The separator, the titles, and the number of lines above the data."""
    starts = range(min(len(lines), HEADER_SEARCH_ROWS))
    for start, separator in product(starts if header else (), reversed(_SEPARATORS)):
        titles, above = _split(lines, start, separator)
        if is_header(set(map(as_key, titles))):
            return separator, titles, above
    # The separator is the one that cuts most rows into the same number of cells.
    rows = {mark: [_split(lines, start, mark)[0] for start in starts] for mark in _SEPARATORS}
    widths = {mark: Counter(len(row) for row in rows[mark] if len(row) > 1) for mark in rows}
    separator = max(rows, key=lambda mark: max(widths[mark].values(), default=0))
    if header:
        return separator, *_split(lines, guess_header(rows[separator]), separator)
    return (
        separator,
        numbered(max(widths[separator], key=widths[separator].__getitem__, default=1)),
        0,
    )


def _split(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The row that starts on that line, and the line after it: a heading may be wrapped."""
    texts = (
        line.removeprefix("\ufeff") + "\n" for line in lines[start : start + _MOST_HEADER_LINES]
    )
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    try:
        return next(reader), start + reader.line_num
    except csv.Error:
        return [], start + 1


def _is_strictly_quoted(content: bytes, separator: str) -> bool:
    raw = np.frombuffer(content, np.uint8)
    quotes = raw == ord('"')
    quoted = np.logical_xor.accumulate(quotes)
    plain = ~(quoted | quotes | (raw == ord("\n")) | (raw == ord(separator)))
    return not (quoted[-1] or (quotes[1:] & plain[:-1]).any() or (quotes[:-1] & plain[1:]).any())


def _requote(name: str, content: bytes, separator: str, above: int) -> bytes:
    """Polars needs strict quoting, and people write `5'11"`, or a space before a quoted cell."""
    source, strict, done = io.StringIO(content.decode()), io.StringIO(), 0
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    writer = csv.writer(strict, delimiter=separator, lineterminator="\n")
    try:
        for row in reader:
            writer.writerow(row)
            done = reader.line_num
    except csv.Error as error:
        raise InvalidFileError(
            "stray_quote",
            f"{quote(name)}, line {above + done}: the row cannot be read ({error}). "
            "Look for a stray quotation mark.",
            "files",
        ) from None
    return strict.getvalue().encode()


def _measure_rows(content: bytes, row_ends: Ints, cell_ends: Ints, width: int) -> tuple[Mask, Mask]:
    """The rows that are more than separators, and those with anything in a cell past `width`."""
    before, ends = np.searchsorted(cell_ends, row_ends), row_ends[1:]
    cells = np.diff(before) + 1
    long = np.flatnonzero(cells > width)
    tails = cell_ends[before[long] + width - 1]
    padded = ends[long] - tails > cells[long] - width
    stray = np.zeros(len(ends), bool)
    for row, tail in zip(long[padded].tolist(), tails[padded].tolist(), strict=True):
        stray[row] = bool(content[tail : ends[row]].strip(b' "' + content[tail : tail + 1]))
    return np.diff(row_ends) > cells, stray
