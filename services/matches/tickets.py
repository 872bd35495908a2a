"""Same-match combinations: bets that win only if every leg does."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np

from services.arrays import Mask
from services.errors import BooksumError, InvalidRequestError, quote
from services.job import spend
from services.matches.fitting import Fits
from services.matches.grid import NO_DRAW, SIZES, Contest, Count, check_line, shares, threshold
from services.matches.lines import LEAST_PRICED

# Legs on lines of up to LONGEST_LINE goals that can all win, can do so within this grid.
_SIZE = max(SIZES)


class LegMarket(StrEnum):
    """The market of one leg of a ticket."""

    RESULT = "result"
    TOTAL = "total"
    HANDICAP = "handicap"
    HOME_TOTAL = "home_total"
    AWAY_TOTAL = "away_total"
    BOTH_SCORE = "both_score"


class LegSide(StrEnum):
    """What a leg backs in its market."""

    HOME = "home"
    DRAW = "draw"
    AWAY = "away"
    OVER = "over"
    UNDER = "under"
    YES = "yes"
    NO = "no"


class Leg(Protocol):
    @property
    def market(self) -> LegMarket: ...
    @property
    def side(self) -> LegSide: ...
    @property
    def line(self) -> float | None: ...


# Markets with no line: for each side, its contest and which side of that it is.
_FIXED: dict[str, dict[str, tuple[Contest, int]]] = {
    "result": {
        "home": ((Count.HOME_LEAD, 0.5), 0),
        "draw": (NO_DRAW, 1),
        "away": ((Count.HOME_LEAD, -0.5), 1),
    },
    "both_score": {"yes": ((Count.FEWER, 0.5), 0), "no": ((Count.FEWER, 0.5), 1)},
}
_LINED = {
    "total": (Count.TOTAL, ("over", "under")),
    "handicap": (Count.HOME_LEAD, ("home", "away")),
    "home_total": (Count.HOME, ("over", "under")),
    "away_total": (Count.AWAY, ("over", "under")),
}


class Combination(NamedTuple):
    description: str
    # Shape (_SIZE, _SIZE).
    wins: Mask


@dataclass
class MatchTicket:
    """A combination of bets on one match."""

    description: str
    """The legs as a slip would show them. A handicap has the line of the side that is backed."""
    probability: float
    """The chance that every leg wins."""
    fair_odds: float | None
    """1 / probability; null if over a million."""


def read_tickets(tickets: Sequence[Sequence[Leg]]) -> list[Combination]:
    combinations = []
    for number, legs in enumerate(tickets):
        spend(len(legs) * _SIZE**2, calls=10 * len(legs))
        wins = np.ones(_SIZE**2, bool)
        for index, leg in enumerate(legs):
            try:
                contest, side = _read_leg(leg)
            except BooksumError as error:
                raise error.within("tickets", number, "legs", index) from None
            wins &= shares(_SIZE, contest)[side] == 1
        description = ", ".join(map(_describe, legs))
        if not wins.any():
            problem = f"cannot all win: no score gives {description}."
            raise InvalidRequestError("impossible_ticket", problem, "tickets", number, "legs")
        combinations.append(Combination(description, wins.reshape(_SIZE, _SIZE)))
    return combinations


def price_tickets(fits: Fits, tickets: Sequence[Combination]) -> list[list[MatchTicket]]:
    """For each match, every ticket."""
    if not tickets:
        return [[] for _ in fits.indexes]
    spend(len(tickets) * fits.scores.size, calls=len(tickets) * (2 + len(fits.indexes)))
    size = fits.grid.size
    wins = np.array([ticket.wins[:size, :size].ravel() for ticket in tickets], float)
    return [
        [
            MatchTicket(ticket.description, p, 1 / p if p > LEAST_PRICED else None)
            for ticket, p in zip(tickets, chances, strict=True)
        ]
        for chances in np.minimum(fits.scores @ wins.T, 1.0).tolist()
    ]


def _read_leg(leg: Leg) -> tuple[Contest, int]:
    market = quote(leg.market.value)
    sides = tuple(_FIXED.get(leg.market) or _LINED[leg.market][1])
    if leg.side not in sides:
        problem = f"and the sides of {market} are {', '.join(map(quote, sides))}."
        raise InvalidRequestError("wrong_side", problem, "side", value=leg.side.value)
    if leg.market in _FIXED:
        if leg.line is not None:
            problem = f"but {market} has no line. Leave it out."
            raise InvalidRequestError("no_effect", problem, "line", value=leg.line)
        return _FIXED[leg.market][leg.side]
    if leg.line is None:
        raise InvalidRequestError("required", f"is needed in the market {market}.", "line")
    count = _LINED[leg.market][0]
    check_line(count, leg.line, "line")
    if leg.line % 1 != 0.5:
        problem = (
            "and a leg's line must end in .5. Other lines can return the stake, and bookmakers "
            "differ on what that does to a ticket."
        )
        raise InvalidRequestError("line_can_push", problem, "line", value=leg.line)
    return (count, threshold(count, leg.line)), sides.index(leg.side)


def _describe(leg: Leg) -> str:
    if leg.line is None:
        return f"{leg.market} {leg.side}"
    if leg.market is LegMarket.HANDICAP:
        return f"handicap {leg.side} {leg.line if leg.side is LegSide.HOME else -leg.line:+g}"
    return f"{leg.market} {leg.side} {leg.line:g}"
