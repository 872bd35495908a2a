"""The running size of an upload, checked before each part of it is unpacked."""

from dataclasses import dataclass

from services.errors import TooLargeError
from services.job import check_limit

# A row's own bookkeeping takes about as much memory as this many cells.
_NARROWEST_ROW = 4
# As in a spreadsheet. A column takes time and memory however few its rows.
_MOST_COLUMNS = 16_384
_ADVICE = "Leave out the columns that are not needed."


@dataclass
class Budget:
    cells: int = 0
    unpacked: int = 0

    def spend_cells(self, rows: int, columns: int, at_least: int = 0) -> None:
        self.cells += max(rows * max(columns, _NARROWEST_ROW), at_least)
        check_limit("max_cells", self.cells, "table cells", "files", advice=_ADVICE)
        if columns > _MOST_COLUMNS:
            problem = f"A table has {columns:,} columns, and the most is {_MOST_COLUMNS:,}."
            raise TooLargeError("too_many_columns", f"{problem} {_ADVICE}", "files")

    def spend_unpacked(self, size: int) -> None:
        self.unpacked += size
        check_limit("max_unpacked_bytes", self.unpacked, "bytes once unpacked", "files")
