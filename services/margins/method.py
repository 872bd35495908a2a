"""What a margin method is. A new one is a member of `Method` and a registered `Definition`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.errors import InvalidRequestError, quote
from services.odds.formats import OddsFormat


class Method(StrEnum):
    """A way of sharing the margin among the outcomes."""

    BASIC = "basic"
    SHIN = "shin"
    POWER = "power"
    ODDS_RATIO = "odds_ratio"
    ADDITIVE = "additive"
    BALANCED_BOOKS = "balanced_books"
    JSD = "jsd"
    GOTO = "goto"
    PROBIT = "probit"
    BETA = "beta"


# A booksum this close to the number of winners is fair.
FAIR = 1e-12


class Terms(NamedTuple):
    """What is known about a market besides its prices."""

    winners: int = 1
    gross_margin: float = 0.0
    beta: float | None = None
    min_booksum: float = 0.9
    # None leaves it to the number of outcomes.
    max_booksum: float | None = None
    # None if the user gave none.
    format: OddsFormat | None = None


@dataclass
class Parameter:
    """The value at which a method's probabilities sum to the number of winners."""

    name: str
    """Its name in the method's formula, such as z or k."""
    value: float
    """Its value."""


# The values, and the method's parameter for each market. Both are NaN where there is no answer.
Solution = tuple[Floats, Floats]

# Sums over the outcomes, which are on the first axis.
total = np.add.reduce


class Book(NamedTuple):
    """The sum and the number of each market's prices.

    Markets of several lengths are solved together by repeating the last price of the shorter
    ones. So a sum over the outcomes must take only those that are `present`.
    """

    booksum: Floats
    outcomes: int | Ints
    present: Mask | bool = True


class Definition(ABC):
    """A map between inverse odds q and probabilities p.

    Arrays hold outcomes on the first axis. They have shape (n,) for one market or (n, markets)
    for several, and a booksum has the remaining shape, so one formula serves both.
    """

    parameter: ClassVar[str | None] = None
    option: ClassVar[str | None] = None
    # A probability under this cannot be told from a zero with rounding error.
    smallest_probability: ClassVar[float] = 1e-14

    @abstractmethod
    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        """Probabilities that sum to `terms.winners`."""

    @abstractmethod
    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        """Inverse odds that sum to `booksum`, and that `remove` takes back to p."""

    def name_parameter(self, value: Floats) -> Parameter | None:
        return Parameter(self.parameter, float(value)) if self.parameter else None


DEFINITIONS: dict[Method, Definition] = {}
_D = TypeVar("_D", bound=type[Definition])


def defines(method: Method) -> Callable[[_D], _D]:
    def register(definition: _D) -> _D:
        DEFINITIONS[method] = definition()
        return definition

    return register


def check_terms(methods: Collection[Method], terms: Terms) -> None:
    """Refuse an option that none of `methods` would use, or a missing one that it needs."""
    used = [DEFINITIONS[method].option for method in methods]
    if terms.beta is None and "beta" in used:
        raise InvalidRequestError("required", 'The method "beta" needs a value for beta.', "beta")
    for option, value in (("gross_margin", terms.gross_margin), ("beta", terms.beta)):
        if value and option not in used:
            takers = [quote(m.value) for m in Method if DEFINITIONS[m].option == option]
            problem = (
                f"but only the method {' or '.join(takers)} uses it. "
                "Change the method or leave it out."
            )
            raise InvalidRequestError("no_effect", problem, option, value=value)
