"""How often each calibration test rejects on simulated matches, with and without a planted bias."""

from collections import Counter

import numpy as np
from scipy.special import softmax

from benchmarks.harness import heading, row
from services.calibration.design import Plan, Question
from services.calibration.forecasts import calibrate_forecasts
from services.calibration.odds import calibrate_odds
from services.dropping import Ledger
from services.margins.method import Method, Terms
from services.odds import Markets, Prices
from services.sources.comparison import ComparisonPlan, compare_rows
from services.sources.forecaster import Forecaster
from tests.simulation import football

SAMPLES = 1000


def rejection_rates(matches, beta, samples, alpha=0.01, tilt=0.0):
    """The truth is the `basic` probabilities to the power beta. The covariate is noise."""
    rejections = Counter()
    for seed in range(samples):
        odds, results = football(matches, seed, beta, tilt=tilt)
        noise = np.random.default_rng([seed, 1]).normal(size=matches)
        markets = Markets(odds.ravel(), np.full(matches, 3), {})
        plan, question = Plan({"noise": noise}, alpha=alpha), Question([Method.BASIC], Terms(), 0)
        found = calibrate_odds(markets, results.astype(float), question, plan, Ledger(matches))
        report = found.reports[0]
        tests = {
            "verdict": report.verdict,
            "linear.overall": report.linear.overall,
            "spline.overall": report.spline.overall,
            "spline.nonlinear": report.spline.nonlinear,
            "covariates.overall": report.covariates.overall,
            "full.overall": report.full.overall,
            "full.joint": report.full.joint,
            "hosmer_lemeshow": report.hosmer_lemeshow,
            "market.test": report.market.test,
            "mincer_zarnowitz.overall": found.mincer_zarnowitz.overall,
        }
        rejections.update({name: int(test.rejected) for name, test in tests.items()})
    return {name: count / samples for name, count in rejections.items()}


def group_tests(matches, seed, planted, alpha, size=380):
    """In the later half of the groups, the planted truth has beta = 1.4."""
    halves = [football(matches // 2, [seed, h], 1.4 if planted and h else 1) for h in (0, 1)]
    odds, results = (np.concatenate(parts) for parts in zip(*halves, strict=True))
    groups = (np.arange(matches) // min(size, matches // 2)).tolist()
    p = 1 / odds[:, 0] / (1 / odds).sum(axis=1)
    report = calibrate_forecasts(p, results == 0, Plan(alpha=alpha, groups=groups)).reports[0]
    stability = report.stability and report.stability.rejected
    return {"`stability`": bool(stability), "`verdict`, with groups": report.verdict.rejected}


def source_tests(matches, seed, planted, alpha):
    """A market, and two models that are the market with noise of their own.

    When an effect is planted, half of the first model's noise is true.
    """
    random, market = np.random.default_rng([seed, 2]), -np.log(football(matches, seed)[0])
    noise = random.normal(0, 0.3, (2, matches, 3))
    truth = market + (0.5 * noise[0] if planted else 0)
    results = (truth + random.gumbel(size=truth.shape)).argmax(axis=1)
    logs = {"model": market + noise[0], "twin": market + noise[1], "market": market}
    sources = [
        Forecaster(name, Prices(softmax(own, axis=1).ravel()), np.full(matches, 3), False)
        for name, own in logs.items()
    ]
    found = compare_rows(sources, results, ComparisonPlan(alpha=alpha))
    holdout = found.blend.holdout
    return {
        "An exponent, against 0": found.blend.exponents[0].p_value < alpha,
        "`log_loss_difference`": found.sources[1].p_value < alpha,
        "`holdout` favours the blend": holdout.p_value < alpha and holdout.log_loss_difference < 0,
    }


def rates(tests, matches, planted, samples, alpha=0.01, **options):
    rejections = Counter()
    for seed in range(samples):
        found = tests(matches, seed, planted, alpha, **options)
        rejections.update({name: int(rejected) for name, rejected in found.items()})
    return {name: count / samples for name, count in rejections.items()}


def show(titles, columns, quote=""):
    heading("Test", *titles)
    for name in columns[0]:
        row(f"{quote}{name}{quote}", *(f"{column[name]:.1%}" for column in columns))


if __name__ == "__main__":
    cases = [(matches, beta) for matches in (380, 6840) for beta in (1, 1.1, 1.25)]
    columns = [rejection_rates(matches, beta, SAMPLES) for matches, beta in cases]
    columns.append(rejection_rates(6840, 1, SAMPLES, tilt=0.12))
    show([*(f"{matches:,}, β = {beta}" for matches, beta in cases), "6,840, draws"], columns, "`")
    cases = [(matches, planted) for matches in (380, 6840) for planted in (False, True)]
    titles = [f"{matches:,}, {'planted' if planted else 'none'}" for matches, planted in cases]
    for tests in (group_tests, source_tests):
        show(titles, [rates(tests, *case, SAMPLES) for case in cases])
