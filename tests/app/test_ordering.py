import numpy as np
import pytest
from pytest import approx

from services.ordering.model import ModelName
from services.ordering.pools import Pool
from tests.support import codes

FIELD = [0.35, 0.25, 0.15, 0.1, 0.09, 0.05, 0.01]
every_model = pytest.mark.parametrize(
    "model", [{"name": name.value} for name in ModelName], ids=str
)


@every_model
def test_equal_runners_share_every_position(api, model):
    result = api.ok("/ordering", odds=[5] * 5, model=model, positions=5)
    assert np.array(result["ranks"]) == approx(np.full((5, 5), 0.2), abs=1e-10)
    assert codes(result) == (["approximation"] if model["name"] == "taylor" else [])


@pytest.mark.parametrize(
    ("name", "second", "third"),
    [("harville", 0.1716809506, 0.2141606826), ("henery", 0.1757444836, 0.1789340141)],
)
def test_known_ranks(api, name, second, third):
    ranks = api.ok("/ordering", probabilities=FIELD, model={"name": name})["ranks"]
    assert (ranks[2][1], ranks[1][2]) == approx((second, third), abs=1e-10)


def test_a_longshot_does_not_stall_the_solver(api):
    result = api.ok("/ordering", probabilities=[0.6, 0.4, 0.0006])
    assert result["abilities"] == approx([-1.3679251223, -1.0097553904, 2.3776805127], abs=1e-10)
    assert (result["method"], result["booksum"], codes(result)) == (None, None, ["rescaled"])


def test_scratched_runners_leave_the_others_their_abilities(api):
    body = {"probabilities": [0.5, 0.3, 0.2], "pools": ["exacta"]}
    before, after = api.ok("/ordering", body), api.ok("/ordering", body | {"scratched": [0]})
    assert after["win"] == approx([0, 0.5838965408, 0.4161034592], abs=1e-10)
    assert after["abilities"] == [None, *before["abilities"][1:]]
    assert after["pools"][0]["runners"] == [[1, 2], [2, 1]]
    rescaled = api.ok("/ordering", body | {"scratched": [0], "model": {"name": "discount"}})
    assert (rescaled["win"], rescaled["abilities"]) == (approx([0, 0.6, 0.4]), None)


@every_model
@pytest.mark.parametrize("odds", [[1.5, 2.8], [2, 3, None, 5]])
def test_small_fields_all_place(api, model, odds):
    place = api.ok("/ordering", odds=odds, model=model)["place"]
    assert [row[-1] for row in place] == [0 if price is None else 1 for price in odds]


@every_model
def test_shuffled_runners_give_shuffled_answers(api, model):
    shuffle = [3, 0, 6, 1, 5, 2, 4]
    plain = api.ok("/ordering", probabilities=FIELD, model=model)
    shuffled = api.ok("/ordering", probabilities=[FIELD[i] for i in shuffle], model=model)
    assert np.array(shuffled["ranks"]) == approx(np.array(plain["ranks"])[shuffle], abs=1e-12)


@every_model
def test_pools_and_tickets(api, model):
    tickets = [[[0, 2, 3]] * 3, [[0, 2]] * 2, [[0], [2], [3], [4]], [[0], [1, 2, 3], [1, 2, 3]]]
    result = api.ok(
        "/ordering",
        probabilities=[FIELD[0], 0, *FIELD[1:]],
        model=model,
        pools=list(Pool),
        tickets=[{"positions": ticket} for ticket in tickets],
    )
    pools = {}
    for pool in result["pools"]:
        chances = pool["probabilities"]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == approx(3 if pool["name"] == "quinella_place" else 1, abs=1e-9)
        assert all(1 not in runners for runners in pool["runners"])
        pools[pool["name"]] = dict(zip(map(tuple, pool["runners"]), chances, strict=True))
    assert [len(pools[name]) for name in Pool] == [42, 210, 840, 21, 35, 35, 21]
    wheel = pools["trifecta"][0, 2, 3] + pools["trifecta"][0, 3, 2]
    expected = [
        pools["trio"][0, 2, 3],
        pools["quinella"][0, 2],
        pools["superfecta"][0, 2, 3, 4],
        wheel,
    ]
    assert [ticket["probability"] for ticket in result["tickets"]] == approx(expected, abs=1e-10)
    assert [ticket["combinations"] for ticket in result["tickets"]] == [6, 2, 1, 2]
    both = sum(chance for trio, chance in pools["trio"].items() if {0, 2} < set(trio))
    assert pools["quinella_place"][0, 2] == approx(both)


def test_top_keeps_the_likeliest(api):
    whole = api.ok("/ordering", probabilities=FIELD, pools=["trifecta"])["pools"][0]
    kept = api.ok("/ordering", probabilities=FIELD, pools=["trifecta"], top=4)["pools"][0]
    assert (kept["runners"], kept["probabilities"]) == (
        whole["runners"][:4],
        whole["probabilities"][:4],
    )


def test_the_model_comes_back_filled_in(api):
    result = api.ok("/ordering", odds=[2, 2], model={"name": "discount", "exponents": None})
    assert result["model"] == {"name": "discount", "exponents": [0.76, 0.62]}
    assert (result["method"], result["booksum"]) == ("basic", 1)


@pytest.mark.parametrize(
    ("change", "code", "hint"),
    [
        ({"tickets": [{"positions": [[0], [0]]}]}, "invalid_request", "No result"),
        ({"tickets": [{"positions": [[0, 1]] * 3}]}, "invalid_request", "No result"),
        ({"tickets": [{"positions": [[0]]}], "scratched": [0]}, "invalid_request", "runner 0"),
        ({"tickets": [{"positions": [[7]]}]}, "invalid_request", "positions[0][0] is 7"),
        ({"pools": ["superfecta"]}, "invalid_request", "3 starters"),
        ({"probabilities": [2.5, 3.2, 4.0]}, "invalid_request", "as odds"),
        ({"odds": [2, 2]}, "invalid_request", "either"),
        ({"method": "shin"}, "invalid_request", "no effect"),
        ({"top": 3}, "invalid_request", "without pools"),
        ({"scratched": [0, 1]}, "invalid_request", "needs two"),
        ({"scratched": [0], "model": {"name": "taylor"}}, "invalid_request", "cannot scratch"),
        ({"model": {"name": "extended_henery", "gamma": 0.5}}, "invalid_request", "delta"),
        ({"model": {"name": "stern", "shape": 0.1}}, "invalid_request", "model.shape is 0.1"),
        ({"model": {"name": "henry"}}, "invalid_request", '"henery"'),
        ({"model": "henery"}, "invalid_request", "an object"),
        ({"probabilities": [0.6, 0.4, 1e-20]}, "no_solution", "non-runner"),
        (
            {"probabilities": [0.6, 0.4, 1e-6], "model": {"name": "extended_henery", "kappa": 0.3}},
            "no_solution",
            '"henery"',
        ),
        ({"probabilities": [0.005] * 200, "pools": ["trifecta"]}, "too_large", "7,880,400"),
        ({"probabilities": [0.025] * 40, "pools": ["superfecta"]}, "too_large", "Set top"),
    ],
)
def test_refusals(api, change, code, hint):
    assert hint in api.refused(code, "/ordering", {"probabilities": [0.5, 0.3, 0.2]} | change)


@every_model
def test_a_batch_equals_its_races_and_a_bad_one_fails_alone(api, model):
    races = [[2, 3, 5], [3, 3.2, 4, 9], [2, 0], [1.9, 1.9], [2.5, None, 3, 4], [1.2, 9, 12]]
    options = {"model": model, "pools": ["trio", "exacta"], "top": 3}
    batch = api.ok("/ordering/batch", odds=races, **options)
    assert [(e["index"], e["code"]) for e in batch["errors"]] == [
        (2, "invalid_odds"),
        (3, "invalid_request"),
    ]
    assert {w["code"]: w["markets"] for w in batch["warnings"]}["underround"] == [4]
    for index in (0, 1, 4, 5):
        alone, found = api.ok("/ordering", odds=races[index], **options), batch["results"][index]
        assert np.array(found["place"]) == approx(np.array(alone["place"]), abs=1e-10)
        assert found["pools"][1]["runners"] == alone["pools"][1]["runners"]
        assert found["warnings"] == alone["warnings"]


def test_a_race_with_no_solution_fails_alone(api):
    races = [[0.5, 0.3, 0.2], [0.6, 0.4, 1e-6], [0.5, 0.6, 0.2]]
    batch = api.ok(
        "/ordering/batch", probabilities=races, model={"name": "extended_henery", "kappa": 0.3}
    )
    assert [error["code"] for error in batch["errors"]] == ["no_solution", "invalid_request"]
    assert batch["results"][0]["ranks"][0][0] == approx(0.5)


def test_matchups_are_in_the_requests_numbering_and_order(api):
    body = {"probabilities": [0.5, 0, 0.3, 0.2], "matchups": [[3, 2], [0, 2, 3]]}
    pair, everyone = api.ok("/ordering", body)["matchups"]
    assert pair == approx([0.4161034592, 0.5838965408], abs=1e-10)
    assert everyone == approx([0.5, 0.3, 0.2], abs=1e-10)
    harville = api.ok("/ordering", body | {"model": {"name": "harville"}})
    assert harville["matchups"][0] == approx([0.4, 0.6])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"matchups": [[0]]}, "matchups[0] needs two"),
        ({"matchups": [[0, 0]]}, "matchups[0][1] is 0, which is in the matchup already"),
        ({"matchups": [[0, 7]]}, "the race has 7 runners"),
        ({"scratched": [1]}, "matchups[0][1] is 1, which does not start"),
        ({"model": {"name": "discount"}}, "cannot price a matchup"),
        ({"model": {"name": "taylor"}}, "cannot price a matchup"),
    ],
)
def test_bad_matchups(api, change, words):
    body = {"probabilities": FIELD, "matchups": [[0, 1]]} | change
    assert words in api.refused("invalid_request", "/ordering", body)


@pytest.mark.parametrize(
    ("positions", "position", "runner"),
    [([[1], [0]], 0, 1), ([[0, 1], [4]], 1, 4), ([[0], [0, 1]], 1, 1)],
)
def test_a_ticket_that_needs_a_withdrawn_runner_names_it(api, positions, position, runner):
    race = {"odds": [2.6, 3.8, 4, 7, "NR"], "scratched": [1], "tickets": [{"positions": positions}]}
    detail = api.refused("invalid_request", "/ordering", race)
    assert f"tickets[0].positions[{position}] names runner {runner}, which does not" in detail


def test_a_ticket_with_a_non_runner_says_so(api):
    result = api.ok("/ordering", odds=[2, "NR", 4, 4], tickets=[{"positions": [[0], [1, 2]]}] * 2)
    assert (result["tickets"][0]["combinations"], codes(result)) == (1, ["withdrawn_runner"])
