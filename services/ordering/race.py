"""A race as a user gives it: win odds or probabilities, with non-runners and scratchings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints
from services.errors import InvalidRequestError, NoSolutionError
from services.job import check_limit
from services.margins import Method, Terms, imply
from services.notices import Notice, WarningCode
from services.odds import Price, read_probabilities
from services.ordering.model import Goal, OrderModel, SolvedRaces

APPROXIMATION = Notice(
    WarningCode.APPROXIMATION,
    "This model is a first-order approximation, and can be far out at extreme prices. "
    'For prices to bet on, use "extended_henery".',
)


@dataclass
class Race:
    """`win` has an entry for every listed runner, and is 0 for a non-runner."""

    win: Floats
    warnings: list[Notice]
    method: Method | None = None
    booksum: float | None = None
    decimal_odds: Floats | None = None
    # The runners that were priced, and those of them that were not scratched afterwards.
    priced: Ints = field(init=False)
    starters: Ints = field(init=False)

    def __post_init__(self) -> None:
        self.priced = self.starters = self.win.nonzero()[0]

    def scratch(self, scratched: Sequence[int]) -> None:
        for index, runner in enumerate(scratched):
            self.check_runner(runner, "scratched", index)
        if scratched:
            self.starters = np.setdiff1d(self.priced, scratched)
        if len(self.starters) < 2:
            problem = f"leaves {len(self.starters)} of the runners, and a race needs two."
            raise InvalidRequestError("too_few_outcomes", problem, "scratched")

    def check_runner(self, runner: int, *path: str | int) -> None:
        if runner >= (count := len(self.win)):
            problem = f"but the race has {count} runners, numbered from 0 to {count - 1}."
            raise InvalidRequestError("no_such_outcome", problem, *path, value=runner)

    def check_depth(self, depth: int, *path: str | int) -> None:
        if depth > (count := len(self.starters)):
            problem = f"needs the first {depth} finishers, but the race has {count} starters."
            raise InvalidRequestError("too_few_starters", problem, *path)

    def starter_numbers(self) -> dict[int, int]:
        """Each starter's index among the starters, by its index in the request."""
        return {runner: number for number, runner in enumerate(self.starters.tolist())}

    def warnings_under(self, model: OrderModel) -> list[Notice]:
        return self.warnings if model.exact else [*self.warnings, APPROXIMATION]


class RaceCard(NamedTuple):
    """One race before it is read. It has `odds` or else `probabilities`."""

    odds: Sequence[Price] | None = None
    probabilities: Sequence[float] | None = None
    method: Method | None = None
    terms: Terms = Terms()
    scratched: Sequence[int] = ()

    def read(self) -> Race:
        for name, runners in (("odds", self.odds), ("probabilities", self.probabilities)):
            check_limit("max_runners", len(runners or ()), "runners in a race", name)
        if self.odds is None:
            race = Race(*read_probabilities(self.probabilities or ()))
        else:
            fair = imply(self.odds, self.method or Method.BASIC, self.terms)
            race = Race(
                fair.probabilities, fair.warnings, fair.method, fair.booksum, fair.decimal_odds
            )
        race.scratch(self.scratched)
        return race


def solve_races(races: Sequence[Race], model: OrderModel, depth: int) -> SolvedRaces:
    """Solve races of one size together. Scratchings are those of the first, and apply to all."""
    win = np.array([race.win[race.priced] for race in races])
    if win.min() < model.smallest_probability:
        raise NoSolutionError(
            "too_unlikely",
            f'A runner\'s win probability is {win.min():.3g}, and the model "{model.name}" needs '
            f"at least {model.smallest_probability:g}. Make it a non-runner.",
            "model",
        )
    solved, first = model.solve(win, Goal(depth)), races[0]
    if len(first.starters) == len(first.priced):
        return solved
    return solved.without(~np.isin(first.priced, first.starters))
