"""What one event and a slate share: the bankroll's rules, and the report on an event."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.margins.method import Method
from services.notices import Notice, WarningCode
from services.ordering.model import OrderModel
from services.staking.mistakes import MAX_EXPECTED_VALUE, check_edge
from services.staking.optimiser import Objective, best_stakes
from services.staking.payoffs import Payoffs
from services.staking.slip import Slip

# Leaves room for rounding, so that the stakes fit the bankroll in whatever order they are added.
_MOST_STAKED = 1 - 1e-12
SIMULATED = Notice(
    WarningCode.SIMULATED,
    "These bets have too many joint outcomes to list, so the stakes and their growth come from a "
    "seeded simulation. The probabilities and expected values are exact.",
)


@dataclass(frozen=True)
class EventStakes:
    """The stakes on one event."""

    method: Method | None
    """The margin method; null if probabilities were sent."""
    model: OrderModel
    """The order model, with its defaults filled in."""
    stakes: Floats
    """For each bet, as entered on a slip, in the bankroll's currency: for a lay, the backer's."""
    liabilities: Floats
    """What each bet puts at risk: its stake, or what a lay pays out."""
    probabilities: Floats
    """The chance that each bet pays: for `each_way` a place, and for `custom` a profit."""
    expected_values: Floats
    """Profit per unit of liability; in a tote pool, at the price that these stakes leave."""


class Staking(NamedTuple):
    """How much there is to stake, and how boldly."""

    bankroll: float = 1.0
    kelly_fraction: float = 1.0
    max_exposure: float = 1.0

    def size(self, growth: Objective, most: Floats) -> tuple[Floats, list[Notice]]:
        """Liabilities as shares of the bankroll, given the most money that each may be."""
        cap = self.max_exposure / self.kelly_fraction
        bounds = most / self.bankroll / self.kelly_fraction
        full_kelly = best_stakes(growth, bounds, min(cap, 1) * _MOST_STAKED)
        warnings = []
        if cap < 1 and full_kelly.sum() > cap * (1 - 1e-9):
            detail = (
                f"The stakes are held to max_exposure, {self.max_exposure:g} of the bankroll. "
                "Without it they would be larger."
            )
            warnings.append(Notice(WarningCode.EXPOSURE_CAPPED, detail))
        return full_kelly * self.kelly_fraction, warnings


def check_edges(slip: Slip, expected_values: Floats) -> None:
    event = slip.event
    for index, value in zip(slip.live, expected_values.tolist(), strict=False):
        check_edge(event.bets[index], index, value, event.max_expected_value or MAX_EXPECTED_VALUE)


def report(slip: Slip, payoffs: Payoffs | None, money: Floats) -> EventStakes:
    """`money` is each column's liability. An event whose bets are all void has no payoffs."""
    stakes = chances = values = money
    if payoffs is not None:
        # Dividing by the risk can leave a stake a last digit over its limit.
        stakes = np.minimum(money / payoffs.risk, [column.max_stake for column in slip.columns])
        chances, values = payoffs.probabilities, payoffs.expected_values
    by_bet = (
        slip.by_bet(stakes),
        slip.by_bet(money),
        slip.by_bet(chances),
        slip.by_bet(values, -1.0),
    )
    return EventStakes(slip.race.method, slip.event.model, *by_bet)
