"""What a fit aims at: every quote as a two-sided contest, and a first guess at the answer."""

from math import log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from services.matches.grid import (
    DRAW_NO_BET,
    MOST_GOALS,
    NO_DRAW,
    SIZES,
    Contest,
    Count,
    threshold,
)
from services.matches.models import Definition
from services.matches.quotes import COUNTS, Quoted

# Stands for no goals at all, whose logarithm the fit could not hold.
_FEWEST_GOALS = 1e-12
_probit = NormalDist().inv_cdf
# The line and probabilities of each kind of market that are nearest to evens, and so say most.
_Evenest = dict[str, tuple[float, list[float]]]


class Target(NamedTuple):
    contests: list[Contest]
    # The quoted chance of each contest's first side, and the contest's weight in the fit.
    chances: list[float]
    weights: list[float]
    # log λ, log μ and the third parameter.
    start: tuple[float, float, float]
    third_is_free: bool
    size: int


def aim_at(quoted: Quoted, model: Definition) -> Target:
    """The divergence of a result is that of "no draw", plus P(no draw) times draw no bet's."""
    contests: list[Contest] = []
    kinds: _Evenest = {}
    chances, weights, longest = [], [], 0.0
    for market, p in zip(quoted.markets, quoted.probabilities, strict=True):
        kind = market.place[0]
        if kind == "result":
            contests += NO_DRAW, DRAW_NO_BET
            chances += [p[0] + p[2], p[0] / (p[0] + p[2])]
            weights += [1.0, p[0] + p[2]]
        else:
            contests.append((COUNTS[kind], threshold(COUNTS[kind], market.line)))
            chances.append(p[0])
            weights.append(1.0)
            longest = max(longest, abs(market.line))
        if kind not in kinds or min(p) > min(kinds[kind][1]):
            kinds[kind] = market.line, p
    if quoted.expected_goals is None:
        home, away = _guess_goals(kinds)
    else:
        home, away = (max(goals, _FEWEST_GOALS) for goals in quoted.expected_goals)
        contests = [(Count.HOME, None), (Count.AWAY, None)]
        chances, weights = [home / (1 + home), away / (1 + away)], [1.0, 1.0]
    free = model.parameter is not None and "result" in kinds and "totals" in kinds
    size = next(n for n, most in SIZES.items() if max(home, away) <= most and longest < n - 6)
    return Target(contests, chances, weights, (log(home), log(away), model.usual), free, size)


def _guess_goals(kinds: _Evenest) -> tuple[float, float]:
    """With the home side's lead taken as normal, and its variance as the mean total."""
    if "totals" in kinds:
        line, p = kinds["totals"]
        # Wilson and Hilferty's approximation to a Poisson tail.
        needed = line + 0.5
        total = needed * (1 - 1 / (9 * needed) + _score(p[0]) / (3 * sqrt(needed))) ** 3
    else:
        p = kinds["result"][1]
        total = 1.35 / max(-_score(p[0]) - _score(p[2]), 0.1) ** 2
    total = min(max(total, 0.1), MOST_GOALS)
    if "result" in kinds:
        p = kinds["result"][1]
        lead = 0.46 * sqrt(total) * (_score(p[0]) - _score(p[2]))
    else:
        line, p = kinds["handicaps"]
        lead = 0.85 * sqrt(total) * _score(p[0]) - line
    lead = min(max(lead, -0.9 * total), 0.9 * total)
    return (total + lead) / 2, (total - lead) / 2


def _score(chance: float) -> float:
    return _probit(min(chance, 1 - 1e-15))
