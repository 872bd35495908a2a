"""Cells as text, and how a table's header is found among title rows."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time

from services.errors import InvalidFileError, quote

# Text files give only strings; a workbook also gives numbers, dates and booleans.
Cell = object
Row = Sequence[Cell]
# The header is the first row that has every column of one of these.
Headers = Sequence[Sequence[str]]

HEADER_SEARCH_ROWS = 100
_COLUMNS_SHOWN = 12
_DECIMAL = re.compile(r"-?[0-9]+[.,](?:[0-9]{1,2}|0+)")


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).removesuffix(".0")


def as_key(cell: Cell) -> str:
    """Names and labels are compared without regard to case or spacing."""
    return " ".join(as_text(cell).replace("\ufeff", "").split()).casefold()


def as_label(cell: Cell) -> str:
    """As a key, but a program that writes 1 as 1.0, or 2.5 as 2,50, has not changed the label."""
    key = as_key(cell)
    return key.replace(",", ".").rstrip("0").rstrip(".") if _DECIMAL.fullmatch(key) else key


def is_header(row: Row, headers: Headers) -> bool:
    keys = set(map(as_key, row))
    return any(all(as_key(name) in keys for name in names) for names in headers)


def missing_header(name: str, rows: Iterable[Row], headers: Headers) -> InvalidFileError:
    """Show the row that came nearest to being the header."""
    wanted = {as_key(column) for names in headers for column in names}
    filled = ([as_text(cell).strip() for cell in row if as_key(cell)] for row in rows)
    best = max(filled, key=lambda row: (len(wanted & set(map(as_key, row))), len(row)), default=[])
    if not best:
        return InvalidFileError("unreadable", f"{quote(name)} is empty.", "files")
    sought = ", or ".join(" + ".join(map(quote, names)) for names in headers)
    return InvalidFileError(
        "unreadable",
        f"{quote(name)} has no header with the columns {sought}. Its columns seem to be "
        f"{list_columns(best)}. Name the columns to read with the options that end in _column "
        "or _columns.",
        "files",
    )


def list_columns(names: Sequence[str]) -> str:
    more = ", …" if len(names) > _COLUMNS_SHOWN else ""
    return ", ".join(map(quote, names[:_COLUMNS_SHOWN])) + more
