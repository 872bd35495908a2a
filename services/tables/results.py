"""What the jobs on tables return, besides the reports that their JSON twins return too."""

from dataclasses import dataclass
from enum import StrEnum

from services.notices import WarningCode
from services.tables.options import TableFormat

MEDIA_TYPES = {
    TableFormat.CSV: "text/csv",
    TableFormat.PARQUET: "application/vnd.apache.parquet",
    TableFormat.ARROW: "application/vnd.apache.arrow.file",
}


@dataclass(frozen=True)
class WrittenTable:
    content: bytes
    media_type: str
    warnings: list[WarningCode]


class LayoutName(StrEnum):
    """A published layout, which needs no options."""

    FOOTBALL = "football"
    TENNIS = "tennis"


class ColumnKind(StrEnum):
    """What a column seems to hold."""

    PRICE = "price"
    PROBABILITY = "probability"
    NUMBER = "number"
    DATE = "date"
    LABEL = "label"
    TEXT = "text"


@dataclass(frozen=True)
class ColumnDescription:
    """One column of a table."""

    name: str
    """Its heading, as the first file that has it spells it."""
    examples: list[str]
    """Its first different values, up to five."""
    kind: ColumnKind
    """A guess, for offering choices. No other operation uses it."""


@dataclass(frozen=True)
class TableDescription:
    """What an upload holds."""

    layout: LayoutName | None
    """The published layout, if the table has one."""
    bookmakers: list[str]
    """In a published layout, the values that `bookmaker` may take."""
    columns: list[ColumnDescription]
    """The columns that have a heading, in order."""
