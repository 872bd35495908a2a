"""Models in which each runner has a random running time, and the lowest wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval
from scipy.special import expit

from services.arrays import Floats
from services.ordering.abilities import rough_abilities, solve_abilities
from services.ordering.curves import Dispersion
from services.ordering.enumeration import Allowed, stage_sizes
from services.ordering.integration import IntegratedRaces
from services.ordering.laws import NORMAL, Law, log_gamma
from services.ordering.model import Goal, ModelName, OrderModel


class RunningTimeModel(OrderModel):
    """A subclass gives the law of a runner's time, and how its spread depends on its ability."""

    def law(self) -> Law:
        return NORMAL

    def dispersion(self, abilities: Floats) -> Dispersion | None:
        return None

    def first_guess(self, win: Floats) -> Floats:
        return rough_abilities(self.law(), win)

    def solve(self, win: Floats, goal: Goal, start: Floats | None = None) -> IntegratedRaces:
        start = self.first_guess(win) if start is None else start
        abilities = solve_abilities(self.law(), self.dispersion, win, goal.accuracy, start)
        dispersion = self.dispersion(abilities)
        return IntegratedRaces(self.law(), abilities, dispersion, goal, float(win.min()))

    def ranks_cost(self, runners: int, depth: int) -> Sequence[int]:
        return [runners * depth]

    def ticket_cost(self, runners: int, allowed: Allowed) -> Sequence[int]:
        return stage_sizes(runners, allowed)


@dataclass(frozen=True, kw_only=True)
class Henery(RunningTimeModel):
    """Independent normal running times of equal variance."""

    name: ModelName = ModelName.HENERY


@dataclass(frozen=True, kw_only=True)
class Stern(RunningTimeModel):
    """Independent gamma running times. Shape 1 is Harville, and a large shape tends to Henery."""

    name: ModelName = ModelName.STERN
    shape: Annotated[float, Interval(ge=0.5, le=1000)] = 4.0
    """The gamma distribution's shape."""

    def law(self) -> Law:
        return log_gamma(self.shape)

    def effort(self, win: Floats) -> float:
        return 1 + 4 / self.shape


@dataclass(frozen=True, kw_only=True)
class ExtendedParameters:
    """σ = exp(κθ), and a loading ψ = 1 / (1 + exp(δ + γθ)) on a factor common to the race."""

    delta: Annotated[float, Interval(ge=-3, le=3)] | None = None
    """Lower values correlate the runners more. Null means no common factor."""
    gamma: Annotated[float, Interval(ge=-3, le=3)] = 0.0
    """Above 0, stronger runners load more on the common factor. Needs `delta`."""
    kappa: Annotated[float, Interval(ge=-0.3, le=0.3)] = 0.0
    """Above 0, weaker runners' times vary more."""

    def __post_init__(self) -> None:
        if self.delta is None and self.gamma:
            raise ValueError("without delta there is no common factor for gamma to act on")


@dataclass(frozen=True, kw_only=True)
class ExtendedHenery(ExtendedParameters, RunningTimeModel):
    """Normal running times that are correlated and of unequal variance (Lo and Bacon-Shone)."""

    name: ModelName = ModelName.EXTENDED_HENERY

    def dispersion(self, abilities: Floats) -> Dispersion:
        sigma = np.exp(self.kappa * abilities)
        if self.delta is None:
            zero = np.zeros_like(sigma)
            return Dispersion(sigma, zero, self.kappa * sigma, zero)
        exponent = self.delta + self.gamma * abilities
        psi, rest = expit(-exponent), expit(exponent)
        own, common = sigma * np.sqrt(rest * (1 + psi)), sigma * psi
        own_slope = own * (self.kappa + self.gamma * psi * psi / (1 + psi))
        return Dispersion(own, common, own_slope, common * (self.kappa - self.gamma * rest))

    def first_guess(self, win: Floats) -> Floats:
        average_spread = self.dispersion(np.zeros((1, 1))).own
        return super().first_guess(win) * average_spread

    def effort(self, win: Floats) -> float:
        mild = abs(self.gamma) <= 0.6 and abs(self.kappa) <= 0.1 and win.max() < 0.9
        return 8 if mild else 1000
