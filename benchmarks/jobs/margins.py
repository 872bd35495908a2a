"""Measurements of margins."""

from benchmarks import inputs
from benchmarks.compare import PEERS, faster, note_memory, same, within
from benchmarks.harness import (
    Request,
    as_json,
    ask,
)
from services.margins.method import Method
from tests.support import serve

PENALTYBLOG = {
    "basic": "multiplicative",
    "shin": "shin",
    "power": "power",
    "odds_ratio": "odds_ratio",
    "additive": "additive",
}


def ratios(ours, peer):
    one = as_json("/shin", odds=[2.6, 2.4, 4.3])
    faster("One `/shin`", "`shin`", (ours, one), (peer, one), 0.9)
    within(
        "One `/shin`",
        "an empty FastAPI endpoint",
        (ours, one),
        (peer, Request("/empty", one.body)),
        1.5,
    )
    with serve([*PEERS[:3], "benchmarks.bare:app", *PEERS[4:]]) as bare:
        within("One `/shin`", "bare uvicorn, with no framework", (ours, one), (bare, one), None)
    for count in (1000, 100_000):
        batch = as_json("/shin/batch", odds=inputs.markets(count))
        same(ask(ours, batch)["probabilities"], ask(peer, batch)["probabilities"], 1e-9)
        faster(f"`/shin/batch`, {count:,} markets", "`shin`", (ours, batch), (peer, batch), 10)
    note_memory("Shin on 100,000 markets", batch)
    odds = inputs.markets(100_000)
    for method in Method:
        job, beta = f"`{method}`, 100,000 markets", 1.1 if method == "beta" else None
        request = as_json("/implied/batch", odds=odds, method=method, beta=beta)
        if method in PENALTYBLOG:
            theirs = as_json("/penaltyblog", odds=odds, method=PENALTYBLOG[method])
            faster(job, "`penaltyblog`", (ours, request), (peer, theirs), 10, rounds=1)
        if method != "shin":
            within(job, "our Shin", (ours, request), (ours, batch), 10 if method == "jsd" else 3)
    for kind, rows in (
        ("ragged markets", inputs.ragged_markets(300_000)),
        ("strings", inputs.typed(odds)),
    ):
        request = as_json("/shin/batch", odds=rows)
        within(
            f"Shin, 300,000 prices as {kind}", "uniform numbers", (ours, request), (ours, batch), 3
        )


def sweep(server):
    outcomes, markets = (2, 20, 200), (50, 5000, 50_000)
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


def extremes():
    def build(over):
        odds = inputs.markets(1_000_000) * (1 + 1e-6 / 3)
        return Request("/shin/batch", as_json("", odds=odds).body.ljust(64 * 2**20 + over))

    yield "max_body_bytes", "64 MiB of prices to full precision", build

    def build(over):
        rows = [[9.5] * 10, ["8/1"] * 8 + [9.5] * 2, [9.5] * 9 + [None, 8.5]] * (
            294_000 + 1000 * over
        )
        return as_json("/shin/batch", odds=rows)

    yield "max_values", "ragged batch of 9 million prices, some of them strings", build

    def build(over):
        return as_json("/implied/compare", odds=inputs.markets(1, 1000 + over)[0])

    yield "max_outcomes", "1,000 outcomes, every method", build

    def build(over):
        return as_json("/shin/batch", odds=inputs.markets(1_000_000 + over))

    yield "max_markets", "batch of 1,000,000 markets", build

    def build(over):
        words = [f"x{number:08}" for number in range(4_998_000 + 6000 * over)]
        return as_json("/shin/batch", odds=[words[at : at + 6] for at in range(0, len(words), 6)])

    yield "max_values", "5 million different strings, none of them a price", build
