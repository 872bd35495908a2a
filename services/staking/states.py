"""The states of an event that its bets can tell apart, with the chance of each."""

from collections.abc import Sequence
from math import perm
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, slices
from services.job import check_limit, current_limits, spend
from services.ordering.enumeration import permutations
from services.ordering.model import OrderModel
from services.ordering.race import Race, solve_races
from services.staking.conditions import Among, Beats, Condition, Pricer, as_place
from services.staking.reweighting import reweight

# So few orders are listed sooner than their conditions are priced one by one.
_FEW_ORDERS = 5_000
# Orders × depth. Past this, listing takes longer than simulating.
_LONGEST_LIST = 2_000_000
_MOST_DRAWS, _FEWEST_DRAWS = 100_000, 20_000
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


class Listing(NamedTuple):
    """How an event's states will be found, settled before any work so that a refusal is quick."""

    conditions: Sequence[Condition]
    depth: int
    # The finishing orders to list or to draw; or else the states, if `holds` gives them outright.
    rows: int
    simulated: bool = False
    holds: Mask | None = None


def plan_states(conditions: Sequence[Condition], starters: int, bets: int) -> Listing:
    depth = max(condition.reach(starters) for condition in conditions)
    orders, width, limits = perm(starters, depth), max(bets, len(conditions)), current_limits()
    plan = Listing(conditions, depth, orders)
    if orders > _FEW_ORDERS:
        # A simulation would seldom see a combination of runners win, so those are listed longer.
        rare = any(not (as_place(c) or isinstance(c, Beats)) for c in conditions)
        fits = orders <= min(limits.max_combinations_held, limits.max_stake_cells // width)
        if (holds := _evident_states(conditions, starters)) is not None:
            plan = Listing(conditions, depth, holds.shape[1], holds=holds)
        elif not (fits and orders * depth <= _LONGEST_LIST * (10 if rare else 1)):
            draws = min(max(limits.max_stake_cells // width, _FEWEST_DRAWS), _MOST_DRAWS)
            plan = Listing(conditions, depth, draws, simulated=True)
    check_limit("max_stake_cells", plan.rows * width, "states × bets", "bets")
    return plan


def _evident_states(conditions: Sequence[Condition], starters: int) -> Mask | None:
    """The states, where there is one more than conditions, whose chances then fix theirs."""
    count, places = len(conditions), [p for c in conditions if (p := as_place(c))]
    if len({condition.market() for condition in conditions}) == 1:
        return np.eye(count, count + 1, dtype=bool)
    if len(places) < count:
        return None
    depths = np.array([place.depth for place in places])
    if len({place.runners for place in places}) == 1:
        # The runner just reaches one of the depths, or none.
        return np.asarray(depths[:, None] >= np.append(depths, starters))
    if (depths == starters - 1).all():
        # One of the runners is last, or none.
        return ~np.eye(count, count + 1, dtype=bool)
    return None


def find_states(plan: Listing, race: Race, model: OrderModel) -> States:
    conditions, starters = plan.conditions, len(race.starters)
    spend(
        plan.rows * (len(conditions) + starters + 20 * plan.depth) / 5, calls=10 * len(conditions)
    )
    if plan.depth == 1 and starters == len(race.priced):
        return _listed(conditions, permutations(starters, 1), race.win[race.starters], starters)
    places = max((c.depth for c in conditions if isinstance(c, Among)), default=1)
    matchups = [c for c in conditions if isinstance(c, Beats)]
    if not plan.simulated and plan.holds is None:
        solved = solve_races([race], model, plan.depth)
        if matchups:
            # Refuses a model whose last positions, though they can be listed, mean nothing.
            matchups[0].chance(Pricer(solved, model, places))
        chances = solved.orders(plan.depth)[0]
        return _listed(conditions, permutations(starters, plan.depth), chances, starters)
    depth = max((c.reach(starters) for c in conditions if not isinstance(c, Beats)), default=1)
    pricer = Pricer(solve_races([race], model, depth), model, places)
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
