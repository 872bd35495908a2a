"""From a slip and an order model to stakes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.job import check_limit
from services.margins.method import Method
from services.notices import Notice, WarningCode
from services.odds import OddsFormat
from services.ordering.enumeration import permutations
from services.ordering.model import OrderModel
from services.ordering.race import RaceCard, solve_races
from services.staking.bets import Bet, paying_orders, read_offers
from services.staking.growth import Growth
from services.staking.mistakes import check_edges, check_exact, choose_method
from services.staking.optimiser import best_stakes
from services.staking.slip import Slip, Tote, write_slip

# Leaves room for rounding, so that the stakes fit the bankroll in whatever order they are added.
_MOST_STAKED = 1 - 1e-12


@dataclass(frozen=True)
class ToteStakes:
    """Stakes in the place and show pools."""

    place_stakes: Floats | None
    """For each runner; null without `place_pool`."""
    show_stakes: Floats | None
    """For each runner; null without `show_pool`."""


@dataclass(frozen=True)
class Stakes:
    """The stakes that maximise the expected logarithm of wealth, times `kelly_fraction`."""

    method: Method | None
    """The margin method; null if probabilities were sent."""
    model: OrderModel
    """The order model, with its defaults filled in."""
    stakes: Floats
    """For each bet, in the bankroll's currency."""
    probabilities: Floats
    """The chance that each bet pays."""
    expected_values: Floats
    """Profit per unit staked; in a tote pool, at the price that these stakes leave."""
    tote: ToteStakes | None
    """Null without a place or show pool."""
    total_stake: float
    """Of all the stakes. Never more than the bankroll."""
    expected_log_growth: float
    """The expected change in ln(wealth) at these stakes."""
    warnings: list[Notice]


class Staking(NamedTuple):
    """How much there is to stake, and how boldly."""

    bankroll: float = 1.0
    kelly_fraction: float = 1.0
    max_expected_value: float = 10.0


def size_bets(
    card: RaceCard, model: OrderModel, bets: Sequence[Bet], tote: Tote | None, staking: Staking
) -> Stakes:
    check_limit("max_bets", len(bets), "bets", "bets")
    race = card.read()
    if card.odds and not (card.method or tote or card.terms.format is OddsFormat.AMOUNT):
        raise choose_method()
    odds = read_offers([bet.odds for bet in bets], card.terms.format)
    slip = write_slip(race, bets, odds, tote, staking.bankroll)
    slip.check_size()
    check_exact(model)
    stakes, chances, values = np.zeros(slip.bets), np.zeros(slip.bets), np.full(slip.bets, -1.0)
    warnings = slip.race.warnings + _withdrawn(slip)
    if not slip.selections:
        return Stakes(slip.race.method, model, stakes, chances, values, None, 0.0, 0.0, warnings)
    growth = _growth(slip, model)
    offered = growth.expected_values(np.zeros(growth.bets))
    check_edges(dict(zip(slip.live, offered.tolist(), strict=False)), staking.max_expected_value)
    fractions = best_stakes(growth) * staking.kelly_fraction
    if fractions.sum() > _MOST_STAKED:
        fractions *= _MOST_STAKED / fractions.sum()
    money, live = fractions * slip.bankroll, len(slip.live)
    stakes[slip.live] = money[:live]
    chances[slip.live] = growth.win_chances()[:live]
    values[slip.live] = growth.expected_values(fractions)[:live]
    by_runner: dict[int, Floats] = {}
    for places, pool in slip.runner_pools.items():
        by_runner[places] = np.zeros(len(slip.race.win))
        by_runner[places][slip.race.starters] = money[pool.bets]
    pools = ToteStakes(by_runner.get(2), by_runner.get(3)) if by_runner else None
    return Stakes(
        slip.race.method,
        model,
        stakes,
        chances,
        values,
        pools,
        float(money.sum()),
        growth.value(fractions),
        warnings,
    )


def _growth(slip: Slip, model: OrderModel) -> Growth:
    solved = solve_races([slip.race], model, slip.depth)
    chances = solved.orders(slip.depth)[0]
    wins = paying_orders(slip.selections, permutations(solved.runners, slip.depth), solved.runners)
    return Growth(chances / chances.sum(), wins, np.array(slip.odds), slip.pools)


def _withdrawn(slip: Slip) -> list[Notice]:
    void = sorted(set(range(slip.bets)) - set(slip.live))
    if not void:
        return []
    detail = f"These bets name a runner that does not start, and get no stake: {void}."
    return [Notice(WarningCode.WITHDRAWN_RUNNER, detail)]
