"""Prices as they were given, in arrays."""

from array import array
from collections.abc import Sequence
from itertools import chain, compress, count
from math import isnan, nan
from typing import NamedTuple, cast

import numpy as np

from services.arrays import Floats, Ints, Mask, lengths_of, slices
from services.job import check_limit

Price = float | str | None
_SPELLINGS_AT_ONCE = 500_000
_NONE = np.zeros(0, np.intp)


class Prices(NamedTuple):
    """`numbers` is NaN for a blank or for text. Text repeats, so it is held as codes."""

    numbers: Floats
    # Where the text is, in increasing order, and which of the spellings each is.
    cells: Ints = _NONE
    codes: Ints = _NONE
    spellings: Sequence[str] = ()

    def given(self, cell: int) -> Price:
        index = np.searchsorted(self.cells, cell)
        if index < len(self.cells) and self.cells[index] == cell:
            return self.spellings[int(self.codes[index])]
        return None if isnan(self.numbers[cell]) else float(self.numbers[cell])

    @property
    def blank(self) -> Mask:
        """The cells with neither a number nor text."""
        blank = np.isnan(self.numbers)
        blank[self.cells] = False
        return blank

    def take(self, order: Ints) -> "Prices":
        """The prices at those indexes, with only the spellings that they use."""
        if not self.spellings:
            return Prices(self.numbers[order])
        code_of_cell = np.full(len(self.numbers), -1, np.int32)
        code_of_cell[self.cells] = self.codes
        cells = np.flatnonzero(code_of_cell[order] >= 0)
        codes = code_of_cell[order[cells]]
        used = np.bincount(codes, minlength=len(self.spellings)) > 0
        spellings = list(compress(self.spellings, used))
        return Prices(self.numbers[order], cells, (used.cumsum() - 1)[codes], spellings)


class PriceRows(NamedTuple):
    """The prices of several markets, end to end."""

    prices: Prices
    lengths: Ints


def gather_rows(rows: Sequence[Sequence[Price]]) -> PriceRows:
    return PriceRows(gather_prices(list(chain.from_iterable(rows))), lengths_of(rows))


def gather_prices(prices: Sequence[Price]) -> Prices:
    try:
        # Unlike NumPy, `array` refuses text, and so cannot read "+150" as 150.
        return Prices(np.frombuffer(array("d", cast("Sequence[float]", prices))))
    except TypeError:
        pass
    texts = [price for price in prices if type(price) is str]
    if len(texts) == len(prices):
        numbers, cells = np.full(len(prices), nan), np.arange(len(prices))
    else:
        numbers = np.array([nan if p is None or type(p) is str else p for p in prices], float)
        cells = np.flatnonzero([type(price) is str for price in prices])
    codes, spellings = np.empty(len(texts), np.int32), list[str]()
    # In parts, since a table of millions of different spellings would take a gigabyte.
    for part in slices(len(texts), _SPELLINGS_AT_ONCE):
        code_of = dict(zip(dict.fromkeys(texts[part]), count(len(spellings))))
        codes[part] = list(map(code_of.__getitem__, texts[part]))
        spellings += code_of
        check_limit("max_values", len(prices) + len(spellings), "prices and spellings of them")
    return Prices(numbers, cells, codes, spellings)
