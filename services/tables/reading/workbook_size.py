"""What a zipped workbook will take once it is read.

The reader fills the rectangle up to a sheet's farthest cell, however few cells the file holds, and
gives each cell its own copy of a text that the file holds once.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

import polars as pl

from services.tables.reading.budget import Budget

# The reference of a cell that has content; an empty one that is only formatted ends in "/>".
_FILLED_CELL = r"""\sr\s*=\s*["'][A-Za-z]+[0-9]+["'](?:[^<>]*[^<>/])?>"""
_CELL_WITHOUT_REFERENCE = r"""<(?:\w+:)?c(?:\s+(?:[^r\s<>]|r\w)[^\s<>]*)*\s*/?>"""
_ROW = r"<(?:\w+:)?row\b[^<>]*"
_SHARED_TEXT = r"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>[0-9]+"""
# Shorter texts, with their markup, take little more memory than their cells.
_LONG_TEXT = 100
_PIECE = 2**22


def measure_archive(content: bytes, budget: Budget) -> None:
    with ZipFile(io.BytesIO(content)) as archive:
        budget.spend_unpacked(sum(member.file_size for member in archive.infolist()))
        names = {name.lower(): name for name in archive.namelist()}
        if "xl/workbook.bin" in names:
            raise ValueError("it is in the binary format xlsb")
        if "content.xml" in names:
            _OpenDocument(budget).measure(archive.read(names["content.xml"]))
        shared = archive.read(names[key]) if (key := "xl/sharedstrings.xml") in names else b""
        sizes = pl.Series(list(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:])), dtype=pl.Int64)
        for member in archive.infolist():
            if b"sheetData" in (xml := archive.read(member)):
                _measure_sheet(xml, sizes, budget)


def _measure_sheet(xml: bytes, text_sizes: pl.Series, budget: Budget) -> None:
    """The rows and columns counted are no fewer than the sheet's."""
    rows = columns = last_stated = unstated = unreferenced = 0
    for piece in _pieces(xml):
        cells, tags = _find(piece, _FILLED_CELL), _find(piece, _ROW)
        letters = cells.str.extract("[\"']([A-Za-z]+)").unique().str.to_uppercase()
        rows = max([rows, *_numbers(cells, "([0-9]+)").top_k(1)])
        columns = max([columns, *map(_column_number, letters)])
        stated = _numbers(tags, r"""\sr\s*=\s*["']([0-9]+)""")
        last_stated = max([last_stated, *stated.top_k(1)])
        unstated += len(tags) - len(stated)
        if piece.str.contains(_CELL_WITHOUT_REFERENCE).item():
            by_row = piece.str.split("row>").explode().str.count_matches(_CELL_WITHOUT_REFERENCE)
            unreferenced = max([unreferenced, *by_row.top_k(1)])
        if (text_sizes > _LONG_TEXT).any():
            used = _numbers(_find(piece, _SHARED_TEXT), r"([0-9]+)$")
            budget.spend_unpacked(int(text_sizes.gather(used.filter(used < len(text_sizes))).sum()))
    if unreferenced:
        # A cell or a row without a reference follows the one before it.
        rows, columns = max(rows, last_stated + unstated), columns + unreferenced
    budget.spend_cells(rows, columns)


def _pieces(xml: bytes) -> Iterator[pl.Series]:
    """A few megabytes of whole rows at a time, each as one text."""
    start = 0
    while start < len(xml):
        end = xml.find(b"row>", start + _PIECE)
        end = len(xml) if end < 0 else end + len(b"row>")
        yield pl.Series([xml[start:end].decode(errors="ignore")])
        start = end


def _find(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def _numbers(tags: pl.Series, pattern: str) -> pl.Series:
    return tags.str.extract(pattern).cast(pl.Int64, strict=False).drop_nulls()


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[:-9:-1]))


@dataclass
class _OpenDocument:
    """An ods file says how often a row or cell repeats. Empty ones run on to the sheet's edge."""

    budget: Budget
    row: int = 0
    column: int = 0
    row_repeats: int = 1
    cell_repeats: int = 1
    height: int = 0
    width: int = 0

    def measure(self, xml: bytes) -> None:
        parser = ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._open, self._text
        parser.Parse(xml, True)
        self.budget.spend_cells(self.height, self.width)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.budget.spend_cells(self.height, self.width)
            self.row = self.height = self.width = 0
        elif tag == "table:table-row":
            self.row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_repeats, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.cell_repeats
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.height, self.width = self.row, max(self.width, self.column)
                self._text(attributes.get("office:string-value", ""))
        elif tag == "text:s":
            self._text(" ", abs(int(attributes.get("text:c", 1))))

    def _text(self, text: str, times: int = 1) -> None:
        copies = times * self.row_repeats * self.cell_repeats
        if copies > 1 and (times > 1 or text.strip()):
            self.budget.spend_unpacked(len(text) * copies)
