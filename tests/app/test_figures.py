from xml.etree import ElementTree

import pytest

from app.routes import OPERATIONS
from tests.simulation import football
from tests.support import ROOT, example_of

ODDS, RESULTS = (values.tolist() for values in football(600, seed=1))
NAME = "$\\frac{$ <b>&\x01中"
STUDIES = [path for path in OPERATIONS if path.startswith("/calibrate") and "plot" not in path]


def texts(api, result):
    svg = ElementTree.fromstring(api.ok("/calibrate/plot", result).content)
    return [node.text for node in svg.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("path", STUDIES)
def test_every_study_draws(api, path):
    _, example = example_of(path)
    files = [ROOT / name[1:] for name in example.get("files", [])]
    result = api.ok(path, **example | {"files": files}) if files else api.ok(path, example)
    words = " ".join(texts(api, result))
    assert all(file.name in words for file in files)
    assert len(words) > 100


def test_a_draws_figure_names_it_and_fits_its_axes(api):
    words = texts(api, api.ok("/calibrate", odds=ODDS, results=RESULTS, outcome=1))
    assert {"Calibration of outcome 1", "600 markets", "0.2"} <= set(words)
    assert not {"0.8", "1.0"} & set(words)


def test_users_text_stays_text(api):
    sources = [{"name": NAME, "odds": ODDS}]
    words = texts(api, api.ok("/calibrate/sources", sources=sources, results=RESULTS))
    assert "Recalibration of $\\frac{$ <b>& 中" in words
    grouped = api.ok("/calibrate", odds=ODDS, results=RESULTS, groups=["$a^$", "<i>"] * 300)
    assert {"$a^$", "<i>", "shin: slope by group"} <= set(texts(api, grouped))


@pytest.mark.parametrize("body", [{}, [], {"odds": [2, 2]}, {"probabilities": [], "errors": []}])
def test_anything_else_is_refused(api, body):
    assert "response of a /calibrate" in api.refused("invalid_request", "/calibrate/plot", body)


def test_an_edited_result_is_drawn_or_refused(api):
    result = api.ok("/calibrate/sources", example_of("/calibrate/sources")[1])
    first, second = result["sources"]

    def status(sources):
        return api.send("/calibrate/plot?format=png", result | {"sources": sources}).status_code

    assert status([first, second | {"log_loss_difference": 1.7e308, "std_error": 1e308}]) < 500
    assert status([first] * 31) == 413
    wrong = result | {"sources": [first | {"log_loss": "x"}]}
    assert "sources[0].log_loss" in api.refused("invalid_request", "/calibrate/plot", wrong)


def test_a_race_figure_has_intervals_at_the_level_of_its_tests(api):
    options = {"files": [ROOT / "examples/races.csv"], "models": "discount", "alpha": 0.1}
    study = api.ok("/calibrate/races/file", **options)
    assert "β, 90% interval" in " ".join(texts(api, study))
