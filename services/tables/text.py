"""Cells and headings as text, and how two of them are compared."""

import re
from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np
import polars as pl

from services.arrays import Ints
from services.errors import quote

_NAMES_SHOWN = 12
_DECIMAL = re.compile(r"-?[0-9]+[.,](?:[0-9]{1,2}|0+)")


def as_key(text: str) -> str:
    """Names are compared without regard to case, spacing or the width of their letters.

    >>> as_key("Race_ID") == as_key(" race  id")
    True
    """
    if text.isalnum() and text.isascii():
        return text.lower()
    words = normalize("NFKC", text).replace("\ufeff", "").replace("_", " ").split()
    return " ".join(words).casefold()


def as_label(text: str) -> str:
    """As a key, but a program that writes 1 as 1.0, or 2.5 as 2,50, has not changed the label.

    >>> as_label(" Over  2.5"), as_label("2,50"), as_label("1.0")
    ('over 2.5', '2.5', '1')
    """
    key = as_key(text)
    return key.replace(",", ".").rstrip("0").rstrip(".") if _DECIMAL.fullmatch(key) else key


def as_text(cells: pl.Series) -> pl.Series:
    """A column of any type as a CSV would hold it."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.dt.to_string() if cells.dtype.is_temporal() else cells.cast(pl.String)


def distinct(cells: pl.Series) -> tuple[list[str], Ints]:
    """The different texts in order of appearance, with "" for a blank, and each cell's index."""
    text = as_text(cells)
    text = text.fill_null("") if text.has_nulls() else text
    values = text.unique(maintain_order=True)
    return values.to_list(), text.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)


def convert(cells: pl.Series, read: Callable[[str], object], dtype: type[pl.DataType]) -> pl.Series:
    """`read` of each cell's text. Cells repeat, so each spelling is read once."""
    values, codes = distinct(cells)
    return pl.Series(cells.name, list(map(read, values)), dtype).gather(codes)


def number_alike(cells: pl.Series, simplify: Callable[[str], str] = as_key) -> pl.Series:
    """A number for each cell, the same where they simplify to the same text. Null for a blank.

    They are in the order of those texts. To group by, they take a quarter of the memory.
    """
    values, codes = distinct(cells)
    keys = pl.Series(cells.name, [simplify(text) or None for text in values], pl.String)
    return keys.rank("dense").gather(codes)


def list_names(names: Sequence[str]) -> str:
    more = ", …" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(quote, names[:_NAMES_SHOWN])) + more
