"""The states of an event that its bets can tell apart, with the chance of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, slices
from services.job import spend
from services.ordering.enumeration import permutations
from services.ordering.model import OrderModel
from services.ordering.race import Race, solve_races
from services.staking.conditions import Beats, Condition, Pricer, deepest_place
from services.staking.listing import Listing
from services.staking.reweighting import reweight

_BLOCK_POSITIONS = 20_000_000
# Integration leaves an impossible state with a chance of up to this.
_ROUNDING = 1e-10


class States(NamedTuple):
    chances: Floats
    # Shape (conditions, states): which conditions hold in each.
    holds: Mask
    # The chance of each condition, which is exact even if the states are simulated.
    exact: Floats
    # Of a simulation: the chance to allow for a state that it missed.
    doubt: float = 0.0


def find_states(plan: Listing, race: Race, model: OrderModel) -> States:
    conditions, starters = plan.conditions, len(race.starters)
    spend(plan.work / 8 + 3 * plan.rows * plan.depth, calls=50 + 5 * len(conditions))
    if plan.depth == 1 and starters == len(race.priced):
        return _listed(conditions, permutations(starters, 1), race.win[race.starters], starters)
    places = deepest_place(conditions)
    matchups = [c for c in conditions if isinstance(c, Beats)]
    if not plan.simulated and plan.holds is None:
        solved = solve_races([race], model, plan.depth)
        if matchups:
            # Refuses a model whose last positions, though they can be listed, mean nothing.
            matchups[0].chance(Pricer(solved, places))
        chances = solved.orders(plan.depth)[0]
        return _listed(conditions, permutations(starters, plan.depth), chances, starters)
    depth = max((c.reach(starters) for c in conditions if not isinstance(c, Beats)), default=1)
    pricer = Pricer(solve_races([race], model, depth), places)
    exact = np.clip([condition.chance(pricer) for condition in conditions], 0, 1)
    if plan.holds is not None:
        spend(len(exact) ** 3 / 100)
        chances = np.linalg.solve(np.vstack([plan.holds, np.ones(plan.rows)]), np.append(exact, 1))
        possible = chances > np.append(np.zeros(len(exact)), _ROUNDING)
        return States(chances[possible] / chances[possible].sum(), plan.holds[:, possible], exact)
    orders = pricer.solved.sample(np.random.default_rng(0), plan.rows, plan.depth)[0]
    drawn = _listed(conditions, orders, np.ones(plan.rows), starters)
    chances, missed = reweight(drawn.chances, drawn.holds, exact)
    return States(chances, drawn.holds, exact, missed + 1 / plan.rows)


def _listed(
    conditions: Sequence[Condition], orders: Ints, weights: Floats, starters: int
) -> States:
    count, depth = orders.shape
    holds = np.empty((len(conditions), count), bool)
    for part in slices(count, _BLOCK_POSITIONS // starters):
        block = orders[part]
        finish = np.full((starters, len(block)), depth, np.min_scalar_type(depth))
        finish[block, np.arange(len(block))[:, None]] = np.arange(depth)
        for row, condition in zip(holds, conditions, strict=True):
            row[part] = condition.holds(finish)
    chances = weights / weights.sum()
    if count > 16:
        chances, holds = _merge_alike(chances, holds)
    return States(chances, holds, np.minimum(np.einsum("cs,s->c", holds, chances), 1))


def _merge_alike(chances: Floats, holds: Mask) -> tuple[Floats, Mask]:
    """Orders on which the same conditions hold are one state."""
    # Eight conditions to a byte. np.packbits is many times slower along this axis.
    packed = np.zeros((-(-len(holds) // 8), len(chances)), np.uint8)
    for bit in range(8):
        packed[: len(holds[bit::8])] += holds[bit::8] * np.uint8(1 << bit)
    order = np.lexsort(packed)
    packed = packed.take(order, axis=1)
    starts = np.flatnonzero(np.append(True, (packed[:, 1:] != packed[:, :-1]).any(axis=0)))
    return np.add.reduceat(chances[order], starts), holds.take(order[starts], axis=1)
