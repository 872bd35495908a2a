"""A linear fit for each group of rows, and the test that one fit would do for them all."""

import re
from itertools import compress

import numpy as np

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
    x, averaged = log_odds_against(p), (-np.log(np.where(y == 1, p, 1 - p)), p, y, p * (1 - p))
    entries, fits, left_out = [], {}, {}
    for label, rows in groups.items():
        try:
            fits[label] = fit_logit(y[rows], x[rows], None, None, alpha).fit
        except NotEstimableError as error:
            left_out[label] = error.problem
        loss, mean, frequency, variance = (float(v[rows].mean()) for v in averaged)
        std_error = (variance / len(rows)) ** 0.5
        entries.append(
            GroupFit(label, len(rows), fits.get(label), loss, mean, frequency, std_error)
        )
    tested = _large_enough({label: p[groups[label]] for label in fits})
    left_out |= {label: "too small beside so many groups" for label in fits if label not in tested}
    stability = None
    if len(tested) > 1:
        rows = np.concatenate([groups[label] for label in tested])
        stability = _compare(y[rows], x[rows], [fits[label] for label in tested], alpha)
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


def _compare(y: Floats, x: Floats, fits: list[Fit], alpha: float) -> Test | None:
    try:
        together = fit_logit(y, x, None, None, alpha).fit
    except NotEstimableError:
        return None
    gain = sum(fit.log_likelihood for fit in fits) - together.log_likelihood
    return chi_square(2 * gain, 2 * (len(fits) - 1), alpha)


def _large_enough(chances: dict[str, Floats]) -> list[str]:
    """The largest groups, as many as leave the likelihood ratio close to χ².

    A group that expects m of the rarer result adds about 2/m too much to it. Over hundreds of small
    groups that would look like drift, so the sum is kept within 0.15 standard deviations.
    """
    rarer = {label: max(min(p.sum(), len(p) - p.sum()), 1e-9) for label, p in chances.items()}
    labels = sorted(rarer, key=rarer.__getitem__, reverse=True)
    excess = np.cumsum([2 / rarer[label] for label in labels])
    within = excess <= 0.3 * np.sqrt(np.arange(1, len(labels) + 1))
    return labels[: int(np.flatnonzero(within).max(initial=-1)) + 1]


def _in_counting_order(label: str) -> str:
    """So that week 2 comes before week 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), label)
