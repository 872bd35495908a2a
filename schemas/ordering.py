"""Finishing orders from win odds."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from schemas.base import Index, Integer, Many, Number, Price, Result, Schema, about, example, option
from schemas.margins import BookOptions, MethodOptions
from schemas.models import AnyModel, default_model
from schemas.problems import BatchResult
from services.errors import InvalidRequestError
from services.margins.method import Method
from services.ordering.pools import Pool

_PROBABILITIES = "In place of `odds`: win probabilities that sum to 1, within 2%."


class RaceOptions(MethodOptions, BookOptions):
    method: Method = option(
        Method.BASIC, "How the margin is removed. `basic` suits tote odds, `shin` a bookmaker's."
    )


class ModelOptions(RaceOptions):
    model: AnyModel = option(default_model, "The order model. The default is `henery`.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        odds, probabilities = (vars(self)[name] for name in ("odds", "probabilities"))
        if (odds is None) == (probabilities is None):
            both = "" if odds is None else ", and not both"
            raise InvalidRequestError(f"Give either odds or probabilities{both}.", "odds")
        if odds is None:
            ignored = "method gross_margin beta min_booksum max_booksum"
            self.refuse_ignored(
                ignored if "bets" in vars(self) else f"format {ignored}", "on probabilities"
            )
        return self


class RaceRequest(ModelOptions):
    odds: Many[Price] | None = option(None, 'Each runner\'s win price; "NR" for a non-runner.')
    probabilities: Many[Number] | None = option(None, _PROBABILITIES)
    scratched: Many[Index] = option(
        (), "Runners that were priced and then withdrawn. The others keep their abilities."
    )


class OrderingOptions(Schema):
    positions: Integer = option(
        3, "The depth of `ranks` and `place`, cut to the number of starters.", ge=1, le=1_000_000
    )
    pools: Many[Pool] = option((), "The pools to list.")
    top: Integer | None = option(
        None, "Keep only this many of each pool's likeliest combinations.", ge=1, le=10**9
    )

    @model_validator(mode="after")
    def _pools(self) -> Self:
        self.refuse_repeats("pools")
        if not self.pools:
            self.refuse_ignored("top", "without pools")
        return self


class Ticket(Schema):
    """A straight bet, box, key or wheel."""

    positions: Many[Annotated[Many[Index], Field(min_length=1)]] = about(
        "For each of the first positions, the runners allowed there.", min_length=1
    )


class OrderingRequest(OrderingOptions, RaceRequest):
    """One race."""

    model_config = example(
        {
            "odds": [2.6, 3.8, 5, 7, 10, 15],
            "pools": ["exacta", "trifecta"],
            "top": 3,
            "tickets": [{"positions": [[0], [1, 2, 3], [1, 2, 3]]}],
        }
    )
    tickets: Many[Ticket] = option((), "Tickets to price.")


class OrderingBatchRequest(OrderingOptions, ModelOptions):
    """Many races."""

    model_config = example(
        {"odds": [[2, 3, 4], [2.6, 3.8, 5, 7, 10]], "pools": ["exacta"], "top": 2}
    )
    odds: Many[Many[Price]] | None = option(None, "Win prices for each race.", min_length=1)
    probabilities: Many[Many[Number]] | None = option(None, _PROBABILITIES, min_length=1)


class PoolPrices(Schema):
    """A pool's combinations, likeliest first."""

    name: Pool = about("The pool.")
    runners: list[list[int]] = about("Each combination; ascending where order does not matter.")
    probabilities: list[float] = about("The chance that each combination pays.")


class TicketPrice(Schema):
    """What a ticket is worth."""

    probability: float = about("The chance that the result satisfies the ticket.")
    fair_odds: float = about("1 / probability, on the ticket's whole stake.")
    combinations: int = about("How many finishing orders the ticket covers.")


class OrderingResponse(Result):
    """A priced race. Non-runners and scratched runners have zeros, and are in no pool."""

    model: AnyModel = about("The model, with its defaults filled in.")
    method: Method | None = about("The margin method; null if probabilities were sent.")
    booksum: float | None = about("Of the odds; null if probabilities were sent.")
    win: list[float] = about("Each runner's chance of winning.")
    abilities: list[float | None] | None = about(
        "Lower is better. Null for a runner that does not start, and for the model `discount`."
    )
    ranks: list[list[float]] = about("`ranks[i][r]`: the chance that runner i is in position r+1.")
    place: list[list[float]] = about("`place[i][r]`: the chance of that position or better.")
    pools: list[PoolPrices] = about("In the order asked for.")
    tickets: list[TicketPrice] = about("In the order asked for.")


class OrderingBatchResponse(BatchResult):
    """Many priced races."""

    results: list[OrderingResponse | None] = about("For each race; null if it failed.")
