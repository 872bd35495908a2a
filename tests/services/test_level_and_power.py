"""A quick version of `make power`."""

import pytest
from scipy.stats import binom

from benchmarks.power import group_tests, rates, rejection_rates, source_tests


@pytest.mark.parametrize(("matches", "samples"), [(380, 400), (6840, 200)])
def test_each_calibration_test_holds_its_level(matches, samples):
    found = rejection_rates(matches, 1, samples, alpha=0.05)
    del found["mincer_zarnowitz.overall"]
    assert off_level(found, samples) == {}


def off_level(found, samples):
    least, most = (binom.ppf(tail, samples, 0.05) / samples for tail in (0.0005, 0.9995))
    return {name: rate for name, rate in found.items() if not least <= rate <= most}


def test_a_planted_bias_is_found():
    found = rejection_rates(6840, 1.25, 30)
    assert (
        min(found[name] for name in ("verdict", "linear.overall", "hosmer_lemeshow", "market.test"))
        >= 0.9
    )


def test_the_tests_of_groups_and_sources_hold_their_level():
    found = rates(group_tests, 760, False, 200, 0.05) | rates(source_tests, 380, False, 200, 0.05)
    # A blend pays for its parameters, so with nothing to add it wins less often than the level.
    assert found.pop("`holdout` favours the blend") <= 0.05
    assert off_level(found, 200) == {}


def test_drift_and_an_informed_source_are_found():
    found = rates(group_tests, 13_680, True, 10) | rates(source_tests, 20_000, True, 10)
    assert min(found.values()) >= 0.8
