"""The score models. A new one is a member of `ScoreModel` and a registered `Definition`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import StrEnum
from typing import ClassVar, TypeVar

import numpy as np

from services.arrays import Floats
from services.matches.grid import Grid


class ScoreModel(StrEnum):
    """How the chance of each score follows from the two sides' scoring rates."""

    DAMPED_POISSON = "damped_poisson"
    DIXON_COLES = "dixon_coles"
    POISSON = "poisson"


class Definition(ABC):
    """Chances of scores, from log λ, log μ and a third parameter that moves the draw."""

    parameter: ClassVar[str | None] = None
    # The third parameter when the quotes do not settle it; the range of nearly all football
    # matches; and the range outside which the quotes are taken to be wrong.
    usual: ClassVar[float] = 0.0
    ordinary: ClassVar[tuple[float, float]] = (0.0, 0.0)
    credible: ClassVar[tuple[float, float]] = (0.0, 0.0)

    @abstractmethod
    def weigh(self, parameters: Floats, grid: Grid) -> Floats:
        """From (matches, 3) to (matches, 4, cells): weights, then their three derivatives.

        A match's weights are its chances times any positive number, which may vary with the
        parameters.
        """


DEFINITIONS: dict[ScoreModel, Definition] = {}
_D = TypeVar("_D", bound=type[Definition])


def defines(model: ScoreModel) -> Callable[[_D], _D]:
    def register(definition: _D) -> _D:
        DEFINITIONS[model] = definition()
        return definition

    return register


@defines(ScoreModel.DAMPED_POISSON)
class DampedPoisson(Definition):
    """λʰμᵃ / (h!·a!) · exp(−θ|h − a|): a side that leads eases off, and one that trails presses."""

    parameter = "damping"
    usual, ordinary, credible = 0.08, (-0.04, 0.18), (-0.3, 0.45)

    def weigh(self, parameters: Floats, grid: Grid) -> Floats:
        weights = np.exp(parameters @ grid.terms[1:] - grid.log_factorials)
        return np.asarray(weights[:, None] * grid.terms)


@defines(ScoreModel.POISSON)
class Poisson(Definition):
    """λʰμᵃ / (h!·a!): the sides score independently."""

    def weigh(self, parameters: Floats, grid: Grid) -> Floats:
        return DampedPoisson().weigh(parameters * (1, 1, 0), grid)


@defines(ScoreModel.DIXON_COLES)
class DixonColes(Definition):
    """Poisson, times 1 − λμρ at 0–0, 1 + λρ at 0–1, 1 + μρ at 1–0, and 1 − ρ at 1–1.

    Dixon and Coles (1997). Each of the four weights moves by λμρ, so the margins stay Poisson.
    """

    parameter = "rho"
    usual, ordinary, credible = -0.09, (-0.2, 0.05), (-0.5, 0.25)

    def weigh(self, parameters: Floats, grid: Grid) -> Floats:
        weights = Poisson().weigh(parameters, grid)
        product = np.exp(parameters[:, 0] + parameters[:, 1])
        weights[:, 3] = 0
        moved = product * parameters[:, 2]
        change = np.array([moved, moved, moved, product]).T
        square = weights.reshape(-1, 4, grid.size, grid.size)
        square[:, :, :2, :2] += change[:, :, None, None] * ((-1, 1), (1, -1))
        return weights
