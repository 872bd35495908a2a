"""Every operation on small, usual and ten-times inputs, beside the cost of its input and output.

That floor is the CPU to parse the request into Python values and to write the response from them
(orjson, csv or calamine), plus one round trip to `/health`. Arguments choose rows by name.
"""

import csv
import io
import sys
import timeit

import orjson
from python_calamine import CalamineWorkbook

from app.http.multipart import read_parts
from benchmarks import inputs
from benchmarks.harness import (
    Request,
    as_form,
    as_json,
    connect,
    cpu_per_request,
    duration,
    heading,
    row,
    send,
    warm_up,
)
from services.margins.method import Method
from services.ordering.model import ModelName
from tests.support import serve

DERIVED = {"covariates": ["form", "weekend"]}
MODELS = {name.value: {"name": name.value} for name in ModelName}
MODELS["extended_henery"] |= {"delta": 0, "gamma": 0.58}


def forecasts(rows):
    data = inputs.calibration(rows, seed=7)
    p = (0.95 / data["odds"][:, 0]).round(4)
    return as_json("/calibrate/forecasts", probabilities=p, occurred=data["results"] == 0)


def tote_bets(count):
    body = inputs.bets(16, count, seed=7)
    money = 20_000 * body["probabilities"] ** 0.9
    tote = {"take": 0.17, "totals": {"exacta": 5e4, "trifecta": 5e4}, "show_pool": money}
    return as_json("/stake", **body, tote=tote)


def season(path, write, **fields):
    return lambda rows: as_form(path, [write(inputs.season_rows(rows))], **fields)


def jobs(server):
    """Name, three sizes, and a function from a size to a request."""
    outcomes, markets, rows = (2, 20, 200), (50, 5000, 50_000), (400, 5000, 50_000)
    yield (
        "`/implied`, outcomes",
        outcomes,
        lambda n: as_json("/implied", odds=inputs.markets(1, n, 7)[0]),
    )
    yield (
        "`/implied/compare`, outcomes",
        outcomes,
        lambda n: as_json("/implied/compare", odds=inputs.markets(1, n, 7)[0]),
    )
    yield (
        "`/price`, outcomes",
        outcomes,
        lambda n: as_json("/price", probabilities=[1 / n] * n, overround=0.08, format="fractional"),
    )
    for method in Method:
        options = {"method": method, "beta": 1.1 if method == "beta" else None}
        yield (
            f"Ragged batch, `{method}`, prices",
            (500, 50_000, 500_000),
            lambda n, options=options: as_json(
                "/implied/batch", odds=inputs.ragged_markets(n), **options
            ),
        )
    yield (
        "Batch of strings, markets",
        markets,
        lambda n: as_json("/shin/batch", odds=inputs.typed(inputs.markets(n, 5, 7))),
    )
    for name, model in MODELS.items():
        yield (
            f"All trifectas, `{name}`, runners",
            (6, 18, 40),
            lambda n, model=model: as_json(
                "/ordering", odds=inputs.races(1, n, 7)[0], model=model, pools=["trifecta"]
            ),
        )
    yield (
        "Five-deep box ticket, runners",
        (6, 12, 20),
        lambda n: as_json(
            "/ordering",
            odds=inputs.races(1, 40, 7)[0],
            tickets=[{"positions": [list(range(n))] * 5}],
        ),
    )
    yield (
        "`/ordering/batch`, races of 11",
        (10, 500, 5000),
        lambda n: as_json("/ordering/batch", odds=inputs.races(n, 11, 7), pools=["exacta"]),
    )
    yield (
        "`/stake`, fixed odds, bets",
        (35, 250, 2500),
        lambda n: as_json("/stake", **inputs.bets(16, n, 7)),
    )
    yield "`/stake`, tote, bets", (40, 250, 2500), tote_bets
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
    yield "`/calibrate/forecasts`, rows", rows, forecasts
    yield "`/calibrate/file`, CSV, rows", rows, season("/calibrate/file", inputs.as_csv, **DERIVED)
    yield (
        "`/calibrate/file`, xlsx, rows",
        rows,
        season("/calibrate/file", inputs.as_xlsx, **DERIVED),
    )
    yield "`/implied/file`, CSV, rows", rows, season("/implied/file", inputs.as_csv)
    yield "`/implied/file`, xlsx, rows", rows, season("/implied/file", inputs.as_xlsx)
    races = (50, 1000, 10_000)
    yield (
        "`/calibrate/races`, races of 10",
        races,
        lambda n: as_json("/calibrate/races", **inputs.race_results(n, 10, 7)),
    )
    yield (
        "`/calibrate/races/file`, discount only, races",
        races,
        lambda n: as_form(
            "/calibrate/races/file", [inputs.as_csv(inputs.race_rows(n, 10))], models="discount"
        ),
    )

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


def read_table(content):
    if content.startswith(b"PK"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return list(csv.reader(io.StringIO(content.decode())))


def input_and_output(request, response):
    def seconds(work):
        return min(timeit.repeat(work, number=1, repeat=3))

    if request.content_type == "application/json":
        reading = seconds(lambda: orjson.loads(request.body))
    else:
        upload = dict(read_parts(request.content_type.encode(), request.body))["files"]
        reading = seconds(lambda: read_table(upload.content))
    if response.startswith(b"<"):
        return reading
    if response.startswith(b"{"):
        values = orjson.loads(response)
        return reading + seconds(lambda: orjson.dumps(values))
    table = read_table(response)
    return reading + seconds(lambda: csv.writer(io.StringIO()).writerows(table))


def main():
    with serve() as server:
        warm_up(server)
        (round_trip,) = cpu_per_request((server, Request("/health", b"", method="GET")))
        heading("Job", "Sizes", "Small", "Usual", "Ten times")
        for name, sizes, build in jobs(server):
            if all(word in name for word in sys.argv[1:]):
                cells = []
                for request in map(build, sizes):
                    floor = round_trip + input_and_output(
                        request, send(connect(server.port), request)
                    )
                    (cost,) = cpu_per_request((server, request), rounds=1, seconds=0.5)
                    cells.append(f"{duration(cost)} ({cost / floor:.1f}x)")
                row(name, ", ".join(f"{size:,}" for size in sizes), *cells)


if __name__ == "__main__":
    main()
