"""States and simulation, directly."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize

from services.errors import TooLargeError
from services.job import JOB, Job, Limits, OverAllowanceError
from services.ordering import RaceCard
from services.ordering.model import Goal
from services.ordering.running_times import Henery
from services.ordering.sequential import Discount, Harville
from services.staking import Bet, Event, Staking, listing, size_bets, size_slate
from services.staking.bets import BetPool
from services.staking.kinds import KINDS
from tests.simulation import win_chances


def event(p, bets, model=None):
    return Event(RaceCard(probabilities=list(p)), model or Henery(), bets, max_expected_value=1e3)


def place(runner, places, odds, **more):
    return Bet("place", [runner], odds, places, **more)


def test_every_pool_has_a_definition():
    assert set(KINDS) == set(BetPool)


@pytest.mark.parametrize(
    "bets",
    [
        [place(0, 1, 7), place(0, 3, 2.6), place(0, 5, 1.3, side="lay")],
        [place(runner, 7, 1.15) for runner in range(8)],
        [Bet("superfecta", [0, 1, 2, 3], 1500), Bet("superfecta", [0, 2, 1, 3], 1400)],
        [Bet("first_four", [0, 1, 2, 3], 60), Bet("first_four", [0, 1, 2, 4], 70)],
        [Bet("quinella_place", [0, 1], 9)],
        [Bet("ticket", positions=[[0, 1], [0, 1, 2]], odds=12)],
        [Bet("matchup", [0, 1, 7], 2.9), Bet("matchup", [7, 0, 1], 5.5)],
    ],
)
def test_states_that_follow_from_the_chances_equal_the_listed_ones(bets, monkeypatch):
    race, found = event(np.linspace(1.3, 0.7, 8) / 8, bets, Harville()), []
    for few in (0, 10**6):
        monkeypatch.setattr(listing, "_FEW_ORDERS", few)
        found.append(size_bets(race, Staking()))
    assert found[0].total_stake > 0
    assert found[0].warnings == found[1].warnings == []
    assert found[0].stakes == approx(found[1].stakes, abs=1e-7)
    assert found[0].probabilities == approx(found[1].probabilities, abs=1e-9)


def test_a_simulation_is_close_to_the_listing(monkeypatch):
    p = np.linspace(1.5, 0.5, 12) / 12
    bets = [Bet("each_way", [i], 1.1 / p[i], 4, 0.25) for i in range(5)]
    bets += [
        Bet("exacta", [0, 1], 75),
        Bet("quinella_place", [1, 2], 14),
        place(9, 4, 3, side="lay"),
    ]
    listed = size_bets(event(p, bets), Staking())
    monkeypatch.setattr(listing, "_LONGEST_LIST", 0)
    drawn = size_bets(event(p, bets), Staking())
    assert ([n.code for n in drawn.warnings], listed.warnings) == (["simulated"], [])
    assert drawn.expected_values == approx(listed.expected_values, abs=1e-8)
    assert drawn.liabilities == approx(listed.liabilities, abs=0.01 * listed.liabilities.max())


@pytest.mark.parametrize(
    ("runners", "named", "depths"), [(20, 20, [1, 5]), (40, 10, [5]), (156, 12, [1, 5, 10, 20])]
)
def test_an_independent_simulation_finds_little_better(runners, named, depths):
    random, draws = np.random.default_rng(runners), 200_000
    p = np.sort(win_chances(random, 1, runners))[:, ::-1]
    abilities = Henery().solve(p, Goal(1)).abilities[0].astype(np.float32)
    times = random.standard_normal((draws, runners), np.float32) + abilities
    cuts = np.sort(times)
    hit = {d: times[:, :named] <= cuts[:, d - 1, None] for d in {1, *depths}}
    # Edges large enough that this simulation's own error is well under 1% of the growth.
    odds = {d: random.lognormal(0.1, 0.3, named) / hit[d].mean(axis=0) + 0.2 for d in hit}
    if len(depths) == 1:
        bets = [Bet("each_way", [i], odds[1][i], 5, 0.2) for i in range(named)]
        returns = (hit[1] * odds[1] + hit[5] * (1 + 0.2 * (odds[1] - 1))) / 2
    else:
        bets = [place(i, d, odds[d][i]) for d in depths for i in range(named)]
        returns = np.hstack([hit[d] * odds[d] for d in depths])
    result = size_bets(event(p[0], bets), Staking(max_exposure=0.8))
    assert result.warnings[0].code == "simulated"

    def loss(x):
        wealth = 1 - x.sum() + returns @ x
        return -np.log(wealth).mean(), (1 / wealth).mean() - (1 / wealth) @ returns / draws

    room = {"type": "ineq", "fun": lambda x: 0.8 - x.sum()}
    best = minimize(
        loss, 0.9 * result.stakes, jac=True, bounds=[(0, 1)] * len(bets), constraints=room, tol=1e-6
    )
    assert best.success
    assert loss(result.stakes)[0] == approx(best.fun, rel=0.01)


def test_sampling_error_is_no_edge():
    """Not even on a longshot that the simulation never sees win."""
    p = np.append(np.full(29, (1 - 2e-6) / 29), 2e-6)
    placed = Henery().solve(p[None], Goal(6)).ranks(6)[0].cumsum(axis=1)
    bets = [place(i, d, 0.9999 / placed[i, d - 1]) for i in range(24, 30) for d in (1, 6)]
    bets += [place(i, d, 1.01 / placed[i, d - 1], side="lay") for i in (0, 29) for d in (1, 6)]
    result = size_bets(event(p, bets), Staking())
    assert (result.total_stake, result.warnings[0].code) == (0, "simulated")


def test_nine_places_of_ten_need_no_listing():
    race = event(np.full(10, 0.1), [place(i % 10, 9, 1.3) for i in range(13)])
    tracemalloc.start()
    result, peak = size_bets(race, Staking()), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.expected_log_growth, result.warnings) == (approx(np.log(1.17)), [])
    assert peak < 20e6


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_many_bounds_under_a_cap_converge(seed):
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.ones(4), 20)
    limits = 10 ** random.uniform(-4, 0, chances.shape)
    odds = np.maximum(random.lognormal(0.1, 0.5, chances.shape) / chances, 1.01)
    events = [
        event(p, [Bet("win", [i], o[i], max_stake=most[i]) for i in range(4)] * 2)
        for p, o, most in zip(chances, odds, limits, strict=True)
    ]
    result = size_slate(events, Staking(max_exposure=0.5))
    assert result.total_stake == approx(0.5)
    assert (np.array([entry.stakes for entry in result.events]) <= np.tile(limits, 2)).all()


DEEP = event(np.full(30, 1 / 30), [place(0, 8, 4), place(1, 8, 4)])
COIN = event([0.55, 0.45], [Bet("win", [0], 2)])


def test_what_cannot_be_computed_is_refused_at_once():
    with pytest.raises(TooLargeError, match="henery"):
        size_bets(DEEP._replace(model=Discount()), Staking())
    with pytest.raises(TooLargeError, match="fewer events"):
        size_slate([DEEP] * 500, Staking())


@pytest.mark.parametrize(
    ("events", "light"), [([COIN] * 15, True), ([COIN] * 200, False), ([DEEP], False)]
)
def test_only_small_slates_fit_the_event_loops_allowance(events, light):
    token = JOB.set(Job(Limits(), allowance=1e6))
    try:
        size_slate(events, Staking())
        finished = True
    except OverAllowanceError:
        finished = False
    finally:
        JOB.reset(token)
    assert finished == light
