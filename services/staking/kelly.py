"""From a slip and an order model to stakes."""

from dataclasses import dataclass

import numpy as np

from services.arrays import Floats
from services.margins.method import Method
from services.notices import Notice, WarningCode
from services.ordering.enumeration import permutations
from services.ordering.model import OrderModel
from services.ordering.race import solve_races
from services.staking.bets import paying_orders
from services.staking.growth import Growth
from services.staking.mistakes import check_edges, check_exact
from services.staking.optimiser import best_stakes
from services.staking.slip import Slip

# Leaves room for rounding, so that the stakes fit the bankroll in whatever order they are added.
_MOST_STAKED = 1 - 1e-12


@dataclass(frozen=True)
class ToteStakes:
    place_stakes: Floats | None
    show_stakes: Floats | None


@dataclass(frozen=True)
class Stakes:
    method: Method | None
    model: OrderModel
    stakes: Floats
    probabilities: Floats
    expected_values: Floats
    tote: ToteStakes | None
    total_stake: float
    expected_log_growth: float
    warnings: list[Notice]


def size_bets(
    slip: Slip, model: OrderModel, kelly_fraction: float, max_expected_value: float
) -> Stakes:
    check_exact(model)
    stakes, chances, values = np.zeros(slip.bets), np.zeros(slip.bets), np.full(slip.bets, -1.0)
    warnings = slip.race.warnings + _withdrawn(slip)
    if not slip.selections:
        return Stakes(slip.race.method, model, stakes, chances, values, None, 0.0, 0.0, warnings)
    growth = _growth(slip, model)
    offered = growth.expected_values(np.zeros(growth.bets))
    check_edges(dict(zip(slip.live, offered.tolist(), strict=False)), max_expected_value)
    fractions = best_stakes(growth) * kelly_fraction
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
    tote = ToteStakes(by_runner.get(2), by_runner.get(3)) if by_runner else None
    return Stakes(
        slip.race.method,
        model,
        stakes,
        chances,
        values,
        tote,
        float(money.sum()),
        growth.value(fractions),
        warnings,
    )


def _growth(slip: Slip, model: OrderModel) -> Growth:
    field = solve_races([slip.race], model, slip.depth)
    chances = field.orders(slip.depth)[0]
    wins = paying_orders(slip.selections, permutations(field.runners, slip.depth), field.runners)
    return Growth(chances / chances.sum(), wins, np.array(slip.odds), slip.pools)


def _withdrawn(slip: Slip) -> list[Notice]:
    void = sorted(set(range(slip.bets)) - set(slip.live))
    if not void:
        return []
    detail = f"These bets name a runner that does not start, and get no stake: {void}."
    return [Notice(WarningCode.WITHDRAWN_RUNNER, detail)]
