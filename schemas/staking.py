"""Kelly stakes on one race."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from schemas.base import Index, Integer, Many, Number, Price, Result, Schema, about, example, option
from schemas.models import AnyModel
from schemas.ordering import RaceRequest
from services.errors import InvalidRequestError
from services.margins.method import Method
from services.staking.bets import BetPool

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


class PoolTotals(Schema):
    """The money in each pool with one winning combination. Its bets dilute their own payouts."""

    win: Money | None = option(None, "The money in the win pool.")
    exacta: Money | None = option(None, "The money in the exacta pool.")
    trifecta: Money | None = option(None, "The money in the trifecta pool.")
    superfecta: Money | None = option(None, "The money in the superfecta pool.")
    quinella: Money | None = option(None, "The money in the quinella pool.")
    trio: Money | None = option(None, "The money in the trio pool.")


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


class StakeRequest(RaceRequest):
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
    method: Method | None = option(  # type: ignore[assignment]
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

    @model_validator(mode="after")
    def _bankroll(self) -> Self:
        if self.tote is not None and self.bankroll is None:
            raise InvalidRequestError(
                "bankroll is required with tote, in the pools' currency: stakes move the price.",
                "bankroll",
            )
        return self


class ToteStakes(Schema):
    """Stakes in the place and show pools."""

    place_stakes: list[float] | None = about("For each runner; null without `place_pool`.")
    show_stakes: list[float] | None = about("For each runner; null without `show_pool`.")


class StakeResponse(Result):
    """The stakes that maximise the expected logarithm of wealth, times `kelly_fraction`."""

    method: Method | None = about("The margin method; null if probabilities were sent.")
    model: AnyModel = about("The order model, with its defaults filled in.")
    stakes: list[float] = about("For each bet, in the bankroll's currency.")
    probabilities: list[float] = about("The chance that each bet pays.")
    expected_values: list[float] = about(
        "Profit per unit staked; in a tote pool, at the price that these stakes leave."
    )
    tote: ToteStakes | None = about("Null without a place or show pool.")
    total_stake: float = about("Of all the stakes. Never more than the bankroll.")
    expected_log_growth: float = about("The expected change in ln(wealth) at these stakes.")
