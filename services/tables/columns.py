"""What a table's columns seem to hold, so that a page can offer choices."""

import re

import numpy as np

from services.arrays import Mask
from services.errors import shorten
from services.odds.formats import OddsFormat
from services.odds.spelling import Kind, read_spelling
from services.tables.cells.dates import are_dates
from services.tables.cells.labels import MISSING
from services.tables.cells.numbers import NON_RUNNER, read_cell
from services.tables.layouts.published import is_published_header, list_bookmakers, recognise
from services.tables.reading.table import Table
from services.tables.results import ColumnDescription, ColumnKind, TableDescription
from services.tables.text import as_key, distinct
from services.tables.uploads import Files

_CELLS_SAMPLED, _DATES_SAMPLED, _EXAMPLES, _MOST_LABELS = 200, 10, 5, 30
# The share of a column's cells that must be of a kind.
_MOSTLY = 0.8
_ABOUT_PRICES = re.compile(r"odds|price|moneyline|(?:\b|_)(?:ml|b?sp)(?:\b|_)")


def describe_columns(files: Files) -> TableDescription:
    table = Table(files, is_published_header)
    titled = [sheet.positions.copy() for sheet in table.sheets]
    layout = recognise(table)
    bookmakers = list_bookmakers(table, layout)
    columns = []
    for key in dict.fromkeys(key for positions in titled for key in positions if key):
        sheet = next(sheet for sheet in table.sheets if key in sheet.positions)
        cells = sheet.column(sheet.positions[key][0]).drop_nulls().head(_CELLS_SAMPLED)
        values, codes = distinct(cells)
        sample = [values[code].strip() for code in codes if as_key(values[code]) not in MISSING]
        examples = [shorten(value) for value in dict.fromkeys(sample)][:_EXAMPLES]
        columns.append(ColumnDescription(table.title(key), examples, _guess_kind(key, sample)))
    return TableDescription(
        layout if bookmakers else None, [bookmaker.prefix for bookmaker in bookmakers], columns
    )


def _guess_kind(key: str, sample: list[str]) -> ColumnKind:
    figures = {text: str(next(iter(read_cell(text).values()))) for text in set(sample)}
    readings = {text: read_spelling(figure, OddsFormat.DECIMAL) for text, figure in figures.items()}
    found = [readings[text] for text in sample if figures[text] != NON_RUNNER]
    kinds, values = np.array([r.kind for r in found]), np.array([r.value for r in found])

    def mostly(flags: Mask | list[bool]) -> bool:
        return len(flags) > 0 and bool(np.mean(flags) >= _MOSTLY)

    if mostly(are_dates(sample[:_DATES_SAMPLED])):
        return ColumnKind.DATE
    if not mostly(kinds != Kind.UNREADABLE):
        few = 0 < len(figures) <= min(_MOST_LABELS, max(len(sample) // 2, 3))
        return ColumnKind.LABEL if few else ColumnKind.TEXT
    whole = (values == values.round()).all()
    if mostly(kinds == Kind.PERCENTAGE) or (
        mostly((values >= 0) & (values <= 1)) and mostly(values % 0.5 != 0)
    ):
        return ColumnKind.PROBABILITY
    american = mostly(abs(values) >= 100) and (kinds == Kind.AMERICAN).any()
    decimal = mostly(values > 1) and not whole and np.nanmedian(values) < 50
    if american or decimal or (kinds == Kind.FRACTION).any() or _ABOUT_PRICES.search(key):
        return ColumnKind.PRICE
    return ColumnKind.NUMBER
