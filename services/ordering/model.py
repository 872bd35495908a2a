"""What an order model is. A new one is a member of `ModelName` and a subclass of `OrderModel`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import perm
from typing import ClassVar

import numpy as np

from services.arrays import Floats, Ints, Mask, slices
from services.errors import InvalidRequestError
from services.job import check_limit, spend
from services.ordering.enumeration import (
    Allowed,
    Stage,
    extensions,
    permutations,
    ranks_from_orders,
)

# Gives this many finishing orders of one race, one to a row.
Draw = Callable[[int], Ints]
_DRAWN_VALUES = 100_000


class ModelName(StrEnum):
    """A model of how a race finishes."""

    HENERY = "henery"
    HARVILLE = "harville"
    STERN = "stern"
    DISCOUNT = "discount"
    EXTENDED_HENERY = "extended_henery"
    TAYLOR = "taylor"


@dataclass(frozen=True)
class Goal:
    """What a solved race will be asked for."""

    # The last finishing position of interest.
    depth: int
    # Quadrature errors are kept under exp(−accuracy), relative.
    accuracy: float = 25.0


class SolvedRaces(ABC):
    """Races of one size, solved under a model. Arrays have the races on their first axis.

    A model must give `orders`. It overrides `ranks`, `ticket` and `_draw` if it need not
    enumerate, and `matchup` if it has running times.
    """

    races: int
    runners: int
    abilities: Floats | None

    @abstractmethod
    def orders(self, depth: int) -> Floats:
        """The chance of each row of `permutations(runners, depth)`; shape (races, orders)."""

    @abstractmethod
    def without(self, scratched: Mask) -> "SolvedRaces":
        """The same races after these runners are withdrawn."""

    def ranks(self, depth: int) -> Floats:
        """The chance of each runner in each position; shape (races, runners, depth)."""
        return ranks_from_orders(self.orders(depth), self.runners, depth)

    def ticket(self, plan: Sequence[Stage]) -> Floats:
        """The chance that each position is filled by a runner allowed there; shape (races,)."""
        table = permutations(self.runners, len(plan)).T
        hits = [np.isin(column, stage.allowed) for column, stage in zip(table, plan, strict=True)]
        chance: Floats = self.orders(len(plan))[:, np.all(hits, axis=0)].sum(axis=1)
        return chance

    def matchup(self, runners: Sequence[int]) -> Floats:
        """The chance of each of these distinct runners to beat the rest; (races, len(runners))."""
        raise InvalidRequestError(
            "not_for_model",
            'The models "discount" and "taylor" describe only the first positions, so they cannot '
            'price a matchup. Use "henery" or "stern".',
            "model",
        )

    def sample(self, random: np.random.Generator, count: int, depth: int) -> Ints:
        """The first `depth` finishers of `count` simulated runnings; (races, count, depth)."""
        spend(5 * self.races * count * self.runners)
        orders = np.empty((self.races, count, depth), np.int16)
        for race in range(self.races):
            draw = self._draw(random, race, depth)
            for part in slices(count, _DRAWN_VALUES // self.runners):
                orders[race, part] = draw(len(orders[race, part]))
        return orders

    def _draw(self, random: np.random.Generator, race: int, depth: int) -> Draw:
        check_limit("max_combinations_held", perm(self.runners, depth), "finishing orders to list")
        table, cumulative = permutations(self.runners, depth), self.orders(depth)[race].cumsum()
        return lambda count: table[cumulative.searchsorted(random.random(count) * cumulative[-1])]


class StagewiseRaces(SolvedRaces):
    """A field that can price one more position after any given start."""

    @abstractmethod
    def extend(self, prefixes: Ints) -> Floats:
        """The chance of each prefix and then each runner; shape (races, prefixes, runners).

        Entries for a runner that is already in the prefix mean nothing.
        """

    def orders(self, depth: int) -> Floats:
        chances = self.extend(permutations(self.runners, depth - 1))
        return chances.reshape(len(chances), -1).take(extensions(self.runners, depth), axis=1)


MODELS: dict[ModelName, type["OrderModel"]] = {}


@dataclass(frozen=True, kw_only=True)
class OrderModel(ABC):
    """A model with its parameters. A subclass's fields are published, like a result's."""

    name: ModelName
    """Selects the model."""
    smallest_probability: ClassVar[float] = 1e-14
    exact: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            MODELS[vars(cls)["name"]] = cls

    @abstractmethod
    def solve(self, win: Floats, goal: Goal) -> SolvedRaces:
        """Fit races with these win probabilities, of shape (races, runners)."""

    def ranks_cost(self, runners: int, depth: int) -> Sequence[int]:
        """How many combinations `SolvedRaces.ranks` enumerates, in each of its stages."""
        return [perm(runners, depth)]

    def ticket_cost(self, runners: int, allowed: Allowed) -> Sequence[int]:
        """How many combinations `SolvedRaces.ticket` enumerates, in each of its stages."""
        return [perm(runners, len(allowed))]

    def effort(self, win: Floats) -> float:
        """Roughly how many times slower than Henery's model this one is on that race."""
        return 1.0
