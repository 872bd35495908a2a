"""Tables of finishing orders, and of the sets of runners that can fill the first positions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, wraps
from math import comb
from typing import TypeVar

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.job import spend

# For each of the first positions, the runners allowed there.
Allowed = Sequence[Sequence[int]]
_T = TypeVar("_T")


def cache_small(build: Callable[[int, int], _T]) -> Callable[[int, int], _T]:
    """Keep the tables of everyday fields, but not those that take megabytes."""
    cached = lru_cache(maxsize=128)(build)

    @wraps(build)
    def lookup(runners: int, depth: int) -> _T:
        return (cached if runners**depth <= 100_000 else build)(runners, depth)

    return lookup


@cache_small
def permutations(runners: int, depth: int) -> Ints:
    """Every order of the first `depth` finishers, one to a row, sorted.

    >>> permutations(3, 2).tolist()
    [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]
    """
    if depth == 0:
        return np.zeros((1, 0), np.int16)
    prefix, last = np.divmod(extensions(runners, depth), runners)
    return np.column_stack([permutations(runners, depth - 1)[prefix], last.astype(np.int16)])


@cache_small
def extensions(runners: int, depth: int) -> Ints:
    """Where the orders of that depth are in a flattened (shorter orders × next runner) table."""
    return np.flatnonzero(still_running(permutations(runners, depth - 1), runners))


def ranks_from_orders(orders: Floats, runners: int, depth: int) -> Floats:
    """Sum the chances of the orders into those of the positions; (races, runners, depth)."""
    ranks = np.empty((len(orders), runners, depth))
    for position, column in enumerate(permutations(runners, depth).T):
        for race, chances in enumerate(orders):
            ranks[race, :, position] = np.bincount(column, chances)
    return np.minimum(ranks, 1, out=ranks)


def still_running(prefixes: Ints, runners: int) -> Mask:
    running = np.ones((len(prefixes), runners), bool)
    np.put_along_axis(running, prefixes, False, axis=1)
    return running


@dataclass(frozen=True)
class Stage:
    """The sets of runners that may be home before one position is decided."""

    # Shape (sets, runners): who is not in each set.
    running: Mask
    allowed: Sequence[int]
    # For each allowed runner: the sets that it can join, and the next stage's sets that result.
    moves: Sequence[tuple[int, Ints, Ints]]
    next_sets: int

    def advance(self, values: Floats, factors: Floats) -> Floats:
        """For each next set, Σ values[set] · factors[runner] over the ways to reach it."""
        spend(values.size * len(self.moves), calls=8 * len(self.moves))
        reached = np.zeros((self.next_sets, *values.shape[1:]))
        for runner, parents, children in self.moves:
            reached[children] += values[parents] * factors[runner]
        return reached

    def candidates(self) -> Mask:
        """Shape (sets, runners): who may take this position after each set."""
        return self.running & np.isin(np.arange(self.running.shape[1]), self.allowed)


def stages(runners: int, allowed: Allowed) -> list[Stage]:
    """One stage for each position. Summing over sets is far cheaper than over orders."""
    sets, running, result = [0], np.ones((1, runners), bool), []
    for position in allowed[:-1]:
        spend(30 * len(sets) * len(position), calls=20 * len(position))
        index: dict[int, int] = {}
        moves = []
        for runner in position:
            parents, bit = np.flatnonzero(running[:, runner]), 1 << runner
            children = [index.setdefault(sets[i] | bit, len(index)) for i in parents.tolist()]
            moves.append((runner, parents.astype(np.int32), np.array(children, np.int32)))
        result.append(Stage(running, position, moves, len(index)))
        after = np.empty((len(index), runners), bool)
        for runner, sources, targets in moves:
            after[targets] = running[sources]
            after[targets, runner] = False
        sets, running = list(index), after
    return [*result, Stage(running, allowed[-1], [], 0)]


@cache_small
def open_stages(runners: int, depth: int) -> list[Stage]:
    """The stages when any runner may take any position."""
    return stages(runners, [range(runners)] * depth)


def stage_sizes(runners: int, allowed: Allowed) -> list[int]:
    """An upper bound on (sets × runners) at each stage, found without building them."""
    sizes, sets = [], 1
    seen: set[int] = set()
    for filled, position in enumerate(allowed, start=1):
        sizes.append(sets * runners)
        seen.update(position)
        # Runners already certain to be home add no choice, as with a banker on a ticket.
        bankers = {p[0] for p in allowed[:filled] if len(p) == 1}
        sets = min(sets * len(position), comb(len(seen) - len(bankers), filled - len(bankers)))
    return sizes


def count_orders(plan: Sequence[Stage]) -> float:
    """How many finishing orders pass through these stages."""
    *early, last = plan
    runners = last.running.shape[1]
    counts: Floats = np.ones(1)
    for stage in early:
        counts = stage.advance(counts, np.ones(runners))
    return float(counts @ last.candidates().sum(axis=1))
