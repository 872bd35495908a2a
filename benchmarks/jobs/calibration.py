"""Measurements of calibration."""

import numpy as np

from benchmarks import inputs
from benchmarks.compare import faster, note_memory, notes, same, within
from benchmarks.harness import (
    DATA,
    NO_DATA,
    Request,
    as_form,
    as_json,
    ask,
    connect,
    send,
)
from services.margins.method import Method


def forecasts(rows):
    data = inputs.calibration(rows, seed=7)
    p = (0.95 / data["odds"][:, 0]).round(4)
    return as_json("/calibrate/forecasts", probabilities=p, occurred=data["results"] == 0)


def grouped(rows, groups):
    return as_json("/calibrate", **inputs.calibration(rows), groups=np.arange(rows) % groups)


def ratios(ours, peer):
    def compare(job, against, request, target):
        fit = ask(ours, request)["reports"][1]
        found = [c["estimate"] for c in (fit["full"] or fit["spline"])["coefficients"]]
        same(found, ask(peer, request)["shin"][-1]["estimates"], 1e-5)
        faster(job, against, (ours, request), (peer, request), target)

    for rows in (6840, 100_000):
        for covariates in (0, 2):
            request = as_json("/calibrate", **inputs.calibration(rows, covariates))
            compare(
                f"`/calibrate`, {rows:,} rows, {covariates} covariates",
                "`shin` and statsmodels",
                request,
                10 if covariates else 3,
            )
    derived = {"covariates": ["form", "weekend"]}
    if DATA:
        request = as_form("/calibrate/file", sorted(DATA.glob("football/E0_*")), **derived)
        compare("18 season files to a report", "pandas, `shin` and statsmodels", request, 3.5)
    else:
        notes.append(f"Season files {NO_DATA}.")
    small, large = (
        as_form("/calibrate/file", [inputs.as_csv(inputs.season_rows(n))], **derived)
        for n in (10**5, 10**6)
    )
    within("A file of 1,000,000 rows to a report", "100,000 rows", (ours, large), (ours, small), 12)
    note_memory("that file", large)
    small, large = (as_json("/calibrate", **inputs.calibration(n, 2)) for n in (10**5, 10**6))
    within("`/calibrate`, 1,000,000 rows", "100,000 rows", (ours, large), (ours, small), None)


def sweep(server):
    rows = (400, 5000, 50_000)
    yield (
        "`/calibrate`, rows",
        rows,
        lambda n: as_json("/calibrate", **inputs.calibration(n, seed=7)),
    )
    yield (
        "`/calibrate`, 20,000 rows, covariates",
        (1, 10, 100),
        lambda n: as_json("/calibrate", **inputs.calibration(20_000, n, 7)),
    )
    yield "`/calibrate`, 50,000 rows, groups", (2, 20, 500), lambda n: grouped(50_000, n)
    yield "`/calibrate/forecasts`, rows", rows, forecasts

    def plot(count):
        methods = ["basic", "shin", "power", "probit"][:count]
        return Request(
            "/calibrate/plot",
            send(
                connect(server.port),
                as_json("/calibrate", **inputs.calibration(2000), methods=methods),
            ),
        )

    yield "`/calibrate/plot`, methods", (1, 2, 4), plot


def extremes():
    def build(over):
        return as_json("/calibrate", **inputs.calibration(100_000, 94 + 2 * over))

    yield "max_values", "calibration of 100,000 rows, 94 covariates", build

    def build(over):
        methods, markets = [m for m in Method if m != "beta"], 98_000 + 100 * over
        odds = inputs.markets(markets, 100)
        return as_json("/calibrate", odds=odds, results=np.arange(markets) % 100, methods=methods)

    yield "max_values", "calibration of 9.8 million prices by nine methods", build

    def build(over):
        return as_json("/calibrate", **inputs.calibration(1_000_000 + over, 4))

    yield "max_markets", "calibration of 1,000,000 rows, 4 covariates", build

    def build(over):
        return as_json(
            "/calibrate",
            **inputs.calibration(100_000),
            factors={"f": np.arange(100_000) % (101 + over)},
        )

    yield "max_covariates", "100 factor levels on 100,000 rows", build
    yield "max_groups", "1,000 groups in 1,000,000 rows", lambda over: grouped(10**6, 1000 + over)
