"""The conditional logit: in each market, outcome i wins with a chance that goes as exp(w · x_i).

It is the blend of several sources, the β model of a track, and each step of the discount model.
"""

from dataclasses import dataclass

import numpy as np

from services.arrays import Floats, Ints, starts_of

_MOST_STEPS = 30
_MOST_HALVINGS = 60


@dataclass(frozen=True)
class Maximum:
    coefficients: Floats
    # The inverse of the information. None on a bound.
    covariance: Floats | None
    log_likelihood: float


class ConditionalLogit:
    """`columns` has a row for each coefficient, and in it the starters of all markets, end to end.

    `winners` holds the flat index of each market's winner. No market is empty.

    The first of two outcomes wins three times in four, so its coefficient is ln 3:

    >>> first = np.array([[1.0, 0.0] * 4])
    >>> model = ConditionalLogit(first, np.full(4, 2), np.array([0, 2, 4, 7]))
    >>> np.exp(model.fit(np.zeros(1)).coefficients).round(9).tolist()
    [3.0]
    """

    def __init__(self, columns: Floats, lengths: Ints, winners: Ints) -> None:
        self._lengths, self._starts = lengths, starts_of(lengths)
        # Against the winner, a market's likelihood is 1 / Σ exp(w · gap).
        self._gaps = columns - np.repeat(columns[:, winners], lengths, axis=1)
        self._gram = self._gaps @ self._gaps.T / columns.shape[1]

    def find_redundant(self) -> int | None:
        """The first column that is level within markets, or adds nothing to those before it."""
        return find_dependent(self._gram, np.full(len(self._gram), 1e-20))

    def log_chances(self, coefficients: Floats) -> Floats:
        """For each market, the logarithm of the chance of its winner."""
        return self._weigh(coefficients)[0]

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The score and the information."""
        return self._derivatives(self._weigh(coefficients)[1])

    def fit(self, start: Floats) -> Maximum | None:
        """Newton's method. None if the winners are separated, so that the maximum is infinite."""
        coefficients, (logs, chances) = start, self._weigh(start)
        for _ in range(_MOST_STEPS):
            score, information = self._derivatives(chances)
            # Under separation the information vanishes, though the columns still vary.
            if np.linalg.eigvalsh(information - 1e-10 * self._gram)[0] <= 0:
                return None
            step, reached = np.linalg.solve(information, score), float(logs.sum())
            # Judged by its effect on w · x, since similar columns leave w itself ill-determined.
            if step @ self._gram @ step < 1e-16:
                return Maximum(coefficients + step, np.linalg.inv(information), reached)
            for _ in range(_MOST_HALVINGS):
                logs, chances = self._weigh(coefficients + step)
                if logs.sum() >= reached * (1 + 1e-12):
                    break
                step = step / 2
            coefficients = coefficients + step
        return None

    def fit_within(self, lowest: float, highest: float) -> Maximum:
        """The maximum of a model with one column, which may be on a bound."""
        found = self.fit(np.ones(1)) or self.fit(np.zeros(1))
        if found and lowest < found.coefficients[0] < highest:
            return found
        # The likelihood is concave, so its slope at any point inside says which bound it is.
        middle = np.array([(lowest + highest) / 2])
        rising = self.derivatives(middle)[0][0] > 0
        bound = np.array([highest if rising else lowest], float)
        return Maximum(bound, None, float(self.log_chances(bound).sum()))

    def _weigh(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The log chance of each winner, and the chance of every starter."""
        return normalise(np.dot(coefficients, self._gaps), self._lengths, self._starts)

    def _derivatives(self, chances: Floats) -> tuple[Floats, Floats]:
        weighted = self._gaps * chances
        means = np.add.reduceat(weighted, self._starts, axis=1)
        return -means.sum(axis=1), weighted @ self._gaps.T - means @ means.T


def normalise(utilities: Floats, lengths: Ints, starts: Ints) -> tuple[Floats, Floats]:
    """For each market −ln Σ exp(utility), and each outcome's share of that sum."""
    peaks = np.maximum.reduceat(utilities, starts)
    weights = np.exp(utilities - np.repeat(peaks, lengths))
    totals = np.add.reduceat(weights, starts)
    return -peaks - np.log(totals), weights / np.repeat(totals, lengths)


def find_dependent(gram: Floats, floors: Floats) -> int | None:
    """The first column whose mean square is under its floor, or that those before it explain."""
    left = gram.copy()
    for index, floor in enumerate(floors):
        if gram[index, index] <= floor or left[index, index] <= 1e-11 * gram[index, index]:
            return index
        left -= np.outer(left[index] / left[index, index], left[index])
    return None
