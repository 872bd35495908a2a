"""The one solver: Fisher scoring on the divergence from the quotes, for many matches at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Mask, slices
from services.job import spend
from services.matches.grid import SIZES, Grid, grid_of, shares
from services.matches.models import Definition
from services.matches.targets import Target

_MOST_STEPS = 60
_LONGEST_STEP = 0.5
_TOLERANCE = 5e-10
# With this little on its last row and column, a grid leaves out under a third as much.
_EDGE_CHANCE = 1e-9
_LARGEST = max(SIZES)
# Weights stay finite within these.
_LOWEST, _HIGHEST = np.array([-40, -40, -1.5]), np.array([4.5, 4.5, 1.5])
# A block's arrays of this many numbers stay in the processor's cache.
_BLOCK_VALUES = 200_000
# For a third parameter that is fixed, then for one that is free. The ridge keeps each matrix
# invertible, and does not move the point at which the steps end.
_MOVES = np.array([[[1.0, 1, 0]], [[1, 1, 1]]])
_RIDGE = np.array([np.diag([1e-30, 1e-30, 1]), np.diag([1e-30] * 3)])
_STIFFEN = 1 + 1e-12 * np.eye(3)


class Fits(NamedTuple):
    """Matches fitted on one grid, with a row of each array for each."""

    indexes: list[int]
    grid: Grid
    parameters: Floats
    scores: Floats
    # The means of `Grid.summary`.
    summary: Floats
    # The model's chance of each contest's first side.
    chances: Floats
    converged: Mask

    def only(self, rows: list[int]) -> "Fits":
        if len(rows) == len(self.indexes):
            return self
        arrays = (array[rows] for array in self[2:])
        return Fits([self.indexes[row] for row in rows], self.grid, *arrays)  # type: ignore[arg-type]


def fit_matches(targets: Mapping[int, Target], model: Definition) -> Iterator[Fits]:
    """Each match once, in blocks. One that reaches its grid's edge moves to the next size."""
    waiting: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, target in targets.items():
        waiting[target.size, len(target.contests)].append(index)
    while waiting:
        size, contests = key = min(waiting)
        group = waiting.pop(key)
        for part in slices(len(group), _BLOCK_VALUES // (size * size * (2 * contests + 4))):
            fits = _fit(group[part], [targets[i] for i in group[part]], model, grid_of(size))
            kept = []
            for row, edge in enumerate(fits.summary[:, -1].tolist()):
                if edge > _EDGE_CHANCE and size < _LARGEST:
                    larger = min(n for n in SIZES if n > size)
                    waiting[larger, contests].append(fits.indexes[row])
                else:
                    kept.append(row)
                    fits.converged[row] &= edge <= _EDGE_CHANCE
            if kept:
                yield fits.only(kept)


@np.errstate(all="ignore")
def _fit(indexes: list[int], targets: Sequence[Target], model: Definition, grid: Grid) -> Fits:
    """Each contest is a logistic term, whose log odds are log(won / lost).

    With g their gradient, p the model's chance and q the quoted one, a step solves
    Σ weight·p(1 − p)·ggᵀ · step = Σ weight·(q − p)·g.
    """
    count, cells = len(targets), grid.size**2
    values = count * cells * (len(targets[0].contests) + 2)
    spend(values, calls=30)
    sides = np.concatenate([shares(grid.size, c) for t in targets for c in t.contests])
    sides = sides.reshape(count, -1, cells)
    quoted = np.array([t.chances for t in targets])
    weight = np.array([t.weights for t in targets])
    parameters = np.array([t.start for t in targets])
    free = [int(t.third_is_free) for t in targets]
    moves, ridge = _MOVES.take(free, axis=0), _RIDGE.take(free, axis=0)
    for steps_left in reversed(range(_MOST_STEPS)):
        spend(values / 2, calls=60)
        weights = model.weigh(parameters, grid)
        sums = sides @ weights.mT
        slopes = sums[:, :, 1:] / sums[:, :, :1]
        gradient = (slopes[:, ::2] - slopes[:, 1::2]) * moves
        won, lost = sums[:, ::2, 0], sums[:, 1::2, 0]
        chances = won / (won + lost)
        weighted = gradient.mT * weight[:, None]
        information = (weighted * (chances - chances * chances)[:, None]) @ gradient
        pull = weighted @ (quoted - chances)[:, :, None]
        step = np.linalg.solve(information * _STIFFEN + ridge, pull)[:, :, 0]
        length = np.maximum.reduce(np.abs(step), axis=1, keepdims=True)
        # A match that has arrived stays put, so its answer does not depend on its neighbours.
        moving = length > _TOLERANCE
        if not (steps_left and np.count_nonzero(moving)):
            break
        np.add(parameters, step / np.maximum(length / _LONGEST_STEP, 1), parameters, where=moving)
        parameters = np.minimum(np.maximum(parameters, _LOWEST), _HIGHEST)
    scores = weights[:, 0] / np.add.reduce(weights[:, 0], axis=1, keepdims=True)
    converged = length[:, 0] <= _TOLERANCE
    return Fits(indexes, grid, parameters, scores, scores @ grid.summary, chances, converged)
