"""The sources package, called directly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from services.errors import TooLargeError
from services.job import JOB, Job, Limits
from services.margins import Method, Terms
from services.odds import gather_rows
from services.sources import blend_markets, compare_rows
from services.sources.comparison import ComparisonPlan
from services.sources.forecaster import Forecaster
from services.sources.results import Recipe


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([(3, 4), (2, 9)]))
def test_the_order_of_sources_and_outcomes_changes_no_probability(seed, sizes):
    random = np.random.default_rng(seed)
    truths = [random.dirichlet(np.full(size, 5)) for size in random.integers(*sizes, 150)]
    results = np.array([random.choice(len(p), p=p) for p in truths])
    rows = {name: [random.dirichlet(60 * p) for p in truths] for name in "abc"}

    def blended(names, step, results):
        sources = [
            Forecaster(name, *gather_rows([p[::step].tolist() for p in rows[name]]), False)
            for name in names
        ]
        found = compare_rows(sources, results, ComparisonPlan())
        priced = blend_markets(sources, found.recipe, Terms()).probabilities
        return found.best, np.concatenate([p[::step] for p in priced])

    best, expected = blended("abc", 1, results)
    mirrored = np.array(list(map(len, truths))) - 1 - results
    assert blended("cab", -1, mirrored) == (best, approx(expected))


def test_too_many_failures_refuse_a_blend():
    source = Forecaster("a", *gather_rows([[2, 0.5]] * 3), True, ("sources", 0, "odds"))
    recipe, outside = (
        Recipe(method=Method.SHIN, exponents={"a": 1}),
        JOB.set(Job(Limits(max_values=100))),
    )
    try:
        with pytest.raises(TooLargeError, match=r"sources\[0\].odds\[2\]\[1\] is 0.5"):
            blend_markets([source], recipe, Terms())
    finally:
        JOB.reset(outside)
