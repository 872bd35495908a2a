"""Properties of a match's markets, under every score model."""

import tracemalloc
from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import poisson, skellam

from services.job import JOB, Job, Limits, OverAllowanceError
from services.margins import Method, Terms
from services.matches import ScoreModel, Wanted, price_match, price_matches
from services.matches.grid import grid_of
from services.matches.models import DEFINITIONS

quick = settings(max_examples=25)
every_model = pytest.mark.parametrize("model", ScoreModel)
goals = st.tuples(st.floats(0.2, 6), st.floats(0.2, 4))


def match(**given):
    blank = dict.fromkeys(("result", "totals", "handicaps", "expected_goals"))
    return SimpleNamespace(**blank | given)


def price(model, lines=(), **given):
    wanted = Wanted(*(None if listed is None else list(listed) for listed in lines))
    return price_match(match(**given), model, Method.SHIN, Terms(), wanted)


def offer(line):
    return [SimpleNamespace(line=line.line, odds=line.fair_odds)]


def five(line):
    return np.array(astuple(line)[1:6])


def close(expected, tolerance=2e-9):
    return pytest.approx(np.array(expected), abs=tolerance)


@pytest.mark.parametrize("means", [(1.5, 1.1), (7, 0.05), (3.4, 2.9), (0.3, 19)])
def test_poisson_lines_against_scipy(means):
    lines = np.arange(0, 30) + 0.5
    found = price(ScoreModel.POISSON, (lines, -lines, lines), expected_goals=means)
    for priced, count in (
        (found.totals, poisson(sum(means))),
        (found.handicaps, skellam(*means)),
        (found.home_totals, poisson(means[0])),
        (found.away_totals, poisson(means[1])),
    ):
        assert [line.win for line in priced] == close(count.sf(lines), 1e-9)
    assert found.both_score == close(np.prod(poisson.sf(0, means)), 1e-9)


@every_model
def test_derivatives(model):
    weigh, grid, at = DEFINITIONS[model].weigh, grid_of(18), np.array([[0.4, -0.2, 0.07]])
    moved = 1e-6 * np.eye(3)[: 3 if DEFINITIONS[model].parameter else 2]
    slopes = (weigh(at + moved, grid) - weigh(at - moved, grid))[:, 0] / 2e-6
    assert weigh(at, grid)[0, 1 : 1 + len(moved)] == close(slopes, 1e-8)


@every_model
@quick
@given(goals)
def test_handicaps_agree_with_the_result(model, means):
    found = price(model, (None, [-0.5, 0]), expected_goals=means)
    (home, draw, away), (half, level) = found.result, found.handicaps
    assert five(half) == close([home, 0, 0, 0, draw + away])
    assert five(level) == close([home, 0, draw, 0, away])
    assert level.fair_odds == pytest.approx([1 + away / home, 1 + home / away])


@every_model
@quick
@given(goals, st.integers(1, 9))
def test_a_quarter_line_is_half_on_each_neighbour(model, means, halves):
    lines = halves / 2 + np.array([0, 0.25, 0.5])
    found = price(model, (lines, lines - 3, lines), expected_goals=means)
    for priced in (found.totals, found.handicaps, found.away_totals):
        for payout in ([3, 2, 1, 0.5, 0], [0, 0.5, 1, 1.25, 1.5]):
            below, quarter, above = (five(line) @ payout for line in priced)
            assert quarter == close((below + above) / 2)
        odds = priced[1].fair_odds[0]
        assert np.isnan(odds) or five(priced[1]) @ [odds, (odds + 1) / 2, 1, 0.5, 0] == close(1)


@every_model
@quick
@given(st.tuples(st.floats(0.5, 3), st.floats(0.5, 2)), st.floats(0.97, 1.03))
def test_swapping_the_sides_mirrors_the_answer(model, means, error):
    true = price(model, expected_goals=means)
    result, totals = 1 / np.array(true.result) * (1, error, 1), offer(true.totals[4])
    (one,), lines = offer(true.handicaps[3]), np.array([-1.25, 0, 0.75])
    other = SimpleNamespace(line=-one.line, odds=one.odds[::-1])
    found = price(model, (None, lines), result=result, totals=totals, handicaps=[one])
    mirror = price(model, (None, -lines), result=result[::-1], totals=totals, handicaps=[other])
    assert close(found.scores) == mirror.scores.T
    assert mirror.largest_residual == close(found.largest_residual)
    assert [five(x)[::-1] for x in mirror.handicaps] == close([five(x) for x in found.handicaps])
    assert [five(x) for x in mirror.home_totals] == close([five(x) for x in found.away_totals])


@every_model
@quick
@given(goals, st.integers(0, 8))
def test_prices_and_expected_goals_give_each_other_back(model, means, rung):
    true = price(model, expected_goals=means)
    assert true.expected_goals == close(means, 1e-8)
    result, totals = [1 / p for p in true.result], offer(true.totals[rung])
    # Outside this range a result needs a total beside it.
    inferred = [{"result": result}] if sum(means) > 1.001 and min(means) < 2.999 else []
    for quotes in (
        *inferred,
        {"result": result, "totals": totals},
        {"totals": totals, "handicaps": offer(true.handicaps[rung])},
    ):
        found = price(model, **quotes)
        assert found.scores == close(true.scores, 1e-8)
        assert price(model, expected_goals=found.expected_goals).scores == close(found.scores, 1e-8)


def test_one_match_is_light_and_many_are_not():
    def run(count):
        outside = JOB.set(Job(Limits(), allowance=1e6))
        try:
            matches = [match(result=[2.1, 3.4, 3.6])] * count
            return price_matches(matches, ScoreModel.DAMPED_POISSON, Method.SHIN, Terms(), Wanted())
        finally:
            JOB.reset(outside)

    assert not run(1).errors
    with pytest.raises(OverAllowanceError):
        run(200)


def test_failed_matches_do_not_keep_their_grids():
    totals, handicaps = ([SimpleNamespace(line=line, odds=[1.9, 1.9])] for line in (25.5, 0))
    matches = [match(totals=totals, handicaps=handicaps)] * 500
    tracemalloc.start()
    found = price_matches(matches, ScoreModel.POISSON, Method.SHIN, Terms(), Wanted())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found.errors) == 500
    assert peak < 500 * 64**2 * 8
