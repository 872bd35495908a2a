"""A race as a user gives it: win probabilities, with non-runners and scratchings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from services.arrays import Floats, Ints, starts_of
from services.errors import BooksumError, InvalidRequestError, NoSolutionError, locate
from services.margins.batch import remove_margins
from services.margins.market import remove_margin
from services.margins.method import Method, Terms
from services.notices import Notice, WarningCode
from services.odds.probabilities import read_probabilities
from services.odds.reading import Markets
from services.ordering.model import Field, Goal, OrderModel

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
            raise InvalidRequestError(
                f"scratched leaves {len(self.starters)} of the runners, and a race needs two.",
                "scratched",
            )

    def check_runner(self, runner: int, *path: str | int) -> None:
        if runner >= len(self.win):
            raise InvalidRequestError(
                f"{locate(*path)} is {runner}, but the race has {len(self.win)} runners, "
                f"numbered from 0 to {len(self.win) - 1}.",
                *path,
            )

    def check_depth(self, depth: int, *path: str | int) -> None:
        if depth > len(self.starters):
            raise InvalidRequestError(
                f"{locate(*path)} needs the first {depth} finishers, but the race has "
                f"{len(self.starters)} starters.",
                *path,
            )

    def starter_numbers(self) -> dict[int, int]:
        """Each starter's index among the starters, by its index in the request."""
        return {runner: number for number, runner in enumerate(self.starters.tolist())}

    def warnings_under(self, model: OrderModel) -> list[Notice]:
        return self.warnings if model.exact else [*self.warnings, APPROXIMATION]


def race_from_odds(decimal_odds: Floats, method: Method, terms: Terms) -> Race:
    market = remove_margin(decimal_odds, method, terms)
    return Race(market.probabilities, market.warnings, method, market.booksum, decimal_odds)


def races_from_odds(markets: Markets, method: Method, terms: Terms) -> list[Race | BooksumError]:
    fair = remove_margins(markets, method, terms)
    warnings: list[list[Notice]] = [[] for _ in markets.lengths]
    for notice in fair.warnings:
        for market in notice.markets.tolist():
            warnings[market].append(Notice(notice.code, notice.detail))
    wins = np.split(fair.probabilities, starts_of(markets.lengths)[1:])
    return [
        fair.errors.get(index) or Race(win, warnings[index], method, booksum)
        for index, (win, booksum) in enumerate(zip(wins, fair.booksum.tolist(), strict=True))
    ]


def races_from_probabilities(rows: Sequence[Sequence[float]]) -> list[Race | BooksumError]:
    races: list[Race | BooksumError] = []
    for index, row in enumerate(rows):
        try:
            races.append(Race(*read_probabilities(row, path=("probabilities", index))))
        except BooksumError as error:
            races.append(error.with_traceback(None))
    return races


def solve_races(races: Sequence[Race], model: OrderModel, depth: int) -> Field:
    """Solve races of one size together. Scratchings are those of the first, and apply to all."""
    win = np.array([race.win[race.priced] for race in races])
    if win.min() < model.smallest_probability:
        raise NoSolutionError(
            f'A runner\'s win probability is {win.min():.3g}, and the model "{model.name}" needs '
            f"at least {model.smallest_probability:g}. Make it a non-runner.",
            "model",
        )
    solved, first = model.solve(win, Goal(depth)), races[0]
    if len(first.starters) == len(first.priced):
        return solved
    return solved.without(~np.isin(first.priced, first.starters))
