"""Lo and Bacon-Shone's first-order approximation of the extended Henery model."""

from dataclasses import dataclass
from functools import lru_cache
from math import exp, perm, sqrt

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, softmax

from services.arrays import Floats, Mask
from services.errors import InvalidRequestError, NoSolutionError
from services.normal import normal_density
from services.ordering.enumeration import permutations
from services.ordering.model import Goal, ModelName, OrderModel, SolvedRaces
from services.ordering.running_times import ExtendedParameters


class TaylorRaces(SolvedRaces):
    """P(order) ∝ Φ(C + ν[Σθ_r·M_r + Σθ_r·ΣM_r / (n−m)]), over the N orders of length m."""

    abilities: Floats

    def __init__(self, abilities: Floats, scores: Floats) -> None:
        self.abilities, self._scores = abilities, scores
        self.races, self.runners = abilities.shape

    def without(self, scratched: Mask) -> SolvedRaces:
        raise InvalidRequestError(
            "not_for_model",
            'The model "taylor" cannot scratch runners. Use "extended_henery".',
            "scratched",
        )

    def orders(self, depth: int) -> Floats:
        scores, count = self._scores[:depth], perm(self.runners, depth)
        if depth < self.runners:
            scores = scores + scores.sum() / (self.runners - depth)
        table = permutations(self.runners, depth)
        tilt = sum(self.abilities[:, table[:, r]] * scores[r] for r in range(depth))
        centre = ndtri(1 / count)
        chances: Floats = ndtr(centre + tilt / (count * normal_density(centre)))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))


@dataclass(frozen=True, kw_only=True)
class Taylor(ExtendedParameters, OrderModel):
    """The first-order approximation of `extended_henery`, for comparison with the literature."""

    name: ModelName = ModelName.TAYLOR
    exact = False

    def solve(self, win: Floats, goal: Goal) -> TaylorRaces:
        runners = win.shape[1]
        psi = 0.0 if self.delta is None else 1 / (1 + exp(self.delta))
        a, b = -(self.kappa + self.gamma * psi**2 / (1 + psi)), 1 / sqrt(1 - psi**2)
        first, second = _order_statistic_moments(runners)
        scores = a + b * first - a * second
        if scores[0] > -1e-6:
            raise NoSolutionError(
                "model_fails",
                "At these parameters the approximation has a slower runner win more often. "
                'Use the model "extended_henery".',
                "model",
            )
        equal = ndtri(1 / runners)
        abilities = (runners - 1) * normal_density(equal) * (ndtri(win) - equal) / scores[0]
        return TaylorRaces(abilities - abilities.mean(axis=1, keepdims=True), scores)


@lru_cache(maxsize=256)
def _order_statistic_moments(count: int) -> tuple[Floats, Floats]:
    """The mean and mean square of each order statistic of `count` standard normals."""
    z = np.arange(-10, 10, 0.4 / sqrt(count))
    below = np.arange(count)[:, None]
    log_density = below * log_ndtr(z) + (count - 1 - below) * log_ndtr(-z) - z * z / 2
    weights = softmax(log_density, axis=1)
    return weights @ z, weights @ (z * z)
