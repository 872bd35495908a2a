"""Which books can be priced, and why the others cannot. Shared by single markets and batches."""

from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, Mask, all_true
from services.errors import (
    BooksumError,
    IncompleteMarketError,
    InvalidRequestError,
    NoSolutionError,
    OverfullMarketError,
)
from services.job import spend
from services.margins.method import DEFINITIONS, FAIR, Book, Method, Terms, total
from services.notices import Notice, WarningCode

HIGH_BOOKSUM = 1.4
# Offered, in this order, when another method has no answer.
_ALTERNATIVES = (Method.SHIN, Method.ODDS_RATIO, Method.BASIC, Method.POWER, Method.ADDITIVE)

UNDERROUND = Notice(
    WarningCode.UNDERROUND,
    "The book sums to less than the number of winners. Best prices across bookmakers do; "
    "otherwise an outcome may be missing.",
)
HIGH_OVERROUND = Notice(
    WarningCode.HIGH_OVERROUND,
    "The overround is 40% or more. Big fields reach that; otherwise check format and winners.",
)


class Books(NamedTuple):
    """Solved markets. The other fields mean nothing where `solved` is false."""

    probabilities: Floats
    parameter: Floats
    booksum: Floats
    solved: Mask


@np.errstate(all="ignore")
def solve_books(q: Floats, method: Method, terms: Terms, lengths: Ints | None = None) -> Books:
    """Remove the margin from inverse odds of shape (outcomes,) or (outcomes, markets).

    `lengths` is given if some markets are padded, and each then has more outcomes than winners.
    """
    spend(q.size, calls=30)
    if lengths is None:
        book = Book(total(q), len(q))
    else:
        present = np.arange(len(q))[:, None] < lengths
        book = Book(total(q, where=present), lengths, present)
    booksum, definition = book.booksum, DEFINITIONS[method]
    if len(q) <= terms.winners:
        return Books(q, booksum, booksum, booksum < 0)
    p, parameter = definition.remove(q, book, terms)
    solved, smallest = _is_plausible(booksum, book.outcomes, terms), definition.smallest_probability
    if not all_true((p >= smallest) & (p <= 1.0)):
        p = absorb_rounding(p)
        solved = solved & ((p >= smallest) & (p <= 1.0)).all(axis=0)
    return Books(p, parameter, booksum, solved)


def absorb_rounding(values: Floats) -> Floats:
    """A certainty that came out a few units in the last place above 1 is 1."""
    return np.where((values > 1) & (values < 1 + 1e-14), 1.0, values)


def _max_booksum(outcomes: int | Ints, terms: Terms) -> float | Floats:
    """Margins grow with the field: 1.5 is ordinary for twenty runners, and absurd for two."""
    counted = min(outcomes, 8) if isinstance(outcomes, int) else outcomes.clip(max=8)
    return terms.max_booksum or 1.2 + 0.1 * counted


def _is_plausible(booksum: Floats, outcomes: int | Ints, terms: Terms) -> Mask:
    ratio = booksum / terms.winners
    return (ratio >= terms.min_booksum - FAIR) & (ratio <= _max_booksum(outcomes, terms) + FAIR)


def flag_books(booksum: Floats, terms: Terms) -> list[tuple[Notice, Mask]]:
    """Each warning about a booksum, with the markets that it applies to."""
    return [
        (UNDERROUND, booksum < terms.winners - FAIR),
        (HIGH_OVERROUND, booksum >= terms.winners * HIGH_BOOKSUM),
    ]


def explain_failures(q: Floats, method: Method, terms: Terms) -> list[BooksumError]:
    """Why each market of q, of shape (outcomes, markets), was not solved."""
    outcomes, markets = q.shape
    if outcomes <= terms.winners:
        return [too_few_outcomes(outcomes, terms.winners)] * markets
    spend(calls=3 * markets)
    booksum = total(q)
    alternative = np.full(markets, None, object)
    in_range = _is_plausible(booksum, outcomes, terms)
    left = np.flatnonzero(in_range)
    plain = terms._replace(gross_margin=0.0, beta=None)
    for candidate in _ALTERNATIVES:
        if candidate is not method and len(left):
            works = solve_books(q[:, left], candidate, plain).solved
            alternative[left[works]] = candidate
            left = left[~works]
    errors = {name: _no_solution(method, name) for name in set(alternative)}
    return [
        errors[name] if plausible else _implausible(value, outcomes, terms)
        for value, plausible, name in zip(booksum.tolist(), in_range, alternative, strict=True)
    ]


def too_few_outcomes(outcomes: int, winners: int) -> BooksumError:
    if outcomes < 2:
        problem = f"A market needs at least two priced outcomes, and this has {outcomes}."
        return IncompleteMarketError("too_few_outcomes", problem)
    problem = f"and must be below the number of priced outcomes, {outcomes}."
    return InvalidRequestError("too_many_winners", problem, "winners", value=winners)


def _implausible(booksum: float, outcomes: int, terms: Terms) -> BooksumError:
    stated = f"The booksum is {booksum:.6g}"
    if terms.winners > 1:
        stated += f", or {booksum / terms.winners:.6g} for each of {terms.winners} winners"
    if booksum / terms.winners >= terms.min_booksum:
        problem = (
            f"{stated}, over max_booksum ({_max_booksum(outcomes, terms):g}). Check that "
            "these are prices to win, or set winners where it is an option; for odds to 1, set "
            'format to "fractional"; or raise max_booksum.'
        )
        return OverfullMarketError("booksum_too_high", problem, value=booksum)
    problem = (
        f"{stated}, under min_booksum ({terms.min_booksum:g}), so an outcome is probably "
        "missing. Send every outcome, check format, or lower min_booksum."
    )
    if booksum < 0.1 and terms.format is None:
        problem += ' American odds need the format "american", and money in a pool "amount".'
    return IncompleteMarketError("booksum_too_low", problem, value=booksum)


def _no_solution(method: Method, alternative: Method | None) -> BooksumError:
    advice = (
        f'The method "{alternative}" has one.'
        if alternative
        else "Check the longest and shortest prices, and winners."
    )
    return NoSolutionError(
        "method_fails",
        f'The method "{method}" has no answer for these odds with every probability above 0 '
        f"and at most 1. {advice}",
        "method",
    )
