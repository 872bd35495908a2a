"""What must happen for a bet to win. Runners are numbered among the starters, positions from 0."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.ordering.enumeration import Allowed, stages
from services.ordering.model import SolvedRaces


@dataclass
class Pricer:
    """Exact chances in one solved race. Place bets reach down to `places`."""

    solved: SolvedRaces
    places: int

    @cached_property
    def placed(self) -> Floats:
        """The chance of each runner to be in each position or better."""
        return np.cumsum(self.solved.ranks(self.places)[0], axis=1)


class Condition(ABC):
    """Something that is true of some finishing orders."""

    @abstractmethod
    def reach(self, starters: int) -> int:
        """How many of the first finishers decide it."""

    @abstractmethod
    def holds(self, finish: Ints) -> Mask:
        """For each column of `finish`, which has each runner's position in a row."""

    def tickets(self, starters: int) -> list[Allowed]:
        """Tickets that exclude each other, and win just when it holds; if `chance` needs them."""
        return []

    def chance(self, pricer: Pricer) -> float:
        """Found without listing the finishing orders."""
        solved, starters = pricer.solved, pricer.solved.runners
        return sum(float(solved.ticket(stages(starters, t))[0]) for t in self.tickets(starters))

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

    def tickets(self, starters: int) -> list[Allowed]:
        if len(self.runners) == 1:
            return []
        others = sorted(set(range(starters)) - set(self.runners))
        return [
            [self.runners if position in taken else others for position in range(max(taken) + 1)]
            for taken in combinations(range(self.depth), len(self.runners))
        ]

    def chance(self, pricer: Pricer) -> float:
        if len(self.runners) == 1:
            return float(pricer.placed[self.runners[0], self.depth - 1])
        return super().chance(pricer)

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

    def tickets(self, starters: int) -> list[Allowed]:
        return [self.allowed]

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


def deepest_place(conditions: Sequence[Condition]) -> int:
    return max((place.depth for c in conditions if (place := as_place(c))), default=1)


def as_place(condition: Condition) -> Among | None:
    """The condition, if it is that one runner wins or is placed."""
    return condition if isinstance(condition, Among) and len(condition.runners) == 1 else None
