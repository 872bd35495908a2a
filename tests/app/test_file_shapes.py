"""Each shape of table, each way of saving it, and each kind of output."""

import csv
import io
import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from pytest import approx

from tests.support import ROOT, drops
from tests.tables import (
    RACES,
    SEASON,
    columnar,
    edit,
    ods,
    rows_of,
    text,
    typed,
    with_cell,
    workbook,
)

FORECASTS = {"probability_column": "prob", "result_column": "won"}
SELECTIONS = {"odds_column": "price", "won_column": "won"}
BOUTS = {"odds_columns": ["red", "blue"], "result_column": "winner"}
GAMES = {"odds_columns": ["A", "B"], "result_column": "won"}
SCORES = {"odds_columns": ["Home Odds", "Away Odds"], "score_columns": ["Home Score", "Away Score"]}
VOID = {"void_values": ["Draw", "No Contest"]}
WIDE = {ord(c): ord(c) + 0xFEE0 for c in "0123456789."}


def sample(name):
    return rows_of(f"tests/inputs/{name}.csv")


def respelt(rows, change):
    return edit(rows, range(len(rows[0])), change)


WAYS = [
    text,
    lambda rows: text(
        [["My odds"], [], *respelt(rows, lambda c: c.replace(".", ","))], delimiter=";"
    ),
    lambda rows: text(respelt(rows, lambda c: f" {c.translate(WIDE).upper()}"), encoding="utf-16"),
    lambda rows: workbook(typed(rows)),
    lambda rows: ods(typed(rows)),
    lambda rows: columnar(typed(rows), "parquet"),
    lambda rows: columnar(typed(rows), "stream", compression="lz4"),
]


@pytest.mark.parametrize(
    ("name", "options", "n", "log_loss", "dropped"),
    [
        ("tie", FORECASTS, 30, 0.575158, {"void": 1}),
        ("certain", FORECASTS, 30, 0.575158, {"certain": 2}),
        ("no_contest", BOUTS | VOID, 30, 0.575190, {"void": 2}),
        ("scores", SCORES, 30, 0.575190, {}),
        ("removed_runner", SELECTIONS | {"market_column": "market"}, 30, 0.708981, {}),
        ("two_keys", SELECTIONS | {"market_column": ["game", "type"]}, 30, 0.708981, {}),
        ("american", BOUTS | {"format": "american"}, 76, 0.514996, {}),
    ],
)
def test_each_shape_gives_one_answer_however_it_is_saved(api, name, options, n, log_loss, dropped):
    for save in WAYS:
        result = api.ok("/calibrate/file", files=[save(sample(name))], **options)
        assert (result["n"], drops(result)) == (n, dropped)
        assert result["reports"][0]["scores"]["log_loss"] == approx(log_loss, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        (
            "card",
            {"market_column": "race", "odds_column": "price"},
            [0.483871, 0.322581, 0.193548, 0.634146, 0.365854],
        ),
        (
            "two_rows",
            {"rows_per_market": 2, "odds_column": "ML", "format": "american"},
            [0.388489, 0.611511, np.nan, np.nan],
        ),
    ],
)
def test_selections_are_priced_in_one_column(api, name, options, expected):
    for save in WAYS:
        response = api.ok("/implied/file", files=[save(sample(name))], method="basic", **options)
        priced = pd.read_csv(io.BytesIO(response.content))
        assert list(priced) == [*sample(name)[0], "probability", "booksum", "parameter", "error"]
        assert list(priced.probability) == approx(expected, abs=5e-7, nan_ok=True)
        assert list(priced.error.notna()) == list(np.isnan(expected))


def test_a_table_without_a_header(api):
    options = {"header": False, "odds_columns": [4, 5], "format": "american", "method": "basic"}
    rows = sample("no_header")
    for file in (text(rows), text(rows, delimiter=";"), workbook(rows)):
        priced = pd.read_csv(io.BytesIO(api.ok("/implied/file", files=[file], **options).content))
        found = priced[["probability_4", "probability_5"]].to_numpy().ravel()
        assert found == approx([0.428884, 0.571116, 0.5, 0.5], abs=5e-7)


@pytest.mark.parametrize(
    ("name", "options", "n"),
    [
        ("repeated_forecasts", FORECASTS, 60),
        ("repeated_markets", GAMES, 60),
        ("doubleheader", GAMES, 61),
    ],
)
def test_an_event_counts_once(api, name, options, n):
    result = api.ok("/calibrate/file", files=[text(sample(name))], **options)
    assert result["n"] == n
    assert "separate event" not in result["reports"][0]["verdict"]["summary"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_that_looks_garbled_is_still_read_as_saved(api, encoding):
    file = text([["a", "b", "€", "x"], [1.9, 1.9, "€10", "Köln"]], encoding=encoding)
    assert "€10,Köln" in api.ok("/implied/file", files=[file], odds_columns=["a", "b"]).text


def test_rows_of_totals_are_no_selections(api):
    def pools(races, last):
        runners = [("Ash", 600, 1), ("Birch", 300, 0), ("Cedar", 100, 0), (last, 1000, 0)]
        rows = ([race, "tote", *runner] for race in range(races) for runner in runners)
        return [text([["race", "source", "runner", "pool", "won"], *rows])]

    options = {"market_column": "race", "odds_column": "pool", "format": "amount"}
    results = options | {"won_column": "won"}
    stacked = results | {"source_column": "source", "outcome_column": "runner"}
    for path, files, fields in (
        ("/implied/file", pools(1, "Grand Total"), options),
        ("/implied/file", pools(2, ""), options),
        ("/calibrate/file", pools(9, ""), results),
        ("/calibrate/sources/file", pools(9, ""), results | {"odds_column": "", "sources": "pool"}),
        ("/calibrate/sources/file", pools(9, "All"), stacked),
    ):
        assert "Remove totals" in api.refused("invalid_file", path, files=files, **fields)
    assert "Dale,1000,0,0.5," in api.ok("/implied/file", files=pools(1, "Dale"), **options).text


def test_a_result_of_the_match_is_not_that_of_each_quote(api):
    def quotes(results):
        books = {"A": (1.9, 2.0), "B": (1.65, 2.2)}
        rows = [
            [market, source, outcome, odds[outcome], ended[outcome]]
            for market, ended in enumerate(results)
            for source, odds in books.items()
            for outcome in (0, 1)
        ]
        return [text([["market", "source", "outcome", "odds", "result"], *rows])]

    for results in (["WW"], ["LL", "WL"]):
        assert "line 2 is in" in api.refused(
            "invalid_file", "/consensus/file", files=quotes(results)
        )
    dead_heat = api.ok("/consensus/file", files=quotes(["WW", *["WL"] * 5]))
    assert dead_heat.text.count("lost") == 5


def test_american_odds_without_their_format_are_refused(api):
    response = api.send("/calibrate/file", files=[text(sample("american"))], **BOUTS)
    assert (response.status_code, '"american"' in response.json()["detail"]) == (422, True)


def test_a_table_that_is_not_recognised_shows_its_header_and_the_options(api):
    for save in WAYS:
        detail = api.refused(
            "invalid_file", "/calibrate/file", files=[save(sample("winner_cells"))]
        )
        assert '"market", "runner", "price", "win_result", "place_result".' in detail
        assert "market_column" in detail


def test_a_finish_may_say_only_who_won(api):
    options = {"depth": 1, "models": "harville"}
    result = api.ok("/calibrate/races/file", files=[text(sample("winner_finish"))], **options)
    assert (result["races"], result["dropped"]) == (30, [])


def test_races_with_a_row_for_each_race_or_with_scores(api):
    def fit(rows, **options):
        result = api.ok("/calibrate/races/file", files=[text(rows)], models="harville", **options)
        return result["races"], result["models"][0]["log_likelihood"]

    races = {}
    for race, _, _, odds, finish in RACES[1:]:
        races.setdefault(race, []).append((odds, finish))
    odds, finishes = ([f"{kind} {i}" for i in range(20)] for kind in ("odds", "finish"))
    header = [name for pair in zip(odds, finishes, strict=True) for name in pair]
    wide = [header, *([cell for runner in race for cell in runner] for race in races.values())]
    expected = approx(fit(RACES))
    assert fit(wide, odds_columns=odds, finish_columns=finishes) == expected
    assert fit(edit(RACES, [4], lambda place: 50 - int(place)), score_columns="finish") == expected
    assert fit(with_cell(RACES, 2, 4, "Void"), void_values="void")[0] == 499


def test_a_workbooks_error_cells_read_as_in_a_csv(api):
    rows = with_cell(with_cell(typed(RACES[:900]), 5, 3, "#VALUE!"), 40, 3, "#DIV/0!")
    book, plain = (
        api.ok("/calibrate/races/file", files=[save(rows)], models="harville")
        for save in (workbook, text)
    )
    assert (drops(book)["invalid_odds"], book["bias"]) == (2, plain["bias"])


def test_totals_are_settled_from_the_goals(api):
    random = np.random.default_rng(0)
    goals, over = random.poisson(1.3, (760, 2)), random.uniform(1.6, 2.3, 760).round(2)
    odds = np.column_stack([over, (1 / (1.05 - 1 / over)).round(2)]).tolist()
    rows = [[*SEASON[0], "FTHG", "FTAG", "P>2.5", "P<2.5"]]
    rows += [[*row, *g, *o] for row, g, o in zip(SEASON[1:], goals, odds, strict=True)]
    expected = api.ok("/calibrate", odds=odds, results=(goals.sum(axis=1) < 3).astype(int).tolist())
    result = api.ok("/calibrate/file", files=[text(rows)], market="totals", bookmaker="PS")
    assert result["reports"][1]["linear"] == expected["reports"][1]["linear"]
    by_score = api.ok("/calibrate/file", files=[text(rows)], score_columns=["FTHG", "FTAG"])
    results = (1 - np.sign(goals[:, 0] - goals[:, 1])).tolist()
    expected = api.ok("/calibrate", odds=[row[6:] for row in SEASON[1:]], results=results)
    assert by_score["reports"][0]["market"] == expected["reports"][0]["market"]
    for options, hint in (
        ({"covariates": "fthg"}, "gives the result away"),
        ({"group_column": "FTR"}, "gives the result away"),
        ({"score_columns": "FTHG"}, "never negative"),
    ):
        assert hint in api.refused(
            "invalid_request", "/calibrate/file", files=[text(rows)], **options
        )


@pytest.mark.parametrize("output", ["parquet", "arrow"])
def test_a_frame_comes_back_with_its_rows_and_types(api, output):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2031-04-01", "2031-04-02", None], utc=True),
            "note": pd.Categorical(["=1+1", "b", None]),
            "a": np.array([2.1, 1.5, np.nan], np.float32),
            "b": pd.array([2, None, None], "Int64"),
            "booksum": [True, False, None],
        }
    )
    file = columnar(pa.Table.from_pandas(frame), output)
    options = {"odds_columns": ["a", "b"], "method": "basic"}
    response = api.ok("/implied/file", files=[file], output=output, **options)
    assert output in response.headers["content-type"]
    found = (pd.read_parquet if output == "parquet" else pd.read_feather)(
        io.BytesIO(response.content)
    )
    assert found.day.equals(frame.day.astype(found.day.dtype))
    assert (found.note[0], found.a.dtype, found.input_booksum[0]) == ("=1+1", np.float32, True)
    assert list(found.probability_a) == approx([2 / 4.1, np.nan, np.nan], rel=1e-14, nan_ok=True)
    assert list(found.error.str[:17].fillna("")) == ["", "incomplete_market", "incomplete_market"]
    as_csv = api.ok("/implied/file", files=[file], **options).text
    assert list(csv.reader(as_csv.splitlines()))[1][1:4] == ["'=1+1", "2.1", "2"]


def test_a_byte_order_mark_may_be_named(api):
    file = text(SEASON, encoding="utf-8-sig")
    assert api.ok("/calibrate/file", files=[file], encoding="UTF-8-SIG")["n"] == 760


def test_columns(api):
    rows = [["When", "Who", "Side", "Back", "ML", "SP", "Chance", "Goals", ""]]
    rows += [
        [
            f"{i + 1} May 2031",
            f"Runner {i}",
            "HA"[i % 2],
            f"{i % 5 + 1},85",
            110 * (-1) ** i,
            f"{i + 1}/2",
            f"{i}%",
            i % 4,
            "",
        ]
        for i in range(30)
    ]
    result = api.ok("/columns", files=[text([["Saturday"], *rows], delimiter=";")])
    kinds = ["date", "text", "label", "price", "price", "price", "probability", "number"]
    assert [(c["name"], c["kind"]) for c in result["columns"]] == list(
        zip(rows[0], kinds, strict=False)
    )
    assert (result["layout"], result["columns"][2]["examples"]) == (None, ["H", "A"])
    result = api.ok("/columns", files=[workbook(typed(SEASON[:40]))])
    assert (result["layout"], result["bookmakers"]) == ("football", ["B365"])
    assert [column["name"] for column in result["columns"]] == SEASON[0]


@pytest.mark.parametrize(
    ("name", "options", "n", "log_loss"),
    [
        (
            "ufc.csv",
            VOID
            | {
                "odds_columns": ["R_odds", "B_odds"],
                "format": "american",
                "result_column": "Winner",
                "result_values": ["Red", "Blue"],
            },
            6905,
            0.608343,
        ),
        (
            "nfl_forecasts.csv",
            {"probability_column": "prob1", "result_column": "prob1_outcome"},
            1882,
            0.631516,
        ),
        ("afl.xlsx", SCORES, 2512, 0.562294),
        (
            "nba_2018.xlsx",
            {
                "odds_column": "ML",
                "format": "american",
                "rows_per_market": 2,
                "score_columns": "Final",
            },
            1294,
            0.593982,
        ),
    ],
)
def test_other_publishers_files(api, shared, name, options, n, log_loss):
    result = api.ok("/calibrate/file", files=[shared / "data/other" / name], **options)
    assert result["n"] == n
    assert result["reports"][0]["scores"]["log_loss"] == approx(log_loss, abs=5e-7)


def test_old_and_irregular_published_files(api, shared):
    def report(name, **options):
        return api.ok("/calibrate/file", files=[shared / "data/other" / name], **options)

    assert report("atp_2010.xls")["source"]["odds_columns"] == ["B365W", "B365L"]
    assert drops(report("I2_2003.csv"))["stray_cells"] == 4
    assert report("NOR_all.csv", covariates="form")["dropped"] == []


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_manuals_round_trips(api, monkeypatch, library):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/files.md").read_text(), re.S)
    monkeypatch.setattr("httpx.post", api.client.post)
    exec(next(block for block in blocks if library in block), names := {})
    first = {
        "pandas": ("probability_home", [2.6, 3.3, 2.75]),
        "polars": ("probability", [1.5, 2.6]),
    }
    column, odds = first[library]
    assert names["fair"][column][0] == approx(api.ok("/shin", odds=odds)["probabilities"][0])


def test_groups_come_from_a_column_or_the_dates(api):
    for column, labels in (
        ("season", [r[1] for r in SEASON[1:]]),
        ("year", [r[2][-4:] for r in SEASON[1:]]),
    ):
        report = api.ok("/calibrate/file", files=[text(SEASON)], group_column=column)["reports"][0]
        assert {group["group"]: group["n"] for group in report["by_group"]} == Counter(labels)


def test_a_non_runner_is_marked_and_no_file_is_told_to_write_null(api):
    rows = [list("abc"), [1.5, 2.6, "NR"], [1.5, 2.6, "Scratched"], [1.5, 2.6, 0], [1.5, 2.6, "?"]]
    response = api.ok("/implied/file", files=[text(rows)], odds_columns=rows[0], method="basic")
    priced = pd.read_csv(io.BytesIO(response.content))
    assert list(priced.probability_a[:2]) == approx([2.6 / 4.1] * 2)
    assert all('"NR"' in error and "null" not in error for error in priced.error[2:])
