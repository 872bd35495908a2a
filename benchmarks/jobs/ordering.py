"""Measurements of ordering."""

import json

import numpy as np

from benchmarks import inputs
from benchmarks.compare import faster, notes, same, within
from benchmarks.harness import (
    DATA,
    NO_DATA,
    as_json,
    ask,
)
from services.ordering.model import ModelName
from services.ordering.pools import Pool

MODELS = {name.value: {"name": name.value} for name in ModelName}


MODELS["extended_henery"] |= {"delta": 0, "gamma": 0.58}
EXTENDED = {"name": "extended_henery", "delta": 0, "gamma": 0.58}


def field(runners):
    return inputs.races(1, runners)[0]


def note_trifecta_errors(ours, peer):
    if DATA is None:
        notes.append(f"Trifecta errors {NO_DATA}.")
        return
    cases = json.loads((DATA.parent / "reference/ordering.json").read_text())["cases"]
    worst = [0.0, 0.0]
    for case in (c for c in cases if c["model"]["name"] == "henery" and "trifecta" in c):
        odds = 1 / np.array(case["probabilities"])
        mine = ask(ours, as_json("/ordering", odds=odds, pools=["trifecta"]))["pools"][0]
        for side, pool in enumerate([mine, ask(peer, as_json("/trifectas", odds=odds))]):
            exact = np.array(case["trifecta"])[tuple(np.array(pool["runners"]).T)]
            worst[side] = max(worst[side], abs(pool["probabilities"] - exact).max())
    errors = "booksum {:.1e}, `winning` {:.1e}".format(*worst)
    notes.append(f"Largest trifecta error against the reference answers: {errors}.")


def ratios(ours, peer):
    odds = inputs.races(1, 14)[0]
    henery, theirs = (
        as_json("/ordering", odds=odds, pools=["trifecta"]),
        as_json("/trifectas", odds=odds),
    )
    faster("Henery, 14 runners, all trifectas", "`winning`", (ours, henery), (peer, theirs), 25)
    for model in ({"name": "stern"}, {"name": "extended_henery", "delta": 0, "gamma": 0.58}):
        request = as_json("/ordering", odds=odds, pools=["trifecta"], model=model)
        within(
            f"`{model['name']}`, the same race", "our Henery", (ours, request), (ours, henery), 8
        )
    card = inputs.races(200, 14)
    mine = as_json("/ordering/batch", odds=card, pools=["trifecta"], top=10)
    faster(
        "200 such races, top 10 trifectas",
        "`winning`",
        (ours, mine),
        (peer, as_json("/trifectas/batch", odds=card)),
        30,
    )
    golf = {"odds": inputs.races(1, 156)[0], "positions": 20}
    mine, other = as_json("/ordering", **golf), as_json("/ranks", **golf)
    same(ask(ours, mine)["ranks"], ask(peer, other)["ranks"], 1e-6)
    faster("Henery, 156 runners, 20 positions", "`winning`", (ours, mine), (peer, other), 5)
    note_trifecta_errors(ours, peer)


def sweep(server):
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
        "Three-ball matchups among 156 golfers",
        (1, 52, 520),
        lambda n: as_json(
            "/ordering",
            odds=inputs.races(1, 156, 7)[0],
            matchups=[[(3 * group + i) % 156 for i in range(3)] for group in range(n)],
        ),
    )
    yield (
        "`/ordering/batch`, races of 11",
        (10, 500, 5000),
        lambda n: as_json("/ordering/batch", odds=inputs.races(n, 11, 7), pools=["exacta"]),
    )


def extremes():
    def build(over):
        return as_json("/ordering", odds=field(200 + over), positions=200, model=EXTENDED)

    yield "max_runners", "200 runners, every position, extended model", build

    def build(over):
        return as_json(
            "/ordering/batch", odds=inputs.races(100_000 + over, 12), pools=["exacta"], top=10
        )

    yield "max_races", "batch of 100,000 races of 12", build

    def build(over):
        pools = ["trifecta", "trio", "quinella_place"]
        return as_json("/ordering", odds=field(171 + over), pools=pools, top=150_000)

    yield "max_combinations_held", "171 runners, three pools", build

    def build(over):
        return as_json(
            "/ordering",
            odds=field(22 + over),
            tickets=[{"positions": [list(range(22 + over))] * 8}],
        )

    yield "max_combinations_held", "a box of 22 runners, eight deep", build

    def build(over):
        return as_json(
            "/ordering/batch", odds=inputs.races(4297 + over, 20), pools=["superfecta"], top=5
        )

    yield "max_combinations_enumerated", "top superfectas of 4,297 races of 20", build

    def build(over):
        return as_json("/ordering", odds=field(33 + over), pools=["superfecta"])

    yield "max_combinations_returned", "every superfecta of 33 runners", build

    def build(over):
        card, model = inputs.races(100_000 + over, 7), MODELS["harville"]
        return as_json(
            "/ordering/batch", odds=card, model=model, positions=6, pools=list(Pool), top=1
        )

    yield "max_races", "100,000 races of 7, every pool, six positions", build

    def build(over):
        positions = [list(range(17 + over))] * 8 + [[runner] for runner in range(20, 115)]
        tickets = [{"positions": positions}]
        return as_json("/ordering", odds=field(200), model=MODELS["harville"], tickets=tickets)

    yield "max_combinations_held", "a box of 17 and then 95 bankers, in 200 runners", build

    def build(over):
        return as_json("/ordering", odds=field(200), matchups=[list(range(200))] * (2500 + over))

    yield "max_bets", "2,500 matchups of 200 runners", build
