"""Solve for the abilities at which a running-time model gives the stated win probabilities."""

from collections.abc import Callable
from functools import lru_cache
from math import exp

import numpy as np
from scipy.special import ndtri

from services.arrays import Floats, Mask, all_true
from services.errors import NoSolutionError
from services.normal import normal_density
from services.ordering.curves import Dispersion, Grid, TimeCurves
from services.ordering.laws import Law
from services.ordering.model import Goal

_MOST_STEPS = 60
_MOST_RETREATS = 12


@np.errstate(all="ignore")
def solve_abilities(
    law: Law,
    disperse: Callable[[Floats], Dispersion | None],
    win: Floats,
    accuracy: float,
    start: Floats,
) -> Floats:
    """Newton's method on ln win, keeping the abilities' mean at 0; shape (races, runners).

    When a runner's spread depends on its ability, win probability can turn back and meet the
    target a second time. A step that lands past such a fold is halved until it does not.
    """
    goal, least_win, log_win = Goal(1, accuracy), float(win.min()), np.log(win)
    # The error left after a step is about its square.
    last_step, longest_step = exp(-accuracy / 2) * law.spread, 6 * law.spread
    abilities, safe = start, np.zeros(start.shape)
    retreats = np.zeros(len(win), int)
    for _ in range(_MOST_STEPS):
        dispersion = disperse(abilities)
        grid = Grid(law, abilities, dispersion, goal, least_win, whole=False)
        modelled, system = _linearise(grid, dispersion)
        misses = np.zeros((*system.shape[:2], 1))
        misses[:, :-1, 0] = log_win - np.log(modelled)
        try:
            step = np.linalg.solve(system, misses)[:, :-1, 0]
        except np.linalg.LinAlgError:
            step = abilities * np.nan
        size = abs(step).max(axis=1, keepdims=True)
        sound = size[:, 0] < np.inf
        if dispersion is not None:
            sound &= _before_fold(system)
        all_sound = all_true(sound)
        if all_sound and size.max() <= last_step:
            return abilities + step
        step *= longest_step / np.maximum(size, longest_step)
        if not all_sound:
            retreats += ~sound
            if retreats.max() > _MOST_RETREATS:
                break
            step[~sound] = (safe - abilities)[~sound] / 2
        safe = np.where(sound[:, None], abilities, safe)
        abilities = abilities + step
    raise NoSolutionError(
        "model_fails",
        "No abilities give these win probabilities under this model. A positive kappa puts a floor "
        "under a longshot's chance, and a negative one a ceiling on a favourite's. "
        'Move kappa and gamma towards 0, or use the model "henery".',
        "model",
    )


def rough_abilities(law: Law, win: Floats) -> Floats:
    """A first guess: each runner must beat a fixed time (Henery's approximation).

    That time is later for a favourite, which is not among its own rivals. Allowing for this
    makes the guess about five times as close, and often saves one of Newton's three steps.
    """
    runners = win.shape[1]
    stretch, delay = _guess_terms(runners)
    leads = law.lower_quantile(np.minimum(win, 1 - 1e-15)) - delay * law.spread * win
    centre: Floats = leads.sum(axis=1, keepdims=True) / runners
    return (centre - leads) * stretch


@lru_cache(maxsize=256)
def _guess_terms(runners: int) -> tuple[float, float]:
    """The stretch gives the right slope in a field of equal runners with normal times."""
    density, fastest = normal_density(ndtri(1 / runners)), -ndtri(0.625 / (runners + 0.25))
    # The spread of the winning time. With two runners Henery's approximation needs no delay.
    delay = min(1 / fastest, 0.3 * (runners - 2))
    return float((runners - 1) * density / fastest / (1 - delay * density)), float(delay)


def _win_integrals(curves: TimeCurves, dispersion: Dispersion | None) -> tuple[Floats, Floats]:
    """win_i = ∫ h_i H, and its derivative in each other runner's θ."""
    hazard = curves.density / curves.survival
    winning = hazard * (np.multiply.reduce(curves.survival, axis=1, keepdims=True) * curves.step)
    # ∂ ln survival / ∂θ is the hazard times the speed at which θ moves that quantile.
    if dispersion is not None:
        speed = curves.z * dispersion.own_slope[:, None, :, None]
        speed += 1 + (dispersion.common_slope[:, None] * curves.nodes[:, None])[..., None]
        hazard *= speed.reshape(hazard.shape)
    return curves.mix(winning.sum(axis=2)), curves.mix(winning @ hazard.transpose(0, 2, 1))


def _linearise(grid: Grid, dispersion: Dispersion | None) -> tuple[Floats, Floats]:
    """Win probabilities, and ∂ ln win / ∂θ bordered by the constraint that Σθ stays 0."""
    shares = (_win_integrals(curves, dispersion) for curves in grid)
    win, jacobian = next(shares)
    for more_win, more_jacobian in shares:
        win += more_win
        jacobian += more_jacobian
    races, runners = win.shape
    # What one runner loses the others gain, so each column sums to 0.
    diagonal = jacobian.reshape(races, -1)[:, :: runners + 1]
    diagonal[:] = 0
    diagonal[:] = -jacobian.sum(axis=1)
    system = np.ones((races, runners + 1, runners + 1))
    system[:, -1, -1] = 0
    np.divide(jacobian, win[..., None], out=system[:, :-1, :-1])
    return win, system


def _before_fold(system: Floats) -> Mask:
    """Whether a higher θ still wins less, for each runner and for all of them together."""
    runners = system.shape[1] - 1
    slopes = system[:, :-1, :-1]
    each = (np.diagonal(slopes, axis1=1, axis2=2) < slopes.mean(axis=2)).all(axis=1)
    return np.asarray(each & (np.linalg.slogdet(system).sign == (-1) ** runners))
