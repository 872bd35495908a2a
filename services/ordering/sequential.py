"""Models that fill one position at a time, each from the runners that are left."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Annotated

import numpy as np
from annotated_types import Interval, Len

from services.arrays import Floats, Ints, Mask, slices
from services.job import spend
from services.ordering.enumeration import (
    Allowed,
    Stage,
    open_stages,
    stage_sizes,
    still_running,
)
from services.ordering.integration import IntegratedRaces
from services.ordering.laws import log_gamma
from services.ordering.model import Draw, Goal, ModelName, OrderModel, StagewiseRaces


class SequentialRaces(StagewiseRaces):
    """Position r goes to a runner in proportion to win ** exponents[r]; the last one repeats."""

    def __init__(self, win: Floats, exponents: Sequence[float]) -> None:
        self._win, self._exponents = win / win.sum(axis=1, keepdims=True), exponents
        (self.races, self.runners), self.abilities = win.shape, None

    def _weights(self, position: int) -> Floats:
        """Shape (runners, races)."""
        return np.asarray(self._win.T ** self._exponents[min(position, len(self._exponents) - 1)])

    def without(self, scratched: Mask) -> "SequentialRaces":
        return SequentialRaces(self._win[:, ~scratched], self._exponents)

    def extend(self, prefixes: Ints) -> Floats:
        chances = np.empty((len(self._win), len(prefixes), self.runners))
        for part in slices(len(prefixes), 50_000):
            reached = np.ones((len(prefixes[part]), len(self._win)))
            for position in range(prefixes.shape[1] + 1):
                weights = self._weights(position)
                # Summing those left, and not subtracting those home, keeps a longshot's digits.
                reached /= still_running(prefixes[part, :position], self.runners) @ weights
                if position < prefixes.shape[1]:
                    reached *= weights[prefixes[part, position]]
            chances[:, part] = reached.T[:, :, None] * weights.T[:, None]
        return chances

    def ranks(self, depth: int) -> Floats:
        return np.stack(self._sweep(open_stages(self.runners, depth)), axis=2)

    def ticket(self, plan: Sequence[Stage]) -> Floats:
        last = self._sweep(plan)[-1]
        return np.asarray(np.minimum(last[:, list(plan[-1].allowed)].sum(axis=1), 1))

    def _draw(self, random: np.random.Generator, race: int, depth: int) -> Draw:
        """Of exponential times with these rates, the first is chosen in proportion to its rate."""
        last = min(len(self._exponents), depth) - 1

        def draw(count: int) -> Ints:
            spend(last * count * self.runners)
            orders = np.empty((count, depth), np.intp)
            for position in range(last + 1):
                times = random.standard_exponential((count, self.runners))
                times /= self._weights(position)[:, race]
                np.put_along_axis(times, orders[:, :position], np.inf, axis=1)
                if position < last:
                    orders[:, position] = times.argmin(axis=1)
            # From here the rates stay the same, so one set of times orders all that are left.
            orders[:, last:] = np.argsort(times)[:, : depth - last]
            return orders

        return draw

    def _sweep(self, plan: Sequence[Stage]) -> list[Floats]:
        """For each stage, the chance of reaching it and of each runner then coming next."""
        reached: Floats = np.ones((1, len(self._win)))
        chances = []
        for position, stage in enumerate(plan):
            weights, running = self._weights(position), stage.running.astype(float)
            share = reached / (running @ weights)
            chances.append(np.minimum((running.T @ share) * weights, 1).T)
            reached = stage.advance(share, weights)
        return chances


class HarvilleRaces(SequentialRaces):
    """Exponential running times, so deep positions can be integrated and need no enumeration."""

    abilities: Floats

    def __init__(self, win: Floats, abilities: Floats) -> None:
        super().__init__(win, [1.0])
        self.abilities = abilities

    def without(self, scratched: Mask) -> "HarvilleRaces":
        return HarvilleRaces(self._win[:, ~scratched], self.abilities[:, ~scratched])

    def matchup(self, runners: Sequence[int]) -> Floats:
        win = self._win[:, list(runners)]
        return np.asarray(win / win.sum(axis=1, keepdims=True))

    def ranks(self, depth: int) -> Floats:
        if self.runners**depth <= 10_000:
            return super().ranks(depth)
        least_win = float(self._win.min())
        return IntegratedRaces(log_gamma(1), self.abilities, None, Goal(depth), least_win).ranks(
            depth
        )


class SequentialModel(OrderModel):
    smallest_probability = 1e-50

    def ticket_cost(self, runners: int, allowed: Allowed) -> Sequence[int]:
        return stage_sizes(runners, allowed)


@dataclass(frozen=True, kw_only=True)
class Harville(SequentialModel):
    """Each position is a new race among those left, at their win probabilities."""

    name: ModelName = ModelName.HARVILLE

    def solve(self, win: Floats, goal: Goal) -> HarvilleRaces:
        log_win = np.log(win)
        return HarvilleRaces(win, log_win.mean(axis=1, keepdims=True) - log_win)

    def ranks_cost(self, runners: int, depth: int) -> Sequence[int]:
        return [runners * depth]


@dataclass(frozen=True, kw_only=True)
class Discount(SequentialModel):
    """Harville's formula with the win probabilities flattened for the later positions."""

    name: ModelName = ModelName.DISCOUNT
    exponents: Annotated[Sequence[Annotated[float, Interval(ge=0, le=5)]], Len(1, 200)] = (
        0.76,
        0.62,
    )
    """For the 2nd, 3rd, … position. Later positions reuse the last."""

    def solve(self, win: Floats, goal: Goal) -> SequentialRaces:
        return SequentialRaces(win, [1.0, *self.exponents])

    def ranks_cost(self, runners: int, depth: int) -> Sequence[int]:
        return [comb(runners, home) * runners for home in range(depth)]
