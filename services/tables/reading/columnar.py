"""Parquet and Arrow, whose columns keep their types."""

import struct

import polars as pl

from services.errors import quote
from services.tables.reading.budget import Budget
from services.tables.reading.columnar_size import measure_arrow, measure_parquet
from services.tables.reading.sheet import Sheet, numbered, unreadable
from services.tables.text import as_text
from services.tables.uploads import Upload

PARQUET, ARROW_FILE, ARROW_STREAM = b"PAR1", b"ARROW1\0\0", b"\xff\xff\xff\xff"
_TEXT = (pl.String, pl.Categorical, pl.Enum)
_DAMAGED = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException, struct.error),
    *(LookupError, OSError, OverflowError, RecursionError, TypeError, ValueError),
)


def read_columnar(upload: Upload, header: bool, budget: Budget) -> Sheet:
    """A row's line is its number, from 1."""
    try:
        frame = _unpack(upload, budget)
        # A text that the file holds once may be in every row.
        texts = [cells for cells in frame if cells.dtype in _TEXT]
        sizes = ((c.str if c.dtype == pl.String else c.cat).len_bytes() for c in texts)
        Budget().spend_unpacked(sum(int(size.cast(pl.Int64).sum()) for size in sizes))
        # Polars reads a date that no calendar has, and fails only when it is shown.
        for cells in frame.select(pl.selectors.temporal()):
            as_text(pl.concat([cells.top_k(1), cells.bottom_k(1)]))
    except _DAMAGED as error:
        problem = f"cannot be read as Parquet or Arrow: {quote(str(error))}."
        if "time zone" in str(error):
            problem = "has times in a zone that cannot be read. Convert them to UTC."
        raise unreadable(upload.name, "damaged_file", problem) from None
    columns = [cells.cast(pl.String) if cells.dtype in _TEXT else cells for cells in frame]
    return Sheet.of(upload.name, frame.columns if header else numbered(frame.width), columns, 1)


def _unpack(upload: Upload, budget: Budget) -> pl.DataFrame:
    content = upload.content
    if content.startswith(PARQUET):
        measure, read = measure_parquet, pl.read_parquet
    else:
        measure = measure_arrow
        read = pl.read_ipc if content.startswith(ARROW_FILE) else pl.read_ipc_stream  # type: ignore[assignment]
    size = measure(content)
    budget.spend_cells(size.rows, size.columns, size.cells)
    budget.spend_unpacked(size.unpacked)
    frame = read(content)
    for name, dtype in frame.schema.items():
        if dtype.is_nested() or isinstance(dtype, pl.Binary | pl.BaseExtension):
            problem = f"has the column {quote(name)}, whose cells are {quote(str(dtype))}."
            advice = "Leave it out: a cell must be one number, date or text."
            raise unreadable(upload.name, "nested_column", f"{problem} {advice}")
    return frame
