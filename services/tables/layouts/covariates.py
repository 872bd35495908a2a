"""Covariates and factors from a table's columns, or derived from a football file's matches."""

from collections.abc import Sequence

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.errors import InvalidRequestError, Path
from services.tables.cells.labels import read_labels
from services.tables.cells.numbers import read_numbers
from services.tables.layouts.football import Fixtures
from services.tables.layouts.published import tells_result
from services.tables.options import Columns
from services.tables.reading.table import Table
from services.tables.results import LayoutName
from services.tables.text import as_key


def refuse_leaks(table: Table, layout: LayoutName | None, columns: Columns) -> None:
    """A covariate that was only known afterwards makes any odds look biased."""
    results = {
        as_key(c) for c in (columns.result_column, columns.won_column, *columns.score_columns)
    }
    named: dict[Path, str] = {("group_column",): columns.group_column}
    for option in ("covariates", "factors"):
        named |= {(option, index): name for index, name in enumerate(getattr(columns, option))}
    for path, column in named.items():
        if column and (as_key(column) in results or tells_result(table, layout, column)):
            problem = "which is only known afterwards, and so gives the result away. Leave it out."
            raise InvalidRequestError("leak", problem, *path, value=column)


def read_covariates(
    table: Table, names: Sequence[str], rows: Ints, kept: Mask, fixtures: Fixtures | None
) -> dict[str, Floats]:
    """The values in those rows. A column of the file comes before a derived one of its name."""
    needed = np.zeros(table.size, bool)
    needed[rows[kept]] = True
    derived = {"form": fixtures.form, "weekend": fixtures.weekend} if fixtures else {}
    covariates = {}
    for name in names:
        derive = None if table.has(name) else derived.get(as_key(name))
        values = derive() if derive else read_numbers(table, name, needed, "Labels go in factors.")
        covariates[name] = values[rows]
    return covariates


def read_factor(table: Table, name: str, rows: Ints, fixtures: Fixtures | None) -> list[str | None]:
    """As `read_covariates`, for one column of labels."""
    key = as_key(name)
    if fixtures and (key == "league" or (key in ("season", "year") and not table.has(key))):
        labels = {"season": fixtures.season, "year": fixtures.year, "league": fixtures.league}[
            key
        ]()
    else:
        labels = read_labels(table, name)
    return labels.gather(rows).to_list()
