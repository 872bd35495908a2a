"""Bounded maximum likelihood in one or two parameters, with standard errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from services.arrays import Floats
from services.errors import NoSolutionError
from services.notices import WarningCode

Point = tuple[float, ...]
# A point this much better than the optimiser's answer shows that it failed.
_SLACK = 0.02
_INFEASIBLE = 1e12
_NEWTON_STEPS = 4


@dataclass(frozen=True)
class Axis:
    """A parameter as it is searched. `unit` is a change that moves the likelihood noticeably."""

    name: str
    lowest: float
    highest: float
    unit: float
    null_value: float | None
    # The parameter is this power of the coordinate that is searched.
    power: float = 1.0

    @property
    def step(self) -> float:
        """For finite differences."""
        return self.unit / 5


@dataclass(frozen=True)
class Maximum:
    point: Point
    log_likelihood: float
    # For each axis, its standard error or the reason that it has none.
    std_errors: list[float | WarningCode]


def maximise(
    log_likelihood: Callable[[Point], float], axes: Sequence[Axis], start: Point
) -> Maximum:
    """`log_likelihood` raises NoSolutionError at points where some race has no abilities."""

    @cache
    def loss(point: Point) -> float:
        try:
            return -log_likelihood(point)
        except NoSolutionError:
            # Sloping towards the start leads the search back to points that have an answer.
            return _INFEASIBLE * (1 + float(abs(np.subtract(point, start)).sum()))

    if len(axes) == 1 and (found := _newton(loss, axes[0], *start)):
        return found
    point = _search(loss, axes, start)
    for index, axis in enumerate(axes):
        for bound in (axis.lowest, axis.highest):
            on_bound = (*point[:index], bound, *point[index + 1 :])
            if abs(point[index] - bound) < axis.unit / 10 and loss(on_bound) <= loss(point) + 1e-4:
                point = on_bound
    if loss(point) >= _INFEASIBLE:
        raise _failure(axes)
    return Maximum(point, -loss(point), _std_errors(loss, axes, point))


def _newton(loss: Callable[[Point], float], axis: Axis, x: float) -> Maximum | None:
    """From a good start this takes a third of the evaluations of `_search`.

    None unless the likelihood behaves like a parabola along the way.
    """
    step = axis.step
    for _ in range(_NEWTON_STEPS):
        x = min(max(x, axis.lowest + step), axis.highest - step)
        below, centre, above = (loss((x + offset,)) for offset in (-step, 0, step))
        slope, curvature = (above - below) / 2, below - 2 * centre + above
        if curvature <= 0 or max(below, centre, above) >= _INFEASIBLE:
            return None
        vertex = min(max(x - step * slope / curvature, axis.lowest), axis.highest)
        if abs(vertex - x) < 2 * step:
            break
        x = vertex
    else:
        return None
    on_bound = vertex in (axis.lowest, axis.highest)
    # Between its points, the parabola is about as accurate as the likelihood itself.
    inside = abs(slope) <= curvature and not on_bound
    least = centre - slope * slope / (2 * curvature) if inside else loss((vertex,))
    if least > min(below, centre, above) + 1e-4:
        return None
    error = _informative(step / sqrt(curvature), axis)
    return Maximum((vertex,), -least, [WarningCode.ESTIMATE_ON_BOUND if on_bound else error])


def _search(loss: Callable[[Point], float], axes: Sequence[Axis], start: Point) -> Point:
    if len(axes) == 1:
        bounds, options = (axes[0].lowest, axes[0].highest), {"xatol": axes[0].unit / 50}
        result = minimize_scalar(lambda x: loss((float(x),)), bounds=bounds, options=options)
        found: Point = (float(result.x),)
    else:
        units = np.array([axis.unit for axis in axes])
        result = minimize(
            lambda x: loss(tuple((x * units).tolist())),
            start / units,
            method="COBYQA",
            bounds=[(axis.lowest / axis.unit, axis.highest / axis.unit) for axis in axes],
            options={"initial_tr_radius": 1.5, "final_tr_radius": 0.05, "maxfev": 300},
        )
        found = tuple((result.x * units).tolist())
    if not result.success:
        raise _failure(axes)
    return found


def _std_errors(
    loss: Callable[[Point], float], axes: Sequence[Axis], point: Point
) -> list[float | WarningCode]:
    """From the observed information, by central differences."""
    room = [min(x - axis.lowest, axis.highest - x) for x, axis in zip(point, axes, strict=True)]
    if min(room) < 1e-9:
        # Beside a parameter on its bound, another's curvature would understate its error.
        return [WarningCode.ESTIMATE_ON_BOUND] * len(axes)
    steps, centre = np.diag([axis.step for axis in axes]), loss(point)

    def curvature(step: Floats) -> float:
        ends = [loss(tuple((point + sign * step).tolist())) for sign in (1, -1)]
        if min(ends) < centre - _SLACK and max(ends) < _INFEASIBLE:
            raise _failure(axes)
        return sum(ends) - 2 * centre

    information = np.diag([curvature(step) for step in steps])
    if information.max() >= _INFEASIBLE / 2:
        return [WarningCode.ESTIMATE_ON_BOUND] * len(axes)
    if len(axes) == 2:
        across = curvature(steps.sum(axis=0)) - curvature(steps[0] - steps[1])
        information[0, 1] = information[1, 0] = across / 4
    if np.linalg.eigvalsh(information)[0] <= 0:
        return [WarningCode.FLAT_LIKELIHOOD] * len(axes)
    errors = np.sqrt(np.diag(steps @ np.linalg.inv(information) @ steps)).tolist()
    return [_informative(error, axis) for error, axis in zip(errors, axes, strict=True)]


def _informative(error: float, axis: Axis) -> float | WarningCode:
    """A 95% interval wider than the whole search range says nothing."""
    return error if 4 * error < axis.highest - axis.lowest else WarningCode.FLAT_LIKELIHOOD


def _failure(axes: Sequence[Axis]) -> NoSolutionError:
    names = " and ".join(axis.name for axis in axes)
    return NoSolutionError(
        "not_converged",
        f"The search for {names} did not reach a maximum of the likelihood. "
        'Leave that model out; "discount" and "henery" need no such search.',
        "models",
    )
