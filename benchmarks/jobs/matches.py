"""Measurements of matches."""

import numpy as np
from scipy.stats import poisson, skellam

from benchmarks.compare import faster, same
from benchmarks.harness import as_json, ask

SIX_LINES = {
    "total_lines": [1.5, 2.75, 3.5],
    "handicap_lines": [-1.25, -0.5, 0],
    "team_total_lines": [],
}


def matches(count, lines=(2.5,), goals=1.0):
    """Simulated prices, to two decimals, with a margin and a little more draw than Poisson's."""
    random = np.random.default_rng(0)
    total, share = goals * random.uniform(2.1, 3.5, count), random.uniform(0.25, 0.8, count)
    lead = skellam(total * share, total * (1 - share))
    result = np.array([lead.sf(0), lead.pmf(0) * 1.1, lead.cdf(-1)])
    over = poisson.sf(np.array(lines), total[:, None])
    totals = np.stack([over, 1 - over], axis=-1)
    return [
        {
            "result": odds,
            "totals": [{"line": x, "odds": o} for x, o in zip(lines, pairs, strict=True)],
        }
        for odds, pairs in zip(prices((result / result.sum(axis=0)).T), prices(totals), strict=True)
    ]


def prices(chances):
    return (chances**-0.96).round(2).clip(1.01).tolist()


def ratios(ours, peer):
    many = matches(300)
    one = as_json("/match", **many[0], **SIX_LINES)
    batch = as_json("/match/batch", matches=many, **SIX_LINES)
    alike = as_json("/match/batch", matches=many[:20], model="dixon_coles", method="basic")
    theirs = as_json("/match/batch", matches=many[:20], **SIX_LINES)
    # Only the result can be compared: penaltyblog exchanges the corrections at 0–1 and 1–0.
    found = ([r["result"] for r in ask(*t)["results"]] for t in ((ours, alike), (peer, theirs)))
    same(*found, 0.002)
    faster("One `/match`", "`penaltyblog`", (ours, one), (peer, one), 30)
    faster("`/match/batch`, 300 matches", "`penaltyblog`", (ours, batch), (peer, batch), 300, 1)


def sweep(server):
    yield (
        "`/match`, lines",
        (2, 20, 200),
        lambda n: as_json("/match", **matches(1)[0], handicap_lines=(np.arange(n) - n // 2) / 4),
    )
    yield (
        "`/match`, expected goals",
        (2, 6, 18),
        lambda n: as_json("/match", expected_goals=[0.6 * n, 0.4 * n]),
    )
    yield (
        "`/match/batch`, matches",
        (100, 2000, 40_000),
        lambda n: as_json("/match/batch", matches=matches(n)),
    )


def extremes():
    def build(over):
        lines = SIX_LINES | {"team_total_lines": [0.5, 1.5]}
        return as_json("/match/batch", matches=matches(100_000 + over), **lines)

    yield "max_matches", "100,000 matches, with ten lines each", build

    def build(over):
        many = matches(41_666 + over, lines=(13.5, 14.5, 15.5), goals=5)
        return as_json("/match/batch", matches=many, model="poisson")

    yield "max_combinations_returned", "a million lines of high-scoring matches", build
