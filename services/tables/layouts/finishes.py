"""Finishing positions, as results pages write them."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from services.arrays import Floats, Mask, count_by_row, row_numbers
from services.errors import InvalidFileError, check_length, quote
from services.tables.cells.labels import YES_OR_NO
from services.tables.cells.numbers import WITHDRAWN
from services.tables.layouts.markets import MarketRows
from services.tables.layouts.outcomes import read_score
from services.tables.options import Columns
from services.tables.text import as_key, as_label, distinct

# "1", "1.0", "1st", "1 DH", "=1", "1=", "T3"; but not a time or a margin such as "1.5".
_POSITION = re.compile(r"(?:=|t|dh)? ?([0-9]{1,4})(?:[.,]0*)?(?![.,:/-]?[0-9]).*")
_ZERO = re.compile(r"0(?:[.,]0*)?")
_RAN_UNPLACED = {"pu", "ur", "f", "fe", "fell", "bd", "ro", "su", "dnf", "dq", "dsq", "disq"}


class Finishes(NamedTuple):
    """Each array has an entry for each runner."""

    column: str
    # NaN for the unplaced.
    positions: Floats
    withdrawn: Mask
    # Unplaced, but known to have started.
    ran: Mask
    void: Mask


def read_finishes(races: MarketRows, columns: Columns) -> Finishes:
    table, scored = races.table, bool(columns.score_columns)
    option = "score_columns" if scored else "finish_columns"
    if scored:
        columns.refuse("finish_column finish_columns", "beside score_columns")
    elif races.rows is None:
        columns.need("finish_columns score_columns", "with a row for each race")
    names = getattr(columns, option) or [columns.finish_column]
    needed = int(races.lengths[0]) if races.rows is None else 1
    check_length(len(names), needed, "columns of odds", option)
    table.require(names, "" if scored else "Set finish_column.")
    cells, void = (
        [distinct(table.cells(name)) for name in names],
        set(map(as_label, columns.void_values)),
    )

    def read(meaning: Callable[[str], object]) -> list[Floats]:
        return [np.array([meaning(as_key(v)) for v in values])[codes] for values, codes in cells]

    def flag(test: Callable[[str], object]) -> Mask:
        return races.arrange(read(lambda key: bool(test(key)))).astype(bool)

    if scored:
        numeric = read(lambda key: not (WITHDRAWN.fullmatch(key) or key in _RAN_UNPLACED))
        scores = [
            read_score(table, n, columns, at > 0) for n, at in zip(names, numeric, strict=True)
        ]
        positions = _rank(races, races.arrange(scores))
    else:
        found = read(lambda key: np.nan if as_label(key) in void else _position(key))
        for name, values in zip(names, found, strict=True):
            table.refuse(values < 0, name, "not_a_position", "which is not a finishing position.")
        positions = races.arrange(found)
        _refuse_counting_from_0(races, flag(_ZERO.fullmatch), positions, names[0])
        # Beside other positions, a W is as likely to mean withdrawn.
        letters = not (positions > 1).any()
        yes = flag(lambda key: YES_OR_NO.get(key) and (letters or len(key) > 1))
        positions = np.where(yes, 1, positions)
    ran, voided = flag(_RAN_UNPLACED.__contains__), flag(lambda key: as_label(key) in void)
    return Finishes(names[0], positions, flag(WITHDRAWN.fullmatch), ran, voided)


def _refuse_counting_from_0(races: MarketRows, zeros: Mask, positions: Floats, column: str) -> None:
    """Beside three or four places, a 0 for the unplaced would be on several runners of a race."""
    lengths = races.lengths
    has_last = count_by_row(positions >= lengths.repeat(lengths), lengths) > 0
    lone = ((count_by_row(zeros, lengths) == 1) & ~has_last)[lengths > 5]
    if lone.sum() >= max(0.8 * len(lone), 5):
        problem = (
            f"Nearly every race has a single 0 in {quote(column)}, so positions seem to count "
            "from 0. Number the winner 1, and leave the unplaced blank."
        )
        raise InvalidFileError("not_a_position", problem, "files")


def _position(key: str) -> float:
    """NaN for a code such as PU, and −1 for a number that is no position."""
    if found := _POSITION.fullmatch(key):
        # Form guides write 0 for a runner that finished out of the places.
        return float(found[1]) or np.nan
    return -1 if key[:1].isdigit() else np.nan


def _rank(races: MarketRows, scores: Floats) -> Floats:
    frame = pl.DataFrame({"race": row_numbers(races.lengths), "score": scores}, nan_to_null=True)
    ranks = frame.select(pl.col("score").rank("min", descending=True).over("race"))
    return ranks.to_series().cast(pl.Float64).to_numpy()
