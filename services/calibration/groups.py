"""A linear fit for each group of rows, and the test that one fit would do for them all."""

import re
from itertools import compress

import numpy as np
from scipy.special import expit

from services.arrays import Floats, Ints, Mask
from services.calibration.design import Labels, code_levels, log_odds_against
from services.calibration.regression import fit_logit
from services.calibration.results import Fit, GroupFit
from services.errors import NotEstimableError, quote
from services.inference import Test, chi_square
from services.job import check_limit
from services.notices import Notice, WarningCode

_GROUPS_NAMED = 10


def split_rows(labels: Labels, kept: Mask) -> dict[str, Ints]:
    """Each group's indexes among the kept rows. A row without a label is in none."""
    levels, codes = code_levels(list(compress(labels, kept.tolist())))
    check_limit("max_groups", len(levels), "groups", "groups")
    order = np.argsort(codes, kind="stable")
    edges = np.searchsorted(codes[order], np.arange(len(levels) + 1))
    rows = dict(zip(levels, np.split(order, edges[1:]), strict=False))
    return {level: rows[level] for level in sorted(levels, key=_in_counting_order)}


def fit_groups(
    p: Floats, y: Floats, groups: dict[str, Ints], alpha: float
) -> tuple[list[GroupFit], Test | None, list[Notice]]:
    x, losses, variances = log_odds_against(p), -np.log(np.where(y == 1, p, 1 - p)), p * (1 - p)
    entries, fits, left_out = [], {}, {}
    for label, rows in groups.items():
        try:
            fits[label] = fit_logit(y[rows], x[rows], None, None, alpha).fit
        except NotEstimableError as error:
            left_out[label] = error.problem
        means = (float(values[rows].mean()) for values in (losses, p, y, variances))
        loss, mean, frequency, variance = means
        std_error = (variance / len(rows)) ** 0.5
        entries.append(
            GroupFit(label, len(rows), fits.get(label), loss, mean, frequency, std_error)
        )
    stability = _compare(y, x, [groups[label] for label in fits], [*fits.values()], alpha)
    details = []
    if left_out:
        named = [f"{quote(label)} ({why})" for label, why in left_out.items()][:_GROUPS_NAMED]
        details.append(
            f"The test of stability leaves out {len(left_out):,} of the {len(groups):,} groups: "
            f"{'; '.join(named)}."
        )
    if stability is None:
        details.append("There is no test of stability, which needs two groups that can be fitted.")
    return entries, stability, [Notice(WarningCode.NOT_ESTIMABLE, detail) for detail in details]


def _compare(y: Floats, x: Floats, rows: list[Ints], fits: list[Fit], alpha: float) -> Test | None:
    if len(fits) < 2:
        return None
    every, df = np.concatenate(rows), 2 * (len(fits) - 1)
    try:
        together = fit_logit(y[every], x[every], None, None, alpha)
    except NotEstimableError:
        return None
    statistic = 2 * (sum(fit.log_likelihood for fit in fits) - together.fit.log_likelihood)
    # Each small group adds a little too much to the ratio, and hundreds would look like drift.
    # Bartlett's correction is made once that comes to a tenth of a standard deviation.
    intercept, slope = together.coefficients
    excess = sum(_excess(x[own], expit(intercept + slope * x[own])) for own in rows)
    if excess > 0.1 * (2 * df) ** 0.5:
        statistic *= df / (df + excess)
    return chi_square(statistic, df, alpha)


def _excess(x: Floats, p: Floats) -> float:
    """How far the mean of a linear fit's likelihood ratio is above 2, to order 1/n.

    The second, third and fourth cumulants of a result are w, w(1 − 2p) and w(1 − 6w).
    """
    w = np.maximum(p * (1 - p), 1e-100)
    columns = np.array([np.ones(len(x)), x - w @ x / w.sum()])
    columns /= np.sqrt(columns**2 @ w)[:, None]
    skew = (columns[:, None] * columns * (w * (1 - 2 * p))) @ columns.T
    kurtosis = (w * (1 - 6 * w)) @ (columns**2).sum(axis=0) ** 2
    return float((skew**2).sum() / 6 + (np.trace(skew) ** 2).sum() / 4 - kurtosis / 4)


def _in_counting_order(label: str) -> str:
    """So that week 2 comes before week 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), label)
