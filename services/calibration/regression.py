"""The logit and least-squares fits, with the checks that statsmodels leaves to its caller.

Given separated or collinear data it returns a Wald p-value near 1, which reads as "calibrated".
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from statsmodels.discrete.discrete_model import Logit
from statsmodels.regression.linear_model import WLS

from services.arrays import BLOCK_SIZE, Floats, slices
from services.calibration.design import Covariates, spline_terms
from services.calibration.results import Fit
from services.errors import NotEstimableError, quote
from services.inference import ROWS_PER_COEFFICIENT, Test, chi_square, estimate
from services.logit import find_dependent

_MOST_ITERATIONS = 30
# Newton's method squares its error, so after a step this small the estimates are good to 1e-8.
_LAST_STEP = 1e-4


@dataclass(frozen=True)
class Regression:
    fit: Fit
    coefficients: Floats
    covariance: Floats


class _Logit(Logit):  # type: ignore[misc]
    """The same score and Hessian, from one pass over blocks of rows that stay in the cache."""

    _last: tuple[bytes, Floats, Floats] | None = None

    def score(self, params: Floats) -> Floats:
        return self._derivatives(params)[0]

    def hessian(self, params: Floats) -> Floats:
        return self._derivatives(params)[1]

    def _derivatives(self, params: Floats) -> tuple[Floats, Floats]:
        if self._last is None or self._last[0] != params.tobytes():
            score, hessian = np.zeros(len(params)), np.zeros((len(params), len(params)))
            for part in slices(len(self.endog), BLOCK_SIZE // 2):
                columns = self.exog[part].T
                fitted = self.cdf(params @ columns)
                score += columns @ (self.endog[part] - fitted)
                hessian -= (columns * (fitted * (1 - fitted))) @ columns.T
            self._last = params.tobytes(), score, hessian
        return self._last[1:]


class Design:
    """The columns of one fit, centred and scaled so that users' units cannot harm it."""

    def __init__(
        self, y: Floats, x: Floats, knots: Floats | None, covariates: Covariates | None
    ) -> None:
        self.knots = knots
        self.spline_size = 0 if knots is None else len(knots) - 2
        self.names = ["intercept", "slope", *(f"spline_{j + 1}" for j in range(self.spline_size))]
        self.names += covariates.names if covariates else []
        _check_classes(y, len(self.names))
        parts = [np.ones(len(x)), x]
        parts += [] if knots is None else [spline_terms(x, knots)]
        parts += [covariates.values] if covariates else []
        self.columns = np.vstack(parts)
        varying = self.columns[1:]
        means = varying.mean(axis=1)
        varying -= means[:, None]
        gram = varying @ varying.T / len(x)
        scales = np.sqrt(np.diag(gram))
        _check_independent(gram, means, self.names[1:])
        varying /= scales[:, None]
        # Coefficients in the user's units are `to_units` times those of the scaled columns.
        self.to_units = np.diag(np.append(1, 1 / scales))
        self.to_units[0, 1:] = -means / scales

    def scaled(self, coefficients: Floats) -> Floats:
        return np.linalg.solve(self.to_units, coefficients)

    def report(
        self,
        solution: tuple[Floats, Floats, float],
        null: Floats,
        alpha: float,
        free_intercept: bool = False,
    ) -> Regression:
        """Wald tests of the scaled `solution`: coefficients, covariance and log-likelihood."""
        scaled, scaled_covariance, log_likelihood = solution
        gap, first_covariate = scaled - self.scaled(null), 2 + self.spline_size

        def wald(start: int, stop: int) -> Test:
            part = slice(start, stop)
            statistic = gap[part] @ np.linalg.solve(scaled_covariance[part, part], gap[part])
            return chi_square(float(statistic), stop - start, alpha)

        values = self.to_units @ scaled
        covariance = self.to_units @ scaled_covariance @ self.to_units.T
        errors = np.sqrt(np.diag(covariance)).tolist()
        fit = Fit(
            n=self.columns.shape[1],
            log_likelihood=float(log_likelihood),
            coefficients=list(map(estimate, self.names, values.tolist(), errors, null.tolist())),
            knots=None if self.knots is None else self.knots.tolist(),
            overall=wald(1 if free_intercept else 0, len(gap)),
            nonlinear=wald(2, first_covariate) if self.spline_size else None,
            joint=wald(first_covariate, len(gap)) if len(gap) > first_covariate else None,
        )
        return Regression(fit, values, covariance)


def fit_logit(
    y: Floats, x: Floats, knots: Floats | None, covariates: Covariates | None, alpha: float
) -> Regression:
    """logit P(y = 1) on x, spline terms and covariates, tested against −x."""
    design = Design(y, x, knots, covariates)
    null = np.zeros(len(design.names))
    null[1] = -1
    model = _Logit(y, design.columns.T, hasconst=True, check_rank=False)
    # Calibration is the nearest start, but Newton's method can overshoot from it if it is false.
    for start in (design.scaled(null), np.zeros(len(null))):
        if solution := _maximise(model, start):
            return design.report(solution, null, alpha)
    raise NotEstimableError(
        "separation",
        f"the results are perfectly predicted by {_separator(y, design)}, so the estimates are "
        "infinite (separation)",
    )


def fit_mincer_zarnowitz(
    y: Floats, b: Floats, covariates: Covariates | None, alpha: float, free_intercept: bool
) -> Fit:
    """Weighted least squares of y − b on b and any covariates, tested against 0."""
    design = Design(y, b, None, covariates)
    if b.min() < 1e-100:
        raise NotEstimableError(
            "too_extreme", f"a probability of {b.min():.3g} would outweigh every other row"
        )
    model = WLS(y - b, design.columns.T, weights=1 / (b * (1 - b)), hasconst=True)
    # Giving the rank, which is known, saves a decomposition of the whole design.
    model.rank = len(design.names)
    with np.errstate(all="ignore"):
        result = model.fit()
        covariance = result.cov_params()
    if not (result.scale > 1e-20 and _is_sound(covariance)):
        raise NotEstimableError(
            "too_extreme", "its weights are too uneven, or a column equals the results"
        )
    solution = result.params, covariance, result.llf
    return design.report(solution, np.zeros(len(design.names)), alpha, free_intercept).fit


def _maximise(model: Logit, start: Floats) -> tuple[Floats, Floats, float] | None:
    """The maximum, or None. Under separation the coefficients grow without end."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            # The default callback looks for separation at every step, and misses partial kinds.
            result = model.fit(
                start,
                maxiter=_MOST_ITERATIONS,
                tol=_LAST_STEP,
                disp=False,
                callback=lambda *_: None,
            )
        except np.linalg.LinAlgError:
            return None
        covariance = result.normalized_cov_params
        if not (result.mle_retvals["converged"] and _is_sound(covariance)):
            return None
        log_likelihood = -result.mle_retvals["fopt"] * len(model.endog)
    return (result.params, covariance, log_likelihood) if np.isfinite(log_likelihood) else None


def _is_sound(covariance: Floats | None) -> bool:
    if covariance is None or not np.isfinite(covariance).all():
        return False
    variances = np.linalg.eigvalsh(covariance)
    return bool(variances[0] > 1e-14 * variances[-1])


def _check_classes(y: Floats, coefficients: int) -> None:
    happened, needed = int(y.sum()), ROWS_PER_COEFFICIENT * coefficients
    if min(happened, len(y) - happened) < needed:
        raise NotEstimableError(
            "too_few_rows",
            f"the outcome happened in {happened:,} of {len(y):,} rows, and {coefficients} "
            f"coefficients need at least {needed} rows of each kind",
        )


def _check_independent(gram: Floats, means: Floats, names: Sequence[str]) -> None:
    """Name the first column that adds nothing to those before it."""
    floors = (1e-12 * means) ** 2 + 1e-200
    floors[0] += 1e-24
    if (index := find_dependent(gram, floors)) is None:
        return
    subject = "the probability" if index == 0 else f"the column {quote(names[index])}"
    if gram[index, index] <= floors[index]:
        raise NotEstimableError("constant_column", f"{subject} is constant")
    raise NotEstimableError(
        "collinear_column", f"{subject} duplicates the columns before it (collinearity)"
    )


def _separator(y: Floats, design: Design) -> str:
    for name, column in zip(design.names[1:], design.columns[1:], strict=True):
        yes, no = column[y == 1], column[y == 0]
        if yes.min() >= no.max() or no.min() >= yes.max():
            return "the probability" if name == "slope" else f"the column {quote(name)}"
    return "a combination of its columns, at least in some rows"
