"""Whether a model's place, quinella and trifecta probabilities come true.

Every selection of every race goes into a band of probability. With d the observed less the
expected winners of each band in one race, (Σd)′(Σdd′)⁺(Σd) is χ² on its rank. It takes races as
independent, and the selections of one race as not.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import numpy as np
from annotated_types import Len

from services.arrays import Floats
from services.inference import Test, chi_square
from services.job import check_limit
from services.ordering.model import Goal, OrderModel, SolvedRaces
from services.ordering.pools import SHAPES, Pool, pool_chances
from services.ordering.pricing import Wanted
from services.races.likelihood import ACCURACY
from services.races.sample import Sample

_SMALL_EDGES = [float(f"{digit}e{power}") for power in range(-9, -1) for digit in (1, 2, 5)]
_EDGES = np.array([0, *_SMALL_EDGES, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1])
# Equal prices give chances right on an edge, and rounding must not sort those by their result.
_CUTS = _EDGES[1:-1] * (1 - 1e-4)
# Winners, and losers, that a band must expect.
LEAST_EXPECTED = 100


class CheckedBet(StrEnum):
    """A kind of bet that is checked. `place` is a finish among the first `depth`."""

    PLACE = "place"
    QUINELLA = Pool.QUINELLA.value
    TRIFECTA = Pool.TRIFECTA.value


@dataclass(frozen=True)
class CheckBand:
    """The selections, from every race, to which the model gives a similar chance."""

    lower: float
    """The least chance in the band."""
    upper: float
    """The chance at which the next band begins."""
    selections: int
    """How many there are."""
    expected: float
    """How many of them the model expects to pay."""
    observed: int
    """How many did."""
    std_error: float
    """Of observed − expected."""


@dataclass(frozen=True)
class ModelCheck:
    """A model's chances for one kind of bet, beside what happened."""

    bet: CheckedBet
    """The kind of bet."""
    test: Test
    """That the chances come true in every band."""
    bands: Annotated[list[CheckBand], Len(2, len(_EDGES))]
    """From longshots to favourites."""


class _Tally:
    """Sums over races for each of the narrowest bands, so that no race need be kept."""

    def __init__(self) -> None:
        bands = len(_EDGES) - 1
        self._selections, self._expected, self._observed = np.zeros((3, bands))
        self._products = np.zeros((bands, bands))

    def add(self, chances: Floats, paying: int) -> None:
        """`chances` has shape (races, selections), and the first `paying` of each race paid."""
        races, bands = len(chances), len(self._products)
        band = _CUTS.searchsorted(chances)
        self._selections += np.bincount(band.ravel(), minlength=bands)
        band += bands * np.arange(races)[:, None]
        expected = np.bincount(band.ravel(), chances.ravel(), races * bands).reshape(races, -1)
        observed = np.bincount(band[:, :paying].ravel(), None, races * bands).reshape(races, -1)
        self._expected += expected.sum(axis=0)
        self._observed += observed.sum(axis=0)
        self._products += (observed - expected).T @ (observed - expected)

    def _starts(self) -> list[int]:
        """Where each band begins, once narrow ones are joined. The results have no say in it."""
        ends = [0]
        for end in range(1, len(_EDGES)):
            part = slice(ends[-1], end)
            winners = self._expected[part].sum()
            if min(winners, self._selections[part].sum() - winners) >= LEAST_EXPECTED:
                ends.append(end)
        return ends[:-1]

    def check(self, bet: CheckedBet, alpha: float) -> ModelCheck | None:
        starts = self._starts()
        # Each race pays a fixed number of selections, so a single band is always right.
        if len(starts) < 2:
            return None
        selections, expected, observed = np.add.reduceat(
            [self._selections, self._expected, self._observed], starts, axis=1
        )
        products = np.add.reduceat(np.add.reduceat(self._products, starts), starts, axis=1)
        # For the same reason the last band follows from the others.
        misses = (observed - expected)[:-1]
        weighted, _, rank, _ = np.linalg.lstsq(products[:-1, :-1], misses)
        if rank == 0:
            return None
        edges, errors = [*_EDGES[starts].tolist(), 1.0], np.sqrt(abs(products.diagonal())).tolist()
        bands = [
            CheckBand(
                edges[i],
                edges[i + 1],
                int(selections[i]),
                float(expected[i]),
                int(observed[i]),
                error,
            )
            for i, error in enumerate(errors)
        ]
        return ModelCheck(bet, chi_square(misses @ weighted, int(rank), alpha), bands)


def bets_within(depth: int) -> dict[CheckedBet, int]:
    """The bets that the first `depth` positions settle, and the positions that each needs."""
    needs = {b: depth if b is CheckedBet.PLACE else SHAPES[Pool(b)].depth for b in CheckedBet}
    return {bet: needed for bet, needed in needs.items() if needed <= depth}


def check_model(
    model: OrderModel, sample: Sample, depth: int, alpha: float
) -> dict[CheckedBet, ModelCheck | None]:
    """A race counts for each bet that its known positions settle. None means too few races."""
    _afford(model, sample, depth)
    bets = bets_within(depth)
    tallies = {bet: _Tally() for bet in bets}
    for win, known in sample.blocks(lambda win, known: _wanted(model, known, depth).together(win)):
        if settled := [bet for bet, needed in bets.items() if needed <= known]:
            solved = model.solve(win, Goal(known, ACCURACY))
            for bet in settled:
                tallies[bet].add(*_selections(solved, bet, depth))
    return {bet: tally.check(bet, alpha) for bet, tally in tallies.items()}


def _selections(solved: SolvedRaces, bet: CheckedBet, depth: int) -> tuple[Floats, int]:
    """The finishers are runners 0, 1, …, so the selections that paid come first."""
    if bet is CheckedBet.PLACE:
        return solved.ranks(depth).sum(axis=2), depth
    orders = solved.orders(SHAPES[Pool(bet)].depth)
    return pool_chances(Pool(bet), solved.runners, orders)[1], 1


def _wanted(model: OrderModel, known: int, depth: int) -> Wanted:
    pools = [Pool(bet) for bet in bets_within(known) if bet is not CheckedBet.PLACE]
    return Wanted(model, depth if known == depth else 1, pools)


def _afford(model: OrderModel, sample: Sample, depth: int) -> None:
    advice, total = "Lower depth, or leave checks out.", 0
    for runners, known, races in sample.kinds():
        steps = _wanted(model, known, depth).enumerations(runners)
        what = f"combinations to check in a race of {runners} runners"
        check_limit("max_combinations_held", max(steps), what, "checks", advice=advice)
        total += len(races) * sum(steps)
    check_limit(
        "max_combinations_enumerated", total, "combinations to check", "checks", advice=advice
    )
