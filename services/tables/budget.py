"""The running size of an upload, checked before each file is parsed."""

from dataclasses import dataclass

from services.job import Limits

# A row's own bookkeeping takes about as much memory as this many cells.
_NARROWEST_ROW = 4


@dataclass
class Budget:
    limits: Limits
    cells: int = 0
    unpacked: int = 0

    def spend_cells(self, rows: int, columns: int, at_least: int = 0) -> None:
        self.cells += max(rows * max(columns, _NARROWEST_ROW), at_least)
        advice = "Leave out the columns that are not needed."
        self.limits.check("max_cells", self.cells, "table cells", "files", advice=advice)

    def spend_unpacked(self, size: int) -> None:
        self.unpacked += size
        self.limits.check("max_unpacked_bytes", self.unpacked, "bytes once unpacked", "files")
