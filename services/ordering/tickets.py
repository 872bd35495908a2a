"""Tickets: for each of the first positions, the runners allowed there."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.optimize import linear_sum_assignment

from services.errors import InvalidRequestError, NoSolutionError, TooLargeError
from services.job import spend
from services.notices import Notice, WarningCode
from services.ordering.enumeration import Allowed, count_orders, stages
from services.ordering.model import SolvedRaces
from services.ordering.race import Race

_WITHDRAWN = Notice(
    WarningCode.WITHDRAWN_RUNNER,
    "A ticket names a runner that does not start. Its combinations with that runner are taken as "
    "refunded, so fair_odds are on the stake that is left.",
)


@dataclass(frozen=True)
class TicketPrice:
    """What a ticket is worth."""

    probability: float
    """The chance that the result satisfies the ticket."""
    fair_odds: float
    """1 / probability, on the ticket's whole stake."""
    combinations: int
    """How many finishing orders the ticket covers."""


def read_ticket(race: Race, positions: Allowed, *path: str | int) -> Allowed:
    """The ticket in terms of the starters, refused if no result can satisfy it."""
    spend(len(positions) * len(race.win) ** 2, calls=100)
    race.check_depth(len(positions), *path)
    numbers = race.starter_numbers()
    barred = np.ones((len(positions), len(numbers)))
    for position, runners in enumerate(positions):
        for slot, runner in enumerate(runners):
            race.check_runner(runner, *path, position, slot)
        barred[position, [numbers[runner] for runner in runners if runner in numbers]] = 0
    if _WITHDRAWN not in race.warnings and not numbers.keys() >= set(chain(*positions)):
        race.warnings.append(_WITHDRAWN)
    if barred[linear_sum_assignment(barred)].any():
        # A position with no starter left is named first.
        for position in np.argsort(~barred.all(axis=1), kind="stable").tolist():
            if absent := [runner for runner in positions[position] if runner not in numbers]:
                problem = (
                    f"names runner {absent[0]}, which does not start, and no result can satisfy "
                    "the rest of the ticket. Change the ticket, or leave it out."
                )
                raise InvalidRequestError("cannot_win", problem, *path, position)
        raise InvalidRequestError(
            "cannot_win",
            "No result can satisfy it: each position needs a different runner that starts.",
            *path,
        )
    return [np.flatnonzero(row == 0).tolist() for row in barred]


def price_ticket(solved: SolvedRaces, allowed: Allowed, *path: str | int) -> TicketPrice:
    plan = stages(solved.runners, allowed)
    combinations = count_orders(plan)
    if combinations > 2**53:
        problem = f"covers {combinations:.3g} combinations, and the limit is 2^53."
        raise TooLargeError("too_many_combinations", problem, *path)
    probability = float(solved.ticket(plan)[0])
    if probability < 1e-300:
        raise NoSolutionError(
            "too_unlikely",
            "is too unlikely to be told from impossible, so it has no fair odds. "
            'The model "harville" can price it.',
            *path,
        )
    return TicketPrice(probability, 1 / probability, int(combinations))
