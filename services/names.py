"""Users' names for things, which match without regard to case or outer spaces."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from services.arrays import Ints


class Names(NamedTuple):
    """A column of names. `codes` index the different names, which are in order of their keys.

    So nothing that is computed from the codes depends on the order of the column.
    """

    codes: Ints
    keys: list[str]
    # Each as it was first spelled.
    spellings: list[str]

    @property
    def blank(self) -> int:
        """The code of the empty name, or -1."""
        return 0 if self.keys[:1] == [""] else -1

    def spell(self, rows: Ints) -> list[str]:
        return [self.spellings[code] for code in self.codes[rows].tolist()]

    def select(self, rows: Ints) -> "Names":
        """Those rows of the column, with only the names that they have."""
        codes = self.codes[rows]
        present = np.bincount(codes, minlength=len(self.keys)) > 0
        keys, spellings = (list(compress(n, present.tolist())) for n in (self.keys, self.spellings))
        return Names((present.cumsum() - 1)[codes], keys, spellings)


def name_key(name: str) -> str:
    return name.strip().casefold()


def gather_names(texts: Iterable[str], indexes: Ints | None = None) -> Names:
    """The column `texts`, or `texts[indexes]`.

    >>> names = gather_names(["b", "A ", "B"])
    >>> names.codes.tolist(), names.spellings
    ([1, 0, 1], ['A', 'b'])
    """
    # One pass, in which a text that has not been seen gets the next number.
    seen: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(seen.__getitem__, texts), np.intp)
    own_keys = list(map(name_key, seen))
    first = dict(zip(reversed(own_keys), reversed(seen), strict=True))
    keys = sorted(first)
    rank = dict(zip(keys, count()))
    codes = np.fromiter(map(rank.__getitem__, own_keys), np.intp)[numbers]
    spellings = [first[key].strip() for key in keys]
    return Names(codes if indexes is None else codes[indexes], keys, spellings)
