"""Every bet as one thing: what a unit of its liability returns in each state of its event."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from services.arrays import Floats, Ints
from services.settlement import liability, net_odds
from services.staking.listing import Listing, plan_states
from services.staking.matrices import Matrix, by_state, compact
from services.staking.slip import Slip
from services.staking.states import States, find_states

_FEW_CELLS = 10_000


class Payoffs(NamedTuple):
    """A unit returns `base + returns[state]`. A lay's base is its win, which keeps this sparse."""

    chances: Floats
    returns: Matrix
    base: Floats
    # For each bet: the liability of a unit staked, and the most liability that is accepted.
    risk: Floats
    most: Floats
    probabilities: Floats
    expected_values: Floats
    simulated: bool


def plan_payoffs(slip: Slip) -> Listing:
    conditions = dict.fromkeys(c.condition for column in slip.columns for c in column.claims)
    return plan_states(
        list(conditions), len(slip.race.starters), len(slip.columns), slip.event.model
    )


def find_payoffs(slip: Slip, plan: Listing) -> Payoffs:
    states = find_states(plan, slip.race, slip.event.model)
    numbers = {condition: number for number, condition in enumerate(plan.conditions)}
    claims = [(n, claim) for n, column in enumerate(slip.columns) for claim in column.claims]
    bet, condition = np.array([(n, numbers[claim.condition]) for n, claim in claims]).T
    odds, share, counted = np.array([claim[1:] for _, claim in claims]).T
    side, commission, max_stake = np.array([column[1:] for column in slip.columns]).T
    lay, laid = side > 0, side[bet] > 0
    # Commission is on winnings, so none is due on a return that is under the stake.
    net = np.where(odds < 1, odds, net_odds(odds, laid, commission[bet]))
    at_risk = liability(share, odds, laid)
    risk = np.where(lay, np.bincount(bet, at_risk), 1)
    won = net * at_risk / risk[bet]
    base, change = np.bincount(bet, won * laid).astype(float), np.where(laid, -won, won)
    exact = states.exact[condition]
    pays = np.minimum(np.bincount(bet, exact * counted), 1)
    chances, returns = _tabulate(states, condition, bet, change, base)
    return Payoffs(
        chances,
        returns,
        base,
        risk,
        max_stake * risk,
        probabilities=np.where(lay, 1 - pays, pays),
        expected_values=base + np.bincount(bet, exact * change) - 1,
        simulated=plan.simulated,
    )


def _tabulate(
    states: States, condition: Ints, bet: Ints, change: Floats, base: Floats
) -> tuple[Floats, Matrix]:
    """The states' chances and returns, when each claim changes its bet's return by so much."""
    chances, holds = states.chances, states.holds
    if states.doubt:
        # A simulation can miss the result that ruins, so add a state in which every bet loses.
        chances = np.append(chances * (1 - states.doubt), states.doubt)
        holds = np.pad(holds, (0, 1))
        holds[-1, -1] = True
        condition = np.append(condition, np.full(len(base), len(holds) - 1))
        bet, change = np.append(bet, np.arange(len(base))), np.append(change, -base)
    table, shape = by_state(holds), (len(holds), len(base))
    if issparse(table) or len(holds) * len(base) > _FEW_CELLS:
        return chances, compact(table @ csr_array((change, (condition, bet)), shape=shape))
    changes = np.zeros(shape)
    np.add.at(changes, (condition, bet), change)
    return chances, table @ changes
