"""One answer, from tests chosen before the data were seen."""

from math import ceil, log10

from services.calibration.curve import bias_ranges
from services.calibration.results import BiasRange, Curve, Direction, Fits, MarketScores, Verdict
from services.errors import quote
from services.inference import chi_square, format_p


def reach_verdict(
    subject: str,
    fits: Fits,
    has_covariates: bool,
    curve: Curve,
    market: MarketScores | None,
    log_loss: float,
    alpha: float,
) -> Verdict:
    """Bonferroni's bound on up to three tests, so that idle covariates cannot hide a bias."""
    fit = fits.spline or fits.linear
    ratio = chi_square(2 * (fit.log_likelihood + fit.n * log_loss), fit.overall.df, alpha)
    with_covariates = fits.full or fits.covariates
    joint = with_covariates.joint if with_covariates else None
    others = [test for test in (joint, fits.stability) if test]
    tests = 1 + len(others)
    # Near separation, standard errors outgrow the estimates and Wald's test misses a gross bias.
    # A hundredth of the level is spent on catching that with the likelihood ratio.
    wald_missed = ratio.p_value < alpha / 100 and fit.overall.p_value * tests >= alpha
    shape = ratio if wald_missed else fit.overall
    p_value = min(tests * min(test.p_value for test in (shape, *others)), 1.0)
    rejected = p_value < alpha
    bias = bias_ranges(curve) if rejected else []

    finding = "evidence" if rejected else "no evidence"
    sentences = [
        f"There is {finding} of bias in {subject} "
        f"({format_p(p_value)}, at level {alpha:g}, from {fits.linear.n:,} rows).",
        *map(_describe, bias),
    ]
    informed, drifts = (bool(t and t.p_value * tests < alpha) for t in (joint, fits.stability))
    if informed:
        sentences.append("The covariates predict the result beyond what the probabilities do.")
    if fits.by_group is not None:
        sentences.append(_describe_groups(fits, drifts))
    if rejected and not (bias or informed or drifts):
        sentences.append("No single range of probabilities stands out.")
    if tests > 1:
        sentences.append(f"The p-value is the smallest of {tests} tests, multiplied by {tests}.")
    if wald_missed:
        sentences.append("Wald's test misses this bias, so the likelihood ratio was used.")
    if fits.spline is None:
        sentences.append("The spline could not be fitted, so the linear fit was tested.")
    if has_covariates and fits.full is None:
        how = "were tested without the spline" if joint else "could not be tested"
        sentences.append(f"The covariates {how}.")
    if market and market.test.rejected != rejected:
        found = "does find" if market.test.rejected else "finds no"
        sentences.append(
            f"The test of whole markets {found} evidence of bias ({format_p(market.test.p_value)})."
        )
    return Verdict(rejected, p_value, " ".join(sentences), bias)


def _describe_groups(fits: Fits, drifts: bool) -> str:
    if fits.stability is None:
        return "The groups could not be compared."
    groups = f"the {fits.stability.df // 2 + 1:,} groups tested"
    if not drifts:
        return f"There is no evidence that calibration differs between {groups}."
    strays = {g.group: g.linear.overall.statistic for g in fits.by_group or [] if g.linear}
    worst = quote(max(strays, key=strays.__getitem__))
    return f"Calibration differs between {groups}, and the bias is clearest in {worst}."


def _describe(bias: BiasRange) -> str:
    often = "more" if bias.direction is Direction.UNDERESTIMATED else "less"
    # Enough decimals to tell the ends from each other, and from 0 and 1.
    finest = min(bias.upper - bias.lower or 1, bias.lower, 1 - bias.upper)
    digits = max(2, ceil(-log10(max(finest, 1e-6))))
    return (
        f"At probabilities from {bias.lower:.{digits}f} to {bias.upper:.{digits}f} it happens "
        f"{often} often than they say, by up to {100 * bias.largest_gap:.{digits - 1}f} "
        "percentage points."
    )
