"""Probabilities for one market, by one method or by all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from services.arrays import Floats
from services.errors import ErrorCode, NoSolutionError
from services.job import check_limit
from services.margins.books import explain_failures, flag_books, solve_books
from services.margins.method import DEFINITIONS, Method, Parameter, Terms, check_terms
from services.notices import Notice
from services.odds import Price, read_market
from services.results import FloatsWithGaps


@dataclass
class FairMarket:
    """A market without its margin."""

    method: Method
    """The method used."""
    probabilities: Floats
    """In the order of the odds; 0 for a non-runner."""
    fair_odds: FloatsWithGaps
    """1 / probability; null for a non-runner."""
    decimal_odds: FloatsWithGaps
    """The prices as decimal odds; null for a non-runner."""
    booksum: float
    """The sum of the inverse decimal odds."""
    overround: float
    """booksum / winners − 1."""
    hold: float
    """1 − winners / booksum: the share of a balanced book that is kept."""
    parameter: Parameter | None
    """The method's parameter; null for `basic`."""
    warnings: list[Notice]


@dataclass
class ShinMarket(FairMarket):
    """A market without its margin, by Shin's method."""

    z: float
    """The insider fraction. It is negative for an underround."""


@dataclass(frozen=True)
class MethodError:
    """A method that has no answer for this market."""

    method: Method
    """The method."""
    code: ErrorCode
    """The code that it would get if it were asked for alone."""
    detail: str
    """Why it has none."""


@dataclass(frozen=True)
class Comparison:
    """One market under every method that needs no extra input."""

    results: list[FairMarket]
    """One for each method that has an answer."""
    errors: list[MethodError]
    """One for each method that has none."""
    lowest: Floats
    """Each outcome's lowest probability across the methods."""
    highest: Floats
    """Each outcome's highest probability across the methods."""
    warnings: list[Notice]


def imply(odds: Sequence[Price], method: Method, terms: Terms) -> FairMarket:
    """One market's probabilities, from prices in any format.

    >>> imply(["1/2", 2.6], Method.SHIN, Terms()).probabilities.round(6).tolist()
    [0.641026, 0.358974]
    """
    check_terms([method], terms)
    return remove_margin(_read(odds, terms), method, terms)


def imply_shin(odds: Sequence[Price], terms: Terms) -> ShinMarket:
    market = remove_margin(_read(odds, terms), Method.SHIN, terms)
    assert market.parameter
    return ShinMarket(**vars(market), z=market.parameter.value)


def compare_methods(odds: Sequence[Price], terms: Terms) -> Comparison:
    """Every method that needs no extra input, and each outcome's range across them."""
    decimal_odds, results, errors = _read(odds, terms), [], []
    for method in Method:
        if DEFINITIONS[method].option == "beta":
            continue
        try:
            results.append(remove_margin(decimal_odds, method, terms))
        except NoSolutionError as error:
            errors.append(MethodError(method, error.code, error.detail))
    if not results:
        problem = "No method has an answer for these odds. Check the longest and shortest prices."
        raise NoSolutionError("no_method", problem, "odds")
    table = np.array([result.probabilities for result in results])
    return Comparison(results, errors, table.min(axis=0), table.max(axis=0), results[0].warnings)


def _read(odds: Sequence[Price], terms: Terms) -> Floats:
    check_limit("max_outcomes", len(odds), "outcomes in a market", "odds")
    return read_market(odds, terms.format, terms.winners)


def remove_margin(odds: Floats, method: Method, terms: Terms) -> FairMarket:
    """Probabilities from decimal odds, in which NaN is a non-runner."""
    absent = np.isnan(odds)
    any_absent = np.count_nonzero(absent)
    q = np.reciprocal(odds[~absent] if any_absent else odds)
    books = solve_books(q, method, terms)
    if not books.solved:
        raise explain_failures(q[:, None], method, terms)[0].in_list("odds")
    probabilities, fair_odds = books.probabilities, np.reciprocal(books.probabilities)
    if any_absent:
        probabilities, fair_odds = np.zeros(len(odds)), np.full(len(odds), np.nan)
        probabilities[~absent], fair_odds[~absent] = books.probabilities, 1 / books.probabilities
    booksum = float(books.booksum)
    return FairMarket(
        method,
        probabilities,
        fair_odds,
        odds,
        booksum,
        overround=booksum / terms.winners - 1,
        hold=1 - terms.winners / booksum,
        parameter=DEFINITIONS[method].name_parameter(books.parameter),
        warnings=[notice for notice, applies in flag_books(books.booksum, terms) if applies],
    )
