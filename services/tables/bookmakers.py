"""Whose odds to read. A bookmaker's columns are its prefix followed by each outcome's suffix."""

from collections.abc import Sequence

import numpy as np

from services.errors import InvalidFileError, quote
from services.tables.dataset import Dataset
from services.tables.headers import list_columns
from services.tables.numbers import MISSING

_PREFERRED = ("B365", "B365C", "PS", "PSC", "AVG", "AVGC")
_BEST_PRICES = ("MAX", "MAXC", "BBMX")


def _prefixes(data: Dataset, suffixes: str) -> list[str]:
    ends = suffixes.lower()
    found = (
        key[:-1].upper()
        for table in data.tables
        for key in table.positions
        if key.endswith(ends[0]) and all(key[:-1] + end in table.positions for end in ends)
    )
    return list(dict.fromkeys(found))


def choose_columns(
    data: Dataset, suffixes: str, bookmaker: str, others: Sequence[str]
) -> list[str]:
    prefixes = _prefixes(data, suffixes)
    if not prefixes:
        table, example = data.tables[0], ", ".join(f"B365{end}" for end in suffixes)
        raise InvalidFileError(
            "unreadable",
            f"{quote(table.name)} has no odds columns such as {example}. Its columns are "
            f"{list_columns(table.header)}. Name them in odds_columns.",
            "files",
        )
    prefix = bookmaker.strip().upper() or _default_prefix(data, suffixes, prefixes, others)
    if prefix not in prefixes:
        raise InvalidFileError(
            "unreadable",
            f"{quote(data.tables[0].name)} has no columns for the bookmaker {quote(bookmaker)}. "
            f"It has {list_columns(prefixes)}.",
            "bookmaker",
        )
    return [prefix + suffix for suffix in suffixes]


def _default_prefix(
    data: Dataset, suffixes: str, prefixes: list[str], others: Sequence[str]
) -> str:
    def load(chosen: list[str]) -> None:
        data.load([*others, *(prefix + suffix for prefix in chosen for suffix in suffixes)])

    def rows_priced(prefix: str) -> int:
        columns = (data.keys(prefix + suffix, optional=True) for suffix in suffixes)
        return int((~np.any([column.where(MISSING.__contains__) for column in columns], 0)).sum())

    preferred = [prefix for prefix in _PREFERRED if prefix in prefixes]
    # No prefix prices more than every row, so the first choice often needs no comparison.
    load(preferred[:1])
    if preferred and rows_priced(preferred[0]) >= 0.95 * data.size:
        return preferred[0]
    load(prefixes)
    counts = {prefix: rows_priced(prefix) for prefix in prefixes}
    full_enough = [prefix for prefix in preferred if counts[prefix] >= 0.95 * max(counts.values())]
    single = [prefix for prefix in prefixes if prefix not in _BEST_PRICES] or prefixes
    return full_enough[0] if full_enough else max(single, key=counts.__getitem__)
