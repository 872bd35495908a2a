import json

import pytest
from pytest import approx

from app.http.operation import Call
from app.http.replies import to_json
from app.routes import OPERATIONS
from services.job import Job, Limits
from services.margins.method import Method
from tests.support import codes


def test_reference_cases(reference):
    cases = reference("margins")["cases"]
    assert len(cases) == 2750
    for case in cases:
        call = Call(case["endpoint"], b"", b"")
        reply = OPERATIONS[call.path].run(call, to_json(case["request"]), Job(Limits()))
        result, expect = json.loads(reply.body), case["expect"]
        assert result.get("code") == expect.get("code"), case
        if "probabilities" in expect:
            assert result["probabilities"] == approx(expect["probabilities"], abs=1e-12), case
        if "parameter" in expect:
            assert result["parameter"]["value"] == approx(expect["parameter"], abs=1e-9), case
        if "decimal_odds" in expect:
            assert result["decimal_odds"] == approx(expect["decimal_odds"], rel=1e-12), case


@pytest.mark.parametrize(
    ("body", "expected", "warnings"),
    [
        ({"odds": [2.6, 2.4, 4.3]}, [0.37299406, 0.40477941, 0.22222653], []),
        ({"odds": [1.5, 2.6]}, [0.641026, 0.358974], []),
        ({"odds": [2.7, 3.6, 3.4]}, [0.390443, 0.296490, 0.313066], ["underround"]),
        ({"odds": [1.0, 15]}, [0.966667, 0.033333], []),
        ({"odds": [1, 1], "max_booksum": 2}, [0.5, 0.5], ["high_overround"]),
        ({"odds": [1.25, 2, 2.5, 5, 10], "winners": 2}, [0.8, 0.5, 0.4, 0.2, 0.1], []),
        ({"odds": [1.001, 8.42], "method": "odds_ratio"}, [0.988524, 0.011476], []),
        (
            {"odds": [1.2, 1.8, 2.3, 4, 8], "winners": 2, "method": "power"},
            [0.811113, 0.509199, 0.384284, 0.203561, 0.091842],
            [],
        ),
        ({"odds": [1.5, 2.6, "NR"], "method": "basic"}, [0.634146, 0.365854, 0], []),
        ({"odds": [7] * 7}, [1 / 7] * 7, []),
        ({"odds": [2, 4, 4], "method": "beta", "beta": 2}, [2 / 3, 1 / 6, 1 / 6], []),
    ],
)
def test_known_answers(api, body, expected, warnings):
    result = api.ok("/implied", body)
    assert result["probabilities"] == approx(expected, abs=5e-7)
    assert codes(result) == warnings


@pytest.mark.parametrize(
    ("body", "code", "hint"),
    [
        ({"odds": [1.01, 21, 501], "method": "additive"}, "no_solution", '"shin" has one'),
        ({"odds": [1.6, 1.6, 8], "method": "additive"}, "no_solution", '"shin" has one'),
        ({"odds": [2.7, 3.6, 3.4], "method": "jsd"}, "no_solution", '"shin" has one'),
        ({"odds": [1.5, 2.6, 0]}, "invalid_odds", '"NR"'),
        ({"odds": [2.5, 3.4]}, "incomplete_market", "min_booksum"),
        ({"odds": []}, "incomplete_market", "two priced"),
        ({"odds": [1.01, "NR"]}, "incomplete_market", "two priced"),
        ({"odds": [50, -120], "format": "american"}, "invalid_odds", "odds[0] is 50"),
        ({"odds": [-110, -110]}, "invalid_odds", '"american"'),
        ({"odds": ["-1000", "650"]}, "invalid_odds", '"american"'),
        ({"odds": [1.01, 1.01, 1.01]}, "overfull_market", "winners"),
        ({"odds": [1.25, 1.3, 1.6]}, "overfull_market", "winners"),
        ({"odds": [2, 2], "winners": 2}, "invalid_request", "below the number"),
        ({"odds": [2, 2], "method": "beta"}, "invalid_request", "needs a value"),
        ({"odds": [2, 2], "beta": 1.1}, "invalid_request", 'only the method "beta"'),
        ({"odds": [2, 2], "method": "power", "gross_margin": 0.01}, "invalid_request", '"shin"'),
    ],
)
def test_refusals(api, body, code, hint):
    assert hint in api.refused(code, "/implied", body)


def test_the_book_is_described(api):
    result = api.ok("/shin", odds=[1.3, 9, None, 4])
    assert (result["overround"], result["hold"]) == approx((0.130342, 0.115312), abs=5e-7)
    assert result["parameter"] == {"name": "z", "value": result["z"]}
    assert result["fair_odds"][2] is result["decimal_odds"][2] is None
    assert result["fair_odds"][0] == 1 / result["probabilities"][0]
    assert api.ok("/shin", odds=[2.7, 3.6, 3.4])["z"] < 0
    assert api.ok("/shin", odds=[-145, 130], format="american")["booksum"] == approx(1.026619)
    assert api.ok("/shin", odds=["EVS", "5/2F", "3/1"])["decimal_odds"] == [2, 3.5, 4]


def test_options_that_generated_clients_send_are_accepted(api):
    plain = api.ok("/implied", odds=[2, 1.9], method="power")
    for unused in ({"gross_margin": 0, "beta": None}, {"gross_margin": None, "format": None}):
        assert api.ok("/implied", odds=[2, 1.9], method="power", **unused) == plain


@pytest.mark.parametrize("copies", [1, 2000])
def test_a_bad_market_fails_alone(api, copies):
    markets = [[1.5, 2.6], [0, 2], ["5/2", None, "EVS", "4/1"], [], [9, 9], [1.01, 21, 501]]
    result = api.ok("/implied/batch", odds=markets * copies, method="additive")
    assert [(error["index"], error["code"]) for error in result["errors"][:4]] == [
        (1, "invalid_odds"),
        (3, "incomplete_market"),
        (4, "incomplete_market"),
        (5, "no_solution"),
    ]
    assert result["warnings"][0]["markets"] == list(range(2, 6 * copies, 6))
    for index in range(-6, 0):
        alone = api.send("/implied", odds=markets[index], method="additive").json()
        assert result["probabilities"][index] == alone.get("probabilities")
        assert result["booksum"][index] == alone.get("booksum")
        assert result["parameter"][index] == alone.get("parameter", {}).get("value")


def test_batch_columns(api):
    assert api.ok("/shin/batch", odds=[[1.5, 2.6]])["z"] == [api.ok("/shin", odds=[1.5, 2.6])["z"]]
    assert api.ok("/implied/batch", odds=[[2, 2]], method="basic")["parameter"] == [None]
    assert api.ok("/shin/batch", odds=[[], [None]])["probabilities"] == [None, None]


def test_compare_lists_every_method_that_needs_no_input(api):
    result = api.ok("/implied/compare", odds=[1.01, 21, None, 501])
    listed = [entry["method"] for entry in result["results"] + result["errors"]]
    assert sorted(listed) == sorted(set(Method) - {"beta"})
    assert "additive" in [error["method"] for error in result["errors"]]
    longshot = [entry["probabilities"][3] for entry in result["results"]]
    assert (result["lowest"][3], result["highest"][3]) == (min(longshot), max(longshot))
    api.refused("incomplete_market", "/implied/compare", odds=[5, 5])


def test_price(api):
    result = api.ok("/price", probabilities=[0.5, 0.3, 0, 0.2], overround=0.05, format="fractional")
    assert result["odds"] == ["10/11", "85/40", None, "7/2"]
    assert result["booksum"] == approx(1.05)
    back = api.ok("/implied", odds=result["decimal_odds"])
    assert back["probabilities"] == approx([0.5, 0.3, 0, 0.2], abs=1e-12)
    assert back["parameter"]["value"] == approx(result["parameter"]["value"], abs=1e-9)
    assert codes(api.ok("/price", probabilities=[0.5, 0.51], overround=0)) == ["rescaled"]


def test_price_refusals(api):
    body = {"probabilities": [0.98, 0.02], "overround": 0.05}
    assert '"power" can' in api.refused("no_solution", "/price", body | {"method": "basic"})
    api.refused("invalid_request", "/price", body | {"format": "amount"})
    assert "2%" in api.refused("invalid_request", "/price", body | {"probabilities": [0.5, 0.6]})
