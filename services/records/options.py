"""Where a table of bets has each field. An empty value means the column of that field's name."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BetColumns:
    odds_column: str = ""
    result_column: str = ""
    stake_column: str = ""
    side_column: str = ""
    commission_column: str = ""
    event_column: str = ""
    date_column: str = ""
    closing_probability_column: str = ""
    closing_odds_column: str = ""
    expected_refund_column: str = ""
    group_column: str = ""
    void_values: Sequence[str] = ()
