"""What a bet returns. Stakes, match lines and the record of bets all settle here."""

from enum import StrEnum

import numpy as np

from services.arrays import Floats, Ints, Mask


class BetSide(StrEnum):
    """Whether a bet is on its selection or against it."""

    BACK = "back"
    LAY = "lay"


class BetResult(StrEnum):
    """How a bet ended. Half of the stake comes back in a half result."""

    WON = "won"
    HALF_WON = "half_won"
    PUSH = "push"
    HALF_LOST = "half_lost"
    LOST = "lost"


# The shares of a stake that are won and lost, in the order of `BetResult`.
SHARE_WON = np.array([1, 0.5, 0, 0, 0])
SHARE_LOST = SHARE_WON[::-1]


def settle_line(lead: Floats) -> Ints:
    """The index in `BetResult` of a bet whose side leads by that much, once its line is added.

    A quarter line is half a stake on each of the lines either side of it.

    >>> [list(BetResult)[i].value for i in settle_line(np.array([1.5, 0.25, 0, -0.25, -0.5]))]
    ['won', 'half_won', 'push', 'half_lost', 'lost']
    """
    return np.asarray(2 - np.clip(np.rint(4 * lead), -2, 2), np.intp)


def liability(stake: Floats | float, odds: Floats, lay: Mask | bool) -> Floats:
    """What a bet can lose. A lay's stake is entered as the backer's."""
    return stake * np.where(lay, odds - 1, 1.0)


def unit_profit(
    won: Floats, lost: Floats, odds: Floats, lay: Mask | bool, commission: Floats | float
) -> Floats:
    """The profit on a unit of liability, when those shares of the bet are won and lost.

    >>> unit_profit(np.array([1, 0]), np.array([0, 1]), np.array(5.0), True, 0.2).round(9).tolist()
    [0.2, -1.0]
    """
    return np.asarray(won * (net_odds(odds, lay, commission) - 1) - lost)


@np.errstate(divide="ignore")
def net_odds(odds: Floats, lay: Mask | bool, commission: Floats | float) -> Floats:
    """What a unit of liability returns if the bet wins. A lay is a back of the opposite."""
    return 1 + np.where(lay, 1 / (odds - 1), odds - 1) * (1 - commission)
