"""Each margin method's log loss on real football and racing results."""

import sys

import numpy as np

from benchmarks.harness import DATA, NO_DATA, heading, row
from services.arrays import count_by_row
from services.margins.batch import remove_margins
from services.margins.method import Method, Terms
from services.odds import Blanks, read_markets
from services.tables.layouts.markets import read_market_rows
from services.tables.layouts.outcomes import read_results
from services.tables.options import Columns
from services.tables.races import read_races
from services.tables.uploads import Files, Upload

BETA = 1.1


def files(pattern):
    return Files([Upload(p.name, p.read_bytes()) for p in sorted(DATA.glob(pattern))])


def football(league):
    found = read_market_rows(files(f"football/{league}_*"), Columns(), "")
    winners = read_results(found, Columns()).winners
    markets = read_markets(found.prices, found.markets.lengths, None, blanks=Blanks.MISSING)
    return markets, (winners[:, None] == np.arange(3)).ravel()


def racing(name):
    _, markets, finishes = read_races(files(f"racing/{name}*"), Columns())
    won, lengths = finishes.positions == 1, markets.lengths
    return markets, won & np.repeat(count_by_row(won, lengths) == 1, lengths)


def losses(markets, won, method):
    """For each market with one winner; NaN where the method has no answer."""
    fair = remove_margins(markets, method, Terms(beta=BETA if method == "beta" else None))
    return -np.log(
        np.where(np.repeat(fair.solved, markets.lengths), fair.probabilities, np.nan)[won]
    )


if __name__ == "__main__":
    if DATA is None:
        sys.exit(NO_DATA)
    samples = {
        "Premier League": football("E0"),
        "La Liga": football("SP1"),
        "Hong Kong odds": racing("hk"),
        "Tote pools": racing("ohenery"),
    }
    basic = [losses(*sample, Method.BASIC) for sample in samples.values()]
    heading(
        "Method",
        *(f"{name} ({np.isfinite(b).sum():,})" for name, b in zip(samples, basic, strict=True)),
    )
    row("`basic`", *(f"{np.nanmean(base):.4f}" for base in basic))
    for method in list(Method)[1:]:
        cells = []
        for sample, base in zip(samples.values(), basic, strict=True):
            change = (losses(*sample, method) - base)[np.isfinite(base)]
            known = change[np.isfinite(change)]
            cell = f"{known.mean():+.4f} ± {known.std(ddof=1) / len(known) ** 0.5:.4f}"
            cell = "same" if abs(known).max() < 1e-9 else cell
            cells.append(
                cell
                + (f" ({len(change) - len(known):,} unpriced)" if len(known) < len(change) else "")
            )
        row(f"`{method}`", *cells)
