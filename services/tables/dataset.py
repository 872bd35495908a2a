"""All the tables of an upload, read as one: a column runs through every file in order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import TypeVar

import numpy as np

from services.arrays import Floats, Ints, Mask, row_numbers, starts_of
from services.calibration.design import LARGEST_COVARIATE
from services.dropping import DropReason, FileRead, Ledger, Location, Source
from services.errors import InvalidFileError, quote
from services.job import Limits
from services.odds.formats import OddsFormat
from services.odds.prices import Price
from services.odds.spelling import Kind, read_spelling
from services.tables.column import Column, combine, join, named, superseded
from services.tables.dates import DateOrder
from services.tables.headers import Cell, Headers, as_key, as_label, as_text, list_columns
from services.tables.numbers import MISSING, DecimalMark, as_number, read_figures
from services.tables.table import Table
from services.tables.uploads import Upload, identical, read_tables

_T = TypeVar("_T")
_NO_LABEL = ("na", "n/a", "#n/a", "nan", "null")
YES_OR_NO = {
    **dict.fromkeys(["1", "true", "yes", "y", "won", "win", "w"], 1.0),
    **dict.fromkeys(["0", "false", "no", "n", "lost", "lose", "loss", "l"], 0.0),
}


@dataclass(frozen=True)
class Files:
    """An upload, and what the user says of how it was saved."""

    uploads: Sequence[Upload]
    limits: Limits
    encoding: str | None = None
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    # The format of the prices, if the user gave one.
    stated_format: OddsFormat | None = None


@dataclass(frozen=True)
class Grouping:
    """Rows gathered into markets or races: `rows` lists them group by group."""

    rows: Ints
    lengths: Ints

    @property
    def first_rows(self) -> Ints:
        return self.rows[starts_of(self.lengths)]


class Dataset:
    def __init__(self, files: Files, headers: Headers) -> None:
        self.files = files
        self.tables, self.warnings = read_tables(
            files.uploads, headers, files.encoding, files.limits
        )

    def limit_markets(self) -> None:
        """For tables with a row for each market. Counting rows is quicker than reading them."""
        limits = self.files.limits
        if sum(table.most_rows for table in self.tables) > limits.max_markets:
            limits.check("max_markets", self.size, "rows", "files")

    def load(self, columns: Iterable[str]) -> None:
        """Read these columns in one pass through each file. Any other takes a pass of its own."""
        columns = list(filter(None, columns))
        for table in self.tables:
            table.load(columns)
        if not self.size:
            raise InvalidFileError(
                "unreadable", f"{quote(self.tables[0].name)} has a header and no rows.", "files"
            )

    @cached_property
    def table_of(self) -> Ints:
        """The table that each row is in."""
        return row_numbers(np.array([len(table.lines) for table in self.tables]))

    @property
    def size(self) -> int:
        return len(self.table_of)

    def has(self, column: str) -> bool:
        return all(table.has(column) for table in self.tables)

    def title(self, column: str) -> str:
        return next((table.title(column) for table in self.tables if table.has(column)), column)

    def source(self, odds_columns: Sequence[str], result_column: str) -> Source:
        files = [FileRead(table.name, len(table.lines)) for table in self.tables]
        return Source(files, list(map(self.title, odds_columns)), self.title(result_column))

    def locate(self, row: int) -> Location:
        table, index = self._find(row)
        return Location(table.name, int(table.lines[index]))

    def fault(self, row: int, column: str, problem: str) -> InvalidFileError:
        table, index = self._find(row)
        value = as_text(table.column(column)[index])
        return table.fault(index, f"{quote(table.title(column))} is {quote(value)}, {problem}")

    def _find(self, row: int) -> tuple[Table, int]:
        number = self.table_of[row]
        return self.tables[number], int(row - np.searchsorted(self.table_of, number))

    def _gather(
        self, column: str, read: Callable[[Table], Column[_T]], blank: _T, optional: bool
    ) -> Column[_T]:
        """With `optional`, a table without the column gives blanks."""
        return join(
            [
                Column([blank], np.zeros(len(table.lines), np.intp))
                if optional and not table.has(column)
                else read(table)
                for table in self.tables
            ]
        ).merged()

    def cells(self, column: str, optional: bool = False) -> Column[Cell]:
        return self._gather(column, lambda table: table.column(column), "", optional)

    def keys(self, column: str, optional: bool = False) -> Column[str]:
        return self.cells(column, optional).map(as_key).merged()

    def labels(self, column: str) -> Column[str]:
        """Cells that differ only in case or spacing get the first one's spelling. NA is blank."""
        spellings = dict.fromkeys(_NO_LABEL, "")
        labels = self.cells(column).map(lambda cell: as_text(cell).strip())
        return labels.map(lambda label: spellings.setdefault(as_label(label), label)).merged()

    def _figures(self, column: str, optional: bool = False, amounts: bool = False) -> Column[Price]:
        read = partial(read_figures, column=column, mark=self.files.decimal_mark, amounts=amounts)
        return self._gather(column, read, None, optional)

    def prices(self, columns: Sequence[str], amounts: bool = False) -> list[Column[Price]]:
        """Blank in a table that lacks the column."""
        amounts = amounts or self.files.stated_format is OddsFormat.AMOUNT
        found = [self._figures(column, True, amounts) for column in columns]
        numbers = [price for column in found for price in column.values if type(price) is float]
        # A tote board writes 4/1 as 4, beside 5/2. Read as decimal odds, that is 3/1.
        if numbers and all(map(float.is_integer, numbers)) and not self.files.stated_format:
            for name, column in zip(columns, found, strict=True):
                for row in np.flatnonzero(column.where(_is_fraction))[:1].tolist():
                    problem = "and beside it whole numbers could be odds to 1 or decimal odds."
                    raise self.fault(
                        row, name, f'{problem} Set format to "fractional" or "decimal".'
                    )
        return found

    def numbers(self, column: str, needed: Mask) -> Floats:
        """NaN for a missing value. In the rows that are `needed`, other text is refused."""
        numbers = self._figures(column).map(_number).array(float)
        for row in np.flatnonzero(needed & (abs(numbers) > LARGEST_COVARIATE))[:1].tolist():
            raise self.fault(row, column, "which is not a usable number. Labels go in factors.")
        return numbers

    def decode(self, column: str, meanings: Mapping[str, float], advice: str) -> Floats:
        """Each cell's meaning, or NaN for a blank. An unknown label is refused."""
        labels = self.cells(column).map(as_label)
        known = dict.fromkeys(MISSING, np.nan) | {as_label(k): v for k, v in meanings.items()}
        for row in np.flatnonzero(~labels.where(known.__contains__))[:1].tolist():
            problem = f"which is none of {list_columns(list(meanings))}, nor blank. {advice}"
            raise self.fault(row, column, problem)
        return labels.map(known.__getitem__).array(float)

    def group(self, columns: Sequence[str], priced: Mask) -> Grouping:
        """Gather rows that agree in these columns, within each file, in order of appearance."""
        keys = [self.keys(column) for column in columns]
        for column, values in zip(columns, keys, strict=True):
            for row in np.flatnonzero(~values.where(bool) & priced)[:1].tolist():
                raise self.fault(row, column, "but the row has a price. Fill in every row.")
        groups = combine(self.table_of, *(values.codes for values in keys))
        _, first_rows, codes = np.unique(groups, return_index=True, return_inverse=True)
        lengths = np.bincount(codes)[np.argsort(first_rows)]
        return Grouping(np.argsort(first_rows[codes], kind="stable"), lengths)

    def ledger(self, rows: Ints, event_column: str) -> Ledger:
        """For the markets that begin on these rows. Only the last of each event is kept."""
        for first, second in combinations(self.tables, 2):
            if second.repeats(first):
                raise identical(second.name, first.name)
        ledger = Ledger(len(rows), lambda market: self.locate(int(rows[market])))
        if event_column:
            ledger.drop(superseded(named(self.keys(event_column))[rows]), DropReason.DUPLICATE)
        return ledger


def _is_fraction(price: Price) -> bool:
    return type(price) is str and read_spelling(price, OddsFormat.DECIMAL).kind is Kind.FRACTION


def _number(figure: Price) -> float:
    """Infinite for text that is no number."""
    number = as_number(figure)
    return YES_OR_NO.get(as_key(figure), np.inf) if number is None else number
