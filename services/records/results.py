"""What a record of bets shows."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Len

from services.dropping import Dropped, Source
from services.inference import Estimate
from services.notices import Notice
from services.results import Chance

CURVE_POINTS = 1000


@dataclass(frozen=True)
class ProfitCurve:
    """Running totals, in date order if every bet has a date, at up to 1,000 points."""

    bets: Annotated[list[int], Len(1, CURVE_POINTS)]
    """How many bets have been settled."""
    profit: Annotated[list[float], Len(1, CURVE_POINTS)]
    """The profit so far."""
    expected: Annotated[list[float], Len(1, CURVE_POINTS)] | None
    """The profit that the closing prices predict. A bet without one adds 0; null if none has."""


@dataclass(frozen=True)
class BetGroup:
    """The bets of one group."""

    group: str | None
    """Its name; null for the bets that name none."""
    n: int
    """Its settled bets."""
    staked: float
    """The sum of their liabilities."""
    profit: float
    """After commission."""
    roi: Estimate
    """As for the whole record."""
    closing_value: Estimate | None
    """As for the whole record."""


@dataclass(frozen=True)
class RecordStudy:
    """A record of bets, and how much it proves."""

    n: int
    """The settled bets."""
    events: int
    """The events that they are on. Each is one observation."""
    dropped: list[Dropped]
    """The bets left out, such as void and open ones."""
    alpha: float
    """The level of the summary's tests."""
    staked: float
    """The sum of the liabilities."""
    profit: float
    """After commission."""
    roi: Estimate
    """Profit over `staked`. It has no `p_value`: its test is `luck_p_value`."""
    luck_p_value: Chance
    """The chance of at least this profit if every bet had been at fair odds."""
    closing_value: Estimate | None
    """The return that the closing prices predict, with a two-sided t-test of 0. Null if no bet
    has a closing price."""
    closing_n: int
    """The bets that have a closing price."""
    drawdown: float
    """The largest fall in running profit from an earlier peak, starting from 0."""
    curve: ProfitCurve
    """Running profit."""
    by_group: list[BetGroup]
    """In the order first seen. Empty if no bet has a group."""
    summary: str
    """The findings in plain sentences."""
    warnings: list[Notice]
    source: Source | None = None
    """For an upload, what was read."""
