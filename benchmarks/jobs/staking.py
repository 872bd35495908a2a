"""Measurements of staking."""

import numpy as np

from benchmarks import inputs
from benchmarks.compare import aim, faster, note_memory, same
from benchmarks.harness import as_json, ask
from services.ordering.model import Goal
from services.ordering.running_times import Henery
from tests.simulation import win_chances


def slate(events, outcomes, **options):
    """A bet on every outcome, at the best of several prices: some have an edge."""
    random = np.random.default_rng(events)
    chances = random.dirichlet(np.full(outcomes, 6), events)
    odds = np.maximum(random.lognormal(-0.02, 0.07, chances.shape) / chances, 1.01)
    return as_json(
        "/stake/slate",
        events=[
            {
                "probabilities": p,
                "bets": [{"pool": "win", "runners": [i], "odds": o} for i, o in enumerate(prices)],
            }
            for p, prices in zip(chances.tolist(), odds.tolist(), strict=True)
        ],
        **options,
    )


def places(runners, named, depths, seed=0):
    """Place bets on the first `named` runners, at prices scattered about the fair ones."""
    random = np.random.default_rng(seed)
    p, deepest = win_chances(random, 1, runners), max(depths)
    placed = Henery().solve(p, Goal(deepest)).ranks(deepest)[0].cumsum(axis=1)
    odds = np.maximum(random.lognormal(-0.03, 0.15, placed.shape) / placed, 1.01).tolist()
    bets = [
        {"pool": "place", "runners": [i], "places": depth, "odds": odds[i][depth - 1]}
        for i in range(named)
        for depth in depths
    ]
    return {"probabilities": p[0], "bets": bets}


def each_way(runners, named):
    body = places(runners, named, [1])
    terms = {"pool": "each_way", "places": 5, "place_fraction": 0.2}
    return body | {"bets": [bet | terms for bet in body["bets"]]}


def golf(seed=0):
    return places(156, 12, [1, 5, 10, 20], seed)


def tote_bets(count):
    body = inputs.bets(16, count, seed=7)
    money = 20_000 * body["probabilities"] ** 0.9
    tote = {"take": 0.17, "totals": {"exacta": 5e4, "trifecta": 5e4}, "show_pool": money}
    return as_json("/stake", **body, tote=tote)


def ratios(ours, peer):
    aim("`/stake`, 14 runners, 200 bets", (ours, as_json("/stake", **inputs.bets(14, 200))), 0.05)
    aim("`/stake`, tote, 40 bets and a show pool", (ours, tote_bets(40)), 0.008)
    for job, body in (
        ("win and five places on all 20 runners", places(20, 20, [1, 5])),
        ("each-way on 10 of 40 runners", each_way(40, 10)),
        ("win and top 5, 10 and 20 on 12 of 156 golfers", golf()),
    ):
        aim(f"`/stake`, {job}", (ours, as_json("/stake", **body)), 2)
        note_memory(job, as_json("/stake", **body))
    small = (ours, slate(15, 2))
    for against, gradient, target in (("", False, 20), (", given the gradient", True, 2)):
        theirs = (peer, slate(15, 2, gradient=gradient))
        same(ask(*small)["expected_log_growth"], ask(*theirs)["expected_log_growth"], 1e-8)
        job = "`/stake/slate`, 15 two-way events"
        faster(job, f"SciPy's SLSQP{against}", small, theirs, target)
    aim("`/stake/slate`, 200 three-way events", (ours, slate(200, 3)), 0.15)
    aim("`/stake/slate`, 500 three-way events", (ours, slate(500, 3)), 1)


def sweep(server):
    yield (
        "`/stake`, fixed odds, bets",
        (35, 250, 2500),
        lambda n: as_json("/stake", **inputs.bets(16, n, 7)),
    )
    yield "`/stake`, tote, bets", (40, 250, 2500), tote_bets
    yield (
        "`/stake`, simulated, runners",
        (20, 60, 200),
        lambda n: as_json("/stake", **places(n, 12, [1, 5, 10])),
    )
    yield "`/stake/slate`, three-way events", (5, 50, 500), lambda n: slate(n, 3)


def extremes():
    def build(over):
        return as_json("/stake", **inputs.bets(27, 2500 + over))

    yield "max_bets", "2,500 bets on 27 runners", build

    def build(over):
        body = places(200, 200, [1, 5, 10, 20, 30, 40, 60, 80, 100, 120, 140, 160, 180])
        # An each-way bet depends on two conditions, and the cells count those.
        extra = each_way(200, 200)["bets"][-1:] * over
        return as_json("/stake", **body | {"bets": body["bets"][: 2500 - over] + extra})

    yield "max_stake_cells", "2,500 place bets on 200 runners, simulated", build

    def build(over):
        return slate(500 + over, 5, max_exposure=1)

    yield "max_events", "500 events with 2,500 bets", build
