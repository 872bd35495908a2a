"""A bet as users describe it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from annotated_types import Interval, MinLen

from services.odds import Price
from services.settlement import BetSide

Runner = Annotated[int, Interval(ge=0, le=1_000_000)]


class BetPool(StrEnum):
    """A kind of bet."""

    WIN = "win"
    PLACE = "place"
    EACH_WAY = "each_way"
    MATCHUP = "matchup"
    EXACTA = "exacta"
    TRIFECTA = "trifecta"
    SUPERFECTA = "superfecta"
    QUINELLA = "quinella"
    TRIO = "trio"
    FIRST_FOUR = "first_four"
    QUINELLA_PLACE = "quinella_place"
    TICKET = "ticket"
    CUSTOM = "custom"


@dataclass(frozen=True)
class Bet:
    """A bet on offer."""

    pool: BetPool
    """What the bet is on."""
    runners: Sequence[Runner] | None = None
    """Its runners, in finishing order where that matters. In a `matchup`, the first must beat the
    others. Required, except for `ticket` and `custom`."""
    odds: Price = None
    """A price in the request's `format`: fixed, or what the tote shows now. Required, except for
    `custom`. For `each_way` it is the win price, and for `ticket` it is on the whole stake."""
    places: Annotated[int, Interval(ge=1, le=1000)] | None = None
    """How many places pay. Required for `place` and `each_way`, and only there."""
    place_fraction: Annotated[float, Interval(gt=0)] | None = None
    """For `each_way`: the share of the win odds that the place half pays; 0.2 for a fifth."""
    positions: Annotated[Sequence[Annotated[Sequence[Runner], MinLen(1)]], MinLen(1)] | None = None
    """For `ticket`: for each of the first positions, the runners allowed there."""
    returns: Sequence[Annotated[float, Interval(le=1e9)]] | None = None
    """For `custom`: what a unit returns, stake included, on each outcome of the event."""
    side: BetSide = BetSide.BACK
    """A lay wins if the same bet, backed, would lose."""
    commission: Annotated[float, Interval(ge=0)] = 0.0
    """The share of this bet's winnings that is kept: 0.05 for 5%."""
    max_stake: Annotated[float, Interval(ge=0, le=1e15)] | None = None
    """The most that will be accepted, in the bankroll's currency. For a lay, the backer's stake."""
