"""What results share. A result is a dataclass, and its attributes' docstrings are published.

An annotation that is itself a type gives the shape in which an array is written.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from services.arrays import Floats, Ints, Mask
from services.errors import BooksumError, ErrorCode, Value
from services.job import spend

Chance = Annotated[float, Interval(ge=0, le=1)]
# NaN is written as null.
FloatsWithGaps = Annotated[Floats, list[float | None]]
FloatTable = Annotated[Floats, list[list[float]]]
Rows = Annotated[Floats | list[list[float] | None], list[list[float] | None]]


@dataclass(slots=True)
class BatchError:
    """A market or race that failed alone."""

    index: int
    """Its index in the batch."""
    code: ErrorCode
    """The code that it would get as a request of its own."""
    detail: str
    """Why it failed."""
    pointer: str
    """A JSON Pointer to the wrong value in the request."""
    reason: str
    """A stable word for the fault, as in an error response."""
    value: Value
    """The wrong value, if it is a single one."""


def batch_errors(errors: Mapping[int, BooksumError], name: str) -> list[BatchError]:
    """For the items of the list `name`, whose errors have paths that start at the item."""
    spend(calls=10 * len(errors))
    placed = ((index, errors[index].in_list(name, index)) for index in sorted(errors))
    return [BatchError(i, e.code, e.detail, e.pointer, e.reason, e.shown_value) for i, e in placed]


def as_rows(values: Floats, lengths: Ints, present: Mask) -> Rows:
    """Rows that are held end to end, with None for those not `present`."""
    if present.all() and lengths.min() == lengths.max():
        return values.reshape(len(lengths), -1)
    flat, ends = values.tolist(), lengths.cumsum().tolist()
    rows = [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    for row in np.flatnonzero(~present).tolist():
        rows[row] = None
    return rows
