"""Checks that need no model: bins, Hosmer and Lemeshow's test, and scores."""

import numpy as np
from scipy.optimize import isotonic_regression

from services.arrays import Floats, Ints
from services.calibration.results import Bin, Scores
from services.inference import Test, chi_square, critical_value


class Reliability:
    """Forecasts in increasing order, in groups that are tied but for rounding error."""

    def __init__(self, p: Floats, y: Floats, odds: Floats | None) -> None:
        order = np.argsort(p)
        self._p, self._y = p[order], y[order]
        self._returns = None if odds is None else self._y * odds[order] - 1
        self._starts = np.flatnonzero(np.diff(self._p, prepend=-1) > 1e-12 * self._p)
        self._sizes = np.diff(self._starts, append=len(p))

    def bins(self, count: int, alpha: float) -> list[Bin]:
        """Bins of near-equal size, with Wilson intervals. A tied group goes by its middle."""
        rows, z = len(self._p), critical_value(alpha)
        labels = ((self._starts + self._sizes / 2) * count / rows).astype(int)
        starts = self._starts[np.diff(labels, prepend=-1) > 0]
        n = np.diff(starts, append=rows)
        mean, frequency = (np.add.reduceat(values, starts) / n for values in (self._p, self._y))
        centre = (frequency + z * z / (2 * n)) / (1 + z * z / n)
        reach = z * (frequency * (1 - frequency) / n + (z / (2 * n)) ** 2) ** 0.5 / (1 + z * z / n)
        interval = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
        columns = self._p[starts], self._p[starts + n - 1], n, mean, frequency, *interval
        return list(map(Bin, *(c.tolist() for c in columns), *self._mean_returns(starts, n)))

    def _mean_returns(self, starts: Ints, n: Ints) -> list[list[float | None]]:
        """For each bin, and their standard errors."""
        if self._returns is None:
            return [[None] * len(n)] * 2
        # Scaling first keeps the square of an absurd price finite.
        sizes = np.maximum(np.maximum.reduceat(self._returns, starts), 1)
        scaled = self._returns / np.repeat(sizes, n)
        means = np.add.reduceat(scaled, starts) / n
        squares = np.add.reduceat((scaled - np.repeat(means, n)) ** 2, starts)
        errors = sizes * np.sqrt(squares / np.maximum(n * (n - 1), 1))
        known = [e if rows > 1 else None for e, rows in zip(errors.tolist(), n, strict=True)]
        return [(means * sizes).tolist(), known]

    def scores(self) -> Scores:
        """The Brier score split by isotonic regression (Dimitriadis, Gneiting and Jordan, 2021)."""
        p, y = self._p, self._y
        frequencies = np.add.reduceat(y, self._starts) / self._sizes
        best = isotonic_regression(frequencies, weights=self._sizes).x
        brier, base_rate = float(np.mean((p - y) ** 2)), float(y.mean())
        # Each isotonic value is the frequency in its own block, so this is its Brier score.
        recalibrated = float(self._sizes @ (best * (1 - best))) / len(p)
        uncertainty = base_rate * (1 - base_rate)
        log_loss = -float(np.log(np.where(y == 1, p, 1 - p)).mean())
        return Scores(
            brier, log_loss, brier - recalibrated, uncertainty - recalibrated, uncertainty
        )


def hosmer_lemeshow(bins: list[Bin], alpha: float) -> Test:
    """One degree of freedom for each bin, since the forecasts were not fitted to these rows."""
    statistic = sum(
        b.n
        * (b.frequency - b.mean_probability) ** 2
        / max(b.mean_probability * (1 - b.mean_probability), 1e-290)
        for b in bins
    )
    return chi_square(statistic, len(bins), alpha)
