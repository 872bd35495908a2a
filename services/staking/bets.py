"""Bets as users describe them, and the finishing orders on which each one pays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import csc_array, hstack

from services.arrays import Ints, first
from services.errors import InvalidOddsError, InvalidRequestError
from services.odds import Blanks, OddsFormat, Price, read_markets
from services.ordering.pools import SHAPES, Pool, Shape, encode
from services.ordering.race import Race
from services.staking.mistakes import check_can_lose


class SingleRunner(StrEnum):
    """The bets on one runner. Every other bet is in a `Pool`."""

    WIN = "win"
    PLACE = "place"


@dataclass(frozen=True)
class Bet:
    pool: str
    runners: Sequence[int]
    odds: Price
    places: int | None = None


@dataclass(frozen=True)
class Selection:
    """A bet in terms of the starters, sorted if their order does not matter."""

    shape: Shape
    runners: tuple[int, ...]


def read_offers(prices: Sequence[Price], odds_format: OddsFormat | None) -> list[float]:
    """The bets' decimal odds. Money in a pool is no price, so beside it they are decimal."""
    odds_format = None if odds_format is OddsFormat.AMOUNT else odds_format
    offers = read_markets(prices, np.array([len(prices)]), odds_format, blanks=Blanks.MISSING)
    if error := offers.errors.get(0):
        path = ("bets", *error.path, "odds")
        raise InvalidOddsError(error.reason, error.problem, *path, value=error.value)
    if (index := first(~(offers.decimal_odds <= 1e9))) is not None:
        problem, path = "which is no price to bet at.", ("bets", index, "odds")
        raise InvalidOddsError("out_of_range", problem, *path, value=prices[index])
    return list(offers.decimal_odds.tolist())


def place_shape(places: int) -> Shape:
    return Shape(1, places, ordered=False)


def select(bet: Bet, index: int, race: Race, numbers: dict[int, int]) -> Selection | None:
    """Check a bet against the race. None means that one of its runners does not start."""
    if (bet.pool == SingleRunner.PLACE) != (bet.places is not None):
        problem = f'The pool is "{bet.pool}", and places is required for "place" and only there.'
        raise InvalidRequestError("not_for_pool", problem, "bets", index, "places")
    shape = (
        place_shape(bet.places or 1) if bet.pool in list(SingleRunner) else SHAPES[Pool(bet.pool)]
    )
    if not len(bet.runners) == len(set(bet.runners)) == shape.size:
        problem = (
            f'must name {shape.size} different runners for "{bet.pool}", '
            f"and has {len(bet.runners)} of which {len(set(bet.runners))} differ."
        )
        raise InvalidRequestError("wrong_length", problem, "bets", index, "runners")
    for slot, runner in enumerate(bet.runners):
        race.check_runner(runner, "bets", index, "runners", slot)
    if any(runner not in numbers for runner in bet.runners):
        return None
    race.check_depth(shape.depth, "bets", index)
    check_can_lose(shape, race, "bets", index)
    runners = [numbers[runner] for runner in bet.runners]
    return Selection(shape, tuple(runners if shape.ordered else sorted(runners)))


def paying_orders(selections: Sequence[Selection], orders: Ints, runners: int) -> csc_array:
    """A 0/1 matrix with a row for each finishing order and a column for each selection."""
    by_shape: dict[Shape, list[int]] = defaultdict(list)
    for index, selection in enumerate(selections):
        by_shape[selection.shape].append(index)
    blocks = []
    for shape, members in by_shape.items():
        wanted = encode(np.array([selections[index].runners for index in members]), runners)
        distinct, column_of = np.unique(wanted, return_inverse=True)
        winners = encode(shape.winners(orders), runners)
        column = np.searchsorted(distinct, winners).clip(max=len(distinct) - 1)
        hit = distinct[column] == winners
        entries = (np.ones(hit.sum()), (hit.nonzero()[1], column[hit]))
        blocks.append(csc_array(entries, shape=(len(orders), len(distinct)))[:, column_of])
    grouped = [index for members in by_shape.values() for index in members]
    return hstack(blocks, format="csc")[:, np.argsort(grouped)]
