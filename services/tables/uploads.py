"""Uploaded files, and what the user says of how they were saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from services.odds.formats import OddsFormat


class DecimalMark(StrEnum):
    """The mark before the decimals of a number."""

    POINT = "point"
    COMMA = "comma"


class DateOrder(StrEnum):
    """How to read a date such as 01/02/2024."""

    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True)
class Files:
    """An upload, and how it was saved."""

    uploads: Sequence[Upload]
    encoding: str = ""
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    header: bool = True
    format: OddsFormat | None = None
