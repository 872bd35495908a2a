"""One table of one file: where its header is, and which of its rows hold data."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mode

import numpy as np
import polars as pl

from services.arrays import Ints, Mask
from services.errors import InvalidFileError, quote
from services.tables.text import as_key

_PADDING = " \t\xa0\ufeff"
HEADER_SEARCH_ROWS = 100
# Whether the row with these cells, as keys, is the header that the caller is looking for.
IsHeader = Callable[[Set[str]], bool]


def having(*choices: Sequence[str]) -> IsHeader:
    """The header is the first row that has every column of one of these."""
    wanted = [set(map(as_key, names)) for names in choices]
    return lambda keys: any(names <= keys for names in wanted)


def guess_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is mostly filled, and as far to the right as the rows usually are.

    >>> guess_header([["Odds", " by season"], [], ["", "a", "b"], ["0", "2", "2"], ["1", "3", "2"]])
    2
    """
    filled = [[place for place, cell in enumerate(row, 1) if cell.strip()] for row in rows]
    usual = mode([places[-1] for places in reversed(filled) if places] or [0])
    wide = (i for i, at in enumerate(filled) if 2 * len(at) > usual and at[-1] >= usual - 1)
    return max(wide, key=lambda i: filled[i][-1] >= usual, default=0)


def numbered(width: int) -> list[str]:
    """The names of the columns of a table without a header."""
    return [str(position + 1) for position in range(width)]


def unreadable(name: str, reason: str, problem: str) -> InvalidFileError:
    return InvalidFileError(reason, f"{quote(name)} {problem}", "files")


@dataclass(frozen=True)
class Sheet:
    """`read(position)[rows]` is the column under each of `titles`, which may be blank or repeat."""

    name: str
    titles: list[str]
    read: Callable[[int], pl.Series]
    rows: range | Ints
    lines: Ints
    # The rows with cells past the header, whose columns may be shifted.
    stray: Mask
    separator: str = ""

    @classmethod
    def of(cls, name: str, titles: list[str], columns: list[pl.Series], first_line: int) -> "Sheet":
        count = len(columns[0]) if columns else 0
        lines, stray = first_line + np.arange(count), np.zeros(count, bool)
        return cls(name, titles, columns.__getitem__, range(count), lines, stray)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(as_key, self.titles))

    @cached_property
    def _words(self) -> set[str]:
        return {key for key in self.keys if key[-1:] not in "0123456789"}

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, key in enumerate(self.keys):
            positions.setdefault(key, []).append(position)
        return positions

    def column(self, position: int) -> pl.Series:
        cells, rows = self.read(position), self.rows
        return cells.slice(rows.start, len(rows)) if isinstance(rows, range) else cells.gather(rows)

    def sample(self, rows: Ints) -> Iterator[tuple[object, ...]]:
        """Every cell of these rows."""
        chosen = np.asarray(self.rows)[rows]
        columns = {str(at): self.read(at).gather(chosen) for at in range(len(self.titles))}
        return pl.DataFrame(columns).iter_rows()

    def keep(self, kept: Mask) -> "Sheet":
        count = int(kept.sum())
        # Empty rows are mostly at the end, and then a slice will do.
        rows = self.rows[:count] if kept[:count].all() else np.asarray(self.rows)[kept]
        return replace(self, rows=rows, lines=self.lines[kept], stray=self.stray[kept])

    def keep_data(self, suspect: Ints) -> "Sheet":
        """Without those of these rows that are empty or repeat the header."""
        kept = np.ones(len(self.lines), bool)
        kept[suspect] = list(map(self._holds_data, self.sample(suspect), self.lines[suspect]))
        return self.keep(kept | self.stray)

    def _holds_data(self, row: Sequence[object], line: int) -> bool:
        keys = ["" if cell is None else as_key(str(cell)) for cell in row]
        if not any(keys) or keys == self.keys:
            return False
        if len(self._words.intersection(keys)) > max(len(self._words) // 2, 1):
            raise InvalidFileError(
                "second_header",
                f"{quote(self.name)}, line {line}: this is a second header, with its columns in "
                "other places. Upload each table as a file of its own.",
                "files",
            )
        return True


def tidy(sheets: list[Sheet], likely: Set[str] = frozenset()) -> list[Sheet]:
    """Without empty rows and repeats of the header. One full column of each sheet shows where."""
    fullest = []
    for sheet in sheets:
        among = [at[0] for key, at in sheet.positions.items() if key in likely]
        columns = map(sheet.column, among[:3] or range(len(sheet.titles)))
        fullest.append(min(columns, key=pl.Series.null_count).cast(pl.String))
    words = {t.lower().strip(_PADDING) for sheet in sheets for t in sheet.titles if not t.isdigit()}
    plain = (
        pl.concat(fullest, rechunk=len(fullest) > 1).str.to_lowercase().str.strip_chars(_PADDING)
    )
    suspect = plain.is_in(["", *words]).fill_null(True).to_numpy()
    parts = zip(sheets, np.split(suspect, np.cumsum(list(map(len, fullest)))), strict=False)
    return [sheet.keep_data(np.flatnonzero(rows)) if rows.any() else sheet for sheet, rows in parts]
