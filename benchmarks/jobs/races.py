"""Measurements of races."""

from benchmarks import inputs
from benchmarks.compare import aim, faster, notes, same
from benchmarks.harness import (
    DATA,
    NO_DATA,
    as_form,
    as_json,
    ask,
)
from tests.simulation import raced


def ratios(ours, peer):
    if DATA:
        files, path = [DATA / "racing/hk_kaggle_2014_2017.csv"], "/calibrate/races/file"
        mine, theirs = as_form(path, files, models="discount"), as_form("/conditional-logit", files)
        same(
            ask(ours, mine)["bias"]["beta"]["estimate"], ask(peer, theirs)["estimates"][0][0], 1e-3
        )
        faster(
            "β and discount, Hong Kong file", "`ConditionalLogit`", (ours, mine), (peer, theirs), 20
        )
        mine = as_form(path, files, models="henery", method="basic")
        theirs = as_form("/henery-likelihood", files)
        same(
            ask(ours, mine)["models"][1]["log_likelihood"], ask(peer, theirs)["log_likelihood"], 0.5
        )
        faster(
            "Henery's likelihood, that file",
            "`winning`",
            (ours, mine),
            (peer, theirs),
            20,
            rounds=1,
        )
        aim("The default models, that file", (ours, as_form(path, files)), 0.3)
        aim("The same with `checks`", (ours, as_form(path, files, checks="true")), 1)
    else:
        notes.append(f"Race files {NO_DATA}.")
    body = raced(ours.api, {"name": "extended_henery", "delta": 0, "gamma": 0.58}, 400, 8, seed=0)
    request = as_json("/calibrate/races", **body, depth=5, models=["extended_henery"])
    aim("Three extended fits, 400 races, depth 5", (ours, request), 5)


def sweep(server):
    races = (50, 1000, 10_000)
    yield (
        "`/calibrate/races`, races of 10",
        races,
        lambda n: as_json("/calibrate/races", **inputs.race_results(n, 10, 7)),
    )
    yield (
        "`/calibrate/races` with `checks`, races of 10",
        races,
        lambda n: as_json("/calibrate/races", **inputs.race_results(n, 10, 7), checks=True),
    )
    yield (
        "`/calibrate/races/file`, discount only, races",
        races,
        lambda n: as_form(
            "/calibrate/races/file", [inputs.as_csv(inputs.race_rows(n, 10))], models="discount"
        ),
    )


def extremes():
    def build(over):
        return as_json("/calibrate/races", **inputs.race_results(100_000 + over, 14))

    yield "max_races", "fit of 100,000 races of 14", build

    def build(over):
        results = inputs.race_results(100_000 + over, 45)
        groups = [str(race // 5) for race in range(100_000 + over)]
        return as_json("/calibrate/races", **results, models=["discount"], groups=groups)

    yield "max_races", "100,000 races of 45, in 20,000 groups", build

    def build(over):
        results = inputs.race_results(20, 171 + over)
        return as_json("/calibrate/races", **results, models=["henery"], checks=True)

    yield "max_combinations_held", "checks of 20 races of 171", build
