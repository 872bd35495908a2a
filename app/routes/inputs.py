"""From the lists in a request to the arrays that the services take, within the limits."""

from collections.abc import Sequence
from itertools import chain

from schemas.base import Price
from schemas.ordering import RaceRequest
from services.arrays import Ints, lengths_of
from services.limits import Limits
from services.margins.method import Method
from services.odds.formats import OddsFormat
from services.odds.probabilities import read_probabilities
from services.odds.reading import Markets, read_market, read_markets
from services.ordering.race import Race, race_from_odds


def market_lengths(odds: Sequence[Sequence[Price]], limits: Limits) -> Ints:
    limits.check("max_markets", len(odds), "markets", "odds")
    lengths = lengths_of(odds)
    longest = int(lengths.argmax())
    limits.check("max_outcomes", int(lengths[longest]), "outcomes in a market", "odds", longest)
    return lengths


def race_lengths(races: Sequence[Sequence[Price]], field: str, limits: Limits) -> Ints:
    limits.check("max_races", len(races), "races", field)
    lengths = lengths_of(races)
    longest = int(lengths.argmax())
    limits.check("max_runners", int(lengths[longest]), "runners in a race", field, longest)
    return lengths


def read_nested(
    odds: Sequence[Sequence[Price]], lengths: Ints, odds_format: OddsFormat | None, winners: int = 1
) -> Markets:
    return read_markets(list(chain.from_iterable(odds)), lengths, odds_format, winners)


def read_race(body: RaceRequest, limits: Limits) -> Race:
    field = "probabilities" if body.odds is None else "odds"
    limits.check("max_runners", len(getattr(body, field)), "runners in a race", field)
    if body.odds is None:
        race = Race(*read_probabilities(body.probabilities or ()))
    else:
        method = body.method or Method.BASIC
        race = race_from_odds(read_market(body.odds, body.format), method, body.terms([method]))
    race.scratch(body.scratched)
    return race
