"""What a user says about a table's columns. Empty values were not given."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from services.errors import InvalidRequestError


class TableFormat(StrEnum):
    """The kind of file in which a table is returned."""

    CSV = "csv"
    PARQUET = "parquet"
    ARROW = "arrow"


class FootballMarket(StrEnum):
    """Which of a football file's markets to read."""

    RESULT = "result"
    TOTALS = "totals"
    ASIAN_HANDICAP = "asian_handicap"


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Where a table has its prices, results and the rest."""

    bookmaker: str = ""
    market: FootballMarket = FootballMarket.RESULT
    odds_columns: Sequence[str] = ()
    odds_column: str = ""
    probability_column: str = ""
    market_column: Sequence[str] = ()
    race_column: Sequence[str] = ("race_id",)
    rows_per_market: int | None = None
    result_column: str = ""
    won_column: str = ""
    finish_column: str = "finish"
    finish_columns: Sequence[str] = ()
    score_columns: Sequence[str] = ()
    result_values: Sequence[str] = ()
    void_values: Sequence[str] = ()
    event_column: Sequence[str] = ()
    group_column: str = ""
    covariates: Sequence[str] = ()
    factors: Sequence[str] = ()

    def given(self, options: str) -> list[str]:
        values = ((option, getattr(self, option)) for option in options.split())
        return [option for option, value in values if value and value != getattr(Columns, option)]

    def need(self, options: str, kind: str) -> None:
        """Exactly one of these options."""
        given, names = self.given(options), options.split()
        if not given:
            problem = f"A table {kind} also needs {' or '.join(names)}."
            raise InvalidRequestError("required", problem, names[0])
        self.refuse(" ".join(given[1:]), f"beside {given[0]}")

    def refuse(self, options: str, where: str) -> None:
        if given := self.given(options):
            raise InvalidRequestError("no_effect", f"has no use {where}.", given[0])
