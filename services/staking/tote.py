"""Pari-mutuel pools, in which the user's own money shortens the price."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Interval

from services.arrays import Floats, Ints
from services.errors import BooksumError, InvalidRequestError
from services.ordering.pools import SHAPES, Shape
from services.staking.bets import BetPool
from services.staking.conditions import Among, Condition
from services.staking.kinds import Claim
from services.staking.matrices import Matrix
from services.staking.misprices import check_tote_odds
from services.staking.mistakes import check_can_lose
from services.staking.slip import Column, Slip

# The pools that have one winning combination.
TOTALLED = {BetPool.WIN: Shape(1, 1, ordered=False)} | {
    BetPool(pool): shape for pool, shape in SHAPES.items() if shape.size == shape.depth
}
PoolTotals = Mapping[BetPool, float]
MoneyByRunner = Sequence[Annotated[float, Interval(ge=0, le=1e15)] | None]


@dataclass(frozen=True)
class Tote:
    """Pari-mutuel pools, before the user's own money goes in."""

    take: Annotated[float, Interval(ge=0, lt=1)]
    """The share that the operator keeps, breakage included."""
    totals: PoolTotals | None = None
    """Pools whose bets are not at fixed odds."""
    place_pool: MoneyByRunner | None = None
    """The money on each runner to be in the first two. Offers that bet on all of them."""
    show_pool: MoneyByRunner | None = None
    """The money on each runner to be in the first three. Offers that bet on all of them."""


class TotePool(NamedTuple):
    """A pool after Hausch, Ziemba and Rubinstein (1981), in units of the bankroll.

    Winning bets get their stake back. What is left after the take is split equally among the
    `paid` winning combinations, and within each in proportion to the money on it. The pool's
    columns are at odds of 1, so their returns say in which states they win.
    """

    bets: Ints
    # Other people's money on each of those bets, and in the whole pool.
    held: Floats
    total: float
    kept: float
    paid: int

    def dividend(self, wins: Matrix, stakes: Floats) -> Floats:
        """The profit that each winning combination shares, in each state."""
        left = self.kept * (self.total + stakes.sum()) - wins @ (self.held + stakes)
        return np.asarray(np.maximum(left, 0) / self.paid)


def open_pools(slip: Slip, tote: Tote, bankroll: float) -> list[TotePool]:
    """Move the slip's bets in the tote's pools off fixed odds, and add its place and show bets."""
    kept, totals = 1 - tote.take, tote.totals or {}
    pools = [_pool_bets(slip, pool, total / bankroll, kept) for pool, total in totals.items()]
    for places, name in ((2, "place_pool"), (3, "show_pool")):
        if (money := getattr(tote, name)) is not None:
            try:
                pools.append(_offer_places(slip, places, money, kept, bankroll))
            except BooksumError as error:
                raise error.within("tote", name) from None
    if not pools:
        problem = "names no pool. Give totals, place_pool or show_pool, or leave it out."
        raise InvalidRequestError("required", problem, "tote")
    return [pool for pool in pools if len(pool.bets)]


def _pool_bets(slip: Slip, pool: BetPool, total: float, kept: float) -> TotePool:
    bets = slip.event.bets
    if all(bet.pool != pool for bet in bets):
        problem = "is given, but no bet is in that pool. Leave it out."
        raise InvalidRequestError("no_effect", problem, "tote", "totals", pool)
    members: dict[Condition, int] = {}
    odds = []
    for number, index in enumerate(slip.live):
        if bets[index].pool != pool:
            continue
        column = slip.columns[number]
        if column.lay or column.commission:
            problem = "is in a tote pool, which takes no lays and no commission but its take."
            raise InvalidRequestError("not_for_pool", problem, "bets", index)
        (claim,) = column.claims
        if (first := members.setdefault(claim.condition, number)) != number:
            problem = (
                f"repeats bets[{slip.live[first]}], and a combination has one price in a tote pool."
            )
            raise InvalidRequestError("repeated", problem, "bets", index)
        odds.append(claim.odds)
        slip.columns[number] = column._replace(claims=[claim._replace(odds=1.0)])
    if odds:
        combinations = TOTALLED[pool].combinations(len(slip.race.starters))
        check_tote_odds(np.array(odds), combinations, kept, pool)
    held = kept * total / np.array(odds)
    return TotePool(np.array(list(members.values()), int), held, total, kept, paid=1)


def _offer_places(
    slip: Slip, places: int, money: MoneyByRunner, kept: float, bankroll: float
) -> TotePool:
    race = slip.race
    if len(money) != len(race.win):
        problem = f"has {len(money)} amounts, and the race has {len(race.win)} runners."
        raise InvalidRequestError("wrong_length", problem)
    for runner in race.starters.tolist():
        if (money[runner] or 0) < 1e-9:
            problem = "and the money on a starter must be above 0."
            raise InvalidRequestError("out_of_range", problem, runner, value=money[runner])
    check_can_lose(places, race)
    # Money on a withdrawn runner is refunded, so it is no part of the pool.
    held = np.array(money, float)[race.starters] / bankroll
    columns = len(slip.columns) + np.arange(len(held))
    slip.columns += [Column([Claim(Among((n,), places), 1.0)]) for n in range(len(held))]
    return TotePool(columns, held, float(held.sum()), kept, places)
