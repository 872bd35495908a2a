"""Tilt a simulation so that each condition has its exact chance (Deville and Särndal's raking).

Sampling error in a bet's own chance would read as an edge. After this, only the ways in which
bets win together are simulated.
"""

import numpy as np
from scipy.linalg import solve

from services.arrays import Floats, Mask
from services.job import spend
from services.staking.matrices import by_state, gram

_MOST_STEPS = 12
# Relative, since long odds magnify a small chance's error.
_CLOSE_ENOUGH = 1e-7


def reweight(chances: Floats, holds: Mask, exact: Floats) -> tuple[Floats, float]:
    """The new chances, and the most by which a condition's is still out.

    One that held in every draw, or in none, cannot be corrected.
    """
    table, varies = by_state(holds), holds.any(axis=1) & ~holds.all(axis=1)
    for _ in range(_MOST_STEPS):
        spend(holds.size + len(exact) ** 3 / 100)
        found = chances @ table
        miss = (exact - found) * varies
        if (abs(miss) <= _CLOSE_ENOUGH * exact).all():
            break
        # Conditions can be redundant, as the places of a whole field are.
        covariance = gram(table, chances) - np.outer(found, found) + 1e-10 * np.eye(len(exact))
        tilt = table @ solve(covariance, miss, assume_a="pos")
        tilt -= chances @ tilt
        chances = chances * np.exp(np.clip(tilt, -1, 1))
        chances /= chances.sum()
    return chances, float(abs(exact - chances @ table).max())
