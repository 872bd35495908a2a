import numpy as np
import pytest
from pytest import approx
from scipy.optimize import OptimizeResult

from services.errors import NoSolutionError
from services.races import search
from services.races.search import Axis, maximise

X, Y = Axis("x", -2, 2, 0.2, 0), Axis("y", -2, 2, 0.2, 0)


def test_a_normal_likelihood_gives_its_own_mean_and_errors():
    mean, covariance = np.array([0.5, -0.3]), np.array([[0.04, 0.03], [0.03, 0.09]])
    found = maximise(
        lambda p: -(p - mean) @ np.linalg.solve(covariance, p - mean) / 2, [X, Y], (0, 0)
    )
    assert found.point == approx(mean, abs=0.01)
    assert found.std_errors == approx([0.2, 0.3])


def test_bounds_and_flatness_are_reported():
    on_bound = maximise(lambda p: p[0], [X], (0,))
    assert (on_bound.point, on_bound.std_errors) == ((2,), ["estimate_on_bound"])
    assert maximise(lambda p: -0.01 * p[0] ** 2, [X], (0,)).std_errors == ["flat_likelihood"]


def test_the_search_stays_where_every_race_has_a_solution():
    def log_likelihood(point):
        if abs(point[0]) > 0.25:
            raise NoSolutionError("model_fails", "past the floor")
        return 10 * point[0]

    found = maximise(log_likelihood, [X], (0,))
    assert (found.point[0], found.std_errors) == (approx(0.25, abs=0.01), ["estimate_on_bound"])


@pytest.mark.parametrize("success", [False, True])
def test_an_optimiser_that_stops_short_gives_an_error(monkeypatch, success):
    monkeypatch.setattr(
        search, "minimize_scalar", lambda *_, **__: OptimizeResult(x=1, success=success)
    )
    with pytest.raises(NoSolutionError, match="did not reach"):
        # Its tails are convex, so from there the search falls to that optimiser.
        maximise(lambda p: 50 / (1 + p[0] ** 2), [X], (1.5,))


@pytest.mark.parametrize("start", [-2, 0, 1.9])
def test_a_skewed_likelihood_is_maximised_from_any_start(start):
    # 30 events of a Poisson process in 20 units of time, by the logarithm of its rate.
    found = maximise(lambda p: 30 * p[0] - 20 * np.exp(p[0]), [X], (start,))
    assert found.point[0] == approx(np.log(1.5), abs=X.unit / 50)
    assert found.log_likelihood == approx(30 * np.log(1.5) - 30, abs=2e-4)
    assert found.std_errors[0] == approx(30**-0.5, rel=0.04)
