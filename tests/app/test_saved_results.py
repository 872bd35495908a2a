"""What users saved from version 0.1.0 still opens. The files are its answers to the examples."""

import json

import pytest

from tests.support import ROOT


def saved(name):
    return json.loads((ROOT / "tests/saved" / f"{name}_v1.json").read_text())


@pytest.mark.parametrize("name", ["calibration", "forecasts"])
def test_a_saved_report_draws(api, name):
    assert api.ok("/calibrate/plot?format=png", saved(name)).content.startswith(b"\x89PNG")


def test_every_saved_model_prices(api):
    fits = saved("races")["models"]
    assert len(fits) == 7
    for fit in fits:
        assert api.ok("/ordering", odds=[2, 3, 5], model=fit["model"])["model"] == fit["model"]
