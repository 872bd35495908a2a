"""Kelly stakes on one event, and on a slate."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, Field, create_model

from schemas.base import Many, Number, Schema, Some, about, example, option
from schemas.options import Beta, Format, GrossMargin, MaxBooksum
from schemas.ordering import Model, Scratched, WinOdds, WinProbabilities, check_source
from schemas.responses import publish, wire_type, write_as
from services.errors import InvalidRequestError
from services.job import check_limit
from services.margins import Method
from services.ordering import RaceCard
from services.staking import Bet, Event, SlateStakes, Stakes, Staking, Tote
from services.staking.mistakes import MAX_EXPECTED_VALUE
from services.staking.slate import in_event
from services.staking.tote import TOTALLED, PoolTotals

publish(Stakes, "StakeResponse")
publish(SlateStakes, "SlateResponse")

Money = Annotated[Number, Field(ge=1e-6, le=1e15)]
_FOR_ODDS = "method gross_margin beta min_booksum max_booksum"
_OF_A_METHOD = {"beta", "gross_margin"}
_TOTAL_FIELDS: dict[str, Any] = {
    pool.value: (Money | None, option(None, f"The money in the {pool} pool.")) for pool in TOTALLED
}
_TOTALS = create_model(
    "PoolTotals",
    __base__=Schema,
    __doc__="The money in each pool with one winning combination. Its bets dilute their payouts.",
    **_TOTAL_FIELDS,
)
_GIVEN = AfterValidator(lambda totals: {pool: money for pool, money in totals if money})
write_as(PoolTotals, Annotated[_TOTALS, _GIVEN])
if TYPE_CHECKING:
    BetSchema = Bet
    ToteSchema = Tote
else:
    BetSchema, ToteSchema = wire_type(Bet), wire_type(Tote)

KellyFraction = Annotated[
    Number, option(1.0, "Scales the stakes: 0.5 is half Kelly.", ge=1e-9, le=1)
]
_EXPOSURE = "The most that all the liabilities may add up to, as a share of the bankroll."


class EventOptions(Schema):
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
        MAX_EXPECTED_VALUE,
        "Refuse a bet whose expected profit on a unit is over this, as a likely mistake. Stating "
        "it also allows prices that look as if they were on the wrong runners, and a back that is "
        "longer than a lay.",
        gt=0,
    )


class EventFields(EventOptions):
    odds: WinOdds
    probabilities: WinProbabilities
    scratched: Scratched
    bets: Many[BetSchema] = option((), "May be empty only if `tote` has a place or show pool.")

    def event(self, name: str | None = None, **shared: Any) -> Event:
        """`shared` are options that apply where this event has not set its own."""
        check_source(self, _FOR_ODDS)
        stated = {key for key in self.model_fields_set if getattr(self, key) is not None}
        if self.method and self.method != shared.get("method", self.method):
            stated |= _OF_A_METHOD
        unset = {key: value for key, value in shared.items() if key not in stated}
        own = self.model_copy(update=unset) if unset else self
        card = RaceCard(own.odds, own.probabilities, own.method, own.terms(), own.scratched)
        most = own.max_expected_value if "max_expected_value" in own.model_fields_set else None
        return Event(card, own.model, own.bets, most, name)


class StakeRequest(EventFields):
    """A race or a match, and the bets on offer."""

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
    bankroll: Money | None = option(
        None, "The money to stake from. Required with `tote`, in its currency; otherwise 1."
    )
    kelly_fraction: KellyFraction
    max_exposure: Number = option(1.0, _EXPOSURE, ge=1e-9, le=1)
    tote: ToteSchema | None = option(None, "Without it, all odds are fixed.")

    def staking(self) -> Staking:
        if self.tote is not None and self.bankroll is None:
            problem = "is required with tote, in the pools' currency: stakes move the price."
            raise InvalidRequestError("required", problem, "bankroll")
        return Staking(self.bankroll or 1.0, self.kelly_fraction, self.max_exposure)


class SlateEvent(EventFields):
    """A race or a match, and the bets on offer. An option that it leaves out is the slate's."""

    name: str | None = option(None, "Two events of the same name are refused.", max_length=200)


class SlateRequest(EventOptions):
    """Independent events that are open at once."""

    model_config = example(
        {
            "events": [
                {
                    "probabilities": [0.55, 0.45],
                    "bets": [{"pool": "win", "runners": [0], "odds": 2}],
                },
                {
                    "probabilities": [0.45, 0.25, 0.3],
                    "bets": [
                        {"pool": "custom", "returns": [1.8, 1, 0]},
                        {"pool": "win", "runners": [2], "odds": 3, "side": "lay"},
                    ],
                },
            ],
            "bankroll": 1000,
        }
    )
    events: Some[SlateEvent] = about("All the bets on one race or match belong in one event.")
    bankroll: Money = option(1.0, "The money to stake from.")
    kelly_fraction: KellyFraction
    max_exposure: Number = option(0.5, _EXPOSURE, ge=1e-9, le=1)

    def slate(self) -> list[Event]:
        check_limit("max_events", len(self.events), "events", "events")
        if all(event.odds is None for event in self.events):
            self.refuse_ignored(_FOR_ODDS, "on probabilities")
        given = self.model_fields_set & EventOptions.model_fields.keys()
        shared, events = {name: getattr(self, name) for name in given}, []
        for index, event in enumerate(self.events):
            with in_event(index):
                events.append(event.event(event.name, **shared))
        return events

    def staking(self) -> Staking:
        return Staking(self.bankroll, self.kelly_fraction, self.max_exposure)
