"""Measurements of the consensus."""

import io

import numpy as np
import polars as pl

from benchmarks.compare import aim, faster, same
from benchmarks.harness import DATA, NO_DATA, Request, as_form, as_json, ask, row


def feed(markets, sources=8, outcomes=3, noise=0.03, seed=1):
    """A row for each quote."""
    random = np.random.default_rng(seed)
    truth = random.dirichlet(np.full(outcomes, 6), (markets, 1))
    views = truth * np.exp(random.normal(0, noise, (markets, sources, outcomes)))
    views *= random.uniform(1.02, 1.08, (markets, sources, 1)) / views.sum(axis=2, keepdims=True)
    indexes = zip(("market", "source", "outcome"), np.indices(views.shape), strict=True)
    names = {title: f"{title} " + pl.Series(index.ravel()).cast(str) for title, index in indexes}
    return pl.DataFrame(names | {"odds": (1 / views).round(2).clip(1.01).ravel()})


def as_quotes(frame, **options):
    return as_json("/consensus", quotes=frame.to_dicts(), **options)


def as_parquet(frame, **options):
    frame.write_parquet(file := io.BytesIO())
    return as_form("/consensus/file", [("quotes.parquet", file.getvalue())], **options)


def ratios(ours, peer):
    aim("`/consensus`, one market of 8 sources", (ours, as_quotes(feed(1))), 1e-3)
    frame = feed(5000)
    request = as_quotes(frame)
    found, expected = (ask(server, request) for server in (ours, peer))
    same(*([m["probabilities"] for m in r["markets"]] for r in (found, expected)), 1e-9)
    same(*([b["expected_value"] for b in r["bets"]] for r in (found, expected)), 1e-8)
    job, slower = "`/consensus`, 5,000 markets of 8 sources", "/consensus/penaltyblog"
    faster(job, "`shin`", (ours, request), (peer, request), 10)
    faster(job, "`penaltyblog`", (ours, request), (peer, Request(slower, request.body)), 10, 1)
    faster("The same from Parquet", "`shin`", (ours, as_parquet(frame)), (peer, request), 10)
    if DATA is None:
        row("`/consensus/file`, 12 seasons", NO_DATA)
    else:
        seasons = as_form("/consensus/file", sorted((DATA / "recent").glob("*.csv")))
        aim("`/consensus/file`, 12 seasons with closing prices", (ours, seasons), 0.5)


def sweep(server):
    yield "`/consensus`, markets", (5, 500, 5000), lambda n: as_quotes(feed(n, seed=7))
    yield "`/consensus`, sources", (5, 500, 5000), lambda n: as_quotes(feed(5, n, seed=7))
    yield "`/consensus`, outcomes", (2, 20, 200), lambda n: as_quotes(feed(50, 8, n, seed=7))
    yield (
        "`/consensus`, markets with gaps and outliers",
        (5, 500, 5000),
        lambda n: as_quotes(feed(n, noise=0.25).sample(fraction=0.9, shuffle=True, seed=7)),
    )
    yield "`/consensus/file`, markets", (50, 4000, 40_000), lambda n: as_parquet(feed(n, seed=7))


def extremes():
    def build(over):
        frame = feed(500_001, 1, 2).head(1_000_000 + over)
        return as_parquet(frame.with_columns(odds=5.0), table="left_out")

    yield "max_quotes", "1,000,000 quotes, every market failing", build

    def build(over):
        return as_quotes(feed(8000 + 4000 * over), min_expected_value=-1)

    yield "max_values", "192,000 quotes as JSON, every offer listed", build
