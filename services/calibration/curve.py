"""The fitted calibration curve, its band, and the ranges where it leaves the 45° line."""

from itertools import groupby

import numpy as np
from scipy.special import expit

from services.arrays import Floats
from services.calibration.design import log_odds_against, spline_terms
from services.calibration.regression import Regression
from services.calibration.results import BiasRange, Curve, Direction
from services.inference import critical_value

POINTS = 101


def trace_curve(p: Floats, linear: Regression, spline: Regression | None, alpha: float) -> Curve:
    """The band is the spline's, or the linear fit's where there is no spline."""
    grid = np.linspace(p.min(), p.max(), POINTS)
    x, banded = log_odds_against(grid), spline or linear
    columns = np.vstack([np.ones(POINTS), x])
    straight = expit(linear.coefficients @ columns)
    if banded.fit.knots:
        columns = np.vstack([columns, spline_terms(x, np.array(banded.fit.knots))])
    centre = banded.coefficients @ columns
    variance = np.maximum((columns * (banded.covariance @ columns)).sum(axis=0), 0)
    reach = critical_value(alpha) * np.sqrt(variance)
    bent = expit(centre) if spline else None
    return Curve(grid, straight, bent, expit(centre - reach), expit(centre + reach))


def bias_ranges(curve: Curve) -> list[BiasRange]:
    p = curve.probability
    gaps = abs((curve.linear if curve.spline is None else curve.spline) - p)
    sides = np.select([curve.lower > p, curve.upper < p], [1, -1], 0).tolist()
    ranges = []
    for side, run in groupby(range(len(p)), sides.__getitem__):
        if side:
            points = list(run)
            direction = Direction.UNDERESTIMATED if side > 0 else Direction.OVERESTIMATED
            lower, upper = p[[points[0], points[-1]]].tolist()
            ranges.append(BiasRange(lower, upper, direction, float(gaps[points].max())))
    return ranges
