"""Measurements of a record of bets."""

import numpy as np
import polars as pl

from benchmarks.compare import aim
from benchmarks.harness import as_form, as_json


def record(bets, mean_odds=3.0, seed=1):
    """Fair bets at uneven stakes, about two to an event."""
    random = np.random.default_rng(seed)
    odds = (1.2 + random.exponential(mean_odds - 1.2, bets)).round(2)
    events = random.integers(0, bets // 2 + 1, bets)
    return pl.DataFrame(
        {
            "odds": odds,
            "stake": random.uniform(1, 100, bets).round(2),
            "result": np.where(random.random(bets) < 1 / odds, "won", "lost"),
            "event": events.astype(str),
            "date": (np.datetime64("2020-01-01") + events % 2000).astype(str),
            "closing_probability": (random.uniform(0.9, 1.1, bets) / odds).round(4),
            "group": (events % 20).astype(str),
        }
    )


def as_bets(frame):
    return as_json("/calibrate/bets", bets=frame.to_dicts())


def as_csv(frame):
    return as_form("/calibrate/bets/file", [("bets.csv", frame.write_csv().encode())])


def ratios(ours, peer):
    frame = record(100_000)
    aim("`/calibrate/bets`, 100,000 bets", (ours, as_bets(frame)), 1)
    aim("`/calibrate/bets/file`, 100,000 bets", (ours, as_csv(frame)), 1)


def sweep(server):
    sizes = (100, 10_000, 100_000)
    yield "`/calibrate/bets`, bets", sizes, lambda n: as_bets(record(n, seed=7))
    yield "`/calibrate/bets`, longshots", sizes, lambda n: as_bets(record(n, 500, 7))
    yield "`/calibrate/bets/file`, bets", sizes, lambda n: as_csv(record(n, seed=7))


def extremes():
    yield "max_recorded_bets", "1,000,000 bets", lambda over: as_csv(record(1_000_000 + over))
