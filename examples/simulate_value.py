"""Write the invented files for docs/value.md and docs/records.md. No row in them is real.

feed.json       three matches at four bookmakers, nested as odds feeds are. One has swapped sides.
bookmakers.csv  a season in the layout of football-data.co.uk, with early and closing prices. The
                bookmaker with the thinnest margin is the nearest to the truth.
bets.csv        a bettor's log, with a true edge of 3%.
"""

import json
from datetime import date, timedelta

import numpy as np
from scipy.stats import skellam
from simulate import CLUBS, HERE, fixtures, write

# Each one's margin, and the noise in its view of a match.
BOOKMAKERS = {
    "Keen": (0.025, 0.015),
    "Ace": (0.05, 0.07),
    "Bold": (0.055, 0.08),
    "Dash": (0.07, 0.07),
}


def prices(random, goals, margin, noise):
    """Home, draw and away, from a noisy view of each side's expected goals."""
    lead = skellam(*goals * np.exp(random.normal(0, noise, 2)))
    chances = np.array([lead.sf(0), lead.pmf(0), lead.cdf(-1)])
    shares = np.sqrt(chances) / np.sqrt(chances).sum()
    return (1 / (chances + margin * shares)).round(2).tolist()


def feed(random):
    matches = [
        ("Ashby", "Brill", 1.7, 1.0),
        ("Corby", "Deal", 1.2, 1.3),
        ("Ely", "Frome", 2.0, 0.8),
    ]
    for home, away, *goals in matches:
        bookmakers = []
        for name, terms in BOOKMAKERS.items():
            odds = prices(random, np.array(goals), *terms)
            sides = (
                [away, "Draw", home] if (name, home) == ("Dash", "Ely") else [home, "Draw", away]
            )
            outcomes = [{"name": s, "price": o} for s, o in zip(sides, odds, strict=True)]
            bookmakers.append({"key": name, "markets": [{"key": "h2h", "outcomes": outcomes}]})
        yield {"id": f"{home}-{away}", "bookmakers": bookmakers}


def season_rows(random):
    columns = [name + when + end for when in ("", "C") for name in BOOKMAKERS for end in "HDA"]
    yield ["Div", "Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG", "FTR", *columns]
    strength = random.normal(0, 0.2, CLUBS)
    for week, pairs in enumerate(fixtures()):
        played = date(2025, 8, 16) + timedelta(weeks=week)
        for home, away in pairs:
            early = np.array([1.5, 1.15]) * np.exp(
                np.array([1, -1]) * (strength[home] - strength[away])
            )
            late = early * np.exp(random.normal(0, 0.06, 2))
            score = random.poisson(late)
            odds = [
                prices(random, g, *terms) for g in (early, late) for terms in BOOKMAKERS.values()
            ]
            clubs = [f"Club {chr(65 + club)}" for club in (home, away)]
            result = "DHA"[np.sign(score[0] - score[1])]
            yield ["SIM", f"{played:%d/%m/%Y}", *clubs, *score, result, *np.ravel(odds)]


def bet_rows(random):
    yield ["date", "event", "group", "odds", "stake", "result", "closing_probability"]
    for number in range(300):
        odds = round(1.5 + random.exponential(1.2), 2)
        chance = min(1.03 / odds * np.exp(random.normal(-0.0032, 0.08)), 0.95)
        result = "void" if number % 97 == 50 else "WL"[int(random.random() > chance)]
        day, sport = date(2025, 1, 1) + timedelta(number), random.choice(["football", "tennis"])
        stake = random.choice([10, 20, 25])
        yield [day, f"Match {number + 1}", sport, odds, stake, result, round(chance, 4)]


if __name__ == "__main__":
    events = ",\n".join(map(json.dumps, feed(np.random.default_rng(3))))
    (HERE / "feed.json").write_text(f"[\n{events}\n]\n")
    write(HERE / "bookmakers.csv", season_rows(np.random.default_rng(4)))
    write(HERE / "bets.csv", bet_rows(np.random.default_rng(5)))
