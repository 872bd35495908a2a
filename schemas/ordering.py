"""Finishing orders from win odds."""

from typing import TYPE_CHECKING, Annotated

from schemas.base import (
    Index,
    Integer,
    Many,
    MarketPrices,
    Number,
    Price,
    Schema,
    Some,
    about,
    example,
    option,
)
from schemas.options import Beta, Distinct, Format, GrossMargin, MaxBooksum, MinBooksum
from schemas.responses import publish, wire_type
from services.errors import InvalidRequestError
from services.margins import Method
from services.ordering import RaceCard, Wanted
from services.ordering.batch import Orderings
from services.ordering.model import OrderModel
from services.ordering.pools import Pool
from services.ordering.pricing import Ordering
from services.ordering.running_times import Henery

publish(Ordering, "OrderingResponse")
publish(Orderings, "OrderingBatchResponse")

_PROBABILITIES = "In place of `odds`: win probabilities that sum to 1, within 2%."
WinOdds = Annotated[
    Many[Price] | None, option(None, 'Each runner\'s win price; "NR" for a non-runner.')
]
WinProbabilities = Annotated[Many[Number] | None, option(None, _PROBABILITIES)]
Scratched = Annotated[
    Many[Index],
    option((), "Runners that were priced and then withdrawn. The others keep their abilities."),
]
if TYPE_CHECKING:
    Model = OrderModel
else:
    Model = Annotated[
        wire_type(OrderModel), option(Henery, "The order model. By default `henery`.")
    ]


def check_source(request: Schema, for_odds: str) -> None:
    """A race has odds or else probabilities. The options `for_odds` are refused beside those."""
    odds, probabilities = (getattr(request, name) for name in ("odds", "probabilities"))
    if (odds is None) == (probabilities is None):
        both = "" if odds is None else ", and not both"
        raise InvalidRequestError("one_of", f"Give either odds or probabilities{both}.", "odds")
    if odds is None:
        request.refuse_ignored(for_odds, "on probabilities")


class OrderingOptions(Schema):
    format: Format
    min_booksum: MinBooksum
    max_booksum: MaxBooksum
    gross_margin: GrossMargin
    beta: Beta
    method: Method = option(
        Method.BASIC, "How the margin is removed. `basic` suits tote odds, `shin` a bookmaker's."
    )
    model: Model
    positions: Integer = option(
        3, "The depth of `ranks` and `place`, cut to the number of starters.", ge=1, le=1_000_000
    )
    pools: Distinct[Pool] = option((), "The pools to list.")
    top: Integer | None = option(
        None, "Keep only this many of each pool's likeliest combinations.", ge=1, le=10**9
    )

    def wanted(self) -> Wanted:
        check_source(self, "format method gross_margin beta min_booksum max_booksum")
        if not self.pools:
            self.refuse_ignored("top", "without pools")
        return Wanted(self.model, self.positions, self.pools, self.top)


class Ticket(Schema):
    """A straight bet, box, key or wheel."""

    positions: Some[Some[Index]] = about(
        "For each of the first positions, the runners allowed there."
    )


class OrderingRequest(OrderingOptions):
    """One race."""

    model_config = example(
        {
            "odds": [2.6, 3.8, 5, 7, 10, 15],
            "pools": ["exacta", "trifecta"],
            "top": 3,
            "tickets": [{"positions": [[0], [1, 2, 3], [1, 2, 3]]}],
            "matchups": [[1, 2]],
        }
    )
    odds: WinOdds
    probabilities: WinProbabilities
    scratched: Scratched
    tickets: Many[Ticket] = option((), "Tickets to price.")
    matchups: Many[Many[Index]] = option(
        (), "Lists of two or more runners, to price which of them finishes ahead of the rest."
    )

    def card(self) -> RaceCard:
        return RaceCard(self.odds, self.probabilities, self.method, self.terms(), self.scratched)


class OrderingBatchRequest(OrderingOptions):
    """Many races."""

    model_config = example(
        {"odds": [[2, 3, 4], [2.6, 3.8, 5, 7, 10]], "pools": ["exacta"], "top": 2}
    )
    odds: MarketPrices | None = option(None, "Win prices for each race.")
    probabilities: Some[Many[Number]] | None = option(None, _PROBABILITIES)
