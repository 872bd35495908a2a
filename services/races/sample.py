"""Races as the likelihoods need them: starters only, with the finishers first and in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from services.arrays import (
    Floats,
    Ints,
    count_by_row,
    first,
    lengths_of,
    row_numbers,
    slices,
    starts_of,
)
from services.dropping import DropReason, Ledger
from services.errors import check_length


@dataclass(frozen=True)
class Sample:
    """Win probabilities end to end. The first `depths[r]` runners of race r finished that way."""

    win: Floats
    lengths: Ints
    depths: Ints

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.lengths)

    def take(self, races: Ints, skip: int = 0) -> "Sample":
        """Those races, without their first `skip` finishers."""
        lengths = self.lengths[races] - skip
        shift = self.starts[races] + skip - starts_of(lengths)
        cells = np.arange(lengths.sum()) + np.repeat(shift, lengths)
        return Sample(self.win[cells], lengths, self.depths[races] - skip)

    def split(self, count: int) -> tuple["Sample", "Sample"]:
        """The first `count` races, and the rest."""
        return self.take(np.arange(count)), self.take(np.arange(count, len(self)))

    def contests_for(self, position: int) -> "Sample":
        """Each race that shows who took that position, among the runners left to take it."""
        return self.take(np.flatnonzero(self.depths >= position), position - 1)

    def kinds(self) -> Iterator[tuple[int, int, Ints]]:
        """Each number of runners and of known positions, with the races that have them."""
        kind = self.depths * (self.lengths.max(initial=0) + 1) + self.lengths
        for value in np.unique(kind):
            races = np.flatnonzero(kind == value)
            yield int(self.lengths[races[0]]), int(self.depths[races[0]]), races

    def blocks(self, size: Callable[[Floats, int], int]) -> Iterator[tuple[Floats, int]]:
        """Win probabilities of shape (races, runners), and how many positions those races show.

        `size` gives the races to a block, from the most uneven race of a kind and its depth.
        """
        for runners, depth, races in self.kinds():
            win = self.win[self.starts[races, None] + np.arange(runners)]
            # A block's grid suits its most uneven race, so like goes with like.
            win = win[np.argsort(np.log(win).std(axis=1))]
            for part in slices(len(win), size(win[-1], depth)):
                yield win[part], depth


def read_finishes(finishes: Sequence[Sequence[float | None]], lengths: Ints) -> Floats:
    """Positions end to end, like the odds, with NaN for an unplaced runner."""
    check_length(len(finishes), len(lengths), "races", "finishes")
    if (race := first(lengths_of(finishes) != lengths)) is not None:
        check_length(len(finishes[race]), lengths[race], "runners", "finishes", race)
    return np.array(list(chain.from_iterable(finishes)), float)


def build_sample(
    win: Floats, lengths: Ints, finishes: Floats, depth: int, ledger: Ledger
) -> Sample:
    """`finishes` is NaN for an unplaced runner. A race counts until a dead heat or a gap."""
    race_of, starter = row_numbers(lengths), win > 0
    depths = np.zeros(len(lengths), int)
    for position in range(1, depth + 1):
        depths += (depths == position - 1) & (count_by_row(finishes == position, lengths) == 1)
    ledger.drop(depths == 0, DropReason.NO_SINGLE_WINNER)
    ledger.drop(race_of[~starter & (finishes > 0)], DropReason.UNPRICED_FINISHER)
    ledger.drop(race_of[starter & (win < 1e-14)], DropReason.NO_SOLUTION)
    kept, starters = ledger.kept, count_by_row(starter, lengths)
    cells = np.flatnonzero(starter & kept[race_of])
    place = np.fmin(finishes[cells], depth + 1).astype(int)
    cells = cells[np.argsort(race_of[cells] * (depth + 2) + place, kind="stable")]
    return Sample(win[cells], starters[kept], np.minimum(depths, starters - 1)[kept])
