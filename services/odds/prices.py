"""Prices as they were given, in arrays."""

from array import array
from collections.abc import Sequence
from itertools import chain
from math import isnan, nan
from typing import NamedTuple, cast

import numpy as np

from services.arrays import Floats, Ints, lengths_of

Price = float | str | None
_NONE = np.zeros(0, np.intp)


class Prices(NamedTuple):
    """`numbers` is NaN for a blank or for text. Text repeats, so each spelling is held once."""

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

    def first(self, count: int) -> "Prices":
        early = self.cells < count
        used, codes = np.unique(self.codes[early], return_inverse=True)
        spellings = [self.spellings[code] for code in used]
        return Prices(self.numbers[:count], self.cells[early], codes, spellings)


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
    code_of = {spelling: code for code, spelling in enumerate(dict.fromkeys(texts))}
    codes = np.fromiter(map(code_of.__getitem__, texts), np.intp, len(texts))
    return Prices(numbers, cells, codes, list(code_of))
