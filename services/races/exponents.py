"""The power of the win probabilities that best fits results: β, and each discount exponent."""

from dataclasses import dataclass

import numpy as np

from services.errors import NotEstimableError
from services.inference import ROWS_PER_COEFFICIENT
from services.logit import ConditionalLogit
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
    logit = ConditionalLogit(np.log(contests.win)[None], contests.lengths, contests.starts)
    if logit.find_redundant() is not None:
        raise NotEstimableError("constant_column", "the runners in each race have equal prices")
    best = logit.fit_within(*bounds)
    std_error = None if best.covariance is None else float(np.sqrt(best.covariance[0, 0]))
    gain = best.log_likelihood - float(logit.log_chances(np.ones(1)).sum())
    return Exponent(float(best.coefficients[0]), std_error, gain)
