"""Integration rules, chosen from the race so that users set no grid.

Every integrand is a product of the runners' densities and distribution functions. It is no
narrower than a normal curve whose precision is the sum of theirs, and on such a curve the
trapezoid rule with step h errs by exp(−2π² / (h² · precision)).
"""

from functools import cache, lru_cache
from math import ceil, comb, exp, log, log1p, pi, sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import roots_hermitenorm, sici

from services.arrays import Floats, Ints
from services.job import spend
from services.ordering.laws import Law


def time_step(precision: float, accuracy: float) -> float:
    return pi * sqrt(2 / (accuracy * precision))


def contenders(runners: int, depth: int) -> int:
    """How many runners shape the first `depth` positions. The tail of a big field barely does."""
    return min(runners, 60 + 5 * depth)


@lru_cache(maxsize=1024)
def time_bounds(law: Law, runners: int, depth: int, decades: int) -> tuple[Floats, Ints]:
    """Quantiles z and indexes that bound the grid, leaving out a mass of 10^−decades.

    z[0] and z[1] bound one runner's time. For each later z[j], the first `depth` runners are home
    once index[j] + 1 runners have passed that quantile, since too many would have to be late.
    """
    log_tail = -decades * log(10)
    counts = np.unique(np.geomspace(depth, runners, 5).round().astype(int)).tolist()
    late = [exp((log_tail - log(comb(n, depth - 1))) / (n - depth + 1)) for n in counts]
    tail = np.array([exp(log_tail)])
    quantiles = np.concatenate(
        [law.lower_quantile(tail), law.upper_quantile(np.append(tail, late))]
    )
    return quantiles, np.array([0, runners - 1, *(n - 1 for n in counts)])


def running_integral(points: int) -> Floats:
    """M such that step · (g @ M)[a] is the integral of g up to grid point a.

    It integrates the sinc interpolant of g, and so is as accurate as the trapezoid rule.
    """
    kept = _everyday_matrix()
    return kept[:points, :points] if points <= len(kept) else _sinc_matrix(points)


def _sinc_matrix(points: int) -> Floats:
    spend(points * points)
    kernel = 0.5 + sici(pi * np.arange(1 - points, points))[0] / pi
    return np.array(sliding_window_view(kernel, points)[::-1])


@cache
def _everyday_matrix() -> Floats:
    return _sinc_matrix(200)


def factor_rule(sharpness: float, accuracy: float) -> tuple[Floats, Floats]:
    """Nodes and weights for the common factor, a standard normal.

    `sharpness` is the squared distance, in standard deviations, that one unit of the factor moves
    the runners against each other. Any probability is smooth in the factor on that scale.
    """
    if sharpness < 1e-24:
        return _hermite(1)
    hermite_nodes = ceil(accuracy / log1p(1 / sharpness))
    step = time_step(1 + sharpness, accuracy)
    half = min(ceil(sqrt(2 * accuracy) / step), 10**6)
    if hermite_nodes <= 2 * half + 1:
        return _hermite(hermite_nodes)
    nodes = step * np.arange(-half, half + 1)
    weights = np.exp(-nodes * nodes / 2)
    return nodes, weights / weights.sum()


@lru_cache(maxsize=64)
def _hermite(count: int) -> tuple[Floats, Floats]:
    nodes, weights = roots_hermitenorm(count)
    return nodes, weights / weights.sum()
