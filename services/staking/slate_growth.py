"""Expected log growth on independent events, without listing their joint outcomes.

E ln W = ∫ (e^−t − E e^−tW) dt / t over t > 0, and E e^−tW is a product over the events (Tepelyan
and Lam, 2026). So are its derivatives. A tote's payouts are not linear in the stakes, and one
event is summed sooner than integrated, which is why `Growth` stands beside this.
"""

from collections.abc import Iterator, Sequence
from math import inf, log

import numpy as np

from services.arrays import Floats, Ints, lengths_of, row_numbers, slices, starts_of
from services.job import spend
from services.staking.matrices import BLOCK_CELLS, block_diagonal, gram, work_of
from services.staking.optimiser import LEAST_WEALTH_KEPT, Objective
from services.staking.payoffs import Payoffs

# The trapezoid rule in u, where t ∝ exp(u − exp(−u)), is good to about 1e-13 with these.
_STEP, _FIRST_NODE = 0.3, -3.6
# Where t · W passes this in every state, nothing is left to integrate.
_LAST_EXPONENT = 40


class SlateGrowth(Objective):
    noise = 1e-12

    def __init__(self, events: Sequence[Payoffs]) -> None:
        self._chances = np.concatenate([event.chances for event in events])
        self._returns = block_diagonal([event.returns for event in events])
        self._outlay = 1 - np.concatenate([event.base for event in events])
        states = lengths_of([event.chances for event in events])
        self._starts, self._event_of_state = starts_of(states), row_numbers(states)
        self._event_of_bet = row_numbers(lengths_of([event.base for event in events]))

    def _tilts(self, stakes: Floats) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
        """For some nodes at a time: t, dt, E e^−tW, and each state's chance weighted by e^−tW."""
        returns = self._returns @ stakes
        least = np.minimum.reduceat(returns, self._starts)
        # With each event's least return taken out, no factor underflows.
        excess, worst = returns - least[self._event_of_state], self._worst(stakes)
        best = max(worst + np.maximum.reduceat(excess, self._starts).sum(), 1)
        u = np.arange(_FIRST_NODE, log(_LAST_EXPONENT * best / min(worst, 1)) + _STEP, _STEP)
        spend(len(u) * (len(excess) + work_of(self._returns) / 10), calls=25)
        for part in slices(len(u), BLOCK_CELLS // len(excess)):
            squeeze = np.exp(-u[part])
            t = np.exp(u[part] - squeeze) / best
            tilted = np.exp(excess[:, None] * -t) * self._chances[:, None]
            factors = np.add.reduceat(tilted, self._starts)
            tilted /= factors[self._event_of_state]
            yield t, t * (1 + squeeze) * _STEP, np.exp(-t * worst) * factors.prod(axis=0), tilted

    def _worst(self, stakes: Floats) -> float:
        """The wealth left if every event goes as badly as it can."""
        least = np.minimum.reduceat(self._returns @ stakes, self._starts)
        return float(1 - self._outlay @ stakes + least.sum())

    def value(self, stakes: Floats) -> float:
        if not stakes.any():
            return 0.0
        return float(sum((np.exp(-t) - mean) @ (dt / t) for t, dt, mean, _ in self._tilts(stakes)))

    def gain(self, stakes: Floats, trial: Floats) -> float:
        if self._worst(trial) <= LEAST_WEALTH_KEPT * self._worst(stakes):
            return -inf
        return self.value(trial) - self.value(stakes)

    def gradient(self, stakes: Floats) -> Floats:
        gradient = np.zeros(len(stakes))
        for _, dt, mean, tilted in self._tilts(stakes):
            gradient += (tilted @ (dt * mean)) @ self._returns - self._outlay * (dt @ mean)
        return gradient

    def curvature(self, stakes: Floats, among: Ints) -> Floats:
        spend(len(among) ** 2 + 4 * work_of(self._returns), calls=50)
        returns, event = self._returns[:, among], self._event_of_bet[among]
        together = event[:, None] == event
        bend, state_weights = np.zeros(together.shape), np.zeros(len(self._chances))
        for t, dt, mean, tilted in self._tilts(stakes):
            weights = t * dt * mean
            means = returns.T @ tilted
            # Bets on different events are independent under every tilt, and the others covary.
            bend += gram(means.T - self._outlay[among], weights) - together * gram(means.T, weights)
            state_weights += tilted @ weights
        return bend + gram(returns, state_weights)
