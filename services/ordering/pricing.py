"""Everything that is reported about the finishing order of a race."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import perm
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.job import check_limit, spend
from services.margins.method import Method
from services.notices import Notice
from services.ordering.enumeration import Allowed, ranks_from_orders
from services.ordering.matchups import read_matchup
from services.ordering.model import OrderModel
from services.ordering.pools import SHAPES, Pool, PoolPrices, rank_pool
from services.ordering.race import Race, RaceCard, solve_races
from services.ordering.tickets import TicketPrice, price_ticket, read_ticket
from services.results import FloatsWithGaps, FloatTable


class Wanted(NamedTuple):
    """What to compute. Tickets and matchups are in terms of the starters."""

    model: OrderModel
    positions: int
    pools: Sequence[Pool] = ()
    top: int | None = None
    tickets: Sequence[Allowed] = ()
    matchups: Sequence[Sequence[int]] = ()

    def pool_depths(self) -> set[int]:
        return {SHAPES[pool].depth for pool in self.pools}

    def enumerations(self, runners: int) -> list[int]:
        """How many combinations each step of the work holds, for one race of that size."""
        steps = [*self.model.ranks_cost(runners, min(self.positions, runners))]
        steps += [perm(runners, depth) for depth in self.pool_depths()]
        for allowed in self.tickets:
            steps += self.model.ticket_cost(runners, allowed)
        return steps

    def together(self, win: Floats) -> int:
        """How many races like that one, given by its starters' chances, to price in one block."""
        by_grid = 600 / len(win) / self.model.effort(win)
        return int(min(by_grid, 100_000 / max(self.enumerations(len(win)))))


@dataclass(frozen=True)
class Ordering:
    """A priced race. Non-runners and scratched runners have zeros, and are in no pool."""

    model: OrderModel
    """The model, with its defaults filled in."""
    method: Method | None
    """The margin method; null if probabilities were sent."""
    booksum: float | None
    """Of the odds; null if probabilities were sent."""
    win: Floats
    """Each runner's chance of winning."""
    abilities: FloatsWithGaps | None
    """Lower is better. Null for a runner that does not start, and for the model `discount`."""
    ranks: FloatTable
    """`ranks[i][r]`: the chance that runner i is in position r+1."""
    place: FloatTable
    """`place[i][r]`: the chance of that position or better."""
    pools: list[PoolPrices]
    """In the order asked for."""
    tickets: list[TicketPrice]
    """In the order asked for."""
    matchups: list[Floats]
    """For each one asked for, the chance of each of its runners to beat the rest."""
    warnings: list[Notice]


def price_race(
    card: RaceCard,
    wanted: Wanted,
    tickets: Sequence[Allowed] = (),
    matchups: Sequence[Sequence[int]] = (),
) -> Ordering:
    race = card.read()
    check_limit("max_bets", len(tickets), "tickets", "tickets")
    tickets = [read_ticket(race, t, "tickets", i, "positions") for i, t in enumerate(tickets)]
    check_limit("max_bets", len(matchups), "matchups", "matchups")
    matchups = [read_matchup(race, runners, "matchups", i) for i, runners in enumerate(matchups)]
    wanted = wanted._replace(tickets=tickets, matchups=matchups)
    check_size([race], wanted)
    return price_together([race], wanted)[0]


def check_size(races: Sequence[Race], wanted: Wanted) -> None:
    enumerated = returned = cells = 0
    for runners, count in Counter(len(race.starters) for race in races).items():
        steps = wanted.enumerations(runners)
        check_limit(
            "max_combinations_held",
            max(steps),
            f"combinations to hold for a race of {runners} runners",
            advice='Ask for shallower pools, tickets or positions. The model "henery" needs no '
            "enumeration for positions.",
        )
        enumerated += count * sum(steps)
        sizes = [SHAPES[pool].combinations(runners) for pool in wanted.pools]
        returned += count * sum(min(size, wanted.top or size) for size in sizes)
    for race in races:
        cells += 2 * len(race.win) * (min(wanted.positions, len(race.starters)) + 1)
    check_limit("max_combinations_enumerated", enumerated, "combinations to enumerate")
    check_limit("max_combinations_returned", returned, "combinations to return", advice="Set top.")
    check_limit("max_values", cells, "values to return", advice="Ask for fewer positions or races.")
    spend(10 * (enumerated * max(len(wanted.pools), 1) + returned + cells))


def price_together(races: Sequence[Race], wanted: Wanted) -> list[Ordering]:
    """Price races that have the same number of starters."""
    spend(calls=200)
    runners = len(races[0].starters)
    for index, pool in enumerate(wanted.pools):
        races[0].check_depth(SHAPES[pool].depth, "pools", index)
    positions = min(wanted.positions, runners)
    depth = max([positions, *wanted.pool_depths(), *map(len, wanted.tickets)])
    solved = solve_races(races, wanted.model, depth)
    orders = {depth: solved.orders(depth) for depth in wanted.pool_depths()}
    if positions in orders and orders[positions].size < 10_000:
        ranks = ranks_from_orders(orders[positions], runners, positions)
    else:
        ranks = solved.ranks(positions)
    place = np.minimum(ranks.cumsum(axis=2), 1)
    if positions == runners:
        place[..., -1] = 1
    pools = [
        (pool, *rank_pool(pool, runners, orders[SHAPES[pool].depth], wanted.top))
        for pool in wanted.pools
    ]
    tickets = [
        price_ticket(solved, allowed, "tickets", i) for i, allowed in enumerate(wanted.tickets)
    ]
    matchups = [np.ascontiguousarray(solved.matchup(runners)) for runners in wanted.matchups]
    return [
        Ordering(
            wanted.model,
            race.method,
            race.booksum,
            win=race.win if runners == len(race.priced) else _listed(race, ranks[i, :, 0], 0),
            abilities=None
            if solved.abilities is None
            else _listed(race, solved.abilities[i], np.nan),
            ranks=_listed(race, ranks[i], 0),
            place=_listed(race, place[i], 0),
            pools=[
                PoolPrices(pool, race.starters.take(table[i]), np.ascontiguousarray(chances[i]))
                for pool, table, chances in pools
            ],
            tickets=tickets,
            matchups=[chances[i] for chances in matchups],
            warnings=race.warnings_under(wanted.model),
        )
        for i, race in enumerate(races)
    ]


def _listed(race: Race, values: Floats, fill: float) -> Floats:
    """The starters' values, in the places that the request gave those runners."""
    if len(values) == len(race.win):
        return np.ascontiguousarray(values)
    listed = np.full((len(race.win), *values.shape[1:]), fill, float)
    listed[race.starters] = values
    return listed
