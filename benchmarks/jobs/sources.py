"""Measurements of comparing and blending sources."""

import numpy as np

from benchmarks import inputs
from benchmarks.compare import faster, same, within
from benchmarks.harness import as_form, as_json, ask


def books(markets, count, outcomes=3):
    """Bookmakers whose prices scatter about one set of odds."""
    odds = inputs.markets(markets, outcomes)
    noise = np.random.default_rng(3).lognormal(0, 0.1, (count, *odds.shape))
    q = noise / odds
    prices = (q.sum(axis=2, keepdims=True) / q / 1.05).round(2).clip(1.01)
    return [{"name": f"s{index}", "odds": own} for index, own in enumerate(prices)]


def winners(markets, outcomes=3):
    logs = -np.log(inputs.markets(markets, outcomes))
    return (logs + np.random.default_rng(4).gumbel(size=logs.shape)).argmax(axis=1)


def comparison(markets, count, outcomes=3):
    sources, results = books(markets, count, outcomes), winners(markets, outcomes)
    return as_json("/calibrate/sources", sources=sources, results=results)


def blend(markets, count=2, outcomes=3):
    sources = books(markets, count, outcomes)
    exponents = {source["name"]: 1 / count for source in sources}
    recipe = {"method": "shin", "exponents": exponents, "max_gap": 0.3}
    recipe["intercepts"] = [0, 0.02, -0.03] if outcomes == 3 else []
    return as_json("/blend", sources=sources, recipe=recipe)


def table(markets, count):
    prices = np.hstack([source["odds"] for source in books(markets, count)]).tolist()
    names = [[f"s{index}{side}" for side in "HDA"] for index in range(count)]
    rows = (["HDA"[won], *row] for won, row in zip(winners(markets), prices, strict=True))
    return as_form(
        "/calibrate/sources/file",
        [inputs.as_csv([["result", *np.ravel(names)], *rows])],
        sources=[f"s{index}={','.join(own)}" for index, own in enumerate(names)],
        result_column="result",
        result_values=list("HDA"),
    )


def quotes(markets, count):
    """A row for each selection and source."""
    results = winners(markets).tolist()
    rows = (
        [market, source["name"], outcome, price, "W" if outcome == results[market] else "L"]
        for source in books(markets, count)
        for (market, outcome), price in np.ndenumerate(source["odds"])
    )
    titles = ["market", "source", "outcome", "odds", "won"]
    columns = {f"{title}_column": title for title in titles}
    return as_form("/calibrate/sources/file", [inputs.as_csv([titles, *rows])], **columns)


def ratios(ours, peer):
    request = comparison(10_000, 5)
    found, expected = ask(ours, request), ask(peer, request)
    same([source["log_loss"] for source in found["sources"]], expected["log_loss"], 1e-9)
    # The peer's optimiser stops sooner.
    same(list(found["recipe"]["exponents"].values()), expected["estimates"][:5], 0.01)
    job, against = "`/calibrate/sources`, 5 sources, 10,000 markets", "`shin` and statsmodels"
    faster(job, against, (ours, request), (peer, request), 20, rounds=1)
    batch = as_json("/shin/batch", odds=books(100_000, 1)[0]["odds"])
    job = "`/blend`, 2 sources, 100,000 markets"
    within(job, "our `/shin/batch`", (ours, blend(100_000)), (ours, batch), 3)


def sweep(server):
    markets = (400, 5000, 50_000)
    yield "`/calibrate/sources`, 3 sources, markets", markets, lambda n: comparison(n, 3)
    yield (
        "`/calibrate/sources`, 2,000 races, sources",
        (1, 5, 30),
        lambda n: comparison(2000, n, 12),
    )
    yield "`/calibrate/sources/file`, 3 sources, rows", markets, lambda n: table(n, 3)
    yield (
        "`/calibrate/sources/file`, a row for each quote, markets",
        markets,
        lambda n: quotes(n, 3),
    )
    yield "`/blend`, 2 sources, markets", (1, 1000, 100_000), blend


def extremes():
    yield "max_sources", "30 sources, 32,000 markets of 9", lambda o: comparison(32_000, 30 + o, 9)
    yield (
        "max_values",
        "one source of 9.8 million prices",
        lambda over: comparison(98_000 + 100 * over, 1, 100),
    )
    yield "max_values", "a blend of 9.9 million prices", lambda o: blend(99_000 + 100 * o, 1, 100)
    yield "max_markets", "a blend of 1,000,000 markets", lambda over: blend(1_000_000 + over, 1)
    yield (
        "max_values",
        "a table of 30 sources and 111,111 markets",
        lambda over: table(111_111 + over, 30),
    )
