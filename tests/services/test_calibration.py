"""The calibration package, called directly."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit

from services import calibration
from services.calibration.design import Plan, Question, place_knots, spline_terms
from services.calibration.groups import _excess
from services.calibration.regression import fit_logit
from services.errors import InvalidRequestError, TooLargeError
from services.margins import Method, Terms
from services.odds import gather_rows
from tests.simulation import football


def forecasts(rows, seed, slope=1.0):
    random = np.random.default_rng(seed)
    p = random.uniform(0.05, 0.95, rows)
    return p, (random.random(rows) < expit(slope * logit(p))).astype(float)


def plain_fit(p, y):
    return sm.Logit(y, sm.add_constant(-logit(p))).fit(disp=0, tol=1e-12)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([-1, 0.3, 1, 3]), st.sampled_from([80, 9000]))
def test_the_fast_likelihood_is_that_of_statsmodels(seed, slope, rows):
    p, y = forecasts(rows, seed, slope)
    found, expected = fit_logit(y, -logit(p), None, None, 0.01), plain_fit(p, y)
    assert found.coefficients == approx(expected.params, abs=1e-7)
    assert found.covariance == approx(expected.cov_params(), rel=1e-6, abs=1e-9)
    assert found.fit.log_likelihood == approx(expected.llf, rel=1e-12)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_neither_the_order_of_rows_nor_the_side_tested_changes_the_verdict(seed):
    (p, y), order = forecasts(400, seed), np.random.default_rng(seed).permutation(400)
    one, other = (
        calibration.calibrate_forecasts(*data, Plan()).reports[0]
        for data in ((p, y), (1 - p[order], 1 - y[order]))
    )
    assert one.verdict.p_value == approx(other.verdict.p_value)
    assert vars(one.scores) == approx(vars(other.scores))


def test_a_spline_is_straight_beyond_its_outer_knots():
    knots = place_knots(np.linspace(-2, 2, 101), [0.1, 0.4, 0.6, 0.9])
    assert knots == approx([-1.6, -0.4, 0.4, 1.6])
    assert not spline_terms(np.array([-5, -1.6]), knots).round(12).any()
    assert np.diff(spline_terms(np.array([2.0, 3, 4]), knots), 2) == approx(0, abs=1e-12)


def test_groups_match_separate_fits_and_count_in_the_verdict():
    parts = [forecasts(500, 1), forecasts(500, 2, slope=0.4), forecasts(8, 3), forecasts(50, 4)]
    p, y = np.concatenate(parts, axis=1)
    labels = [2] * 500 + ["10"] * 500 + ["few"] * 8 + [None] * 50
    found = calibration.calibrate_forecasts(p, y, Plan(groups=labels))
    report = found.reports[0]
    assert [(g.group, g.n) for g in report.by_group] == [("2", 500), ("10", 500), ("few", 8)]
    fits = [plain_fit(*part) for part in parts[:2]]
    assert [c.estimate for c in report.by_group[1].linear.coefficients] == approx(fits[1].params)
    assert report.by_group[1].frequency == approx(parts[1][1].mean())
    ratio = 2 * (fits[0].llf + fits[1].llf - plain_fit(p[:1000], y[:1000]).llf)
    assert (report.stability.statistic, report.stability.df) == (approx(ratio), 2)
    least = min(report.stability.p_value, report.spline.overall.p_value)
    assert report.verdict.p_value == approx(2 * least)
    assert 'the bias is clearest in "10"' in report.verdict.summary
    assert report.by_group[2].linear is None
    assert '"few"' in found.warnings[0].detail


def test_groups_follow_their_rows_when_others_are_dropped():
    odds, results = football(600, seed=1)
    results = [None] * 100 + results[100:].tolist()
    question, plan = Question([Method.SHIN], Terms(), 0), Plan(groups=["a"] * 300 + ["b"] * 300)
    found = calibration.calibrate_rows(gather_rows(odds.tolist()), results, question, plan)
    assert [(g.group, g.n) for g in found.reports[0].by_group] == [("a", 200), ("b", 300)]


@pytest.mark.parametrize("labels", [["a"] * 200, [None] * 200, list(range(200))])
def test_groups_that_cannot_be_compared_leave_the_verdict_alone(labels):
    data = forecasts(200, 5)
    grouped, plain = (
        calibration.calibrate_forecasts(*data, Plan(groups=groups)).reports[0]
        for groups in (labels, None)
    )
    assert (grouped.stability, grouped.verdict.p_value) == (None, plain.verdict.p_value)


def test_groups_are_counted():
    with pytest.raises(InvalidRequestError, match="groups has 1 entries"):
        calibration.calibrate_forecasts(*forecasts(50, 0), Plan(groups=["a"]))
    with pytest.raises(TooLargeError, match="max_groups"):
        calibration.calibrate_forecasts(*forecasts(1001, 0), Plan(groups=range(1001)))


def test_bartletts_term_for_two_binomials():
    # Two values of x make the fit two proportions, each with the term (1 − pq) / (6npq).
    x, p = np.repeat([0.0, 1.0], [40, 60]), np.repeat([0.3, 0.8], [40, 60])
    assert _excess(x, p) == approx(0.79 / (6 * 40 * 0.21) + 0.84 / (6 * 60 * 0.16))
