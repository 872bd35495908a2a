"""The score models on real matches: fitted to Pinnacle's closing result and 2.5 prices, and
judged on its closing handicap and on the scores, which they have not seen."""

import csv
import sys
from collections import Counter

import numpy as np

from benchmarks.harness import DATA, NO_DATA, heading, row
from schemas.matches import MatchQuotes
from services.errors import BooksumError
from services.margins import Method, Terms, imply
from services.matches import ScoreModel, Wanted, price_match

COLUMNS = ("PSCH", "PSCD", "PSCA", "PC>2.5", "PC<2.5", "AHCh", "PCAHH", "PCAHA", "FTHG", "FTAG")


def closing_prices(folder):
    """The quotes and the score of each match that has all three of Pinnacle's closing markets."""
    for path in sorted(folder.glob("*.csv")):
        for record in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            if all(record[column] for column in COLUMNS):
                cells = [float(record[column]) for column in COLUMNS]
                quotes = {
                    "result": cells[:3],
                    "totals": [{"line": 2.5, "odds": cells[3:5]}],
                    "handicaps": [{"line": cells[5], "odds": cells[6:8]}],
                }
                yield quotes, (int(cells[8]), int(cells[9]))


def measure(quotes, score, model):
    (handicap,), (total,) = quotes["handicaps"], quotes["totals"]
    options = model, Method.SHIN, Terms(), Wanted([2.5], [handicap["line"]], [])
    match = price_match(MatchQuotes(result=quotes["result"], totals=[total]), *options)
    alone = price_match(MatchQuotes(result=quotes["result"]), *options)

    def gap(line, quoted):
        fair = imply(quoted["odds"], Method.SHIN, Terms()).probabilities[0]
        return 100 * abs(1 / line.fair_odds[0] - fair)

    return (
        gap(match.handicaps[0], handicap),
        -np.log(match.scores[score]),
        gap(alone.totals[0], total),
        100 * match.both_score,
        100 * match.scores[0, 0],
    )


def main():
    found, scores, refused = [], [], Counter()
    for quotes, score in closing_prices(DATA / "recent"):
        try:
            found.append([measure(quotes, score, model) for model in ScoreModel])
            scores.append(score)
        except BooksumError as error:
            refused[error.reason] += 1
    # Shape (measures, models, matches).
    table, goals = np.array(found).T, np.array(scores)

    def error(values):
        return values.std(ddof=1) / np.sqrt(len(values))

    heading("", *(f"`{model}`" for model in ScoreModel), "Happened")
    for name, digits, (default, *others) in zip(
        (
            "Mean gap to the closing handicap, in points",
            "Log loss of the correct score",
            "From `result` alone: mean gap to over 2.5, in points",
        ),
        (2, 4, 2),
        table,
        strict=False,
    ):
        cells = (f"{x.mean():.{digits}f} ± {error(x - default):.{digits}f}" for x in others)
        row(name, f"{default.mean():.{digits}f}", *cells, "")
    for name, chances, happened in (
        ("Both sides score", table[3], 100.0 * (goals.min(axis=1) > 0)),
        ("0–0", table[4], 100.0 * (goals.max(axis=1) == 0)),
    ):
        seen = f"{happened.mean():.1f}% ± {error(happened):.1f}"
        row(name, *(f"{chance:.1f}%" for chance in chances.mean(axis=1)), seen)
    print(f"\n{len(goals):,} matches. Left out, since a model refused them: {dict(refused)}.")
    print("± is a standard error; for a model, that of its difference from the first.")


if __name__ == "__main__":
    sys.exit(main() if DATA else NO_DATA)
