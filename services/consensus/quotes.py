"""What a consensus is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from services.arrays import Floats
from services.errors import InvalidRequestError, quote
from services.margins import Method, Terms
from services.margins.method import check_terms
from services.names import Names, name_key
from services.odds import Prices
from services.records.record import refuse_amounts

# No bookmaker offers an arbitrage against itself, so a book under this lacks an outcome. The
# allowance is for fair prices that were rounded.
FULL_BOOKSUM = 0.995
_SOURCES_SHOWN = 12


class Quotes(NamedTuple):
    """By column, in any order."""

    markets: Names
    sources: Names
    outcomes: Names
    back: Prices
    lay: Prices | None = None


@dataclass(frozen=True)
class Rules:
    method: Method = Method.SHIN
    terms: Terms = field(default_factory=lambda: Terms(min_booksum=FULL_BOOKSUM))
    # By the name of the source. With no weights, thin margins weigh most.
    weights: Mapping[str, float] = field(default_factory=dict)
    commissions: Mapping[str, float] = field(default_factory=dict)
    min_expected_value: float = 0.0
    outlier_gap: float = 0.1

    def __post_init__(self) -> None:
        check_terms([self.method], self.terms)
        refuse_amounts(self.terms.format)
        if self.weights and not any(self.weights.values()):
            problem = "are all 0, so no source would make the fair price."
            raise InvalidRequestError("no_weight", problem, "weights")


def by_source(values: Mapping[str, float], sources: Names, option: str) -> Floats:
    """A value for each source, which is 0 where the option does not name it."""
    found = np.full(len(sources.keys), np.nan)
    code_of = {key: code for code, key in enumerate(sources.keys)} if values else {}
    for name, value in values.items():
        code = code_of.get(name_key(name))
        if code is None:
            known = ", ".join(map(quote, sources.spellings[:_SOURCES_SHOWN]))
            more = ", …" if len(sources.keys) > _SOURCES_SHOWN else ""
            problem = f"names {quote(name)}, which has no quote. The sources are {known}{more}."
            raise InvalidRequestError("unknown_source", problem, option)
        if not np.isnan(found[code]):
            raise InvalidRequestError("repeated", f"names {quote(name)} twice.", option)
        found[code] = value
    return np.where(np.isnan(found), 0.0, found)
