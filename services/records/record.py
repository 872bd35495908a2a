"""A record of bets by column, whether it came as JSON or in a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, first
from services.errors import BooksumError, InvalidOddsError, InvalidRequestError
from services.names import Names
from services.odds import Blanks, OddsFormat, Prices, read_markets

NO_RESULT = -1
SMALLEST_STAKE, LARGEST_STAKE = 1e-9, 1e15
_LONGEST_ODDS = 1e9
# Places an error that is about the field of one bet, and whose path is (index, field).
Placer = Callable[[BooksumError], BooksumError]


@dataclass(frozen=True)
class Record:
    """NaN, or a blank name, is something that a bet does not give."""

    odds: Prices
    # Indexes in `BetResult`, or `NO_RESULT`.
    results: Ints
    stakes: Floats
    lay: Mask
    commission: Floats
    closing_probability: Floats
    closing_odds: Prices
    # The share of the stake that is expected back, on a line that can push; otherwise 0.
    expected_refund: Floats
    # In any unit.
    times: Floats
    events: Names
    groups: Names


class Settings(NamedTuple):
    format: OddsFormat | None = None
    closing_overround: float | None = None
    alpha: float = 0.01


def refuse_amounts(odds_format: OddsFormat | None) -> None:
    if odds_format is OddsFormat.AMOUNT:
        problem = "but money in a pool is no price that a bet is struck at. Give odds."
        raise InvalidRequestError("wrong_format", problem, "format", value=odds_format.value)


def read_times(dates: Sequence[str | None]) -> Floats:
    """Seconds, from ISO 8601. A time with no zone is taken as UTC."""
    seconds: dict[str | None, float] = {None: np.nan}
    for text in filter(None, dict.fromkeys(dates)):
        try:
            moment = datetime.fromisoformat(text.strip())
        except ValueError:
            problem = 'which is no ISO date. Write "2026-01-31", or "2026-01-31T15:00Z".'
            path = "bets", dates.index(text), "date"
            raise InvalidRequestError("not_a_date", problem, *path, value=text) from None
        seconds[text] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return np.array([seconds[text or None] for text in dates])


def read_odds(record: Record, settled: Ints, settings: Settings) -> tuple[Floats, Floats]:
    """The decimal odds and closing probabilities of the `settled` bets.

    Leaving out a bet with a bad price would bias the record, so it refuses the whole. An error's
    path is the index of the bet, and its field.
    """
    refuse_amounts(settings.format)
    odds = _read_prices(record.odds, settled, settings.format, "odds")
    if (at := first(np.isnan(odds))) is not None:
        problem = "has no price, though the bet has a result."
        raise InvalidOddsError("missing_price", problem, int(settled[at]), "odds")
    if (at := first((odds == 1) & record.lay[settled])) is not None:
        problem = "and a lay at that price risks nothing."
        raise InvalidOddsError("out_of_range", problem, int(settled[at]), "odds", value=1)
    if settings.format is None and odds.min() >= 100:
        problem = (
            "Every price is 100 or more, so they may be American odds. Set format to "
            '"american" or "decimal".'
        )
        raise InvalidOddsError("ambiguous_format", problem, "format")

    closing = _read_prices(record.closing_odds, settled, settings.format, "closing_odds")
    given, overround = record.closing_probability[settled], settings.closing_overround
    if (at := first(~np.isnan(closing + given))) is not None:
        problem = "is given beside closing_probability. Give one of them."
        raise InvalidRequestError("no_effect", problem, int(settled[at]), "closing_odds")
    if overround is None and not np.isnan(closing).all():
        problem = (
            "is required with closing_odds, since a closing price with its margin left in "
            "flatters every bettor. Give 0.05 for a margin of 5%, or 0 for an exchange."
        )
        raise InvalidRequestError("required", problem, "closing_overround")
    if overround is not None and record.closing_odds.blank.all():
        problem = "has no effect, since no bet has closing_odds. Leave it out."
        raise InvalidRequestError("no_effect", problem, "closing_overround")
    return odds, np.where(np.isnan(closing), given, 1 / closing / (1 + (overround or 0)))


def _read_prices(prices: Prices, rows: Ints, odds_format: OddsFormat | None, field: str) -> Floats:
    # As one market, so that each price's spelling helps to judge the others'.
    lengths = np.array([len(rows)])
    read = read_markets(prices.take(rows), lengths, odds_format, blanks=Blanks.NON_RUNNERS)
    if error := read.errors.get(0):
        row = int(rows[int(error.path[0])])
        raise type(error)(error.reason, error.problem, row, field, value=error.value)
    if (at := first(read.decimal_odds > _LONGEST_ODDS)) is not None:
        row, problem = int(rows[at]), "which is too long to be the price of a bet."
        raise InvalidOddsError("too_extreme", problem, row, field, value=prices.given(row))
    return read.decimal_odds
