"""A betting slip: every bet on offer, fixed or tote, checked against the race."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import perm

import numpy as np

from services.errors import InvalidRequestError
from services.job import check_limit, spend
from services.ordering.race import Race
from services.staking.bets import Bet, Selection, SingleRunner, place_shape, select
from services.staking.growth import TotePool
from services.staking.mistakes import check_can_lose, check_repriced, check_tote_odds


@dataclass(frozen=True)
class Tote:
    take: float
    totals: Mapping[str, float]
    place_pool: Sequence[float | None] | None
    show_pool: Sequence[float | None] | None


@dataclass
class Slip:
    """One column for each live bet of the request, and then for each place and show bet."""

    race: Race
    bankroll: float
    bets: int
    selections: list[Selection] = field(default_factory=list)
    odds: list[float] = field(default_factory=list)
    pools: list[TotePool] = field(default_factory=list)
    # The request's index of each of the first columns.
    live: list[int] = field(default_factory=list)
    # The place and show pools, by the number of places that they pay.
    runner_pools: dict[int, TotePool] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        return max((selection.shape.depth for selection in self.selections), default=1)

    def check_size(self) -> None:
        orders, bets = perm(len(self.race.starters), self.depth), len(self.selections)
        advice = "Leave out the bets that reach the deepest position."
        check_limit("max_combinations_held", orders, "finishing orders", "bets", advice=advice)
        check_limit("max_stake_cells", orders * bets, "orders × bets", "bets", advice=advice)
        spend(100 * orders + orders * bets)


def write_slip(
    race: Race, bets: Sequence[Bet], odds: Sequence[float], tote: Tote | None, bankroll: float
) -> Slip:
    slip, numbers = Slip(race, bankroll, len(bets)), race.starter_numbers()
    for index, bet in enumerate(bets):
        if selection := select(bet, index, race, numbers):
            slip.selections.append(selection)
            slip.odds.append(odds[index])
            slip.live.append(index)
    wins = [index for index in slip.live if bets[index].pool == SingleRunner.WIN]
    check_repriced(race, {index: (bets[index].runners[0], odds[index]) for index in wins})
    if tote is not None:
        for pool, total in tote.totals.items():
            _pool_bets(slip, bets, pool, total, 1 - tote.take)
        for places, name, money in (
            (2, "place_pool", tote.place_pool),
            (3, "show_pool", tote.show_pool),
        ):
            if money is not None:
                _offer_places(slip, places, name, money, 1 - tote.take)
        if not (tote.totals or slip.runner_pools):
            raise InvalidRequestError(
                "required",
                "names no pool. Give totals, place_pool or show_pool, or leave it out.",
                "tote",
            )
    if not (bets or slip.runner_pools):
        raise InvalidRequestError(
            "required", "is empty. Give a bet, or a tote place or show pool.", "bets"
        )
    return slip


def _pool_bets(slip: Slip, bets: Sequence[Bet], pool: str, total: float, kept: float) -> None:
    """Move the bets of a pool with one winning combination from fixed odds to the tote."""
    if all(bet.pool != pool for bet in bets):
        raise InvalidRequestError(
            "no_effect",
            "is given, but no bet is in that pool. Leave it out.",
            *("tote", "totals", pool),
        )
    columns: dict[Selection, int] = {}
    for column, index in enumerate(slip.live):
        if bets[index].pool == pool:
            first = columns.setdefault(slip.selections[column], column)
            if first != column:
                raise InvalidRequestError(
                    "repeated",
                    f"repeats bets[{slip.live[first]}], and a combination has one "
                    "price in a tote pool.",
                    *("bets", index),
                )
    members, total = np.array(list(columns.values()), int), total / slip.bankroll
    if columns:
        combinations = next(iter(columns)).shape.combinations(len(slip.race.starters))
        check_tote_odds(np.array(slip.odds)[members], combinations, kept, pool)
    held = kept * total / np.array(slip.odds)[members]
    for column in members:
        slip.odds[column] = 1.0
    if len(members):
        slip.pools.append(TotePool(members, held, total, kept, paid=1))


def _offer_places(
    slip: Slip, places: int, name: str, money: Sequence[float | None], kept: float
) -> None:
    race = slip.race
    race.check_depth(places, "tote", name)
    if len(money) != len(race.win):
        raise InvalidRequestError(
            "wrong_length",
            f"has {len(money)} amounts, and the race has {len(race.win)} runners.",
            *("tote", name),
        )
    for runner in race.starters.tolist():
        if (money[runner] or 0) < 1e-9:
            raise InvalidRequestError(
                "out_of_range",
                "and the money on a starter must be above 0.",
                *("tote", name, runner),
                value=money[runner],
            )
    check_can_lose(place_shape(places), race, "tote", name)
    # Money on a withdrawn runner is refunded, so it is no part of the pool.
    held = np.array(money, float)[race.starters] / slip.bankroll
    columns = len(slip.selections) + np.arange(len(held))
    slip.runner_pools[places] = TotePool(columns, held, float(held.sum()), kept, places)
    slip.pools.append(slip.runner_pools[places])
    slip.selections += [Selection(place_shape(places), (n,)) for n in range(len(held))]
    slip.odds += [1.0] * len(held)
