"""One table of one file, of which only the columns in use are kept."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import itemgetter

import numpy as np

from services.arrays import Ints
from services.errors import InvalidFileError, quote
from services.tables.column import Column
from services.tables.headers import Cell, Row, as_key, as_label, as_text, list_columns

# Rows are read this many at a time, so that their cells are freed while still in the cache.
CHUNK_ROWS = 256
_FEWEST_COMPARED = 20
# Some rows, and the line on which each ends.
Chunk = tuple[Sequence[Row], Sequence[int]]


class Table:
    """`read` gives the rows below the header, from the start each time that it is called."""

    def __init__(
        self,
        name: str,
        header: Row,
        read: Callable[[], Iterable[Chunk]],
        separator: str,
        most_rows: int,
    ) -> None:
        self.name, self.header, self._read = name, list(map(as_text, header)), read
        # The separator of a text file, or "" for a workbook.
        self.separator = separator
        # Known without reading: the lines below the header, some of which may be empty.
        self.most_rows = most_rows
        self.positions: dict[str, list[int]] = {}
        for position, title in enumerate(self.header):
            self.positions.setdefault(as_key(title), []).append(position)
        self._words = {key for key in self.positions if key[-1:] not in "0123456789"}
        self._columns: dict[int, Column[Cell]] = {}
        self._lines: Ints | None = None

    @property
    def lines(self) -> Ints:
        """The line of each row of data."""
        return self._load([]) if self._lines is None else self._lines

    def has(self, column: str) -> bool:
        return as_key(column) in self.positions

    def title(self, column: str) -> str:
        """The column's name as the file spells it."""
        return self.header[self._find(column)[0]].strip()

    def load(self, columns: Iterable[str]) -> None:
        """Read those of these columns that the table has, in one pass."""
        wanted = {p for column in columns for p in self.positions.get(as_key(column), ())}
        if missing := wanted.difference(self._columns):
            self._load(missing)

    def column(self, column: str) -> Column[Cell]:
        self.load([column])
        first, *others = (self._columns[position] for position in self._find(column))
        if any(other.tolist() != first.tolist() for other in others):
            raise InvalidFileError(
                "unreadable",
                f"{quote(self.name)} has {len(others) + 1} different columns named "
                f"{quote(column)}. Rename all but one.",
                "files",
            )
        return first

    def repeats(self, other: "Table") -> bool:
        """Whether the columns read so far hold the same rows, however the files were saved."""
        if not _FEWEST_COMPARED <= len(self.lines) == len(other.lines):
            return False
        for key, (position, *_) in self.positions.items():
            if position in self._columns:
                theirs = other._columns.get(other.positions.get(key, [-1])[0])
                if theirs is None or not _alike(self._columns[position], theirs):
                    return False
        return True

    def fault(self, row: int, problem: str) -> InvalidFileError:
        return InvalidFileError(
            "unreadable", f"{quote(self.name)}, line {self.lines[row]}: {problem}", "files"
        )

    def chunks(self) -> Iterator[Chunk]:
        """Rows as wide as the header, less those with no data: empty rows and repeated headers."""
        width = len(self.header)
        titles = {title for title in self.header if any(map(str.isalpha, title))}
        spellings = {
            mark + t for h in titles for t in (h, h.lower(), h.upper()) for mark in ("", "\ufeff")
        }
        for rows, lines in self._read():
            if set(map(len, rows)) != {width}:
                rows = list(map(self._fit, rows, lines))
            # A row that begins with data is the usual case, and needs no closer look.
            firsts = {cell for cell in set(map(itemgetter(0), rows)) if isinstance(cell, str)}
            if spellings & firsts or self.header[0] in firsts or not all(map(str.strip, firsts)):
                kept = list(map(self._holds_data, rows, lines))
                rows, lines = list(compress(rows, kept)), list(compress(lines, kept))
            yield rows, lines

    def _holds_data(self, row: Row, line: int) -> bool:
        names = {
            as_key(cell) for cell in row if isinstance(cell, str) and cell[-1:] not in "0123456789"
        }
        if len(names & self._words) <= max(len(self._words) // 2, 1):
            return any(map(as_key, row)) and row != self.header
        if list(map(as_key, row)) != list(map(as_key, self.header)):
            raise InvalidFileError(
                "unreadable",
                f"{quote(self.name)}, line {line}: this is a second header, with its columns in "
                "other places. Upload each table as a file of its own.",
                "files",
            )
        return False

    def _fit(self, row: Row, line: int) -> Row:
        width = len(self.header)
        if any(row[width:]) and any(map(as_key, row[width:])):
            raise InvalidFileError(
                "unreadable",
                f"{quote(self.name)}, line {line}: the row has {len(row)} cells and the header has "
                f"{width}, so its columns may be shifted. Quote any value that holds "
                f"{quote(self.separator)}, or give the extra columns names.",
                "files",
            )
        return row[:width] if len(row) >= width else [*row, *[""] * (width - len(row))]

    def _load(self, positions: Iterable[int]) -> Ints:
        code_of: dict[int, dict[Cell, int]] = {p: defaultdict(count().__next__) for p in positions}
        codes = {position: array("i") for position in code_of}
        all_lines = array("i")
        for rows, lines in self.chunks():
            all_lines.extend(lines)
            for position, known in code_of.items():
                cells = map(itemgetter(position), rows)
                codes[position].fromlist(list(map(known.__getitem__, cells)))
        for position, known in code_of.items():
            self._columns[position] = Column(list(known), np.asarray(codes[position]))
        self._lines = np.asarray(all_lines)
        return self._lines

    def _find(self, column: str) -> list[int]:
        if not self.has(column):
            raise InvalidFileError(
                "unreadable",
                f"{quote(self.name)} has no column {quote(column)}. "
                f"Its columns are {list_columns(self.header)}.",
                "files",
            )
        return self.positions[as_key(column)]


def _alike(first: Column[Cell], second: Column[Cell]) -> bool:
    return np.array_equal(first.codes, second.codes) and all(
        as_label(a) == as_label(b) for a, b in zip(first.values, second.values, strict=True)
    )
