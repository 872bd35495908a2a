"""What must happen for a bet to win. Runners are numbered among the starters, positions from 0."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.job import check_limit, spend
from services.ordering.enumeration import Allowed, stages
from services.ordering.model import OrderModel, SolvedRaces


@dataclass
class Pricer:
    """Exact chances in one solved race. Place bets reach down to `places`."""

    solved: SolvedRaces
    model: OrderModel
    places: int

    @cached_property
    def placed(self) -> Floats:
        """The chance of each runner to be in each position or better."""
        self._afford(max(self.model.ranks_cost(self.solved.runners, self.places)))
        return np.cumsum(self.solved.ranks(self.places)[0], axis=1)

    def ticket(self, allowed: Allowed) -> float:
        self._afford(max(self.model.ticket_cost(self.solved.runners, allowed)))
        return float(self.solved.ticket(stages(self.solved.runners, allowed))[0])

    def _afford(self, held: int) -> None:
        advice = 'Ask for fewer positions. The model "henery" prices place bets in any field.'
        check_limit("max_combinations_held", held, "combinations to hold", "bets", advice=advice)
        spend(10 * held, calls=200)


class Condition(ABC):
    """Something that is true of some finishing orders."""

    @abstractmethod
    def reach(self, starters: int) -> int:
        """How many of the first finishers decide it."""

    @abstractmethod
    def holds(self, finish: Ints) -> Mask:
        """For each column of `finish`, which has each runner's position in a row."""

    @abstractmethod
    def chance(self, pricer: Pricer) -> float:
        """Found without listing the finishing orders."""

    @abstractmethod
    def market(self) -> Hashable:
        """Of different conditions in the same market, at most one holds."""


@dataclass(frozen=True)
class Among(Condition):
    """All these runners are among the first `depth`."""

    runners: tuple[int, ...]
    depth: int

    def reach(self, starters: int) -> int:
        return self.depth

    def holds(self, finish: Ints) -> Mask:
        held = finish[self.runners[0]] < self.depth
        for runner in self.runners[1:]:
            held &= finish[runner] < self.depth
        return np.asarray(held)

    def chance(self, pricer: Pricer) -> float:
        if len(self.runners) == 1:
            return float(pricer.placed[self.runners[0], self.depth - 1])
        others = sorted(set(range(pricer.solved.runners)) - set(self.runners))
        return sum(
            pricer.ticket([self.runners if p in taken else others for p in range(max(taken) + 1)])
            for taken in combinations(range(self.depth), len(self.runners))
        )

    def market(self) -> Hashable:
        return ("any order", self.depth) if len(self.runners) == self.depth else self


@dataclass(frozen=True)
class InOrder(Condition):
    """Each of the first positions goes to one of the runners allowed there."""

    allowed: tuple[tuple[int, ...], ...]

    def reach(self, starters: int) -> int:
        return len(self.allowed)

    def holds(self, finish: Ints) -> Mask:
        held = np.ones(finish.shape[1], bool)
        for position, runners in enumerate(self.allowed):
            filled = finish[runners[0]] == position
            for runner in runners[1:]:
                filled |= finish[runner] == position
            held &= filled
        return held

    def chance(self, pricer: Pricer) -> float:
        return pricer.ticket(self.allowed)

    def market(self) -> Hashable:
        straight = all(len(runners) == 1 for runners in self.allowed)
        return ("in order", len(self.allowed)) if straight else self


@dataclass(frozen=True)
class Beats(Condition):
    """The runner finishes ahead of all its rivals."""

    runner: int
    rivals: tuple[int, ...]

    def reach(self, starters: int) -> int:
        return starters - len(self.rivals)

    def holds(self, finish: Ints) -> Mask:
        return np.asarray(finish[self.runner] < finish[list(self.rivals)].min(axis=0))

    def chance(self, pricer: Pricer) -> float:
        return float(pricer.solved.matchup([self.runner, *self.rivals])[0, 0])

    def market(self) -> Hashable:
        return frozenset((self.runner, *self.rivals))


def as_place(condition: Condition) -> Among | None:
    """The condition, if it is that one runner wins or is placed."""
    return condition if isinstance(condition, Among) and len(condition.runners) == 1 else None
