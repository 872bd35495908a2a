"""The record of what an analysis read, which rows it left out, and why."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from services.arrays import Ints, Mask
from services.errors import BooksumError, ErrorCode, NotEstimableError, quote

ROWS_SHOWN = 20


class DropReason(StrEnum):
    """A reason for leaving a market or race out."""

    DUPLICATE = "duplicate"
    VOID = "void"
    MISSING_PRICE = "missing_price"
    INVALID_ODDS = ErrorCode.INVALID_ODDS.value
    INCOMPLETE_MARKET = ErrorCode.INCOMPLETE_MARKET.value
    OVERFULL_MARKET = ErrorCode.OVERFULL_MARKET.value
    NO_SOLUTION = ErrorCode.NO_SOLUTION.value
    UNPRICED_WINNER = "unpriced_winner"
    UNPRICED_OUTCOME = "unpriced_outcome"
    JOINT_FAVOURITES = "joint_favourites"
    NO_SINGLE_WINNER = "no_single_winner"
    UNPRICED_FINISHER = "unpriced_finisher"
    CERTAIN = "certain"
    STRAY_CELLS = "stray_cells"


@dataclass(frozen=True)
class Location:
    """A line of an uploaded file."""

    file: str
    """The file's name, with the sheet's if it has several."""
    line: int
    """The line or sheet row, counted from 1."""


@dataclass(frozen=True)
class Dropped:
    """Markets or races that were left out for one reason."""

    reason: DropReason
    """Why."""
    count: int
    """How many."""
    rows: list[int]
    """The indexes of the first 20."""
    locations: list[Location] | None = None
    """For an upload, where those 20 are."""


@dataclass(frozen=True)
class FileRead:
    """One table of an upload."""

    name: str
    """The file's name, with the sheet's if it has several."""
    rows: int
    """Its rows of data."""


@dataclass(frozen=True)
class Source:
    """What was read from an upload."""

    files: list[FileRead]
    """In the order given."""
    odds_columns: list[str]
    """The columns of prices or probabilities."""
    result_column: str
    """The column of results."""


_REASONS = list(DropReason)


class Ledger:
    """Each row is dropped at most once, for the first reason found."""

    def __init__(self, rows: int, locate: Callable[[int], Location] | None = None) -> None:
        self._reasons, self._locate = np.full(rows, -1, np.int8), locate
        self._first_error = ""
        # Sentences on how the rows were read, for the summary of the analysis.
        self.remarks: list[str] = []

    @property
    def kept(self) -> Mask:
        return self._reasons < 0

    def drop(self, rows: Mask | Ints, reason: DropReason) -> None:
        chosen = np.zeros(len(self._reasons), bool)
        chosen[rows] = True
        self._reasons[chosen & self.kept] = _REASONS.index(reason)

    def drop_errors(self, errors: Mapping[int, BooksumError]) -> None:
        for row, error in errors.items():
            if self._reasons[row] < 0:
                missing = error.reason == DropReason.MISSING_PRICE
                reason = DropReason.MISSING_PRICE if missing else DropReason(error.code)
                self._reasons[row] = _REASONS.index(reason)
                self._first_error = self._first_error or self.cite(row, error)

    def cite(self, row: int, error: BooksumError) -> str:
        """The words of an error in one market, at its line of a file or its index in a list."""
        if self._locate is None:
            return error.in_list("odds", row).detail
        place, price = self._locate(row), "" if error.is_sentence else ": a price"
        return error.words(f"{quote(place.file)}, line {place.line}{price}")

    def summary(self) -> list[Dropped]:
        entries = []
        for code in np.unique(self._reasons[~self.kept]).tolist():
            rows = np.flatnonzero(self._reasons == code)
            shown = rows[:ROWS_SHOWN].tolist()
            locations = list(map(self._locate, shown)) if self._locate else None
            entries.append(Dropped(_REASONS[code], len(rows), shown, locations))
        return entries

    def describe(self) -> list[str]:
        """What a reader of the summary must know about its rows."""
        share = 1 - self.kept.mean()
        if share <= 0.05:
            return self.remarks
        most = max(self.summary(), key=lambda entry: entry.count).reason.replace("_", " ")
        left_out = f"{share:.0%} of the {len(self._reasons):,} rows were left out, most as: {most}."
        return [left_out, *self.remarks]

    def explain(self, cause: str) -> NotEstimableError:
        """A refusal that also says where the rows went, since that is often the real cause."""
        counts = ", ".join(f"{entry.count:,} as {entry.reason}" for entry in self.summary())
        if counts:
            cause += f" Of {len(self._reasons):,} rows, these were dropped: {counts}."
        if self._first_error:
            cause += f" For example: {self._first_error}"
        return NotEstimableError("too_few_rows", cause)
