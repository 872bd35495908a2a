"""Probabilities that a user gives in place of odds."""

from collections.abc import Sequence
from math import fsum

import numpy as np

from services.arrays import Floats
from services.errors import IncompleteMarketError, InvalidRequestError, Path
from services.notices import Notice, WarningCode

SUM_TOLERANCE = 0.02


def read_probabilities(
    values: Sequence[float], winners: int = 1, path: Path = ("probabilities",)
) -> tuple[Floats, list[Notice]]:
    """One market's probabilities, rescaled to sum to `winners`. A zero is a non-runner."""
    for index, value in enumerate(values):
        if not 0 <= value <= 1:
            advice = " If these are prices, send them as odds." if value > 1 else ""
            if abs(fsum(min(abs(v), 1e3) for v in values) / winners - 100) <= 100 * SUM_TOLERANCE:
                advice = " These look like percentages: divide them by 100."
            problem = f"and a probability is from 0 to 1.{advice}"
            raise InvalidRequestError("not_a_probability", problem, *path, index, value=value)
    total = fsum(values)
    if abs(total / winners - 1) > SUM_TOLERANCE + 1e-12:
        advice = "Give every outcome, or add one for all the others."
        if total > winners:
            advice = 'To remove a margin, give them as odds in the format "probability".'
        problem = f"sum to {total:.6g}, and must be within 2% of {winners}. {advice}"
        raise InvalidRequestError("wrong_sum", problem, *path)
    probabilities = np.array(values, float) * (winners / total)
    if np.count_nonzero(probabilities) < 2:
        raise IncompleteMarketError("too_few_outcomes", "needs at least two values above 0.", *path)
    if abs(total - winners) <= 1e-6:
        return probabilities, []
    detail = f"The probabilities summed to {total:.6g}, and were rescaled to sum to {winners}."
    return probabilities, [Notice(WarningCode.RESCALED, detail)]
