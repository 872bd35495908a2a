"""Tests and scores of whole markets, whose outcomes are not independent: exactly one wins."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from services.arrays import Floats, Ints, equal_length_blocks, first
from services.calibration.design import log_odds_against, place_knots, spline_terms
from services.calibration.results import MarketScores, MethodComparison
from services.errors import InvalidRequestError, NotEstimableError, check_length
from services.inference import chi_square, paired_difference
from services.margins.method import Method


def check_results(results: Floats, lengths: Ints) -> None:
    check_length(len(results), len(lengths), "markets", "results")
    # A market too short to price is dropped, so its result is never used.
    if (row := first((lengths >= 2) & (results >= lengths))) is not None:
        size, value = lengths[row], int(results[row])
        problem = f"but that market has {size} outcomes, numbered from 0 to {size - 1}."
        raise InvalidRequestError("no_such_outcome", problem, "results", row, value=value)


def count_intercepts(lengths: Ints, positions_matter: bool) -> int:
    """Home, draw and away mean the same in every market. The stalls of a race do not."""
    alike = positions_matter and np.ptp(lengths) == 0 and lengths[0] <= 4
    return int(lengths[0]) - 1 if alike else 0


def score_markets(
    p: Floats,
    lengths: Ints,
    winners: Ints,
    intercepts: int,
    quantiles: Sequence[float],
    alpha: float,
) -> MarketScores:
    """Score markets given end to end; `winners` indexes p, in which 0 is a non-runner.

    With D the matrix of x and its spline terms for a market's outcomes, the score test has
    U = Σ D′(Y − P) and V = Σ D′(diag P − PP′)D. For a bias towards one side to show, D also has
    a 0/1 column for each of the `intercepts` outcomes after the first.
    """
    priced = p > 0
    # A non-runner has P = Y = 0, so any x will do for it.
    x = log_odds_against(np.where(priced, p, 0.5))
    knots = None
    with suppress(NotEstimableError):
        knots = place_knots(x[priced], quantiles)
    misses = -p
    misses[winners] += 1
    size = intercepts + (1 if knots is None else len(knots) - 1)
    score, variance, ranked = np.zeros(size), np.zeros((size, size)), 0.0
    for _, cells in equal_length_blocks(lengths):
        chances, missed, terms = p[cells], misses[cells], x[cells].reshape(1, -1)
        if knots is not None:
            terms = np.vstack([terms, spline_terms(terms[0], knots)])
        if intercepts:
            terms = np.vstack([terms, np.eye(intercepts + 1)[1:].repeat(cells.shape[1], axis=1)])
        weighted = terms * chances.ravel()
        means = weighted.reshape(size, *cells.shape).sum(axis=1)
        score += terms @ missed.ravel()
        variance += weighted @ terms.T - means @ means.T
        ranked += float(np.square(missed.cumsum(axis=0)).sum())
    values, vectors = np.linalg.eigh(variance)
    real = values > 1e-10 * values[-1]
    statistic = ((score @ vectors[:, real]) ** 2 / values[real]).sum()
    return MarketScores(
        test=chi_square(float(statistic), max(int(real.sum()), 1), alpha),
        brier=float(misses @ misses) / len(lengths),
        log_loss=-float(np.log(p[winners]).mean()),
        rps=ranked / len(lengths) / int(lengths[0] - 1) if np.ptp(lengths) == 0 else None,
    )


def compare_log_loss(winning_chances: dict[Method, Floats]) -> list[MethodComparison]:
    """Each method against the first, paired by market. A negative difference favours it."""
    (baseline, base), *others = winning_chances.items()
    return [
        MethodComparison(method, baseline, *paired_difference(np.log(base) - np.log(chances)))
        for method, chances in others
    ]
