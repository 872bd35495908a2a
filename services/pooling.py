"""One set of probabilities from several: their weighted geometric mean, scaled to sum to 1."""

import numpy as np

from services.arrays import Floats, Ints, starts_of
from services.logit import normalise


@np.errstate(all="ignore")
def pool(
    probabilities: Floats,
    weights: Floats,
    cells: Ints,
    lengths: Ints,
    intercepts: Floats | float = 0.0,
) -> Floats:
    """P(i) ∝ exp(intercept_i) · Π p(i) ** weight, for markets of those `lengths`, end to end.

    The first three arguments broadcast together: each probability has a weight, and a cell, which
    is the flat index of its outcome. So they may be a list of quotes, or a table with a row for
    each source. Weights are exponents, used as given; for a mean, make them sum to 1 in a market.

    A probability of weight 0 is ignored, and may be NaN. Otherwise a 0 makes its outcome
    impossible. A market with no possible outcome is NaN. No market is empty.

    >>> table, weights = np.array([[0.5, 0.5], [0.9, 0.1]]), np.array([[0.5], [0.5]])
    >>> pool(table, weights, np.arange(2), np.array([2])).round(9).tolist()
    [0.75, 0.25]
    """
    terms = np.where(probabilities == 0, -np.inf, weights * np.log(probabilities))
    terms, cells = np.broadcast_arrays(np.where(weights == 0, 0, terms), cells)
    utilities = np.bincount(cells.ravel(), terms.ravel(), int(lengths.sum())) + intercepts
    return normalise(utilities, lengths, starts_of(lengths))[1]
