"""Columns as a file."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

from services.notices import Notice
from services.tables.options import TableFormat
from services.tables.results import MEDIA_TYPES, WrittenTable
from services.tables.text import as_text

_FORMULA = r"^(?:[\t\r]|\s*[=@＝＠＋－+-])"
_SIGNED_NUMBER = r"^ *[+-][0-9.,]+%?\s*$"


def write_table(
    columns: Sequence[pl.Series], output: TableFormat, warnings: Iterable[Notice] = ()
) -> WrittenTable:
    """Pass `frame.get_columns()` for a frame. Names may repeat; only CSV can keep them so."""
    out = io.BytesIO()
    if output is TableFormat.CSV:
        titles = _inert(pl.Series([column.name for column in columns]))
        for part in (
            [pl.Series([title], dtype=pl.String) for title in titles],
            map(_inert, columns),
        ):
            frame = pl.DataFrame({str(at): column for at, column in enumerate(part)})
            frame.write_csv(out, include_header=False, line_terminator="\r\n")
    elif output is TableFormat.PARQUET:
        _named_apart(columns).write_parquet(out)
    else:
        # Some Arrow readers do not know the newer types for text.
        _named_apart(columns).write_ipc(out, compat_level=pl.CompatLevel.oldest())
    codes = list(dict.fromkeys(notice.code for notice in warnings))
    charset = "; charset=utf-8" if output is TableFormat.CSV else ""
    return WrittenTable(out.getvalue(), MEDIA_TYPES[output] + charset, codes)


def _inert(cells: pl.Series) -> pl.Series:
    """A leading apostrophe keeps a spreadsheet from running the cell. Signed numbers are safe."""
    if cells.dtype.is_numeric():
        return cells
    text = as_text(cells)
    text = text.replace("", None) if (text == "").any() else text
    active = text.str.contains(_FORMULA)
    if not active.any():
        return text
    return ("'" + text).zip_with(active & ~text.str.contains(_SIGNED_NUMBER), text)


def _named_apart(columns: Sequence[pl.Series]) -> pl.DataFrame:
    named: dict[str, pl.Series] = {}
    uses: Counter[str] = Counter()
    for column in columns:
        name = column.name
        while name in named:
            uses[column.name] += 1
            name = f"{column.name} ({uses[column.name] + 1})"
        named[name] = column
    return pl.DataFrame(named)
