import csv
import io
import zipfile
from datetime import datetime
from unittest.mock import ANY

import numpy as np
import openpyxl
import pytest
from pytest import approx

from tests.simulation import football
from tests.support import codes, drops, serve_in_process
from tests.tables import RACES, SEASON, columnar, edit, ods, text, typed, with_cell, workbook

DERIVED = {"covariates": ["form", "weekend"], "factors": "season"}
ODDS, RESULTS = football(600, seed=3)


def dated(change):
    return edit(SEASON, [2], lambda cell: change(datetime.strptime(cell, "%d/%m/%Y")))


@pytest.fixture(scope="module")
def clean(api):
    return api.ok("/calibrate/file", files=[text(SEASON)], **DERIVED)


COMMAS = edit(SEASON, [6, 7, 8], lambda cell: cell.replace(".", ","))
ACCENTS = edit(SEASON, [3, 4], lambda cell: f"Atlético\xa0{cell}")
SAVED_AS = {
    "byte-order mark": lambda: text(SEASON, encoding="utf-8-sig"),
    "CRLF": lambda: text(SEASON, lineterminator="\r\n"),
    "CR": lambda: text(SEASON, lineterminator="\r"),
    "Windows-1252": lambda: text(ACCENTS, encoding="cp1252"),
    "UTF-16 with tabs": lambda: text(ACCENTS, encoding="utf-16", delimiter="\t"),
    "semicolons and decimal commas": lambda: text(COMMAS, delimiter=";"),
    "quoted decimal commas": lambda: text(COMMAS),
    "three decimals and commas": lambda: text(
        with_cell(COMMAS, 2, 6, COMMAS[1][6] + "0"), delimiter=";"
    ),
    "header case": lambda: text([[f" {name.lower()} " for name in SEASON[0]], *SEASON[1:]]),
    "label case": lambda: text(edit(SEASON, [5], lambda cell: f"{cell.lower()} ")),
    "title and blank rows": lambda: text(
        [["Odds, by season"], [], *SEASON[:9], [""] * 9, [], *SEASON[9:]]
    ),
    "repeated header": lambda: text([*SEASON[:99], SEASON[0], *SEASON[99:]]),
    "long rows": lambda: text([SEASON[0], *([*row, "", ""] for row in SEASON[1:]), [""] * 11]),
    "two-digit years": lambda: text(dated(lambda day: f"{day:%d/%m/%y}")),
    "month first": lambda: text(dated(lambda day: f"{day.month}/{day.day}/{day.year}")),
    "ISO dates": lambda: text(dated(lambda day: f"{day:%Y-%m-%d %H:%M}")),
    "weekdays": lambda: text(dated(lambda day: f"{day:%a %d/%m/%Y}")),
    "a time first": lambda: text(dated(lambda day: f"20:00 {day:%d.%m.%Y}.")),
    "joined files": lambda: text([*SEASON[:99], ["\ufeffDiv", *SEASON[0][1:]], *SEASON[99:]]),
    "a wrapped heading": lambda: text([[*SEASON[0], "a\nnote"], *SEASON[1:]]),
    "month names": lambda: text(dated(lambda day: f"{day:%d-%b-%y}")),
    "serial dates": lambda: text(dated(lambda day: (day - datetime(1899, 12, 30)).days)),
    "workbook": lambda: workbook(
        [["Title"], [], *edit(dated(lambda day: day), [1, 6, 7, 8], float)]
    ),
    "ods": lambda: ods(typed(SEASON)),
    "Parquet with dates": lambda: columnar(edit(dated(datetime.date), [6, 7, 8], float), "parquet"),
    "Arrow with times": lambda: columnar(dated(lambda day: day), "arrow", compression="zstd"),
    "every cell quoted": lambda: text(SEASON, quoting=csv.QUOTE_ALL),
    "inches in a note": lambda: (
        "data.csv",
        text([[*r, "6'1X"] for r in SEASON])[1].replace(b"1X", b'1"'),
    ),
    "accents and hyphens": lambda: text(
        [*SEASON[:99], *edit(SEASON, [3], lambda team: team.replace("ub ", "úb-"))[99:]]
    ),
    "a sheet for each season": lambda: workbook(SEASON[:381], [SEASON[0], *SEASON[381:]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_result(api, clean, form):
    result = api.ok("/calibrate/file", files=[SAVED_AS[form]()], **DERIVED)
    assert (result["reports"], result["dropped"]) == (clean["reports"], [])


def test_form_and_weekend_match_a_calculation_from_the_rows(api, clean):
    rows = SEASON[1:]

    def form(index):
        _, season, _, team, *_ = rows[index]
        earlier = [r for r in rows[:index] if r[1] == season and team in r[3:5]][-3:]
        points = [1 if r[5] == "D" else 3 * (r[5] == "HA"[r[4] == team]) for r in earlier]
        return np.mean(points) if len(points) == 3 else None

    expected = api.ok(
        "/calibrate",
        odds=[row[6:] for row in rows],
        results=["HDA".index(row[5]) for row in rows],
        covariates={
            "form": list(map(form, range(len(rows)))),
            "weekend": [datetime.strptime(row[2], "%d/%m/%Y").isoweekday() > 4 for row in rows],
        },
        factors={"season": [row[1] for row in rows]},
    )
    assert clean["reports"][0]["full"] == expected["reports"][0]["full"]
    assert clean["source"] == {
        "files": [{"name": "data.csv", "rows": 760}],
        "odds_columns": ["B365H", "B365D", "B365A"],
        "result_column": "FTR",
    }


def test_bad_rows_are_counted_with_their_file_and_line(api):
    rows = SEASON
    for line, column, value in ((3, 8, ""), (4, 6, "0"), (5, 7, "3.4x"), (6, 5, "")):
        rows = with_cell(rows, line, column, value)
    rows[2][6:8] = ["1.25", "6"]
    result = api.ok("/calibrate/file", files=[text([["A title"], *rows])])
    lines = {d["reason"]: [place["line"] for place in d["locations"]] for d in result["dropped"]}
    assert (lines, result["n"]) == (
        {"missing_price": [4], "invalid_odds": [5, 6], "void": [7]},
        756,
    )


def test_a_season_uploaded_whole_and_in_part_counts_once(api):
    season = [[row[0], *row[2:]] for row in SEASON[:381]]
    whole, part = text(season, "whole.csv"), text(season[:200], "part.csv")
    once = api.ok("/calibrate/file", files=[whole], covariates="form")["reports"][0]["covariates"]
    result = api.ok("/calibrate/file", files=[whole, part], covariates="form")
    assert drops(result) == {"duplicate": 199}
    assert result["reports"][0]["covariates"]["overall"] == approx(once["overall"])
    assert "identical" in api.refused("invalid_file", "/calibrate/file", files=[whole, whole])


def test_the_default_bookmaker(api):
    def chosen(*prefixes, **options):
        header = [*SEASON[0][:6], *(prefix + side for prefix, _ in prefixes for side in "HDA")]
        rows = [
            [*row[:6], *(c if i < filled else "" for _, filled in prefixes for c in row[6:])]
            for i, row in enumerate(SEASON[1:])
        ]
        result = api.ok("/calibrate/file", files=[text([header, *rows])], **options)
        return result["source"]["odds_columns"][0]

    assert chosen(("PS", 760), ("B365", 753)) == "B365H"
    assert chosen(("PS", 760), ("B365", 752)) == "PSH"
    assert chosen(("Max", 760), ("WH", 600), ("B365", 500)) == "WHH"
    assert chosen(("PS", 760), ("B365", 760), bookmaker="ps") == "PSH"


@pytest.mark.parametrize(
    ("file", "options", "hint"),
    [
        (lambda: ("data.csv", b""), {}, "is empty"),
        (lambda: text(SEASON[:1]), {}, "no rows"),
        (lambda: text([["a", "b"], [1, 2]]), {}, 'seem to be "a", "b"'),
        (lambda: ("data.csv", bytes(range(256)) * 9), {}, ""),
        (lambda: ("data.xlsx", b"PK\x03\x04broken"), {}, "cannot be read"),
        (lambda: text(with_cell(SEASON, 9, 5, "X")), {}, 'line 9: "FTR" is "X"'),
        (lambda: text(with_cell(SEASON, 9, 2, "soon")), DERIVED, 'line 9: "Date" is "soon"'),
        (
            lambda: text([*SEASON, [*SEASON[0][:6], *SEASON[0][:5:-1]]]),
            {},
            "762: this is a second header",
        ),
        (lambda: text(dated(lambda day: f"{day:%y-%m-%d}")), DERIVED, "two-digit year"),
        (
            lambda: workbook(dated(lambda day: day if day.day < 13 else f"{day:%d/%m/%Y}")),
            DERIVED,
            "swapped",
        ),
        (lambda: text(with_cell(SEASON, 9, 3, "")), DERIVED, "both teams"),
        (lambda: workbook(SEASON, SEASON), {}, "identical"),
        (lambda: text(SEASON), {"bookmaker": "WH"}, 'It has "B365"'),
        (lambda: text(SEASON), {"covariates": "HomeTeam"}, "Labels go in factors"),
        (lambda: text(SEASON), {"factors": "Referee"}, 'no column "Referee"'),
        (lambda: text([SEASON[0], *([*r, "x"] for r in SEASON[1:])]), {}, "header on line 2"),
        (lambda: ("data.csv", text(SEASON)[1].replace(b"Club C", b'"Club C', 1)), {}, "quotation"),
        (lambda: text([[*r, "B365H" if r is SEASON[0] else 2] for r in SEASON]), {}, "2 different"),
        (lambda: text(dated(lambda day: f"{day.day % 12 + 1}/{day:%m/%Y}")), DERIVED, "date_order"),
    ],
)
def test_what_cannot_be_read_names_the_file_and_the_cause(api, file, options, hint):
    name, content = file()
    detail = api.refused("invalid_file", "/calibrate/file", files=[(name, content)], **options)
    assert name in detail
    assert hint in detail


def test_a_mark_that_could_be_either_needs_an_option(api):
    file = text([["a", "b"], ["1,500", "2,600"]], delimiter=";")
    options = {"files": [file], "odds_columns": ["a", "b"]}
    assert "line 2" in api.refused("invalid_file", "/implied/file", **options)
    assert "0.641025" in api.ok("/implied/file", decimal_mark="comma", **options).text


@pytest.mark.parametrize(
    ("cells", "given", "needed", "first"),
    [
        (["5/2", "4", "4/5"], {}, {"format": "fractional"}, 0.2743902),
        (["1.200", "500", "300"], {"format": "amount"}, {"decimal_mark": "comma"}, 0.6),
    ],
)
def test_prices_that_could_mean_two_things_need_an_option(api, cells, given, needed, first):
    options = {
        "files": [text(["abc", cells])],
        "odds_columns": list("abc"),
        "method": "basic",
    } | given
    assert (
        next(iter(needed))
        in api.refused("invalid_file", "/implied/file", **options).partition("Set")[2]
    )
    row = api.ok("/implied/file", **options | needed).text.splitlines()[1]
    assert float(row.split(",")[3]) == approx(first)


def test_part_of_a_month_first_season_is_still_a_repeat(api):
    season = dated(lambda day: f"{day:%m/%d/%Y}")
    part = [season[0], *(row for row in season[1:] if row[2].startswith("09/04"))]
    result = api.ok("/calibrate/file", files=[text(season), text(part, "part.csv")])
    assert (result["n"], drops(result)) == (760, {"duplicate": len(part) - 1})


def test_factor_levels_are_spelt_one_way(api):
    rows = [
        [*SEASON[0], "tier"],
        *([*r, ["1", "1.0", "2", "NA"][i % 4]] for i, r in enumerate(SEASON[1:])),
    ]
    fit = api.ok("/calibrate/file", files=[text(rows)], factors="tier")["reports"][0]["covariates"]
    assert (fit["n"], [c["name"] for c in fit["coefficients"][2:]]) == (570, ["tier[2]"])


def test_other_sheets_are_named_in_a_warning(api):
    assert (
        codes(api.ok("/calibrate/file", files=[workbook(SEASON, [["Notes"]])]))[0]
        == "sheet_skipped"
    )


def test_workbooks_past_a_limit_are_refused():
    packed = io.BytesIO(workbook(SEASON[:3])[1])
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", b" " * 2_000_000)
    book, sparse = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD9999"] = 1
    book.save(sparse)
    with serve_in_process(max_unpacked_bytes=1_000_000) as api:
        for content, limit in ((packed, "max_unpacked_bytes"), (sparse, "max_cells")):
            files = [("data.xlsx", content.getvalue())]
            assert limit in api.refused("too_large", "/calibrate/file", files=files)


def test_the_row_limit_counts_only_rows_of_data():
    options = {"odds_columns": ["a", "b"]}
    with serve_in_process(max_markets=2) as api:
        api.ok("/implied/file", files=[("a.csv", b"a,b\n2,2\n\n,\n2,2\n")], **options)
        files = [("a.csv", b"a,b\n2,2\n2,2\n2,2")]
        assert "3 rows" in api.refused("too_large", "/implied/file", files=files, **options)


def test_a_plain_table_of_markets(api):
    rows = [["id", "one", "draw", "two", "score"]]
    rows += [
        [i, *odds, "1X2"[result]]
        for i, (odds, result) in enumerate(zip(ODDS, RESULTS, strict=True))
    ]
    options = {
        "odds_columns": ["one", "draw", "two"],
        "result_column": "score",
        "event_column": "id",
    }
    result = api.ok(
        "/calibrate/file", files=[text(rows + rows[-5:])], result_values=list("1x2"), **options
    )
    expected = api.ok("/calibrate", odds=ODDS.tolist(), results=RESULTS.tolist())
    assert (result["reports"][1]["spline"], drops(result)) == (
        expected["reports"][1]["spline"],
        {"duplicate": 5},
    )
    assert "result_values" in api.refused(
        "invalid_file", "/calibrate/file", files=[text(rows)], **options
    )


def test_a_table_of_selections_is_tested_by_favourite(api):
    rows = [["market", "price", "won", "side"]]
    rows += [
        [m, ODDS[m, i], ["No", "Yes"][int(RESULTS[m] == i)], i]
        for i in range(3)
        for m in range(600)
    ]
    options = {"market_column": "market", "odds_column": "price", "won_column": "won"}
    result = api.ok("/calibrate/file", files=[text(rows)], covariates="side", **options)
    sides = {"side": ODDS.argmin(axis=1).tolist()}
    expected = api.ok(
        "/calibrate", odds=ODDS.tolist(), results=RESULTS.tolist(), favourite=True, covariates=sides
    )
    for report in expected["reports"]:
        report["market"]["rps"] = None
    assert result["reports"] == expected["reports"]
    api.refused("invalid_request", "/calibrate/file", files=[text(rows)], market_column="market")


def test_a_table_of_forecasts(api):
    p, labels = np.round(1 / ODDS[:, 0], 2), [["Yes", "no ", "No"][result] for result in RESULTS]
    rows = [
        ["chance", "rained"],
        *([f"{100 * c:.0f}%", label] for c, label in zip(p, labels, strict=True)),
    ]
    options = {"probability_column": "chance", "result_column": "rained"}
    expected = api.ok(
        "/calibrate/forecasts", probabilities=p.tolist(), occurred=(RESULTS == 0).tolist()
    )
    for values in ([], ["Yes", "No"]):
        result = api.ok("/calibrate/file", files=[text(rows)], result_values=values, **options)
        said, plain = (r["reports"][0]["verdict"]["summary"] for r in (result, expected))
        assert said.startswith(f"{plain} Each row was taken as a separate event")
        result["reports"][0]["verdict"]["summary"] = plain
        assert result["reports"] == expected["reports"]
    certain = text(with_cell(rows, 4, 0, "0" if RESULTS[2] == 0 else "1"))
    assert "line 4" in api.refused("invalid_file", "/calibrate/file", files=[certain], **options)
    api.refused(
        "invalid_request", "/calibrate/file", files=[text(rows)], methods="power", **options
    )


def test_a_tennis_file_does_not_leak_its_results(api):
    two_way = np.round(1 / np.column_stack([1 / ODDS[:, 0], 1.06 - 1 / ODDS[:, 0]]), 2)
    rows = [["Winner", "Loser", "WRank", "Comment", "B365W", "B365L"]]
    rows += [
        ["A", "B", 1, "Completed", *odds[:: 1 if won == 0 else -1]]
        for odds, won in zip(two_way, RESULTS, strict=True)
    ]
    rows += [["A", "B", 1, "Retired", 1.5, 2.6], ["A", "B", 1, "Completed", 1.9, 1.9]]
    result = api.ok("/calibrate/file", files=[text(rows)])
    expected = api.ok(
        "/calibrate", odds=two_way.tolist(), results=RESULTS.clip(max=1).tolist(), favourite=True
    )
    assert result["reports"][0]["linear"] == expected["reports"][0]["linear"]
    assert drops(result) == {
        "void": 1,
        "joint_favourites": 1 + drops(expected).get("joint_favourites", 0),
    }
    for column in ("wrank", "B365L", "Winner", "Loser Elo"):
        assert "gives the result away" in api.refused(
            "invalid_request", "/calibrate/file", files=[text(rows)], covariates=column
        )


def test_priced_rows_come_back_as_sent_and_stay_text(api):
    rows = [
        ["=name", "a", "b"],
        ["=1+1", "+150", "-170"],
        ["@SUM(A1)", "1.5", ""],
        ["-2+3", "0", "2"],
        ["\t=cmd", "EVS", "evs"],
        ["Málaga, CF", "2.1", "2.1"],
    ]
    response = api.ok(
        "/implied/file", files=[text(rows, encoding="cp1252")], odds_columns=["a", "b"]
    )
    header, *found = csv.reader(io.StringIO(response.text))
    assert header == [
        "'=name",
        "a",
        "b",
        "probability_a",
        "probability_b",
        "booksum",
        "parameter",
        "error",
    ]
    assert [row[0] for row in found] == ["'=1+1", "'@SUM(A1)", "'-2+3", "'\t=cmd", "Málaga, CF"]
    alone = api.ok("/shin", odds=["+150", "-170"])
    assert found[0][1:3] == ["+150", "-170"]
    assert list(map(float, found[0][3:7])) == approx(
        [*alone["probabilities"], alone["booksum"], alone["z"]]
    )
    assert found[1][3:] == ["", "", "", "", ANY]
    assert found[1][7].startswith('incomplete_market: "b" has no price.')
    assert found[2][7].startswith('invalid_odds: "a" is 0')
    assert response.headers["x-booksum-warnings"] == "underround"


def test_priced_files_are_joined_by_column_name(api):
    files = [
        text([["a", "b"], [2, 2]]),
        text([["note", "B", "A"], ["Ж", 5, 1.25]], "b.csv", "cp1251"),
    ]
    response = api.ok(
        "/implied/file", files=files, odds_columns=["a", "b"], method="basic", encoding="cp1251"
    )
    assert response.text.splitlines()[1:] == ["2,2,,0.5,0.5,1.0,,", "1.25,5,Ж,0.8,0.2,1.0,,"]


def test_race_files(api):
    options = {"models": "discount", "group_column": "track"}
    clean = api.ok("/calibrate/races/file", files=[text(RACES)], **options)
    assert [(group["group"], group["races"]) for group in clean["bias_by_group"]] == [
        ("North", 250),
        ("South", 250),
    ]
    spelled = {"1": "1st", "2": "2.0", "3": "3 (nk)", "5": "PU", "6": "0", "7": ""}
    rows = edit(RACES, [4], lambda cell: spelled.get(cell, cell))
    rows += [[1, "North", 1, "---", "WV"], [2, "", 1, "", ""], [3, "North", 1, "5.0", "SCR"]]
    rows = [
        ["day", "race", *rows[0][1:]],
        *([*divmod(int(row[0]), 8), *row[1:]] for row in rows[1:]),
    ]
    result = api.ok(
        "/calibrate/races/file", files=[text(rows)], race_column=["day", "race"], **options
    )
    assert (result["bias"]["beta"], result["dropped"]) == (approx(clean["bias"]["beta"]), [])
    assert result["models"][1]["log_likelihood"] == approx(clean["models"][1]["log_likelihood"])
    later = text([RACES[0], *(row for row in RACES[1:] if int(row[0]) <= 9)], "b.csv")
    result = api.ok("/calibrate/races/file", files=[text(RACES), later], **options)
    assert (result["races"], drops(result)) == (500, {"duplicate": 9})
    again = text(RACES, "b.tsv", delimiter="\t")
    assert "identical" in api.refused(
        "invalid_file", "/calibrate/races/file", files=[text(RACES), again]
    )
    fell = text([*RACES, [1, "North", 1, "", "PU"]])
    assert drops(api.ok("/calibrate/races/file", files=[fell], **options)) == {"missing_price": 1}
    for column, value, hint in (
        (4, "1.22.33", "not a finishing"),
        (0, "", "has a price"),
        (1, "South", "one group"),
    ):
        files = [text(with_cell(RACES, 3, column, value))]
        assert hint in api.refused("invalid_file", "/calibrate/races/file", files=files, **options)


def test_pool_amounts_may_have_thousands_marks(api):
    rows = [
        ["race_id", "win_pool", "finish"],
        *([r[0], round(9000 / float(r[3])), r[4]] for r in RACES[1:]),
    ]
    plain = api.ok("/calibrate/races/file", files=[text(rows)], models="harville")
    totals = [
        [race, sum(r[1] for r in rows if r[0] == race), ""] for race in {r[0] for r in rows[1:]}
    ]
    assert "totals" in api.refused(
        "invalid_file", "/calibrate/races/file", files=[text(rows + totals)]
    )
    marked = text(edit(rows, [1], lambda amount: f"${amount:,.2f}"))
    assert (
        api.ok("/calibrate/races/file", files=[marked], models="harville")["bias"] == plain["bias"]
    )


@pytest.mark.parametrize("sample", ["E0", "SP1", "E0_without_2009", "SP1_without_2009"])
def test_the_papers_files_give_the_reference(api, shared, reference, sample):
    league, _, skip = sample.partition("_without_")
    files = [
        p for p in sorted((shared / "data/football").glob(f"{league}_*")) if p.stem[-4:] != skip
    ]
    result = api.ok("/calibrate/file", files=files, covariates=["form", "weekend"])
    expected = reference("calibration")[sample]
    assert (result["n"], result["n"] + sum(drops(result).values())) == (
        expected["n"],
        expected["rows"],
    )

    def check(fit, wanted):
        for key in ("estimate", "std_error"):
            assert [c[key] for c in fit["coefficients"]] == approx(wanted[f"{key}s"], rel=1e-7)
        for key in wanted.keys() - {"estimates", "std_errors"}:
            found = (
                {k: fit[key][k] for k in wanted[key]} if isinstance(wanted[key], dict) else fit[key]
            )
            assert found == approx(wanted[key], rel=1e-7)

    for report in result["reports"]:
        assert report["scores"]["brier"] == approx(expected[report["method"]]["brier"], rel=1e-12)
        for name in ("linear", "spline", "covariates"):
            check(report[name], expected[report["method"]][name])
    check(api.ok("/calibrate/file", files=files)["mincer_zarnowitz"], expected["mincer_zarnowitz"])


@pytest.mark.parametrize(
    ("name", "column"), [("football/BRA_all.csv", "AvgCH"), ("tennis/atp_2017.xlsx", "B365W")]
)
def test_published_layouts_need_no_options(api, shared, name, column):
    result = api.ok("/calibrate/file", files=[shared / "data" / name])
    assert result["source"]["odds_columns"][0] == column
    assert result["n"] + sum(drops(result).values()) == result["source"]["files"][0]["rows"]
    assert result["reports"][0]["linear"]["coefficients"][1]["estimate"] == approx(-1, abs=0.2)


@pytest.mark.parametrize("results", [{"result_column": "won"}, {"score_columns": ["hg", "other"]}])
def test_form_comes_from_ones_own_results(api, clean, results):
    rows = [[*SEASON[0][:5], "won", "1", "X", "2", "hg", "other"]]
    for row in SEASON[1:]:
        at = "HDA".index(row[5])
        rows.append([*row[:5], "1X2"[at], *row[6:], 2 - at, at])
    options = DERIVED | results | {"odds_columns": list("1X2")}
    found = api.ok("/calibrate/file", files=[text(rows)], **options)
    assert found["reports"][0]["full"] == clean["reports"][0]["full"]


def test_headings_may_have_spaces_for_underscores(api):
    spaced = [name.replace("_", " ").title() for name in RACES[0]]
    repeated = [*RACES[:99], RACES[0], *RACES[99:]]
    clean, *others = (
        api.ok("/calibrate/races/file", files=[text(rows)], models="discount")["models"]
        for rows in (RACES, [spaced, *RACES[1:]], repeated)
    )
    assert others == [clean, clean]
    header = [name.replace("B365", "b365_") for name in SEASON[0]]
    assert api.ok("/columns", files=[text([header, *SEASON[1:]])])["bookmakers"] == ["B365"]
