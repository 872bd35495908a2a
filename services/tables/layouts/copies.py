"""Sheets that repeat each other, however they were saved."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from services.arrays import Ints, Mask
from services.errors import InvalidFileError, quote
from services.tables.layouts.markets import MarketRows, first_alike, hash_rows
from services.tables.reading.table import Table, identical
from services.tables.text import as_label, number_alike

# A data frame's index, which differs between two copies of a row.
_INDEX = "(?:unnamed0|index|indexlevel0)?"
_FEWEST_COMPARED = 20


def plain(cells: pl.Series) -> pl.Series:
    return number_alike(cells, lambda text: as_label(text.replace(",", ".")))


def compared_columns(table: Table, apart: Iterable[str]) -> set[str]:
    """The columns in which two copies of a row agree, without those that are read `apart`."""
    return set(table.find(".*")).difference(apart, table.find(_INDEX))


def digest(markets: MarketRows, columns: Sequence[pl.Series]) -> pl.Series:
    """A number for each market from its rows or selections, whatever their order."""
    hashes = hash_rows(columns)
    single = len(hashes) == len(markets.lengths)
    return pl.Series(hashes if single else np.add.reduceat(hashes, markets.starts))


def refuse_copies(table: Table, rows: Ints, digests: Ints) -> None:
    """Two sheets with the same contents in the same order. There is a digest for each of `rows`."""
    seen: dict[bytes, str] = {}
    ends = np.cumsum(np.bincount(table.sheet_of[rows], minlength=len(table.sheets)))
    for sheet, part in zip(table.sheets, np.split(digests, ends[:-1]), strict=True):
        if len(sheet.lines) >= _FEWEST_COMPARED and (part != part[0]).any():
            if part.tobytes() in seen:
                raise identical(sheet.name, seen[part.tobytes()])
            seen[part.tobytes()] = sheet.name


def refuse_overlap(table: Table, columns: Sequence[pl.Series], needed: Mask) -> None:
    """For rows with no key, which may agree by chance. The repeats within sheets show how often."""
    rows, digests = np.flatnonzero(needed), pl.Series(hash_rows(columns))
    refuse_copies(table, np.arange(table.size), digests.to_numpy())
    firsts = first_alike(digests)[rows]
    own = first_alike(digests, pl.Series(table.sheet_of))[rows]
    again, by_chance = (own == rows) & (firsts != rows), int((own != rows).sum())
    if again.sum() >= 5 * (by_chance + 1):
        later, earlier = (table.locate(int(at[again][0])) for at in (rows, firsts))
        problem = (
            f"{quote(later.file)}, line {later.line} repeats {quote(earlier.file)}, line "
            f"{earlier.line}, and {again.sum():,} rows are like that. Upload each once; or, if "
            "they only look alike, put them in one sheet."
        )
        raise InvalidFileError("overlapping_files", problem, "files")
