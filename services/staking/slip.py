"""A betting slip: the bets on one event, checked against it and reduced to what they return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, nan
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.errors import BooksumError, InvalidOddsError, InvalidRequestError
from services.job import check_limit, spend
from services.notices import Notice, WarningCode
from services.odds import Blanks, OddsFormat, Price, read_markets
from services.ordering.model import OrderModel
from services.ordering.race import Race, RaceCard
from services.settlement import BetSide
from services.staking.bets import Bet
from services.staking.kinds import Claim, read_claims
from services.staking.misprices import check_prices
from services.staking.mistakes import check_exact, choose_method


class Event(NamedTuple):
    """A race or a match, and the bets on offer."""

    card: RaceCard
    model: OrderModel
    bets: Sequence[Bet]
    # None if the request does not state it.
    max_expected_value: float | None = None
    name: str | None = None


class Column(NamedTuple):
    """A bet that can be given a stake."""

    claims: list[Claim]
    lay: bool = False
    commission: float = 0.0
    max_stake: float = inf


@dataclass
class Slip:
    """A column for each live bet of the request, and then for each place and show bet of a tote."""

    event: Event
    race: Race
    columns: list[Column] = field(default_factory=list)
    # The request's index of each of the first columns.
    live: list[int] = field(default_factory=list)

    def by_bet(self, by_column: Floats, void: float = 0.0) -> Floats:
        """Values in the order of the request's bets."""
        values = np.full(len(self.event.bets), void)
        values[self.live] = by_column[: len(self.live)]
        return values

    def warnings(self) -> list[Notice]:
        if len(self.live) == len(self.event.bets):
            return self.race.warnings
        void = sorted(set(range(len(self.event.bets))) - set(self.live))
        detail = f"These bets name a runner that does not start, and get no stake: {void}."
        return [*self.race.warnings, Notice(WarningCode.WITHDRAWN_RUNNER, detail)]


def write_slip(event: Event, in_tote: bool = False) -> Slip:
    card, bets = event.card, event.bets
    check_limit("max_bets", len(bets), "bets", "bets")
    spend(calls=80 + sum(8 + 4 * len(bet.returns or ()) for bet in bets))
    race = card.read()
    if card.odds and not (card.method or in_tote or card.terms.format is OddsFormat.AMOUNT):
        raise choose_method()
    if not (bets or in_tote):
        problem = "is empty. Give a bet, or in /stake a tote place or show pool."
        raise InvalidRequestError("required", problem, "bets")
    odds, slip, numbers = _read_odds(bets, card), Slip(event, race), race.starter_numbers()
    for index, bet in enumerate(bets):
        try:
            claims = read_claims(bet, odds[index], race, numbers)
        except BooksumError as error:
            raise error.within("bets", index) from None
        if claims:
            most = inf if bet.max_stake is None else bet.max_stake
            slip.columns.append(Column(claims, bet.side == BetSide.LAY, bet.commission, most))
            slip.live.append(index)
    check_prices(race, bets, odds, slip.live, trusted=event.max_expected_value is not None)
    check_exact(event.model)
    return slip


def _read_odds(bets: Sequence[Bet], card: RaceCard) -> list[float]:
    """The bets' decimal odds. Money in a pool is no price, so beside it they are decimal."""
    odds_format = None if card.terms.format is OddsFormat.AMOUNT else card.terms.format
    priced = [index for index, bet in enumerate(bets) if bet.odds is not None]
    prices, odds = [bets[index].odds for index in priced], [nan] * len(bets)

    def read(beside: Sequence[Price]) -> Floats:
        given = [*prices, *beside]
        offers = read_markets(given, np.array([len(given)]), odds_format, blanks=Blanks.MISSING)
        if (error := offers.errors.get(0)) and (at := int(error.path[0])) < len(prices):
            path = ("bets", priced[at], "odds")
            raise InvalidOddsError(error.reason, error.problem, *path, value=error.value)
        return offers.decimal_odds

    for index, value in zip(priced, read(()).tolist(), strict=True):
        # A lay at odds of 1 risks nothing.
        if not (1 + 1e-9 if bets[index].side == BetSide.LAY else 1) <= value <= 1e9:
            problem, path = "which is no price to bet at.", ("bets", index, "odds")
            raise InvalidOddsError("out_of_range", problem, *path, value=bets[index].odds)
        odds[index] = value
    if card.terms.format is None and any(isinstance(price, str) for price in card.odds or ()):
        # Beside the event's "5/2", a bet's bare 4 is as doubtful as one of its own would be.
        read(card.odds or ())
    return odds
