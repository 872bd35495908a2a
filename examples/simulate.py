"""Write the simulated example files. No row in them is real.

season.csv  four seasons of a 20-club league, in the layout of football-data.co.uk. The bookmaker
            loads the margin on the longshots, so the method `basic` is biased.
races.csv   500 races at two tracks. The results follow Henery's model, and the bettors overbet
            longshots with beta = 1.15.

The web page offers copies of these and of simulate_value.py's, so run that first. It also has:

forecasts.csv  1,000 forecasts from a model that is too sure of itself.
"""

import csv
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

HERE = Path(__file__).parent
# The page must have its examples when it is installed from a wheel.
PAGE = HERE.parent / "app/web/static/examples"
CLUBS = 20


def fixtures():
    """Each round's pairs, by the circle method, and then the return matches."""
    order, rounds = list(range(CLUBS)), []
    for number in range(CLUBS - 1):
        pairs = [(order[i], order[-1 - i]) for i in range(CLUBS // 2)]
        rounds.append([pair[:: 1 if number % 2 else -1] for pair in pairs])
        order.insert(1, order.pop())
    return rounds + [[pair[::-1] for pair in pairs] for pairs in rounds]


def bookmaker_odds(chances):
    power = brentq(lambda k: (chances**k).sum() - 1.2, 0.3, 1)
    return [f"{odds:.2f}" for odds in np.maximum(chances**-power, 1.01)]


def season_rows(random):
    yield ["Div", "Season", "Date", "HomeTeam", "AwayTeam", "FTR", "B365H", "B365D", "B365A"]
    for year in range(2021, 2025):
        strength = random.normal(0, 0.55, CLUBS)
        first_saturday = date.fromisocalendar(year, 33, 6)
        for week, pairs in enumerate(fixtures()):
            days = np.sort(random.choice([0, 1, 2], len(pairs), p=[0.55, 0.25, 0.2]))
            for (home, away), day in zip(pairs, days, strict=True):
                edge = 0.25 + strength[home] - strength[away]
                win, loss = ndtr(edge - 0.36), ndtr(-edge - 0.36)
                chances = np.array([win, 1 - win - loss, loss])
                played = first_saturday + timedelta(weeks=week, days=int(day))
                clubs = [f"Club {chr(65 + club)}" for club in (home, away)]
                result = random.choice(list("HDA"), p=chances)
                yield ["SIM", year, f"{played:%d/%m/%Y}", *clubs, result, *bookmaker_odds(chances)]


def race_rows(random):
    yield ["race_id", "track", "runner", "win_odds", "finish"]
    times = np.linspace(-9, 9, 361)
    for race in range(1, 501):
        abilities = random.normal(0, 0.55, random.integers(6, 12))
        late = ndtr(abilities[:, None] - times)
        density = np.exp(-((times - abilities[:, None]) ** 2) / 2)
        win = (density / late * late.prod(axis=0)).sum(axis=1)
        bets = win ** (1 / 1.15)
        odds = np.maximum(0.83 * bets.sum() / bets, 1.05)
        finishes = random.normal(abilities).argsort().argsort() + 1
        for runner, (price, finish) in enumerate(zip(odds, finishes, strict=True), start=1):
            yield [race, "North" if race % 2 else "South", runner, f"{price:.1f}", finish]


def forecast_rows(random):
    yield ["match", "forecast", "won"]
    for match, log_odds in enumerate(random.normal(0, 1, 1000), start=1):
        won = random.random() < expit(log_odds)
        yield [match, f"{expit(1.5 * log_odds):.3f}", "yes" if won else "no"]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    write(HERE / "season.csv", season_rows(np.random.default_rng(1)))
    write(HERE / "races.csv", race_rows(np.random.default_rng(2)))
    write(PAGE / "forecasts.csv", forecast_rows(np.random.default_rng(4)))
    for name in ("season.csv", "races.csv", "bookmakers.csv", "bets.csv"):
        shutil.copy(HERE / name, PAGE)
