"""The inverse problem: put a margin on fair probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan

import numpy as np

from services.arrays import Floats
from services.errors import InvalidRequestError, NoSolutionError
from services.job import check_limit
from services.margins.books import absorb_rounding, solve_books, too_few_outcomes
from services.margins.method import DEFINITIONS, Method, Parameter, Solution, Terms, check_terms
from services.notices import Notice
from services.odds import OddsFormat, print_price, read_probabilities
from services.results import FloatsWithGaps


@dataclass(frozen=True)
class PricedMarket:
    """Prices with a margin."""

    method: Method
    """The method used."""
    decimal_odds: FloatsWithGaps
    """The prices as decimal odds; null for a non-runner."""
    odds: list[str | None]
    """As a bookmaker prints them, rounded to the shorter price."""
    booksum: float
    """The sum of the inverse decimal odds."""
    parameter: Parameter | None
    """The method's parameter; null for `basic`."""
    warnings: list[Notice]


def add_margin(
    values: Sequence[float], overround: float, method: Method, terms: Terms
) -> PricedMarket:
    """Prices whose margin `method` removes to give these probabilities back."""
    check_limit("max_outcomes", len(values), "outcomes", "probabilities")
    check_terms([method], terms)
    odds_format = terms.format or OddsFormat.DECIMAL
    if odds_format is OddsFormat.AMOUNT:
        problem = "which cannot carry a margin. Choose another format."
        raise InvalidRequestError("wrong_format", problem, "format", value=odds_format)
    probabilities, warnings = read_probabilities(values, terms.winners)
    priced = probabilities > 0
    p = absorb_rounding(probabilities[priced])
    if len(p) <= terms.winners:
        raise too_few_outcomes(len(p), terms.winners)
    booksum = terms.winners * (1 + overround)
    solution = _solve(p, booksum, method, terms)
    if solution is None:
        raise _no_solution(p, booksum, method, terms)
    decimal_odds = np.full(len(priced), np.nan)
    decimal_odds[priced] = 1 / solution[0]
    printed = [None if isnan(o) else print_price(o, odds_format) for o in decimal_odds.tolist()]
    parameter = DEFINITIONS[method].name_parameter(solution[1])
    return PricedMarket(method, decimal_odds, printed, booksum, parameter, warnings)


@np.errstate(all="ignore")
def _solve(p: Floats, booksum: float, method: Method, terms: Terms) -> Solution | None:
    q, parameter = DEFINITIONS[method].add(p, np.array(booksum), terms)
    q = absorb_rounding(q)
    if not ((q > 1e-300) & (q <= 1)).all():
        return None
    # The promise is the round trip, so it is checked here and not assumed.
    back = solve_books(q, method, terms._replace(min_booksum=0, max_booksum=inf))
    return (q, parameter) if back.solved and abs(back.probabilities - p).max() < 1e-10 else None


def _no_solution(p: Floats, booksum: float, method: Method, terms: Terms) -> NoSolutionError:
    plain = Terms(terms.winners)
    works = (m for m in (Method.POWER, Method.BASIC) if _solve(p, booksum, m, plain) is not None)
    alternative = next(works, None)
    advice = f'The method "{alternative}" can.' if alternative else "Check overround and winners."
    return NoSolutionError(
        "method_fails",
        f'The method "{method}" cannot reach a booksum of {booksum:.6g} from these probabilities '
        f"with every price finite and at least 1. {advice}",
        "overround",
    )
