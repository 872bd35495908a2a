"""The one type for many markets, whether they came as JSON or in a file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from services.arrays import Floats, Ints, Mask, count_by_row, row_numbers, starts_of
from services.errors import BooksumError
from services.odds.prices import Prices


@dataclass(frozen=True)
class Markets:
    """Decimal odds of several markets, end to end. NaN is a non-runner."""

    decimal_odds: Floats
    lengths: Ints
    # Markets that hold an invalid or a missing price, by index. All their odds are NaN.
    errors: dict[int, BooksumError]
    # What the odds were read from, so that another format can be tried.
    given: Prices | None = None
    # A label for each position, where the source has them.
    outcomes: Sequence[str] = ()

    def count_priced(self) -> Ints:
        return count_by_row(~np.isnan(self.decimal_odds), self.lengths)

    def find_favourites(self) -> tuple[Ints, Mask]:
        """The flat index of a shortest price in each market, and whether no other shares it."""
        market_of, odds = row_numbers(self.lengths), self.decimal_odds
        shortest = np.full(len(self.lengths), np.inf)
        np.minimum.at(shortest, market_of, np.nan_to_num(odds, nan=np.inf))
        # Equal prices spelled in different formats can differ in their last digit.
        is_shortest = odds / shortest[market_of] <= 1 + 1e-12
        favourites = starts_of(self.lengths)
        favourites[market_of[is_shortest]] = np.flatnonzero(is_shortest)
        return favourites, count_by_row(is_shortest, self.lengths) == 1
