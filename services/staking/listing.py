"""How an event's states will be found. It is settled before any work, so a refusal is quick."""

from collections.abc import Sequence
from math import perm
from typing import NamedTuple

import numpy as np

from services.arrays import Mask
from services.job import check_limit, current_limits, spend
from services.ordering.model import OrderModel
from services.staking.conditions import Beats, Condition, as_place, deepest_place

# So few orders are listed sooner than their conditions are priced one by one.
_FEW_ORDERS = 5_000
# Orders × depth: about half a second of listing.
_LONGEST_LIST = 2_000_000
_MOST_DRAWS, _FEWEST_DRAWS = 100_000, 20_000


class Listing(NamedTuple):
    conditions: Sequence[Condition]
    depth: int
    # The finishing orders to list or to draw; or else the states, if `holds` gives them outright.
    rows: int
    # The combinations to be gone through.
    work: int
    simulated: bool
    holds: Mask | None


def plan_states(
    conditions: Sequence[Condition], starters: int, bets: int, model: OrderModel
) -> Listing:
    depth = max(condition.reach(starters) for condition in conditions)
    rows, width, limits = perm(starters, depth), max(bets, len(conditions)), current_limits()
    holds, simulated, work = None, False, 0
    if rows > _FEW_ORDERS and (holds := _evident_states(conditions, starters)) is not None:
        rows = holds.shape[1]
    elif rows > _FEW_ORDERS:
        # A simulation would seldom see a combination of runners win, so those are listed longer.
        rare = any(not (as_place(c) or isinstance(c, Beats)) for c in conditions)
        longest = _LONGEST_LIST * (10 if rare else 1) // depth
        room = limits.max_stake_cells // width
        if simulated := rows > min(longest, room, limits.max_combinations_held):
            rows = min(max(room, _FEWEST_DRAWS), _MOST_DRAWS)
    check_limit("max_stake_cells", rows * width, "states × bets", "bets")
    if simulated or holds is not None:
        work = _cost_of_chances(conditions, starters, model)
    return Listing(conditions, depth, rows, work + rows * (starters + width), simulated, holds)


def _cost_of_chances(conditions: Sequence[Condition], starters: int, model: OrderModel) -> int:
    spend(calls=200 * len(conditions))
    steps = [*model.ranks_cost(starters, deepest_place(conditions))]
    for condition in conditions:
        for allowed in condition.tickets(starters):
            steps += model.ticket_cost(starters, allowed)
    advice = 'Ask for fewer positions. The model "henery" prices place bets in any field.'
    check_limit("max_combinations_held", max(steps), "combinations to hold", "bets", advice=advice)
    check_limit("max_combinations_enumerated", sum(steps), "combinations to enumerate", "bets")
    spend(10 * sum(steps))
    return sum(steps)


def _evident_states(conditions: Sequence[Condition], starters: int) -> Mask | None:
    """The states, where there is one more than conditions, whose chances then fix theirs."""
    spend(len(conditions) ** 2 / 10)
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
