"""Stakes on one event, at fixed odds or in tote pools."""

from dataclasses import dataclass

import numpy as np

from services.arrays import Floats
from services.notices import Notice
from services.staking.growth import Growth
from services.staking.payoffs import find_payoffs, plan_payoffs
from services.staking.sizing import SIMULATED, EventStakes, Staking, check_edges, report
from services.staking.slip import Event, Slip, write_slip
from services.staking.tote import Tote, TotePool, open_pools


@dataclass(frozen=True)
class ToteStakes:
    """Stakes in the place and show pools."""

    place_stakes: Floats | None
    """For each runner; null without `place_pool`."""
    show_stakes: Floats | None
    """For each runner; null without `show_pool`."""


@dataclass(frozen=True)
class Stakes(EventStakes):
    """The stakes that maximise the expected logarithm of wealth, times `kelly_fraction`."""

    tote: ToteStakes | None
    """Null without a place or show pool."""
    total_stake: float
    """The sum of all the liabilities. Never more than `max_exposure` of the bankroll."""
    expected_log_growth: float
    """The expected change in ln(wealth) at these stakes."""
    warnings: list[Notice]


def size_bets(event: Event, staking: Staking, tote: Tote | None = None) -> Stakes:
    slip = write_slip(event, in_tote=tote is not None)
    pools = open_pools(slip, tote, staking.bankroll) if tote else []
    money: Floats = np.zeros(0)
    payoffs, value, warnings = None, 0.0, slip.warnings()
    if slip.columns:
        payoffs = find_payoffs(slip, plan_payoffs(slip))
        growth, fixed = Growth(payoffs, pools), payoffs.expected_values
        check_edges(slip, fixed + growth.pool_winnings(np.zeros(len(fixed))))
        shares, capped = staking.size(growth, payoffs.most)
        payoffs = payoffs._replace(expected_values=fixed + growth.pool_winnings(shares))
        money, value = shares * staking.bankroll, growth.value(shares)
        warnings = warnings + ([SIMULATED] if payoffs.simulated else []) + capped
    return Stakes(
        **vars(report(slip, payoffs, money)),
        tote=_place_stakes(slip, pools, money),
        total_stake=float(money.sum()),
        expected_log_growth=value,
        warnings=warnings,
    )


def _place_stakes(slip: Slip, pools: list[TotePool], money: Floats) -> ToteStakes | None:
    by_runner: dict[int, Floats] = {}
    for pool in pools:
        if pool.paid > 1:
            by_runner[pool.paid] = np.zeros(len(slip.race.win))
            by_runner[pool.paid][slip.race.starters] = money[pool.bets]
    return ToteStakes(by_runner.get(2), by_runner.get(3)) if by_runner else None
