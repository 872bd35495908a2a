"""How much of a stake is expected to come back on a football handicap.

Two prices say how the rest of the stake fares, and nothing of that share, so it comes from a model.
"""

import numpy as np
from scipy.special import ive

from services.arrays import Floats

# Each side's expected goals in an even match; uneven sides keep the same product. The real figure
# is about 1.3, but real leads are less spread than Poisson's, and this matches their refunds.
_EVEN_GOALS = 1.1


def expect_refunds(lines: Floats) -> Floats:
    """On a whole line the chance of a push, and on a quarter line half that of a half result.

    Goals are Poisson, and a main line is the lead that the market expects. So the chance of the
    one lead that returns a stake is Skellam's.

    >>> expect_refunds(np.array([0, -0.25, 0.5, -2])).round(2).tolist()
    [0.29, 0.14, 0.0, 0.23]
    """
    sizes, size_of_line = np.unique(abs(lines), return_inverse=True)
    lead, total = np.rint(sizes), np.hypot(sizes, 2 * _EVEN_GOALS)
    strength = (total + sizes) / (2 * _EVEN_GOALS)
    chance = np.exp(2 * _EVEN_GOALS - total) * strength**lead * ive(lead, 2 * _EVEN_GOALS)
    returned = 1 - 2 * abs(sizes - lead)
    return np.asarray((returned * chance)[size_of_line])
