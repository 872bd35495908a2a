"""Names, and labels that stand for a result."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from services.arrays import Floats, Mask
from services.tables.reading.table import Table
from services.tables.text import as_key, as_label, convert, list_names, number_alike

_NO_LABEL = ("", "na", "n/a", "#n/a", "nan", "null")
MISSING = frozenset([*_NO_LABEL, "none", "-", "--", "---", "–", "—"])
YES_OR_NO = {
    **dict.fromkeys(["1", "true", "yes", "y", "won", "w", "win", "winner"], 1.0),
    **dict.fromkeys(["0", "false", "no", "n", "lost", "l", "lose", "loss", "loser"], 0.0),
}


def read_keys(table: Table, column: str, optional: bool = False) -> pl.Series:
    """Names as they are compared. Null for a blank."""
    return convert(table.cells(column, optional), lambda text: as_key(text) or None, pl.String)


def read_codes(table: Table, column: str) -> pl.Series:
    """For telling which rows belong together: equal where their keys are. Null for a blank."""
    cells = table.cells(column)
    return cells if cells.dtype.is_integer() else number_alike(cells)


def read_labels(table: Table, column: str, optional: bool = False) -> pl.Series:
    """Cells that differ only in case or spacing get the first one's spelling. NA is null."""
    spellings: dict[str, str | None] = dict.fromkeys(_NO_LABEL)
    return convert(
        table.cells(column, optional),
        lambda t: spellings.setdefault(as_label(t), t.strip()),
        pl.String,
    )


def is_among(table: Table, column: str, labels: Collection[str], optional: bool = False) -> Mask:
    known = set(map(as_label, labels))
    return convert(
        table.cells(column, optional), lambda t: as_label(t) in known, pl.Boolean
    ).to_numpy()


def is_blank(table: Table, column: str) -> Mask:
    """Also throughout a sheet that lacks the column."""
    cells = table.cells(column, optional=True)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        return is_among(table, column, MISSING, optional=True)
    blank: Mask = np.isnan(numbers.to_numpy())
    return blank


def decode(
    table: Table,
    column: str,
    meanings: Mapping[str, float],
    advice: str,
    needed: Mask | None = None,
) -> Floats:
    """Each cell's meaning, or NaN for a blank. In the `needed` rows, any other label is refused."""
    known = dict.fromkeys(MISSING, np.nan) | {as_label(k): v for k, v in meanings.items()}
    values = convert(table.cells(column), lambda text: known.get(as_label(text)), pl.Float64)
    unknown = values.is_null().to_numpy()
    labels = [label for label, value in meanings.items() if not np.isnan(value)]
    problem = f"which is none of {list_names(labels)}, nor blank. {advice}".strip()
    table.refuse(unknown if needed is None else unknown & needed, column, "unknown_label", problem)
    return values.to_numpy()
