"""The runners' time distributions on a grid: the input of every running-time integral."""

from collections.abc import Iterator
from math import ceil, log, log10
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, slices
from services.errors import NoSolutionError
from services.job import spend
from services.ordering.laws import Law
from services.ordering.model import Goal
from services.ordering.quadrature import contenders, factor_rule, time_bounds, time_step

_MOST_POINTS = 4_000
_MOST_VALUES = 60_000_000
_BLOCK_VALUES = 30_000


class Dispersion(NamedTuple):
    """T = θ + common · U₀ + own · U, and the derivatives in θ; each of shape (races, runners)."""

    own: Floats
    common: Floats
    own_slope: Floats
    common_slope: Floats


class TimeCurves(NamedTuple):
    """Arrays of shape (races × nodes, runners, points); z keeps races and nodes apart.

    Given the common factor the runners are independent, so each of its nodes is a race of its own.
    """

    z: Floats
    survival: Floats
    density: Floats
    step: float
    # The positions of interest are decided before this grid point.
    stop: int
    nodes: Floats
    weights: Floats

    def mix(self, values: Floats) -> Floats:
        """These nodes' share of the average of results of shape (races × nodes, ...)."""
        if self.weights[0] == 1:
            return values
        by_node = values.reshape(-1, len(self.weights), values[0].size)
        return (self.weights @ by_node).reshape(-1, *values.shape[1:])


def too_sharp() -> NoSolutionError:
    return NoSolutionError(
        "model_fails",
        "With these parameters the runners' spreads differ too much to integrate accurately. "
        'Move gamma and kappa towards 0, or use the model "henery".',
        "model",
    )


class Grid:
    """Where to evaluate the runners. Iterating gives `TimeCurves` for a few nodes at a time.

    The grid ends when the first `goal.depth` runners are home, or if `whole` when all are.
    """

    def __init__(
        self,
        law: Law,
        abilities: Floats,
        dispersion: Dispersion | None,
        goal: Goal,
        least_win: float,
        whole: bool,
    ) -> None:
        runners = abilities.shape[1]
        counted = contenders(runners, goal.depth)
        decades = min(ceil(goal.accuracy / log(10) - log10(least_win)), 27)
        quantiles, index = time_bounds(law, runners, min(goal.depth, runners), decades)
        if dispersion is None:
            self._nodes, self._weights = factor_rule(0, goal.accuracy)
            centres, precision = abilities[:, None], law.precision(counted)
            passing = np.sort(centres).take(index, axis=2) + quantiles
        else:
            self._nodes, self._weights, centres = _condition(abilities, dispersion, goal, least_win)
            precision = float(np.sort(dispersion.own**-2)[:, -counted:].sum(axis=1).max())
            lateness = dispersion.own[:, None, None] * quantiles[:, None]
            passing = np.sort(centres[:, :, None] + lateness)[..., np.arange(len(index)), index]
        self._step, origin = time_step(precision, goal.accuracy), passing[..., :1]
        spans = np.maximum.reduce(passing - origin, axis=(0, 1)).tolist()
        if not spans[1] < self._step * _MOST_POINTS:
            raise too_sharp()
        self.stop = ceil(min(spans[1:]) / self._step) + 1
        self.points = ceil(spans[1] / self._step) + 1 if whole else self.stop
        # The number of races, counting each node of the common factor as one.
        self.races = centres.size // runners
        if self.points * centres.size > _MOST_VALUES:
            raise too_sharp()
        self._law, self._dispersion, self._offsets = law, dispersion, origin - centres

    def __iter__(self) -> Iterator[TimeCurves]:
        races, nodes, runners = self._offsets.shape
        times, shape = np.arange(self.points) * self._step, (-1, runners, self.points)
        spend(self.races * runners * self.points * (4 + runners / 50), calls=100)
        for part in slices(nodes, _BLOCK_VALUES // (races * runners * self.points)):
            z = times + self._offsets[:, part, :, None]
            if self._dispersion is None:
                survival, density = self._law.evaluate(z)
            else:
                sharpness = 1 / self._dispersion.own[:, None, :, None]
                z *= sharpness
                survival, density = self._law.evaluate(z)
                density *= sharpness
            yield TimeCurves(
                z,
                survival.reshape(shape),
                density.reshape(shape),
                self._step,
                self.stop,
                self._nodes[part],
                self._weights[part],
            )


def _condition(
    abilities: Floats, dispersion: Dispersion, goal: Goal, least_win: float
) -> tuple[Floats, Floats, Floats]:
    """The common factor's nodes and weights, and the runners' mean times at each node."""
    precisions = dispersion.own**-2
    # Moving every runner alike changes no order, so only the differences count.
    shared = (precisions * dispersion.common).sum(axis=1) / precisions.sum(axis=1)
    loadings = dispersion.common - shared[:, None]
    sharpness = float((precisions * loadings * loadings).sum(axis=1).max())
    if not sharpness < 1e6:
        raise too_sharp()
    nodes, weights = factor_rule(sharpness, goal.accuracy - log(least_win) / 2)
    if len(nodes) * abilities.size * 100 > _MOST_VALUES:
        raise too_sharp()
    spend(100 * len(nodes) * abilities.size)
    centres = abilities[:, None] + loadings[:, None] * nodes[:, None]
    return nodes, weights, centres
