import numpy as np
import polars as pl
import pytest
from pytest import approx

from services.errors import InvalidFileError, InvalidRequestError
from services.margins import Method, Terms
from services.odds import read_markets
from services.tables import price_table
from services.tables.layouts import published
from services.tables.layouts.covariates import read_factor
from services.tables.layouts.events import count_events
from services.tables.layouts.football import Fixtures
from services.tables.layouts.markets import read_market_rows
from services.tables.layouts.outcomes import read_results
from services.tables.options import Columns, FootballMarket, TableFormat
from services.tables.uploads import Files, Upload
from tests.tables import SEASON, text, with_cell

WIDE = {"odds_columns": ["a", "b"], "result_column": "won"}
LONG = {"market_column": ["m"], "odds_column": "price"}


def upload(*tables):
    """Each table is a list of rows, or its lines with a space between them."""
    contents = (t.replace(" ", "\n").encode() if isinstance(t, str) else text(t)[1] for t in tables)
    return Files([Upload(str(number), content) for number, content in enumerate(contents)])


def observe(*tables, **options):
    columns = Columns(**options)
    found = read_market_rows(upload(*tables), columns, "")
    results, odds = (
        read_results(found, columns),
        read_markets(found.prices, found.markets.lengths, None),
    )
    events = count_events(found.markets, columns.event_column, results.winners, odds.decimal_odds)
    return found.markets.table, results, events


def kept(*tables, **options):
    return np.flatnonzero(observe(*tables, **options)[2].ledger.kept).tolist()


@pytest.mark.parametrize(
    ("table", "counted"),
    [
        # Prices that moved, and a fixture listed again before it was played.
        (
            "date,home,away,a,b,won 13/4/31,X,Y,2,2,a 2031-04-13,x,y,3,1.5,a 13.04.2031,X,Y,2,2,",
            [1],
        ),
        (
            "date,home,away,a,b,won 13/4/31,X,Y,2,2,a 13/4/31,X,Y,3,1.5,b 13/4/31,X,Y,2.0,2,A",
            [1, 2],
        ),
        ("date,time,team1,team2,a,b,won 13/4/31,13:05,X,Y,2,2,a 13/4/31,19:10,X,Y,2,2,a", [0, 1]),
        ("date,time,team1,team2,a,b,won 13/4/31,13:05,X,Y,2,2,a 13/4/31,1:05PM,X,Y,3,1.5,a", [1]),
        (
            "date,player1,player2,a,b,won 2031-04-13T13:05,X,Y,2,2,a 2031-04-13T19:10,X,Y,2,2,a",
            [0, 1],
        ),
        ("date,round,home,away,a,b,won 13/4/31,1,X,Y,2,2,a 13/4/31,2,X,Y,2,2,a", [0, 1]),
        (",match_id,a,b,won 0,7,2,2,a 1,7,3,1.5,a 2,7,2,2,a", [1, 2]),
        ("date,name,a,b,won 13/4/31,X,2,2,a 13/4/31,Y,2,2,a 13/4/31,X,2,2,a", [1, 2]),
        ("date,home,away,a,b,won 13/4/31,1,0,2,2,a 13/4/31,1,0,2,2,a", [0, 1]),
        ("date,team1,team2,a,b,won 13/4/31,1.9,1.9,2,2,a 13/4/31,1.9,1.9,2,2,a", [0, 1]),
        ("model_id,a,b,won 7,2,2,a 7,2,2,a", [0, 1]),
    ],
)
def test_which_rows_are_one_event(table, counted):
    assert kept(table, **WIDE) == counted


RESULTS = np.random.default_rng(0).choice(["a", "b"], 200).tolist()


@pytest.mark.parametrize(
    ("header", "name"),
    [
        (["date", "home", "away"], lambda game, copy: ["13/4/31", f"H{game}", f"A{game}"]),
        (["match_id"], lambda game, copy: [game]),
        (["date", "question_id"], lambda game, copy: [f"2031-04-1{copy}", game]),
        (["date", "title"], lambda game, copy: [f"2031-04-1{copy}", f"Q{game}"]),
    ],
)
def test_rows_of_one_name_that_end_alike_are_refused(header, name):
    def table(result):
        rows = ([*name(g, c), 2 + c / 10, 1.8, result(g, c)] for c in range(3) for g in range(50))
        return [[*header, "a", "b", "won"], *rows]

    repeated = table(lambda game, copy: RESULTS[game])
    mistyped = with_cell(repeated, 52, -1, "a" if RESULTS[0] == "b" else "b")
    with pytest.raises(InvalidFileError, match="99 of 100 such pairs"):
        kept(mistyped, **WIDE)
    assert kept(mistyped, event_column=header[-1:], **WIDE) == list(range(100, 150))
    assert len(kept(table(lambda game, copy: RESULTS[3 * game + copy]), **WIDE)) == 150


@pytest.mark.parametrize("sides", [["team", "opponent"], ["team1", "team2"]])
def test_a_game_listed_from_both_sides_counts_once_whoever_won(sides):
    rows = [["date", *sides, "a", "b", "won"]]
    # The winner comes first, then a draw in which neither wins, and then a double-header.
    for one, other, odds, own, others in ("XY2ab", "WV2ab", "TU2bb", "RS2ab", "RS3ba"):
        rows += [
            ["13/4/31", one, other, odds, 1.8, own],
            ["13/4/31", other, one, 1.8, odds, others],
        ]
    assert kept(rows, **WIDE) == [0, 3, 4, 6, 8]


def test_which_rows_count_never_depends_on_how_they_ended():
    seats = [
        [f"203{y}-05-01", f"Seat {s}", 2, 1.8, RESULTS[s]] for y in range(3) for s in range(99)
    ]
    for upset in seats[::19]:
        upset[-1] = "a" if upset[-1] == "b" else "b"
    assert len(kept([["date", "race", "a", "b", "won"], *seats], **WIDE)) == len(seats)
    # Draw no bet is void on a draw, so the last row with a result would be chosen by the result.
    games = [["date", "home", "away", "market", "a", "b", "won"]]
    for game, won in enumerate(RESULTS):
        for market, result in (("win", won if game % 4 else "b"), ("dnb", won * bool(game % 4))):
            games.append(["13/4/31", f"H{game}", f"A{game}", market, 2, 1.8, result])
    with pytest.raises(InvalidFileError, match="event_column"):
        kept(games, **WIDE)


def test_a_bookmakers_name_may_end_in_c():
    prefixes = ["VC", "VCC", "Betclic", "Zinc", "ZincC", "PSC"]
    header = ["HomeTeam", "AwayTeam", *(prefix + end for prefix in prefixes for end in "HDA")]
    found = read_market_rows(upload([header, ["X", "Y", *[2.8] * 18]]), Columns(), "")
    listed = published.list_bookmakers(found.markets.table, found.layout)
    assert [b.prefix for b in listed if b.closing] == ["VCC", "ZINCC", "PSC"]


def test_event_columns_come_before_the_usual_headings():
    table = "day,no,a,b,won 1,1,2,2,a 1,2,2,2,a 1,1,3,1.5,b 1,,2,2,a 1,,2,2,a"
    assert kept(table, event_column=["day", "no"], **WIDE) == [1, 2, 3, 4]


def test_selections_in_two_files_are_one_market_if_key_prices_and_winner_agree():
    first = "m,price,won 1,1.5,1 1,2.6,0 2,1.5,1 2,2.6,0 3,1.5,1 3,2.6,0"
    second = "m,price,won 1,2.60,no 1,1.5,yes 2,1.4,1 2,2.9,0 3,1.5,0 3,2.6,1"
    assert kept(first, second, won_column="won", **LONG) == [1, 2, 3, 4, 5]


def test_a_shifted_row_takes_its_market_with_it():
    table = "name,m,price,won A,1,2,1 B,1,2,0 C,2,2,1 D,2,2.1,0 E,Jr,2,30,0"
    assert kept(table, won_column="won", **LONG) == [0]


@pytest.mark.parametrize(
    ("cells", "options", "winner", "void"),
    [
        ("2,0 2,1 ,REMOVED", {"won_column": "r"}, 1, False),
        ("2,0 2,0 NR,1", {"won_column": "r"}, 2, False),
        ("2, 2,1", {"won_column": "r"}, 1, False),
        ("2,0.5 2,0.5", {"won_column": "r"}, np.nan, True),
        ("2,1 2,push", {"won_column": "r", "void_values": ["Push"]}, np.nan, True),
        ("2,1 2,1", {"won_column": "r"}, np.nan, False),
        ("2,-3 2,-1", {"score_columns": ["r"]}, 1, False),
        ("2,4 2,4", {"score_columns": ["r"]}, np.nan, True),
        ("2,4 2,", {"score_columns": ["r"]}, np.nan, True),
        ("3,1 3, 3,1", {"score_columns": ["r"]}, 1, False),
        ("3,1 3,0 3,1", {"score_columns": ["r"]}, np.nan, False),
    ],
)
def test_the_result_of_selections(cells, options, winner, void):
    table = "m,price,r " + " ".join(f"1,{row}" for row in cells.split())
    results = observe(table, **LONG, **options)[1]
    assert (results.winners[0], results.void[0]) == (approx(winner, nan_ok=True), void)


def test_a_lead_is_level_at_nought():
    table = "a,x,b,lead 3,3,3,2 3,3,3,0 3,3,3,-1 3,3,3,P"
    for odds, expected in ((["a", "x", "b"], [0, 1, 2]), (["a", "b"], [0, np.nan, 1])):
        results = observe(table, odds_columns=odds, score_columns=["lead"], void_values=["p"])[1]
        assert results.winners.tolist() == approx([*expected, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"rows_per_market": 2}, "also needs odds_column"),
        (LONG | {"rows_per_market": 2}, "rows_per_market has no use beside market_column"),
        (LONG, "won_column or score_columns"),
        (WIDE | {"score_columns": ["a"]}, "result_column has no use"),
        (WIDE | {"market": FootballMarket.TOTALS}, "market has no use"),
        (WIDE | {"void_values": ["A"]}, "label of an outcome"),
    ],
)
def test_options_that_do_not_go_together(options, hint):
    with pytest.raises(InvalidRequestError, match=hint):
        observe("m,price,a,b,won 1,2,2,2,a", **options)


@pytest.mark.parametrize(("last", "hint"), [("", "3 rows"), ("1103,2,0", "line 5")])
def test_rows_that_do_not_divide_into_markets(last, hint):
    with pytest.raises(InvalidFileError, match=hint):
        observe(
            f"date,price,won 1101,2,1 1101,2,0 1102,2,1 {last}",
            odds_column="price",
            rows_per_market=2,
            won_column="won",
        )


def test_scattered_selections_are_priced_in_their_own_rows():
    table = "m,price 1,1.25 2,2 3,1.1 1,5 2,DNS 3,9 2,2 3,"
    written = price_table(upload(table), Columns(**LONG), Method.BASIC, Terms(), TableFormat.ARROW)
    priced = pl.read_ipc(written.content)
    assert priced["probability"].to_list() == approx([0.8, 0.5, None, 0.2, 0, None, 0.5, None])
    assert '"price" on line 9 has no price' in priced["error"][2]


@pytest.mark.parametrize(("name", "rows"), [("{} FC", 380), ("{} FC", 150), ("The Otters", 380)])
def test_form_refuses_a_team_under_two_names(name, rows):
    team = SEASON[50][3]
    table, _, events = observe(with_cell(SEASON[: rows + 1], 51, 3, name.format(team)))
    with pytest.raises(InvalidFileError, match=f'line 51: .* seems to be "{team}"'):
        Fixtures(table, events, Columns()).form()


def test_derived_labels():
    header = "Country,League,Date,Home,Away,Res,PSCH,PSCD,PSCA"
    table, _, events = observe(
        f"{header} Fiji,Super,31/12/30,A,B,H,3,3,3", f"{header} Peru,Super,13/01/31,C,D,A,3,3,3"
    )
    fixtures = Fixtures(table, events, Columns())
    assert [
        read_factor(table, name, np.arange(2), fixtures) for name in ("season", "Year", "league")
    ] == [
        ["0", "1"],
        ["2030", "2031"],
        ["Fiji Super", "Peru Super"],
    ]


def test_bookmakers_and_their_handicaps():
    header = "HomeTeam,AwayTeam,FTR,VCH,VCD,VCA,VCCH,VCCD,VCCA,AvgCH,AvgCD,AvgCA"
    header += ",AHh,PAHH,PAHA,AHCh,PCAHH,PCAHA"
    table = observe(f"{header} A,B,H,3,3,3,3,3,3,3,3,3,-0.25,2,2,0.5,2,2")[0]
    layout = published.recognise(table)
    found = published.list_bookmakers(table, layout)
    assert [(b.name, b.closing, b.pooled) for b in found] == [
        ("VC", False, False),
        ("VC", True, False),
        ("AVG", True, True),
    ]
    found = published.list_bookmakers(table, layout, FootballMarket.ASIAN_HANDICAP)
    assert {b.prefix: published.read_handicaps(table, b)[0] for b in found} == {
        "PS": -0.25,
        "PSC": 0.5,
    }
