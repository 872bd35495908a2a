"""A table of markets written back as CSV, with probabilities beside each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter

import numpy as np
import orjson

from services.arrays import slices
from services.errors import IncompleteMarketError, InvalidOddsError, quote
from services.margins.batch import FairMarkets, remove_margins
from services.margins.method import Method, Terms
from services.notices import WarningCode
from services.odds import read_markets
from services.odds.formats import OddsFormat
from services.tables.headers import Row, as_key, as_text
from services.tables.layouts import MarketTable
from services.tables.table import CHUNK_ROWS, Table

_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@＝＠＋－]|[+-](?![0-9.,]+%?\s*$))")
_SUSPECT = re.compile(r"\0[\s=@＝＠＋－+-]")


def price_table(
    table: MarketTable, odds_format: OddsFormat | None, method: Method, terms: Terms
) -> tuple[bytes, list[WarningCode]]:
    """The CSV, and the codes of the warnings that apply to any of its rows."""
    lengths = np.full(table.data.size, len(table.odds_columns))
    markets = read_markets(table.prices, lengths, odds_format, terms.winners)
    fair = remove_margins(markets, method, terms)
    # A column is known by its name, and by how many before it in that file share the name.
    titles = {
        key: title
        for source in reversed(table.data.tables)
        for key, title in zip(_column_keys(source), source.header, strict=True)
    }
    columns = list(dict.fromkeys(key for t in table.data.tables for key in _column_keys(t)))
    added = [f"probability_{table.data.title(column)}" for column in table.odds_columns]
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(output)
    header = [*map(titles.__getitem__, columns), *added, "booksum", "parameter", "error"]
    writer.writerow(map(_as_inert_text, header))
    results = _results(table, fair)
    for source in table.data.tables:
        position_of = {key: position for position, key in enumerate(_column_keys(source))}
        positions = [position_of.get(key) for key in columns]
        for rows, _ in source.chunks():
            sent = [_inert_column(rows, position) for position in positions]
            added_cells = zip(*islice(results, len(rows)), strict=True)
            writer.writerows(zip(*sent, *added_cells, strict=True))
    codes = [notice.code for notice in table.data.warnings]
    codes += [w.code for w in fair.warnings if not table.incomplete[w.markets].all()]
    return output.detach().getvalue(), list(dict.fromkeys(codes))


def _column_keys(table: Table) -> list[tuple[str, int]]:
    seen: Counter[str] = Counter()
    keys = []
    for key in map(as_key, table.header):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


def _results(table: MarketTable, fair: FairMarkets) -> Iterator[list[str]]:
    """The cells to add to each row."""
    outcomes = len(table.odds_columns)
    columns = [fair.probabilities.reshape(-1, outcomes), fair.booksum, fair.parameter]
    # The last column is for the error. NaN is written as an empty cell.
    numbers = np.column_stack([*columns, np.full(len(fair.solved), np.nan)])
    failed = ~fair.solved | table.incomplete
    numbers[failed] = np.nan
    for part in slices(len(numbers), CHUNK_ROWS):
        # orjson prints the same digits as repr, ten times as fast.
        text = orjson.dumps(numbers[part], option=orjson.OPT_SERIALIZE_NUMPY).decode()
        cells = [row.split(",") for row in text[2:-2].replace("null", "").split("],[")]
        for row in np.flatnonzero(failed[part]).tolist():
            cells[row][-1] = _describe_error(table, fair, part.start + row)
        yield from cells


def _describe_error(table: MarketTable, fair: FairMarkets, row: int) -> str:
    def title(outcome: int) -> str:
        return quote(table.data.title(table.odds_columns[outcome]))

    if table.incomplete[row]:
        outcomes = len(table.odds_columns)
        blank = table.prices.index(None, row * outcomes) % outcomes
        return f"{IncompleteMarketError.code}: {title(blank)} has no price."
    error = fair.errors[row]
    if isinstance(error, InvalidOddsError):
        return f"{error.code}: {error.words(title(int(error.path[-1])))}"
    return f"{error.code}: {error.detail}"


def _inert_column(rows: Sequence[Row], position: int | None) -> list[str]:
    if position is None:
        return [""] * len(rows)
    cells = map(itemgetter(position), rows)
    texts = [cell if type(cell) is str else as_text(cell) for cell in cells]
    # Most columns have no cell that begins like a formula, and one search shows it.
    return list(map(_as_inert_text, texts)) if _SUSPECT.search("\0".join(["", *texts])) else texts


def _as_inert_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell. Signed numbers are safe."""
    return f"'{text}" if _FORMULA.match(text) else text
