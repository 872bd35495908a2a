"""How often each calibration test rejects on simulated matches, with and without a planted bias."""

from collections import Counter

import numpy as np

from benchmarks.harness import heading, row
from services.calibration.design import Plan, Question
from services.calibration.odds import calibrate_odds
from services.dropping import Ledger
from services.margins.method import Method, Terms
from services.odds import Markets
from tests.simulation import football

SAMPLES = 4000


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


if __name__ == "__main__":
    cases = [(matches, beta) for matches in (380, 6840) for beta in (1, 1.1, 1.25)]
    columns = [rejection_rates(matches, beta, SAMPLES) for matches, beta in cases]
    columns.append(rejection_rates(6840, 1, SAMPLES, tilt=0.12))
    heading("Test", *(f"{matches:,}, β = {beta}" for matches, beta in cases), "6,840, draws")
    for name in columns[0]:
        row(f"`{name}`", *(f"{column[name]:.1%}" for column in columns))
