"""Array types, and helpers for many markets of different lengths held in one flat array."""

from collections.abc import Iterator, Sequence, Sized
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from services.job import check_limit

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Temporaries of this many numbers stay in the processor's cache.
BLOCK_SIZE = 16_000


def lengths_of(rows: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, rows), np.intp, len(rows))


def starts_of(lengths: Ints) -> Ints:
    """Where each row begins in the flat array."""
    return np.cumsum(lengths) - lengths


def row_numbers(lengths: Ints) -> Ints:
    """The row that each flat element belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def first(flags: Mask) -> int | None:
    """The index of the first flag that is set."""
    return int(flags.argmax()) if flags.any() else None


def check_rows(lengths: Ints, kind: Literal["markets", "races"], *path: str | int) -> None:
    """Refuse too many markets or races, or one that is too long."""
    items = "outcomes" if kind == "markets" else "runners"
    check_limit(f"max_{kind}", len(lengths), kind, *path)
    longest = int(lengths.argmax())
    check_limit(f"max_{items}", int(lengths[longest]), f"{items} in a {kind[:-1]}", *path, longest)


def count_by_row(flags: Mask, lengths: Ints) -> Ints:
    """How many flags are set in each row. Rows may be empty."""
    if flags.all():
        return lengths
    return np.bincount(row_numbers(lengths)[flags], minlength=len(lengths))


def equal_length_blocks(lengths: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield `(rows, cells)` for groups of rows of one length.

    `cells[i, r]` is the flat index of element i of row `rows[r]`.
    """
    longest, starts = int(lengths.max(initial=0)), starts_of(lengths)
    if len(lengths) and lengths.min() == longest:
        sizes, groups = [longest], [np.arange(len(lengths))]
    else:
        order = np.argsort(lengths.astype(np.min_scalar_type(longest)), kind="stable")
        counts = np.bincount(lengths)
        sizes = np.flatnonzero(counts).tolist()
        groups = np.split(order, counts[sizes].cumsum())
    for length, group in zip(sizes, groups, strict=False):
        for part in slices(len(group), BLOCK_SIZE // max(length, 1)):
            yield group[part], starts[group[part]] + np.arange(length)[:, None]


def slices(total: int, size: int) -> Iterator[slice]:
    """Cut `range(total)` into pieces of `size`, or of one if that is smaller."""
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, total, size))


def all_true(flags: Mask | np.bool_) -> bool:
    """`flags.all()`, without the microseconds that dominate the cost of a single market."""
    return bool(flags) if flags.ndim == 0 else bool(np.count_nonzero(flags) == flags.size)
