"""CSV and its relatives. Every cell is read as text, so that nothing is guessed from a few rows."""

import csv
import io
from collections import Counter, defaultdict
from itertools import product
from typing import NamedTuple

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
    tidy,
    unreadable,
)
from services.tables.text import as_key
from services.tables.uploads import Files, Upload

# Commas come last, since a file with another separator may have them in its numbers.
_SEPARATORS = "\t;|,"
# Left to choose among every code page, the library takes Western European names for other scripts.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_HEADER_LINES = 50


class Body(NamedTuple):
    """A `Sheet` whose cells are still to be read."""

    name: str
    titles: list[str]
    # An empty line, and then the rows, in UTF-8 and strictly quoted.
    content: bytes
    lines: Ints
    stray: Mask
    separator: str


def find_body(upload: Upload, files: Files, is_header: IsHeader, budget: Budget) -> Body:
    text, searched = _decode(upload, files.encoding), HEADER_SEARCH_ROWS + _MOST_HEADER_LINES
    opening = [f"{line}\n" for line in text.split("\n", searched)[:searched]]
    separator, titles, above = _find_header(opening, is_header, files.header)
    if not titles:
        raise unreadable(upload.name, "empty_file", "is empty.")
    # The opening newline keeps Polars from taking the first letters for the mark of an archive.
    body = "\n" + text[sum(map(len, opening[:above])) :]
    content = (body if body.endswith("\n") else f"{body}\n").encode()
    del text, body
    marks = _find_marks(content, separator)
    if marks is None:
        content = _requote(upload.name, content, separator, above)
        marks = _find_marks(content, separator)
    assert marks is not None
    newlines, row_ends, cell_ends = marks
    budget.spend_cells(
        int(np.count_nonzero(newlines)), len(titles), int(np.count_nonzero(cell_ends))
    )
    ends = np.flatnonzero(newlines)
    lines = np.flatnonzero(row_ends[ends])
    stray = _find_stray(content, ends[lines], cell_ends, len(titles), separator)
    return Body(upload.name, titles, content, above + lines[1:], stray, separator)


def read_bodies(bodies: list[Body]) -> list[Sheet]:
    """Files of like width are read in one call, which for 18 seasons takes half the time."""
    batches = defaultdict(list)
    for number, body in enumerate(bodies):
        batches[body.separator, len(body.titles).bit_length()].append(number)
    sheets = {}
    for (separator, _), numbers in batches.items():
        width, start = max(len(bodies[number].titles) for number in numbers), 0
        frame = pl.read_csv(
            b"".join(bodies[number].content for number in numbers),
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(numbered(width), pl.String),
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )
        for number in numbers:
            name, titles, _, lines, stray, _ = bodies[number]
            own = frame.slice(start + 1, len(lines))
            for column in frame.columns[len(titles) :]:
                own.drop_in_place(column)
            sheets[number] = Sheet(name, titles, own, lines, stray, separator)
            start += 1 + len(lines)
    return tidy([sheets[number] for number in range(len(bodies))]) if bodies else []


def _decode(upload: Upload, encoding: str) -> str:
    candidates = [encoding] if encoding else _ENCODINGS
    # Among so few, what matters is which can decode the file, so a short sample of it will do.
    decoded = from_bytes(upload.content, 1, 64, 1.0, candidates, preemptive_behaviour=False).best()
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
    texts = (line.removeprefix("\ufeff") for line in lines[start : start + _MOST_HEADER_LINES])
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    try:
        return next(reader), start + reader.line_num
    except csv.Error:
        return [], start + 1


def _find_marks(content: bytes, separator: str) -> tuple[Mask, Mask, Mask] | None:
    """The bytes that end a line, a row and a cell; or None if a quotation mark is out of place.

    Polars says neither which line a row is on, nor which rows it has cut short.
    """
    raw = np.frombuffer(content, np.uint8)
    newlines, separators = raw == ord("\n"), raw == ord(separator)
    if b'"' not in content:
        return newlines, newlines, separators
    quotes = raw == ord('"')
    quoted = np.logical_xor.accumulate(quotes)
    plain = ~(quoted | quotes | newlines | separators)
    if quoted[-1] or (quotes[1:] & plain[:-1]).any() or (quotes[:-1] & plain[1:]).any():
        return None
    return newlines, newlines & ~quoted, separators & ~quoted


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


def _find_stray(
    content: bytes, row_ends: Ints, cell_ends: Mask, width: int, separator: str
) -> Mask:
    """The rows that have anything in a cell past `width`."""
    marks = np.flatnonzero(cell_ends)
    before, ends = np.searchsorted(marks, row_ends), row_ends[1:]
    extra = np.diff(before) + 1 - width
    long = np.flatnonzero(extra > 0)
    tails = marks[before[long] + width - 1]
    filled = ends[long] - tails > extra[long]
    stray, padding = np.zeros(len(ends), bool), f' "{separator}'.encode()
    for row, tail in zip(long[filled].tolist(), tails[filled].tolist(), strict=True):
        stray[row] = bool(content[tail : ends[row]].strip(padding))
    return stray
