"""Exotic pools: every combination with its probability, likeliest first."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import combinations
from math import comb, perm
from typing import Annotated

import numpy as np

from services.arrays import Floats, Ints
from services.ordering.enumeration import cache_small, permutations


class Pool(StrEnum):
    """An exotic bet type."""

    EXACTA = "exacta"
    TRIFECTA = "trifecta"
    SUPERFECTA = "superfecta"
    QUINELLA = "quinella"
    TRIO = "trio"
    FIRST_FOUR = "first_four"
    QUINELLA_PLACE = "quinella_place"


@dataclass(frozen=True)
class Shape:
    """A bet on `size` runners to be among the first `depth`, in that order or in any."""

    size: int
    depth: int
    ordered: bool

    def combinations(self, runners: int) -> int:
        return perm(runners, self.size) if self.ordered else comb(runners, self.size)

    def winners(self, orders: Ints) -> Ints:
        """The combinations that pay on each order; shape (paying, orders, size)."""
        if self.ordered:
            return orders[None, :, : self.size]
        first = np.sort(orders[:, : self.depth], axis=1)
        return np.stack([first[:, pick] for pick in combinations(range(self.depth), self.size)])


SHAPES = {
    Pool.EXACTA: Shape(2, 2, ordered=True),
    Pool.TRIFECTA: Shape(3, 3, ordered=True),
    Pool.SUPERFECTA: Shape(4, 4, ordered=True),
    Pool.QUINELLA: Shape(2, 2, ordered=False),
    Pool.TRIO: Shape(3, 3, ordered=False),
    Pool.FIRST_FOUR: Shape(4, 4, ordered=False),
    Pool.QUINELLA_PLACE: Shape(2, 3, ordered=False),
}


@dataclass(frozen=True)
class PoolPrices:
    """A pool's combinations, likeliest first."""

    name: Pool
    """The pool."""
    runners: Annotated[Ints, list[list[int]]]
    """Each combination; ascending where order does not matter."""
    probabilities: Floats
    """The chance that each combination pays."""


def pool_chances(pool: Pool, runners: int, orders: Floats) -> tuple[Ints, Floats]:
    """The combinations, sorted by their runners, and their chances (races, combinations).

    `orders` holds the chances of the orders as deep as the pool.
    """
    shape = SHAPES[pool]
    if shape.ordered:
        return permutations(runners, shape.depth), orders
    table, members = _GROUPINGS[pool](runners, shape.depth)
    return table, np.minimum(orders[:, members].sum(axis=2), 1)


def rank_pool(pool: Pool, runners: int, orders: Floats, top: int | None) -> tuple[Ints, Floats]:
    """The likeliest combinations (races, kept, size) and their chances (races, kept)."""
    table, chances = pool_chances(pool, runners, orders)
    race = np.arange(len(chances))[:, None]
    if top is None or top >= len(table):
        kept = np.argsort(-chances)
    else:
        kept = np.argpartition(-chances, top)[:, :top]
        kept = kept[race, np.argsort(-chances[race, kept])]
    return table.take(kept, axis=0), chances[race, kept]


def encode(selections: Ints, runners: int) -> Ints:
    """One integer for each combination on the last axis, in the combinations' own order."""
    digits = tuple(np.moveaxis(selections, -1, 0))
    return np.asarray(np.ravel_multi_index(digits, (runners,) * len(digits)))


def _group_orders(shape: Shape, runners: int, depth: int) -> tuple[Ints, Ints]:
    """Each any-order combination, and the indexes of the orders on which it pays."""
    winners = shape.winners(permutations(runners, depth))
    groups = np.argsort(encode(winners, runners).ravel(), kind="stable")
    groups = groups.reshape(shape.combinations(runners), -1)
    return winners.reshape(-1, shape.size)[groups[:, 0]], groups % winners.shape[1]


_GROUPINGS = {pool: cache_small(partial(_group_orders, shape)) for pool, shape in SHAPES.items()}
