"""Kelly stakes on one race."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, create_model

from schemas.base import Index, Integer, Many, Number, Price, Schema, about, example, option
from schemas.options import Beta, Format, GrossMargin, MaxBooksum
from schemas.ordering import Model, Scratched, WinOdds, WinProbabilities, check_source
from schemas.responses import publish
from services import staking
from services.errors import InvalidRequestError
from services.margins import Method
from services.ordering import RaceCard
from services.ordering.pools import SHAPES, Pool
from services.staking.bets import SingleRunner

publish(staking.Stakes, "StakeResponse")

BetPool = StrEnum("BetPool", {pool.name: pool.value for pool in (*SingleRunner, *Pool)})  # type: ignore[misc]
BetPool.__doc__ = "A kind of bet."
Money = Annotated[Number, Field(ge=1e-6, le=1e15)]
MoneyByRunner = Many[Annotated[Number, Field(ge=0, le=1e15)] | None]


class Bet(Schema):
    """A bet on offer."""

    pool: BetPool = about("What the bet is on.")
    runners: Many[Index] = about("Its runners, in finishing order where that matters.")
    odds: Price = about("A price in the request's `format`: fixed, or what the tote shows now.")
    places: Integer | None = option(
        None, "How many places pay. Required for `place`, and only there.", ge=1, le=1000
    )


_TOTALS: dict[str, Any] = {
    pool.value: (Money | None, option(None, f"The money in the {pool} pool."))
    for pool in (SingleRunner.WIN, *(p for p, shape in SHAPES.items() if shape.size == shape.depth))
}
PoolTotals = create_model(
    "PoolTotals",
    __base__=Schema,
    __doc__="The money in each pool with one winning combination. Its bets dilute their payouts.",
    **_TOTALS,
)


class Tote(Schema):
    """Pari-mutuel pools, before the user's own money goes in."""

    take: Number = about("The share that the operator keeps, breakage included.", ge=0, lt=1)
    totals: PoolTotals | None = option(None, "Pools whose bets are not at fixed odds.")
    place_pool: MoneyByRunner | None = option(
        None, "The money on each runner to be in the first two. Offers that bet on all of them."
    )
    show_pool: MoneyByRunner | None = option(
        None, "The money on each runner to be in the first three. Offers that bet on all of them."
    )

    def build(self) -> staking.Tote:
        totals = {pool: money for pool, money in dict(self.totals or {}).items() if money}
        return staking.Tote(self.take, totals, self.place_pool, self.show_pool)


class StakeRequest(Schema):
    """A race, and the bets on offer."""

    model_config = example(
        {
            "probabilities": [0.5, 0.3, 0.2],
            "bankroll": 1000,
            "bets": [
                {"pool": "win", "runners": [0], "odds": 2.2},
                {"pool": "exacta", "runners": [0, 1], "odds": 4.1},
                {"pool": "place", "runners": [1], "places": 2, "odds": 1.7},
            ],
        }
    )
    odds: WinOdds
    probabilities: WinProbabilities
    scratched: Scratched
    model: Model
    format: Format
    max_booksum: MaxBooksum
    gross_margin: GrossMargin
    beta: Beta
    method: Method | None = option(
        None,
        "How the margin is removed from `odds`: `shin` suits a bookmaker's, `basic` a tote's. "
        "Required, unless there is `tote` or the format is `amount`.",
    )
    min_booksum: Number = option(
        0.98, "Refuse odds whose booksum is under this: a missing runner reads as an edge.", gt=0
    )
    max_expected_value: Number = option(
        10.0,
        "Refuse a bet whose expected profit on a unit is over this, as a likely mistake.",
        gt=0,
    )
    bets: Many[Bet] = option((), "May be empty if `tote` has a place or show pool.")
    bankroll: Money | None = option(
        None, "The money to stake from. Required with `tote`, in its currency; otherwise 1."
    )
    kelly_fraction: Number = option(1.0, "Scales the stakes: 0.5 is half Kelly.", gt=0, le=1)
    tote: Tote | None = option(None, "Without it, all odds are fixed.")

    def card(self) -> RaceCard:
        check_source(self, "method gross_margin beta min_booksum max_booksum")
        return RaceCard(self.odds, self.probabilities, self.method, self.terms(), self.scratched)

    def staking(self) -> staking.Staking:
        if self.tote is not None and self.bankroll is None:
            problem = "is required with tote, in the pools' currency: stakes move the price."
            raise InvalidRequestError("required", problem, "bankroll")
        return staking.Staking(self.bankroll or 1.0, self.kelly_fraction, self.max_expected_value)
