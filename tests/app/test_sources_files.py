from datetime import date, timedelta

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax

from tests.simulation import football
from tests.support import drops

N, PATH = 300, "/calibrate/sources/file"
ODDS, RESULTS = football(N, seed=5)
MINE = softmax(np.random.default_rng(0).normal(0, 0.4, (N, 3)) - np.log(ODDS), axis=1).round(4)
DAYS = [f"{date(2020, 1, 1) + timedelta(day):%d/%m/%Y}" for day in range(N)]
MATCHES = list(zip(range(N), DAYS, RESULTS, ODDS.tolist(), MINE.tolist(), strict=True))
WIDE = [[day, f"h{i}", f"a{i}", "HDA"[won], *odds, *p] for i, day, won, odds, p in MATCHES]
STACKED = [
    [i, day, "HDA"[won], name, *prices]
    for i, day, won, *both in MATCHES
    for name, prices in zip(("B365", "mine"), both, strict=True)
]
SELECTIONS = [
    [i, day, int(won == j), odds[j], p[j]] for i, day, won, odds, p in MATCHES for j in range(3)
]
QUOTES = [
    [i, day, "HDA"[j], name, prices[j], int(won == j)]
    for i, day, won, *both in MATCHES
    for name, prices in zip(("B365", "mine"), both, strict=True)
    for j in range(3)
]
SHUFFLED = [QUOTES[i] for i in np.random.default_rng(1).permutation(len(QUOTES))]
QUOTES_HEADER = "id,Date,side,who,price,won"
WIDE_HEADER = "Date,HomeTeam,AwayTeam,FTR,B365H,B365D,B365A,p1,px,p2"
STACKED_HEADER = "id,Date,result,who,H,D,A"
MODEL = {"probability_sources": "mine"}
BESIDE = MODEL | {"sources": ["b365", "mine=p1, px, p2"]}
BY_ROW = MODEL | {
    "source_column": "who",
    "event_column": "id",
    "odds_columns": ["H", "D", "A"],
    "result_column": "result",
}
BY_QUOTE = MODEL | {
    "source_column": "who",
    "market_column": "id",
    "outcome_column": "side",
    "odds_column": "price",
    "won_column": "won",
}


def table(header, rows, name="t.csv"):
    return name, "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def as_json(api, **options):
    sources = [
        {"name": "B365", "odds": ODDS.tolist()},
        {"name": "mine", "probabilities": MINE.tolist()},
    ]
    return api.ok("/calibrate/sources", sources=sources, results=RESULTS.tolist(), **options)


@pytest.mark.parametrize(
    ("files", "options", "intercepts"),
    [
        ([table(WIDE_HEADER, WIDE[::-1])], BESIDE, True),
        ([table(WIDE_HEADER, WIDE[100:]), table(WIDE_HEADER, WIDE[:120], "u.csv")], BESIDE, True),
        ([table(STACKED_HEADER, STACKED)], BY_ROW, True),
        ([table(STACKED_HEADER, STACKED[::2]), table(STACKED_HEADER, STACKED[::-2])], BY_ROW, True),
        (
            [table("id,Date,won,B365,mine", SELECTIONS[::-1])],
            MODEL | {"sources": ["B365", "mine"], "market_column": "id", "won_column": "won"},
            False,
        ),
        (
            [table(QUOTES_HEADER, SHUFFLED[:900]), table(QUOTES_HEADER, SHUFFLED[900:])],
            BY_QUOTE,
            False,
        ),
    ],
)
def test_every_shape_in_any_order_gives_the_answer_of_json(api, files, options, intercepts):
    found, expected = api.ok(PATH, files=files, **options), as_json(api, intercepts=intercepts)
    assert found["n"] == N
    assert found["recipe"]["exponents"] == approx(expected["recipe"]["exponents"])
    assert found["blend"]["holdout"] == approx(expected["blend"]["holdout"])


def test_one_column_is_the_probability_of_yes(api):
    rows = [[i, int(won == 0), p[0], round(0.95 / o[0], 3)] for i, _, won, o, p in MATCHES]
    options = {"sources": ["a=x", "b=y"], "probability_sources": ["a", "b"], "result_column": "won"}
    beside = api.ok(PATH, files=[table("id,won,x,y", rows)], **options)
    rows = [[i, won, "ab"[j], p[j]] for i, won, *p in rows for j in range(2)]
    options = {"source_column": "who", "event_column": "id", "probability_column": "p"}
    stacked = api.ok(PATH, files=[table("id,won,who,p", rows)], result_column="won", **options)
    expected = -np.log(np.where(RESULTS == 0, MINE[:, 0], 1 - MINE[:, 0])).mean()
    assert beside["sources"][0]["log_loss"] == approx(expected)
    assert stacked["recipe"] == beside["recipe"]
    assert "taken to be in date order" in stacked["summary"]


def test_stacked_selections_may_be_missing_revised_or_void(api):
    rows = [[9, DAYS[9], "H", "B365", 50, ""], *map(list, QUOTES[1:])]
    rows[6][-1] = "void"
    rows[12:18] = [[*row[:-1], 0] for row in rows[12:18]]
    found = api.ok(PATH, files=[table(QUOTES_HEADER, rows)], void_values="void", **BY_QUOTE)
    assert (found["n"], drops(found)["void"], drops(found)["no_single_winner"]) == (N - 3, 1, 1)
    expected = -np.log((MINE / MINE.sum(axis=1, keepdims=True))[range(N), RESULTS])[3:].mean()
    assert found["sources"][1]["log_loss"] == approx(expected)
    assert "has a later price: 1." in found["summary"]

    files = [table(QUOTES_HEADER, [*QUOTES, [*QUOTES[0][:-1], 1 - QUOTES[0][-1]]])]
    assert "another result" in api.refused("invalid_file", PATH, files=files, **BY_QUOTE)
    unnamed = BY_QUOTE | {"outcome_column": ""}
    assert "needs outcome_column" in api.refused("invalid_request", PATH, files=files, **unnamed)


def test_a_stacked_source_may_skip_or_revise_an_event(api):
    early = [5, DAYS[5], "", "mine", 0.3, 0.3, 0.4]
    found = api.ok(PATH, files=[table(STACKED_HEADER, [early, *STACKED[1:]])], **BY_ROW)
    assert drops(found) == {"missing_price": 1}
    assert found["sources"][0]["log_loss"] == approx(
        -np.log(MINE[np.arange(N), RESULTS] / MINE.sum(axis=1))[1:].mean()
    )
    assert "has a later price: 1." in found["summary"]


@pytest.mark.parametrize(
    ("file", "options", "code", "hint"),
    [
        (table("a,b", [[1, 2]]), {}, "invalid_file", "name=column,column"),
        (table(WIDE_HEADER, WIDE), {"sources": "PS"}, "invalid_file", 'It has "B365"'),
        (table(WIDE_HEADER, WIDE), {"sources": "m=p1,,p2"}, "invalid_request", "book=H,D,A"),
        (table(WIDE_HEADER, WIDE), MODEL, "invalid_request", "none of the sources"),
        (table(WIDE_HEADER, WIDE), {"sources": BESIDE["sources"]}, "invalid_odds", '"mine"'),
        (
            table(WIDE_HEADER, WIDE),
            {"sources": ["B365", "m=p1,p2"]},
            "invalid_request",
            '"m" needs',
        ),
        (
            table(WIDE_HEADER, [*WIDE, [DAYS[0], "x", "y", "H", 2, 3, 5, "0%", "50%", "50%"]]),
            BESIDE,
            "invalid_request",
            'line 302: The source "mine" gives no chance',
        ),
        (
            table(STACKED_HEADER, STACKED),
            BY_ROW | {"event_column": "who"},
            "invalid_file",
            "another result",
        ),
        (
            table(STACKED_HEADER, STACKED),
            BY_ROW | {"sources": "x"},
            "invalid_request",
            '"B365", "mine"',
        ),
    ],
)
def test_refusals(api, file, options, code, hint):
    assert hint in api.refused(code, PATH, files=[file], **options)


def test_three_bookmakers_match_the_reference(api, shared, reference):
    expected = reference("markets")["sources"]
    files = [shared / f"data/recent/E0_{year}.csv" for year in range(2020, 2024)]
    found = api.ok(PATH, files=files, sources=expected["sources"])
    exponents = found["blend"]["exponents"]
    answers = {
        "n": found["n"],
        "log_loss": [source["log_loss"] for source in found["sources"]],
        "std_error": [source["std_error"] for source in found["sources"][1:]],
        "exponents": [exponent["estimate"] for exponent in exponents],
        "exponent_std_errors": [exponent["std_error"] for exponent in exponents],
        "intercepts": found["recipe"]["intercepts"],
    }
    for name, answer in answers.items():
        assert answer == approx(expected[name], abs=1e-6)
    names = {source["name"] for source in api.ok(PATH, files=files)["sources"]}
    assert names >= {"B365", "PS", "PSC"}
    assert not names & {"MAX", "AVG", "IW"}


def test_a_published_rating_adds_nothing_to_the_starting_price(api, shared):
    options = {"sources": ["WIN_BSP", "RP"], "market_column": "Market", "won_column": "WIN_RESULT"}
    found = api.ok(PATH, files=[shared / "data/other/exchange_racing.csv"], **options)
    assert found["best"] == "WIN_BSP"
    assert 'There is no evidence that "RP" adds anything.' in found["summary"]
