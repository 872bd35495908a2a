"""The chances and fair odds of totals and handicaps, from a grid of scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from services.arrays import Floats
from services.job import spend
from services.matches.fitting import Fits
from services.matches.grid import Count, threshold
from services.settlement import SHARE_LOST, SHARE_WON, settle_line

# Chances are good to 1e-9, so odds on less than this would not have three right digits.
LEAST_PRICED = 1e-6
LINE_COUNTS = (Count.TOTAL, Count.HOME_LEAD, Count.HOME, Count.AWAY)
_QUARTERS, _GOALS = [step / 4 for step in range(-4, 5)], [-1.0, 0.0, 1.0]
_SHARES = np.array([SHARE_WON, SHARE_LOST]).T
_SIGNS = np.array([threshold(count, 1.0) for count in LINE_COUNTS])

# For each of LINE_COUNTS. None asks for a ladder around the match's own line.
AskedLines = Sequence[Sequence[float] | None]


@dataclass(slots=True)
class MatchLine:
    """A total or a handicap. The five chances are those of its first side: over, or home."""

    line: float
    """The goals to beat; or, in a handicap, the goals added to the home side's."""
    win: float
    """The chance that the whole stake wins."""
    half_win: float
    """The chance that half wins and half comes back."""
    push: float
    """The chance that the whole stake comes back."""
    half_loss: float
    """The chance that half loses and half comes back."""
    loss: float
    """The chance that the whole stake loses."""
    fair_odds: list[float | None]
    """The decimal odds at which each side breaks even; null if over a million."""


def count_lines(asked: AskedLines) -> list[int]:
    """How many lines a match gets in each list."""
    return [len(lines) for lines in _choose_lines(asked, 1.0, 1.0)]


def price_lines(fits: Fits, asked: AskedLines) -> list[list[list[MatchLine]]]:
    """For each match, a list of lines for each of LINE_COUNTS."""
    chosen = [_choose_lines(asked, *goals) for goals in fits.summary[:, :2].tolist()]
    lengths = [len(lines) for lines in chosen[0]]
    lines = [line for lists in chosen for listed in lists for line in listed]
    spend(len(lines) * fits.grid.size * 2 + fits.scores.size * 4, calls=40 + 2 * len(lines))
    chances = _settle(fits, np.array(lines).reshape(len(chosen), -1), lengths)
    staked = chances @ _SHARES
    at_risk = staked[:, :1] + staked[:, 1:]
    # NaN is written as null.
    odds = at_risk / np.where(staked > LEAST_PRICED * at_risk, staked, np.nan)
    priced = list(map(MatchLine, lines, *chances.T.tolist(), odds.tolist()))
    ends = accumulate(lengths * len(chosen), initial=0)
    lists = [priced[start:end] for start, end in pairwise(ends)]
    return [lists[start : start + len(lengths)] for start in range(0, len(lists), len(lengths))]


def _choose_lines(asked: AskedLines, home: float, away: float) -> list[Sequence[float]]:
    totals, handicaps, home_totals, away_totals = asked
    # The median of a Poisson count is about a sixth of a goal under its mean.
    middle = max(round(4 * (home + away - 1 / 6)) / 4, 1.25)
    return [
        _ladder(totals, middle, _QUARTERS),
        _ladder(handicaps, round(4 * (away - home)) / 4, _QUARTERS),
        _ladder(home_totals, max(round(home - 0.51), 1) + 0.5, _GOALS),
        _ladder(away_totals, max(round(away - 0.51), 1) + 0.5, _GOALS),
    ]


def _ladder(given: Sequence[float] | None, middle: float, steps: list[float]) -> Sequence[float]:
    return [middle + step for step in steps] if given is None else given


def _settle(fits: Fits, lines: Floats, lengths: list[int]) -> Floats:
    """From lines of shape (matches, lines) to the five chances of each: (matches·lines, 5)."""
    matches, kinds, size = len(lines), len(LINE_COUNTS), fits.grid.size
    # Each count's distribution, over the values from 1 − size to 2·size − 2.
    values = np.arange(1.0 - size, 2 * size - 1)
    zeros = np.arange(size - 1, matches * kinds * len(values), len(values))
    bins = zeros.reshape(matches, kinds, 1) + fits.grid.counts[:kinds]
    weights = fits.scores.repeat(kinds, axis=0)
    spread = np.bincount(bins.ravel(), weights.ravel(), len(zeros) * len(values))
    spread = spread.reshape(matches, kinds, -1).repeat(lengths, axis=1)
    results = settle_line(values - (lines * _SIGNS.repeat(lengths)).reshape(-1, 1))
    results += np.arange(0, 5 * lines.size, 5)[:, None]
    chances = np.bincount(results.ravel(), spread.ravel(), 5 * lines.size)
    return np.minimum(chances, 1.0).reshape(-1, 5)
