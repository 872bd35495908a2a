"""A record of bets."""

from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from schemas.base import Number, Price, Schema, Some, about, example, option
from schemas.consensus import Name, Share
from schemas.files import DayOrMonth, UploadForm, VoidValues, name_option
from schemas.options import Alpha, Format
from schemas.responses import publish
from services.names import gather_names
from services.odds.prices import gather_prices
from services.records.record import (
    LARGEST_STAKE,
    NO_RESULT,
    SMALLEST_STAKE,
    Record,
    Settings,
    read_times,
)
from services.records.results import RecordStudy
from services.settlement import BetResult, BetSide

publish(RecordStudy, "RecordResponse")
_RESULTS = {None: NO_RESULT} | {result: index for index, result in enumerate(BetResult)}


class RecordedBet(Schema):
    """A bet that was struck."""

    odds: Price = about("The price taken, in the request's `format`.")
    result: BetResult | None = about(
        "How the bet ended, so a lay is `won` when its selection loses. Null if void or open."
    )
    stake: Number = option(
        1.0, "For a lay, the backer's stake.", ge=SMALLEST_STAKE, le=LARGEST_STAKE
    )
    side: BetSide = option(BetSide.BACK, "Whether the selection was backed or laid.")
    commission: Share = option(0.0, "The share of this bet's winnings that is kept.")
    event: Name | None = option(None, "Bets that name the same event are one observation.")
    date: Name | None = option(None, "A date, or a date and time, in ISO 8601.")
    closing_probability: Annotated[Number, Field(ge=0, le=1)] | None = option(
        None, "The selection's fair probability at the close, for a lay too."
    )
    closing_odds: Price = option(None, "Or its closing price, with `closing_overround`.")
    expected_refund: Share = option(
        0.0,
        "On a line that can push, the chance of a push, or half that of a half result. The "
        "closing price then values only the rest of the stake.",
    )
    group: Name | None = option(None, "Such as the sport or the tipster.")


class RecordOptions(Schema):
    format: Format
    closing_overround: Share | None = option(
        None, "The margin in `closing_odds`: their market's booksum less 1, or 0 for an exchange."
    )
    alpha: Alpha

    def settings(self) -> Settings:
        return Settings(self.format, self.closing_overround, self.alpha)


class RecordRequest(RecordOptions):
    """Bets and their results."""

    model_config = example(
        {
            "bets": [
                {"odds": 2.1, "stake": 10, "result": "won", "closing_probability": 0.5},
                {"odds": 3.4, "stake": 5, "result": "lost", "closing_probability": 0.31},
                {"odds": 1.95, "stake": 10, "result": "half_won", "closing_probability": 0.5},
            ]
        }
    )
    bets: Some[RecordedBet] = about("They are put in date order if all have dates.")

    def record(self) -> Record:
        def column(field: str) -> list[Any]:
            return list(map(attrgetter(field), self.bets))

        return Record(
            odds=gather_prices(column("odds")),
            results=np.array([_RESULTS[result] for result in column("result")]),
            stakes=np.array(column("stake")),
            lay=np.array([side is BetSide.LAY for side in column("side")]),
            commission=np.array(column("commission")),
            closing_probability=np.array(column("closing_probability"), float),
            closing_odds=gather_prices(column("closing_odds")),
            expected_refund=np.array(column("expected_refund")),
            times=read_times(column("date")),
            events=gather_names([name or "" for name in column("event")]),
            groups=gather_names([name or "" for name in column("group")]),
        )


class RecordForm(RecordOptions, UploadForm):
    """Tables with a row for each bet. Each field is read from the column of its name, if any."""

    model_config = example({"files": ["@examples/bets.csv"]})
    odds_column: str = name_option("In place of `odds`.")
    result_column: str = name_option("In place of `result`.")
    stake_column: str = name_option("In place of `stake`.")
    side_column: str = name_option("In place of `side`.")
    commission_column: str = name_option("In place of `commission`.")
    event_column: str = name_option("In place of `event`.")
    date_column: str = name_option("In place of `date`.")
    closing_probability_column: str = name_option("In place of `closing_probability`.")
    closing_odds_column: str = name_option("In place of `closing_odds`.")
    expected_refund_column: str = name_option("In place of `expected_refund`.")
    group_column: str = name_option("In place of `group`.")
    void_values: VoidValues
    date_order: DayOrMonth
