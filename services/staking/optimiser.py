"""Newton's method for stakes that are at least 0, each under a bound, and sum to at most a cap."""

from abc import ABC, abstractmethod

import numpy as np

from services.arrays import Floats, Ints
from services.errors import NoSolutionError
from services.job import spend
from services.staking.quadratic import maximise_quadratic

# The quadratic model does not see ruin coming, and beside it the curvature swamps every digit.
# So one step must leave this share of the wealth in the worst case.
LEAST_WEALTH_KEPT = 0.05
# A charge on every unit staked. It picks the smallest of equal optima, and keeps a bet whose edge
# is only quadrature error at exactly 0.
_FRICTION = 1e-9
_MOST_STEPS = 300
_STEP_LENGTHS = [1.0, *(0.9 / 2**halvings for halvings in range(60))]
# An answer is refused if, to first order, moving the bankroll elsewhere would gain this much.
_LARGEST_GAP = 1e-3


class Objective(ABC):
    """Expected log growth, as a function of the bets' liabilities in units of the bankroll."""

    # The error in `gain`, beyond that of rounding the stakes.
    noise = 0.0

    @abstractmethod
    def value(self, stakes: Floats) -> float: ...

    @abstractmethod
    def gain(self, stakes: Floats, trial: Floats) -> float:
        """The change in value; −inf if the step does not leave `LEAST_WEALTH_KEPT`."""

    @abstractmethod
    def gradient(self, stakes: Floats) -> Floats: ...

    @abstractmethod
    def curvature(self, stakes: Floats, among: Ints) -> Floats:
        """Minus the Hessian, for the bets `among`."""


def best_stakes(growth: Objective, most: Floats, cap: float) -> Floats:
    """Each step maximises the quadratic model exactly, so bets left out are exactly 0."""
    stakes: Floats = np.zeros(len(most))
    for _ in range(_MOST_STEPS):
        spend(calls=50)
        gradient = growth.gradient(stakes) - _FRICTION
        among = np.flatnonzero((stakes > 0) | ((gradient > 0) & (most > 0)))
        if not len(among):
            return stakes
        target, curvature = np.zeros_like(stakes), growth.curvature(stakes, among)
        try:
            target[among] = maximise_quadratic(
                curvature, gradient[among], stakes[among], most[among], cap
            )
        except (np.linalg.LinAlgError, RuntimeError, ValueError):
            break
        promised = float(gradient @ (target - stakes))
        noise = growth.noise + 1e-14 * stakes.sum()
        done = promised <= noise and _gap(gradient, stakes, most, cap) <= _LARGEST_GAP
        stakes = _advance(growth, stakes, target, max(promised, 0), noise)
        if done:
            return np.where((target == 0) & (stakes < 1e-12), 0, stakes)
    raise NoSolutionError(
        "not_converged",
        "The stakes did not converge. Check for odds, pools or a bankroll of extreme size.",
    )


def _gap(gradient: Floats, stakes: Floats, most: Floats, cap: float) -> float:
    """The gain, to first order, from giving the bankroll to the steepest bets instead."""
    steepest = np.argsort(-gradient)
    given = np.diff(np.minimum(most[steepest].cumsum(), cap), prepend=0)
    return float(np.maximum(gradient[steepest], 0) @ given - gradient @ stakes)


def _advance(
    growth: Objective, stakes: Floats, target: Floats, promised: float, noise: float
) -> Floats:
    """The longest step towards `target` that is safe and gains a fair part of what it promised."""
    for length in _STEP_LENGTHS:
        trial = target if length == 1 else stakes + length * (target - stakes)
        gain = growth.gain(stakes, trial) - _FRICTION * (trial - stakes).sum()
        if gain >= 0.1 * length * promised - noise:
            return trial
    return stakes
