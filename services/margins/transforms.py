"""Margin methods that shift every price by the same amount on some scale.

Putting a margin on is the opposite shift, so one solver serves both directions.
"""

from abc import abstractmethod

import numpy as np
from scipy.special import ndtr, ndtri

from services.arrays import Floats
from services.margins.method import Book, Definition, Method, Solution, Terms, defines, total
from services.margins.roots import solve_sum
from services.normal import normal_density

# No probability that a double can hold needs a larger shift.
_BOUNDS = (-60.0, 60.0)


class Shift(Definition):
    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        p, shift = self.shift_to(q, book, terms.winners)
        return p, self.parameter_of(shift)

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        q, shift = self.shift_to(p, Book(total(p), len(p)), booksum)
        return q, self.parameter_of(-shift)

    @abstractmethod
    def shift_to(self, q: Floats, book: Book, target: float | Floats) -> Solution:
        """Shift q until it sums to `target`."""

    def parameter_of(self, shift: Floats) -> Floats:
        return np.exp(shift)


@defines(Method.POWER)
class Power(Shift):
    """p = q^k: a shift of ln k in ln(−ln q)."""

    parameter = "k"
    # A power subtracts nothing, so even a tiny result has all its digits.
    smallest_probability = 1e-300

    def shift_to(self, q: Floats, book: Book, target: float | Floats) -> Solution:
        log_q = np.log(q)
        slope = total(q * log_q, where=book.present) / book.booksum
        start = np.log1p(np.log(target / book.booksum) / slope)
        p, shift = solve_sum(self._summands, (log_q,), target, start, _BOUNDS, book.present)
        # If certainties fill the book there is no root, though the rest shrink past rounding.
        return np.where(total(p == 1, where=book.present) < target, p, np.nan), shift

    @staticmethod
    def _summands(shift: Floats, log_q: Floats) -> tuple[Floats, Floats]:
        log_p = log_q * np.exp(shift)
        p = np.exp(log_p)
        return p, p * log_p


@defines(Method.ODDS_RATIO)
class OddsRatio(Shift):
    """p = q / (c(1−q) + q): a shift of ln c in the log odds."""

    parameter = "c"

    def shift_to(self, q: Floats, book: Book, target: float | Floats) -> Solution:
        slope = total(q * (1 - q), where=book.present) / book.booksum
        start = np.log(book.booksum / target) / slope
        return solve_sum(self._summands, ((1 - q) / q,), target, start, _BOUNDS, book.present)

    @staticmethod
    def _summands(shift: Floats, odds_against: Floats) -> tuple[Floats, Floats]:
        against = odds_against * np.exp(shift)
        p = 1 / (1 + against)
        return p, -against * p * p


@defines(Method.PROBIT)
class Probit(Shift):
    """p = Φ(Φ⁻¹(q) − c): a shift of c in the normal score."""

    parameter = "c"

    def shift_to(self, q: Floats, book: Book, target: float | Floats) -> Solution:
        score = ndtri(q)
        slope = total(normal_density(score), where=book.present) / book.booksum
        start = np.log(book.booksum / target) / slope
        return solve_sum(self._summands, (score,), target, start, _BOUNDS, book.present)

    def parameter_of(self, shift: Floats) -> Floats:
        return shift

    @staticmethod
    def _summands(shift: Floats, score: Floats) -> tuple[Floats, Floats]:
        return ndtr(score - shift), -normal_density(score - shift)
