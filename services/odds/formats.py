"""The odds formats, and how a number in each becomes decimal odds."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from services.arrays import Floats


class OddsFormat(StrEnum):
    """A way of writing prices."""

    DECIMAL = "decimal"
    AMERICAN = "american"
    FRACTIONAL = "fractional"
    HONG_KONG = "hong_kong"
    INDONESIAN = "indonesian"
    MALAY = "malay"
    PROBABILITY = "probability"
    AMOUNT = "amount"


# Decimal odds are at least 1, so this marks a number that its format does not allow.
INVALID = -1.0


@dataclass(frozen=True)
class FormatRule:
    to_decimal: Callable[[Floats], Floats]
    requirement: str


@np.errstate(all="ignore")
def _signed(x: Floats, allowed: Floats) -> Floats:
    """A positive number is the profit on one unit; a negative one is the stake that wins one."""
    return np.where(allowed >= 0, 1 + np.where(x > 0, x, -1 / x), INVALID)


def _profit(x: Floats) -> Floats:
    return np.where(x >= 0, 1 + x, INVALID)


@np.errstate(all="ignore")
def _inverse(x: Floats) -> Floats:
    return 1 / x


RULES = {
    OddsFormat.DECIMAL: FormatRule(lambda x: x, "decimal odds are at least 1"),
    OddsFormat.AMERICAN: FormatRule(
        lambda x: _signed(x / 100, abs(x) - 100), "American odds are at most -100 or at least 100"
    ),
    OddsFormat.FRACTIONAL: FormatRule(_profit, "fractional odds are at least 0"),
    OddsFormat.HONG_KONG: FormatRule(_profit, "Hong Kong odds are at least 0"),
    OddsFormat.INDONESIAN: FormatRule(
        lambda x: _signed(x, abs(x) - 1), "Indonesian odds are at most -1 or at least 1"
    ),
    OddsFormat.MALAY: FormatRule(
        lambda x: _signed(x, 1 - abs(x)), "Malay odds are from -1 to 1, and not 0"
    ),
    OddsFormat.PROBABILITY: FormatRule(_inverse, "a probability is from 0 up to 1"),
    # An amount is first made a share of its pool, times the number of winners.
    OddsFormat.AMOUNT: FormatRule(
        _inverse, "an amount is above 0, and at most the pool's total divided by winners"
    ),
}
