"""Fields that several requests have, each with its default and description."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from schemas.base import Integer, Many, Number, option
from services.calibration.design import KNOT_QUANTILES
from services.margins import Method, Terms
from services.odds import OddsFormat

_T = TypeVar("_T")


def _distinct(values: Sequence[_T]) -> Sequence[_T]:
    if len(set(values)) < len(values):
        raise ValueError("it names the same thing twice. Give each once")
    return values


def _increasing(values: Sequence[float]) -> Sequence[float]:
    if any(a >= b for a, b in pairwise(values)):
        raise ValueError("its values must increase")
    return values


Distinct = Annotated[Many[_T], AfterValidator(_distinct)]
Format = Annotated[
    OddsFormat | None,
    option(None, "How numbers are read. Without it they are decimal odds, or refused if in doubt."),
]
MarginMethod = Annotated[
    Method, option(Method.SHIN, "How the margin is shared among the outcomes.")
]
MinBooksum = Annotated[
    Number,
    option(Terms().min_booksum, "Refuse a market whose booksum per winner is under this.", gt=0),
]
MaxBooksum = Annotated[
    Number | None,
    option(
        None,
        "Refuse a market whose booksum per winner is over this. By default 1.2, plus 0.1 for "
        "each priced outcome, up to 2.",
        gt=0,
    ),
]
Winners = Annotated[
    Integer,
    option(1, "How many outcomes pay: 3 in a top-3 market, 2 in double chance.", ge=1, le=10**6),
]
GrossMargin = Annotated[
    Number,
    option(0.0, "The bookmaker's expected profit, for `shin` and `balanced_books`.", ge=0, lt=1),
]
Beta = Annotated[
    Number | None,
    option(None, "The exponent of the method `beta`, as `/calibrate/races` fits it.", gt=0, le=100),
]
Alpha = Annotated[Number, option(0.01, "The level of every test and interval.", ge=1e-12, le=0.5)]
KnotQuantiles = Annotated[
    Many[Annotated[Number, Field(ge=0, le=1)]],
    option(KNOT_QUANTILES, "Where the spline's knots go, increasing.", min_length=3, max_length=12),
    AfterValidator(_increasing),
]
Bins = Annotated[Integer, option(10, "How many bins of near-equal count.", ge=1, le=100)]
