"""The one engine that prices finishing orders under every running-time model.

With densities f, survivals S, hazards h = f/S and H = ΠS, the chance of the order (i, j, k) is
∫ G_ij / (S_i S_j) · h_k H, where G_ij(t) is the chance that i and then j are home by time t.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial, reduce
from operator import iadd

import numpy as np

from services.arrays import Floats, Ints, Mask, slices
from services.errors import TooLargeError
from services.job import spend
from services.ordering.curves import Dispersion, Grid, TimeCurves
from services.ordering.enumeration import Stage
from services.ordering.laws import Law
from services.ordering.model import Draw, Goal, StagewiseRaces
from services.ordering.quadrature import running_integral

_CACHED_VALUES = 50_000
_RANK_VALUES = 2_000_000
_MOST_TICKET_VALUES = 30_000_000
_MOST_MULTIPLICATIONS = 10**12


class IntegratedRaces(StagewiseRaces):
    abilities: Floats

    def __init__(
        self,
        law: Law,
        abilities: Floats,
        dispersion: Dispersion | None,
        goal: Goal,
        least_win: float,
    ) -> None:
        self.abilities, (self.races, self.runners) = abilities, abilities.shape
        self._law, self._dispersion, self._goal, self._least_win = law, dispersion, goal, least_win

    @cached_property
    def _grid(self) -> Grid:
        return Grid(
            self._law, self.abilities, self._dispersion, self._goal, self._least_win, whole=True
        )

    @cached_property
    def _curves(self) -> Iterable[TimeCurves]:
        """Kept for the next question if they are small, and otherwise evaluated again."""
        grid = self._grid
        return list(grid) if grid.races * self.runners * grid.points < _RANK_VALUES else grid

    def _average(self, integral: Callable[[TimeCurves], Floats]) -> Floats:
        chances = reduce(iadd, (curves.mix(integral(curves)) for curves in self._curves))
        # Quadrature can leave a certainty or an impossibility 1e-11 or so outside [0, 1].
        return chances.clip(0.0, 1.0, out=chances)

    def without(self, scratched: Mask) -> "IntegratedRaces":
        return self._among(np.flatnonzero(~scratched), self._goal)

    def matchup(self, runners: Sequence[int]) -> Floats:
        # The others' times do not matter, so this is the win market of a smaller race.
        alone = self._among(np.array(runners), Goal(1, self._goal.accuracy))
        return alone.orders(1)

    def _among(self, runners: Ints, goal: Goal) -> "IntegratedRaces":
        spread = self._dispersion and Dispersion(*(d[:, runners] for d in self._dispersion))
        return IntegratedRaces(self._law, self.abilities[:, runners], spread, goal, self._least_win)

    def _draw(self, random: np.random.Generator, race: int, depth: int) -> Draw:
        def draw(count: int) -> Ints:
            times = self._law.draw(random, (count, self.runners))
            if self._dispersion is not None:
                times *= self._dispersion.own[race]
                times += self._dispersion.common[race] * random.standard_normal((count, 1))
            return np.argsort(times + self.abilities[race])[:, :depth]

        return draw

    def extend(self, prefixes: Ints) -> Floats:
        (count, length), points = prefixes.shape, self._grid.points
        values = self._grid.races * count * points
        _afford(values * (max(length - 1, 0) * points + self.runners), values * length // 3)
        return self._average(partial(_extend, prefixes))

    def ranks(self, depth: int) -> Floats:
        values = self._grid.races * self.runners * depth * self._grid.stop
        _afford(values * depth, 2 * values)
        return self._average(partial(_ranks, depth))

    def ticket(self, plan: Sequence[Stage]) -> Floats:
        points = self._grid.points
        sets = [stage.next_sets for stage in plan]
        values = self._grid.races * sum(sets) * points
        _afford(values * (points + self.runners), 2 * values, held=max(sets) * points)
        return self._average(partial(_ticket, plan))


def _extend(prefixes: Ints, curves: TimeCurves) -> Floats:
    races, runners, points = curves.survival.shape
    count, length = prefixes.shape
    absence = 1 / curves.survival[..., : curves.stop]
    alive = np.multiply.reduce(curves.survival[..., : curves.stop], axis=1, keepdims=True)
    arriving = curves.density[..., : curves.stop] * absence * (alive * curves.step)
    if length == 0:
        return np.asarray(arriving.sum(axis=2)[:, None])
    integrate = running_integral(points)[:, : points if length > 2 else curves.stop]
    finished, mass = 1 - curves.survival, curves.density * curves.step
    chances = np.empty((races, count, runners))
    for part in slices(count, max(_CACHED_VALUES // points, 512) // races):
        columns = prefixes[part].T
        home = finished.take(columns[0], axis=1)
        for column in columns[1:]:
            home *= mass.take(column, axis=1)
            home = (home.reshape(-1, points) @ integrate).reshape(races, len(column), -1)
        home = home[..., : curves.stop]
        for column in columns:
            home *= absence.take(column, axis=1)
        np.matmul(home, arriving.transpose(0, 2, 1), out=chances[:, part])
    return chances


def _ticket(plan: Sequence[Stage], curves: TimeCurves) -> Floats:
    """As `_extend`, with the orders of each set of runners summed before they are integrated."""
    races, _, points = curves.survival.shape
    *early, last = plan
    integrate, candidates = running_integral(points), last.candidates()
    chances = np.zeros(races)
    for race, (survival, density) in enumerate(zip(curves.survival, curves.density, strict=True)):
        home: Floats = np.ones((1, points))
        for stage in early:
            home = stage.advance(home, density * curves.step)
            home = home @ integrate
        log_survival, hazard = np.log(survival), density / survival
        for part in slices(len(home), _CACHED_VALUES // points):
            arriving = np.exp(last.running[part] @ log_survival) * (candidates[part] @ hazard)
            chances[race] += np.vdot(home[part], arriving)
    return chances * curves.step


def _ranks(depth: int, curves: TimeCurves) -> Floats:
    survival, density = curves.survival[..., : curves.stop], curves.density[..., : curves.stop]
    races, runners, points = survival.shape
    chances = np.zeros((races, runners, depth))
    for block in slices(races, _CACHED_VALUES * 4 // (runners * depth * points)):
        for span in slices(points, _RANK_VALUES // (runners * depth)):
            _add_ranks(chances[block], survival[block, :, span], density[block, :, span])
    return chances * curves.step


def _add_ranks(chances: Floats, survival: Floats, density: Floats) -> None:
    """Add Σ_t f_i(t) · P(exactly r of i's rivals are home by t) to chances[:, i, r].

    The count is Poisson-binomial. It is built up over the runners before i and those after it,
    and the two are convolved: dividing runner i out of the whole field's count loses digits.
    """
    races, runners, depth = chances.shape
    spend(calls=4 * runners + 2 * depth)
    # Both directions, all races and all times share the last axis, to make each step one long loop.
    by_runner = survival.transpose(1, 0, 2).reshape(runners, -1)
    late = np.concatenate([by_runner, by_runner[::-1]], axis=1)
    counts = np.zeros((runners, depth, late.shape[1]))
    counts[0, 0] = 1
    for count, following, is_late, is_home in zip(counts, counts[1:], late, 1 - late, strict=False):
        np.multiply(count, is_late, out=following)
        following[1:] += count[:-1] * is_home
    counts = counts.reshape(runners, depth, 2, races, -1)
    before = counts[:, :, 0].transpose(2, 0, 1, 3) * density[:, :, None]
    joint = before @ counts[::-1, :, 1].transpose(2, 0, 3, 1)
    for ahead in range(depth):
        chances[..., ahead:] += joint[..., ahead, : depth - ahead]


def _afford(multiplications: int, values: int, held: int = 0) -> None:
    """The multiplications are in products of matrices, so 80 cost as much as one value."""
    if multiplications > _MOST_MULTIPLICATIONS or held > _MOST_TICKET_VALUES:
        raise TooLargeError(
            "grid_too_fine",
            "This race needs too fine a grid for so many combinations under this model. "
            'Ask for fewer positions or smaller tickets, or use the model "henery".',
            "model",
        )
    spend(multiplications / 80 + values, calls=100)
