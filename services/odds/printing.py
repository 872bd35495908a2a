"""Decimal odds as a bookmaker prints them, rounded towards the shorter price."""

from bisect import bisect_right
from collections.abc import Callable
from math import ceil, floor

from services.errors import NoSolutionError
from services.odds.formats import OddsFormat

_ODDS_AGAINST = """
    21/20 11/10 6/5 5/4 13/10 11/8 7/5 6/4 8/5 13/8 7/4 9/5 15/8 2/1 85/40 11/5 9/4 12/5 5/2 13/5
    11/4 14/5 3/1 16/5 10/3 7/2 4/1 9/2 5/1 11/2 6/1 13/2 7/1 15/2 8/1 17/2 9/1 10/1 11/1 12/1 14/1
    16/1 18/1 20/1 22/1 25/1 28/1 33/1 40/1 50/1 66/1 80/1 100/1 125/1 150/1 200/1 250/1 300/1
    400/1 500/1 750/1 1000/1
"""
_AGAINST = [(int(rung.split("/")[0]), int(rung.split("/")[1])) for rung in _ODDS_AGAINST.split()]
_LADDER = [*((stake, profit) for profit, stake in reversed(_AGAINST)), (1, 1), *_AGAINST]
_LADDER_PROFITS = [profit / stake for profit, stake in _LADDER]

# A price that is on a step but for rounding error must not drop to the step below.
_NUDGE = 1 + 1e-12


def _down(value: float) -> float:
    return floor(value * 100) / 100


def _up(value: float) -> float:
    return ceil(value * 100) / 100


def _fractional(profit: float) -> str:
    if profit < _LADDER_PROFITS[0]:
        return f"1/{ceil(1 / profit)}"
    if profit > _LADDER_PROFITS[-1]:
        return f"{floor(profit / 500) * 500}/1"
    return "{}/{}".format(*_LADDER[bisect_right(_LADDER_PROFITS, profit) - 1])


def _malay(profit: float) -> str:
    return f"{_down(profit):.2f}" if _down(profit) <= 1 else f"-{_up(1 / profit):.2f}"


# Each takes the profit on one unit staked.
_PRINTERS: dict[OddsFormat, Callable[[float], str]] = {
    OddsFormat.DECIMAL: lambda x: f"{_down(1 + x):.2f}",
    OddsFormat.AMERICAN: lambda x: f"+{floor(100 * x)}" if x >= 1 else f"-{ceil(100 / x)}",
    OddsFormat.FRACTIONAL: _fractional,
    OddsFormat.HONG_KONG: lambda x: f"{_down(x):.2f}",
    OddsFormat.INDONESIAN: lambda x: f"{_down(x):.2f}" if x >= 1 else f"-{_up(1 / x):.2f}",
    OddsFormat.MALAY: _malay,
    OddsFormat.PROBABILITY: lambda x: f"{_up(1 / (1 + x)):.2f}",
}
# The least profit that each of these formats can write.
_LEAST_PROFIT = {
    OddsFormat.AMERICAN: 1e-9,
    OddsFormat.FRACTIONAL: 1e-9,
    OddsFormat.INDONESIAN: 1e-9,
    OddsFormat.MALAY: 0.01,
}


def print_price(decimal_odds: float, odds_format: OddsFormat) -> str:
    """Write one price in any format but `amount`.

    >>> print_price(3.59, OddsFormat.FRACTIONAL), print_price(1.909, OddsFormat.AMERICAN)
    ('5/2', '-111')
    """
    profit = decimal_odds * _NUDGE - 1
    if profit < _LEAST_PROFIT.get(odds_format, 0):
        raise NoSolutionError(
            "too_short_to_print",
            f"Decimal odds of {decimal_odds:.6g} are too short to write in the format "
            f'"{odds_format}". Use "decimal", or a smaller overround.',
            "format",
        )
    return _PRINTERS[odds_format](profit)
