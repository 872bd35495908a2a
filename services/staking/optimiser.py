"""Newton's method for stakes that are at least 0 and sum to at most 1."""

import numpy as np

from services.arrays import Floats
from services.errors import NoSolutionError
from services.job import spend
from services.staking.growth import Growth
from services.staking.quadratic import maximise_quadratic

# A charge on every unit staked. It picks the smallest of equal optima, and keeps a bet whose edge
# is only quadrature error at exactly 0.
_FRICTION = 1e-9
_MOST_STEPS = 300
# The quadratic model does not see ruin coming, and beside it the curvature swamps every digit.
# So one step may not take more than this share of the wealth left on any finishing order.
_MOST_WEALTH_TAKEN = 0.95
_STEP_LENGTHS = [1.0, *(0.9 / 2**halvings for halvings in range(60))]
# An answer is refused if, to first order, moving the bankroll elsewhere would gain this much.
_LARGEST_GAP = 1e-3


def best_stakes(growth: Growth) -> Floats:
    """Each step maximises the quadratic model exactly, so bets left out are exactly 0."""
    stakes: Floats = np.zeros(growth.bets)
    for _ in range(_MOST_STEPS):
        spend(growth.bets**3 + 20 * len(growth.chances), calls=2000)
        gradient = growth.gradient(stakes) - _FRICTION
        among = np.flatnonzero((stakes > 0) | (gradient > 0))
        if not len(among):
            return stakes
        target = np.zeros_like(stakes)
        try:
            target[among] = maximise_quadratic(
                growth.curvature(stakes, among), gradient[among], stakes[among]
            )
        except (np.linalg.LinAlgError, RuntimeError, ValueError):
            break
        promised, noise = float(gradient @ (target - stakes)), 1e-14 * stakes.sum()
        gap = max(gradient.max(), 0) - gradient @ stakes
        stakes = _advance(growth, stakes, target, max(promised, 0), noise)
        if promised <= noise and gap <= _LARGEST_GAP:
            return np.where((target == 0) & (stakes < 1e-12), 0, stakes)
    raise NoSolutionError(
        "not_converged",
        "The stakes did not converge. Check for odds, pools or a bankroll of extreme size.",
        "bets",
    )


def _advance(
    growth: Growth, stakes: Floats, target: Floats, promised: float, noise: float
) -> Floats:
    """The longest step towards `target` that is safe and gains a fair part of what it promised."""
    before = growth.profit(stakes)
    for length in _STEP_LENGTHS:
        trial = target if length == 1 else stakes + length * (target - stakes)
        change = (growth.profit(trial) - before) / (1 + before)
        if change.min() > -_MOST_WEALTH_TAKEN:
            gain = growth.chances @ np.log1p(change) - _FRICTION * (trial - stakes).sum()
            if gain >= 0.1 * length * promised - noise:
                return trial
    return stakes
