"""/match and /match/batch."""

import numpy as np
import pytest
from scipy.optimize import brentq

from benchmarks.scores import closing_prices
from tests.support import codes, serve_in_process

CHANCES = ("win", "half_win", "push", "half_loss", "loss")
RESULT = {"result": [2.1, 3.4, 3.6]}
TOTAL = {"totals": [{"line": 2.5, "odds": [1.95, 1.9]}]}
HANDICAP = {"handicaps": [{"line": -0.25, "odds": [1.82, 2.08]}]}
NO_LINES = {"total_lines": [], "handicap_lines": [], "team_total_lines": []}


def five(line):
    return [line[name] for name in CHANCES]


def quoted(name, *lines):
    return {name: [{"line": line, "odds": odds} for line, *odds in lines]}


def ticket(*legs):
    named = [dict(zip(("market", "side", "line"), leg, strict=False)) for leg in legs]
    return {"tickets": [{"legs": named}]}


def fault(response):
    (error,) = response.json()["errors"]
    return response.status_code, error["reason"], error["pointer"]


def flat(found):
    """Every key and value, in order."""
    if isinstance(found, dict):
        found = list(map(list, found.items()))
    return [leaf for part in found for leaf in flat(part)] if isinstance(found, list) else [found]


def test_reference_answers(api, reference):
    for case in reference("markets")["match"]:
        found = api.ok("/match", case["request"])
        found |= {
            "nil_nil": found["scores"][0][0],
            "parameter": found["parameter"]["value"] if found["parameter"] else 0,
            "totals": list(map(five, found["totals"])),
            "handicaps": list(map(five, found["handicaps"])),
            "ticket": found["tickets"][0]["probability"],
        }
        for name, expected in case["expect"].items():
            assert found[name] == pytest.approx(np.array(expected), abs=1e-8), name


@pytest.fixture(scope="module")
def real(shared):
    return [quotes for quotes, _ in closing_prices(shared / "data/recent")]


def test_real_matches_are_priced(api, real):
    found = api.ok("/match/batch", matches=real, **NO_LINES)
    assert len(found["results"]) == 4184
    # The file has 0 for both prices of this total.
    assert [(e["pointer"], e["reason"]) for e in found["errors"]] == [
        ("/matches/4078/totals/0/odds/0", "zero_price")
    ]
    assert max(r["largest_residual"] for r in found["results"] if r) < 0.025


def test_no_real_result_is_refused_alone(api, real):
    alone = [{"result": match["result"]} for match in real]
    assert api.ok("/match/batch", matches=alone, **NO_LINES)["errors"] == []


def test_every_real_handicap_is_refused_with_its_sign_reversed(api, real):
    wrong = [
        match | quoted("handicaps", (-given["line"], *given["odds"]))
        for match in real[::3]
        if (given := match["handicaps"][0])["line"]
    ]
    errors = api.ok("/match/batch", matches=wrong, **NO_LINES)["errors"]
    assert [error["pointer"] for error in errors] == [
        f"/matches/{index}/handicaps/0" for index in range(len(wrong))
    ]


def test_the_default_ladders_surround_even_odds(api):
    for goals in ([1.4, 1.1], [0.6, 3.9], [7, 0.2], [5, 4]):
        found = api.ok("/match", expected_goals=goals)
        assert np.shape(found["scores"]) == (11, 11)
        for name in ("totals", "handicaps"):
            first, *_, last = (line["fair_odds"][0] for line in found[name])
            assert min(first, last) < 2 < max(first, last)


def test_formats_and_methods(api):
    decimal = api.ok(
        "/match", result=[2.5, 3.5, 3], **quoted("totals", (2.5, 2, 1.8)), method="power"
    )
    typed = api.ok(
        "/match",
        result=["6/4", 250, "+200"],
        **quoted("totals", (2.5, "EVS", -125)),
        format="american",
        method="power",
    )
    assert flat(typed) == pytest.approx(flat(decimal))
    fair = api.ok("/implied", odds=[2.5, 3.5, 3], method="power")["probabilities"]
    assert decimal["result"] == pytest.approx(fair, abs=1e-9)


GOOD = [
    (RESULT | TOTAL | HANDICAP, []),
    (TOTAL | HANDICAP, []),
    (RESULT, ["total_inferred"]),
    (RESULT | HANDICAP, ["total_inferred"]),
    ({"expected_goals": [7, 0]}, []),
    ({"result": [2.25, 3.6, 3.8]} | TOTAL, ["underround"]),
    # The same prices on two lines are within the limit, but not by much.
    (RESULT | quoted("totals", (2.5, 1.9, 1.9), (2.75, 1.9, 1.9)), ["approximation"]),
    ({"result": [1.005, 34, 101]}, ["total_inferred"]),
    # Ice hockey, in regulation time.
    ({"expected_goals": [3.2, 2.8]}, ["approximation"]),
    ({"result": [2.4, 4.75, 2.4]}, ["approximation", "total_inferred"]),
    ({"result": [2.45, 4.3, 2.45]} | quoted("totals", (7, 1.9, 1.9)), ["approximation"] * 2),
    ({"result": [2.3, 4.2, 2.7]} | quoted("totals", (5.5, 1.8, 2.05)), ["approximation"]),
]
BAD = [
    (RESULT | quoted("totals", (2.3, 1.9, 1.9)), "not_a_line", "/totals/0/line"),
    (RESULT | quoted("totals", (-2.5, 1.9, 1.9)), "out_of_range", "/totals/0/line"),
    (RESULT | quoted("totals", (2.5, 1.9, 1.9, 9)), "wrong_length", "/totals/0/odds"),
    (RESULT | quoted("totals", (2.5, 1.9, None)), "missing_price", "/totals/0/odds/1"),
    (RESULT | quoted("totals", (2.5, 1.9, "x")), "not_a_price", "/totals/0/odds/1"),
    (RESULT | quoted("totals", (2.5, 1.2, 1.2)), "booksum_too_high", "/totals/0/odds"),
    (RESULT | quoted("totals", *[(2.5, 1.9, 1.9)] * 41), "too_long", "/totals"),
    ({"result": [1.8, 2.1]}, "wrong_length", "/result"),
    ({"result": [1.8, "NR", 2.1]}, "missing_price", "/result/1"),
    (TOTAL, "required", "/result"),
    ({}, "required", "/result"),
    (RESULT | {"expected_goals": [1, 1]}, "conflict", "/expected_goals"),
    ({"expected_goals": [1]}, "wrong_length", "/expected_goals"),
    ({"expected_goals": [1, -1]}, "out_of_range", "/expected_goals"),
    ({"expected_goals": [24, 21]}, "too_many_goals", "/expected_goals"),
    # Basketball, handball, and corners taken for goals.
    (HANDICAP | quoted("totals", (221.5, 1.9, 1.9)), "too_many_goals", "/totals/0/line"),
    (HANDICAP | quoted("totals", (27.5, 1.9, 1.9)), "too_many_goals", "/totals/0"),
    (RESULT | quoted("totals", (8.5, 1.9, 1.9)), "absurd_total", "/totals/0"),
    (RESULT | quoted("totals", (11.5, 1.9, 1.9)), "absurd_total", "/totals/0"),
    # Home, away, draw.
    ({"result": [1.5, 6.5, 4.3]}, "absurd_total", "/result"),
    ({"result": [6.5, 1.5, 4.3]}, "absurd_total", "/result"),
    (
        {"result": [1.5, 7, 4.4]} | quoted("totals", (2.5, 2.2, 1.7)),
        "absurd_parameter",
        "/totals/0",
    ),
    (RESULT | TOTAL | quoted("handicaps", (0.25, 1.82, 2.08)), "quotes_disagree", "/handicaps/0"),
    (
        {"result": [2.2, 3.1, 3.9]} | quoted("totals", (2.5, 1.55, 2.55)),
        "sides_swapped",
        "/totals/0/odds",
    ),
    # A fit would split these two, and miss each by less than the limit.
    (
        RESULT | quoted("totals", (2.5, 1.95, 1.9), (2.75, 1.92, 1.93)),
        "quotes_disagree",
        "/totals/1",
    ),
    (
        TOTAL | quoted("handicaps", (0.5, 2.1, 1.8), (0.25, 1.8, 2.1)),
        "quotes_disagree",
        "/handicaps/1",
    ),
    # Only a home side that scores fewer than no goals fits these.
    (
        quoted("totals", (2.25, 1.38, 3.66)) | quoted("handicaps", (1.5, 7, 1.165)),
        "no_convergence",
        "/totals/0",
    ),
]


@pytest.mark.parametrize(("match", "reason", "pointer"), BAD)
def test_bad_matches_name_their_quote(api, match, reason, pointer):
    assert fault(api.send("/match", match)) == (422, reason, pointer)


def test_a_match_in_a_batch_is_as_it_is_alone(api):
    options = ticket(("result", "home"), ("total", "over", 2.5))
    batch = api.ok("/match/batch", matches=[match for match, *_ in BAD + GOOD], **options)
    assert batch["results"][: len(BAD)] == [None] * len(BAD)
    assert [(error["reason"], error["pointer"]) for error in batch["errors"]] == [
        (reason, f"/matches/{index}{pointer}") for index, (_, reason, pointer) in enumerate(BAD)
    ]
    for (match, warnings), among in zip(GOOD, batch["results"][len(BAD) :], strict=True):
        alone = api.ok("/match", match | options)
        del alone["scores"]
        assert codes(alone) == warnings, match
        for one, other in zip(flat(among), flat(alone), strict=True):
            assert one == other or one == pytest.approx(other, rel=1e-11)


@pytest.mark.parametrize(
    ("options", "reason", "pointer"),
    [
        ({"handicap_lines": [0, 0.1]}, "not_a_line", "/handicap_lines/1"),
        ({"team_total_lines": [0]}, "out_of_range", "/team_total_lines/0"),
        ({"method": "power"}, "no_effect", "/method"),
        ({"model": "dixon_coles"}, "negative_chance", "/expected_goals"),
        (ticket(("total", "over", 2)), "line_can_push", "/tickets/0/legs/0/line"),
        (ticket(("handicap", "home", -0.75)), "line_can_push", "/tickets/0/legs/0/line"),
        (ticket(("total", "over")), "required", "/tickets/0/legs/0/line"),
        (ticket(("result", "home", 0.5)), "no_effect", "/tickets/0/legs/0/line"),
        (ticket(("result", "home"), ("total", "yes", 1.5)), "wrong_side", "/tickets/0/legs/1/side"),
        (
            ticket(("result", "home"), ("both_score", "yes"), ("total", "under", 2.5)),
            "impossible_ticket",
            "/tickets/0/legs",
        ),
    ],
)
def test_bad_options(api, options, reason, pointer):
    response = api.send("/match", {"expected_goals": [12, 1]} | options)
    assert fault(response) == (422, reason, pointer)


def test_tickets_are_sums_of_scores(api):
    def price(*legs):
        found = api.ok("/match", RESULT | TOTAL | ticket(*legs))
        return found["tickets"][0], np.array(found["scores"])

    found, scores = price(("result", "draw"), ("both_score", "yes"), ("total", "under", 4.5))
    assert found["probability"] == pytest.approx(scores[1, 1] + scores[2, 2])
    found, _ = price(("result", "away"), ("both_score", "no"), ("away_total", "under", 2.5))
    assert found["fair_odds"] == pytest.approx(1 / (scores[0, 1] + scores[0, 2]))
    found, _ = price(
        ("handicap", "away", -1.5), ("home_total", "over", 1.5), ("total", "under", 4.5)
    )
    assert found["probability"] == pytest.approx(scores[2, 1] + scores[2, 2])
    assert found["description"] == "handicap away +1.5, home_total over 1.5, total under 4.5"
    # Possible, though only far outside this match's grid.
    found, _ = price(("home_total", "over", 29.5), ("handicap", "away", 29.5))
    assert (found["probability"], found["fair_odds"]) == (0, None)


def test_limits():
    with serve_in_process(max_matches=3, max_combinations_returned=50) as api:
        assert len(api.ok("/match/batch", matches=[RESULT] * 3, **NO_LINES)["results"]) == 3
        for count, limit in ((4, "max_matches"), (3, "max_combinations_returned")):
            response = api.send("/match/batch", matches=[RESULT] * count)
            assert fault(response) == (413, limit, "/matches")


@pytest.mark.parametrize("line", [-1, -0.75, -0.5, -0.25])
@pytest.mark.parametrize("side", [0, 1])
def test_a_line_goes_into_stake_as_a_custom_bet(api, line, side):
    (priced,) = api.ok("/match", **RESULT, **TOTAL, handicap_lines=[line])["handicaps"]

    def stake(odds):
        returns = np.array([odds, (odds + 1) / 2, 1, 0.5, 0])[:: -1 if side else 1]
        bet = {"pool": "custom", "returns": returns.tolist()}
        return api.ok("/stake", probabilities=five(priced), bets=[bet]), returns

    fair, _ = stake(priced["fair_odds"][side])
    assert fair["expected_values"] + fair["stakes"] == pytest.approx([0, 0], abs=1e-7)
    found, returns = stake(1.1 * priced["fair_odds"][side])
    kelly = brentq(lambda f: five(priced) @ ((returns - 1) / (1 + f * (returns - 1))), 0, 0.99)
    assert found["stakes"] == pytest.approx([kelly], abs=1e-6)
