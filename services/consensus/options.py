"""What a user says about a table of quotes. Empty values were not given."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from services.tables.options import FootballMarket


class ConsensusTable(StrEnum):
    """Which table to return."""

    BETS = "bets"
    LEFT_OUT = "left_out"


@dataclass(frozen=True, kw_only=True)
class QuoteColumns:
    # For football and tennis files.
    market: FootballMarket = FootballMarket.RESULT
    sources: Sequence[str] = ()
    # For a row for each quote.
    market_column: Sequence[str] = ()
    source_column: str = ""
    outcome_column: str = ""
    odds_column: str = ""
    lay_column: str = ""
    event_column: str = ""
    date_column: str = ""
    result_column: str = ""
    closing_odds_column: str = ""
