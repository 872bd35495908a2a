"""The log-likelihood of observed finishing orders, on the engine that prices them."""

from math import perm

import numpy as np

from services.arrays import Floats
from services.errors import NoSolutionError
from services.ordering.model import Goal, OrderModel, SolvedRaces, StagewiseRaces
from services.ordering.running_times import RunningTimeModel
from services.races.sample import Sample

# Each race is then good to about 1e-7, far inside the sampling error of any estimate.
ACCURACY = 14.0
_FINE = 36.0
_BLOCK_RUNNERS = 800


class Likelihood:
    """Races of one size and depth are solved together, starting from the last abilities found."""

    def __init__(self, sample: Sample) -> None:
        # Every model holds the win probabilities, so a winner alone needs no solve.
        self._winners_only = float(np.log(sample.win[sample.starts[sample.depths == 1]]).sum())
        blocks = sample.blocks(lambda win, depth: _BLOCK_RUNNERS // len(win))
        self._blocks = [(win, depth) for win, depth in blocks if depth > 1]
        # For each block: the last abilities less their first guess, in units of the law's spread.
        self._corrections: dict[int, Floats] = {}

    def __call__(self, model: OrderModel) -> float:
        total = self._winners_only
        for block, (win, depth) in enumerate(self._blocks):
            chances = _observed(self._solve(model, block), depth)
            # A result far less likely than a random one may be lost in the coarse rule's error.
            faint = chances * perm(win.shape[1], depth) < 1e-5
            if faint.any():
                chances[faint] = _observed(model.solve(win[faint], Goal(depth, _FINE)), depth)
            if chances.min() <= 0:
                raise NoSolutionError(
                    "too_unlikely",
                    f'Under the model "{model.name}", one race\'s result is too unlikely to be '
                    'computed. Check that race, or fit "discount" alone.',
                    "models",
                )
            total += float(np.log(chances).sum())
        return total

    def _solve(self, model: OrderModel, block: int) -> SolvedRaces:
        win, depth = self._blocks[block]
        goal = Goal(depth, ACCURACY)
        if not isinstance(model, RunningTimeModel):
            return model.solve(win, goal)
        guess, spread = model.first_guess(win), model.law().spread
        solved = model.solve(win, goal, guess + spread * self._corrections.get(block, 0.0))
        self._corrections[block] = (solved.abilities - guess) / spread
        return solved


def _observed(solved: SolvedRaces, depth: int) -> Floats:
    """The chance of each race's result, in which the finishers are runners 0, 1, …"""
    assert isinstance(solved, StagewiseRaces)
    return solved.extend(np.arange(depth - 1)[None])[:, 0, depth - 1]
