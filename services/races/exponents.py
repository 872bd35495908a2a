"""The one-parameter conditional logit behind both the β model and the discount model."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from services.arrays import starts_of
from services.errors import NotEstimableError
from services.inference import ROWS_PER_COEFFICIENT
from services.races.sample import Sample


@dataclass(frozen=True)
class Exponent:
    value: float
    # None when the estimate is on a bound.
    std_error: float | None
    # The log-likelihood there, less that at an exponent of 1.
    gain: float


def fit_exponent(contests: Sample, bounds: tuple[float, float]) -> Exponent:
    """Maximise the chance of each contest's first runner, when chances go as win ** exponent."""
    if len(contests) < ROWS_PER_COEFFICIENT:
        raise NotEstimableError(
            "too_few_rows",
            f"it has {len(contests)} races to go on, and needs {ROWS_PER_COEFFICIENT}",
        )
    starts, log_win = starts_of(contests.lengths), np.log(contests.win)
    # Against the winner, the likelihood is 1 / Σ exp(exponent · gap).
    gap = log_win - np.repeat(log_win[starts], contests.lengths)
    if abs(gap).max() < 1e-9:
        raise NotEstimableError("constant_column", "the runners in each race have equal prices")
    above, below = np.maximum.reduceat(gap, starts), np.minimum.reduceat(gap, starts)

    def derivatives(exponent: float) -> tuple[float, float, float]:
        peak = exponent * (above if exponent > 0 else below)
        weights = np.exp(exponent * gap - np.repeat(peak, contests.lengths))
        totals = np.add.reduceat(weights, starts)
        means = np.add.reduceat(weights * gap, starts) / totals
        variances = np.add.reduceat(weights * gap * gap, starts) / totals - means * means
        return -float((peak + np.log(totals)).sum()), -float(means.sum()), float(variances.sum())

    lowest, highest = bounds
    if derivatives(lowest)[1] <= 0:
        value = lowest
    elif derivatives(highest)[1] >= 0:
        value = highest
    else:
        value = brentq(lambda exponent: derivatives(exponent)[1], lowest, highest, xtol=1e-12)
    log_likelihood, _, information = derivatives(value)
    std_error = None if value in bounds or information <= 0 else information**-0.5
    return Exponent(float(value), std_error, log_likelihood - derivatives(1)[0])
