"""Measurements of staking."""

import numpy as np

from benchmarks import inputs
from benchmarks.compare import aim
from benchmarks.harness import (
    as_json,
)


def tote_bets(count):
    body = inputs.bets(16, count, seed=7)
    money = 20_000 * body["probabilities"] ** 0.9
    tote = {"take": 0.17, "totals": {"exacta": 5e4, "trifecta": 5e4}, "show_pool": money}
    return as_json("/stake", **body, tote=tote)


def ratios(ours, peer):
    aim("`/stake`, 14 runners, 200 bets", (ours, as_json("/stake", **inputs.bets(14, 200))), 0.05)


def sweep(server):
    yield (
        "`/stake`, fixed odds, bets",
        (35, 250, 2500),
        lambda n: as_json("/stake", **inputs.bets(16, n, 7)),
    )
    yield "`/stake`, tote, bets", (40, 250, 2500), tote_bets


def extremes():
    def build(over):
        return as_json("/stake", **inputs.bets(27, 2500 + over))

    yield "max_bets", "2,500 bets on 27 runners", build

    def build(over):
        place = [
            {"pool": "place", "runners": [i], "places": 4, "odds": 13} for i in range(10 + over)
        ]
        return as_json("/stake", probabilities=np.full(48, 1 / 48), bets=place)

    yield "max_stake_cells", "10 bets over 4.7 million orders", build
