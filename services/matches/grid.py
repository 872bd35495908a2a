"""The grid of scores, and what a two-sided bet wins on each of them."""

from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints
from services.errors import InvalidRequestError
from services.settlement import SHARE_LOST, SHARE_WON, settle_line

# Sports that score more than this do not score one goal at a time, at random.
MOST_GOALS = 20
LONGEST_LINE = 30
# The sizes of grid, each with the highest mean of a side that usually fits in it.
SIZES = {18: 2.2, 24: 4.2, 36: 9.0, 64: np.inf}


class Count(IntEnum):
    """What a bet counts in a score. Its first side wants more."""

    TOTAL = 0
    HOME_LEAD = 1
    HOME = 2
    AWAY = 3
    FEWER = 4
    MARGIN = 5


# A count and the line that it must beat. With no line, the count itself is set against 1, so
# that the odds on the first side are its mean.
Contest = tuple[Count, float | None]
NO_DRAW: Contest = (Count.MARGIN, 0.5)
DRAW_NO_BET: Contest = (Count.HOME_LEAD, 0.0)


class Grid(NamedTuple):
    """Every score with under `size` goals a side. Score (h, a) is cell h·size + a."""

    size: int
    # Shape (Count, cells).
    counts: Ints
    # Shape (4, cells): 1, h, a and −|h − a|.
    terms: Floats
    # log(h!·a!)
    log_factorials: Floats
    # Shape (cells, 7): the home and away goals; and 1 for a home win, a draw, an away win, a
    # goal for each side, and the last row and column.
    summary: Floats


@cache
def grid_of(size: int) -> Grid:
    h, a = np.divmod(np.arange(size * size), size)
    counts = np.array([h + a, h - a, h, a, np.minimum(h, a), abs(h - a)])
    terms = np.array([np.ones(len(h)), h, a, -abs(h - a)])
    log_factorial = np.log(np.arange(size).clip(1)).cumsum()
    summary = [h, a, h > a, h == a, h < a, h * a > 0, np.maximum(h, a) == size - 1]
    return Grid(
        size, counts, terms, log_factorial[h] + log_factorial[a], np.array(summary, float).T
    )


@lru_cache(maxsize=256)
def shares(size: int, contest: Contest) -> Floats:
    """The share of its stake that wins on each score, for each side: shape (2, cells).

    >>> shares(3, (Count.TOTAL, 2.25)).tolist()[1]
    [1.0, 1.0, 0.5, 1.0, 0.5, 0.0, 0.5, 0.0, 0.0]
    """
    count, line = contest
    values = grid_of(size).counts[count]
    if line is None:
        return np.array([values, np.ones(len(values))])
    results = settle_line(values - line)
    return np.array([SHARE_WON[results], SHARE_LOST[results]])


def threshold(count: Count, line: float) -> float:
    """What the count must beat. A handicap is added to the home side's goals."""
    return -line if count is Count.HOME_LEAD else line


def check_line(count: Count, line: float, *path: str | int) -> None:
    if abs(line) > LONGEST_LINE:
        reason = "too_many_goals"
        problem = f"and a line is at most {LONGEST_LINE} goals. The models do not suit points."
    elif line % 0.25:
        reason = "not_a_line"
        problem = "and a line is a multiple of 0.25. A split line, such as 2, 2.5, is 2.25."
    elif line <= 0 and count is not Count.HOME_LEAD:
        reason, problem = "out_of_range", "and a total's line is a number of goals above 0."
    else:
        return
    raise InvalidRequestError(reason, problem, *path, value=line)
