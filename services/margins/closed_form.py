"""Margin methods whose parameter needs no search. T is the number of winners, B the booksum."""

import numpy as np

from services.arrays import Floats, Ints, Mask
from services.margins.method import Book, Definition, Method, Solution, Terms, defines, total
from services.margins.roots import solve_sum


@defines(Method.BASIC)
class Basic(Definition):
    """p = T·q / B: every price carries the same proportional margin."""

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        return q / (book.booksum / terms.winners), book.booksum * np.nan

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        return p * (booksum / terms.winners), booksum * np.nan


@defines(Method.ADDITIVE)
class Additive(Definition):
    """p = q − s: every outcome carries the same absolute margin."""

    parameter = "shift"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        shift = (book.booksum - terms.winners) / book.outcomes
        return q - shift, shift

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        shift = (booksum - terms.winners) / len(p)
        return p + shift, shift


@defines(Method.BALANCED_BOOKS)
class BalancedBooks(Definition):
    """p = ((1−g)q − z) / (1−z): insiders, met by a bookmaker who takes no risk."""

    parameter = "z"
    option = "gross_margin"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        z = self._insiders(book.outcomes, book.booksum, terms)
        return ((1 - terms.gross_margin) * q - z) / (1 - z), z

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        z = self._insiders(len(p), booksum, terms)
        return (p * (1 - z) + z) / (1 - terms.gross_margin), z

    @staticmethod
    def _insiders(outcomes: int | Ints, booksum: Floats, terms: Terms) -> Floats:
        return ((1 - terms.gross_margin) * booksum - terms.winners) / (outcomes - terms.winners)


@defines(Method.GOTO)
class Goto(Definition):
    """p = q − t√(1−q): every price moves by the same number of standard errors."""

    parameter = "step"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        error = np.sqrt(1 - q)
        step = (book.booksum - terms.winners) / total(error, where=book.present)
        return q - step * error, step

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        start = (booksum - terms.winners) / total(np.sqrt(1 - p))
        return solve_sum(self._inverse_odds, (p,), booksum, start, (-2, 1e6))

    @staticmethod
    def _inverse_odds(step: Floats, p: Floats) -> tuple[Floats, Floats]:
        # √(1−q) is the positive root of e² + t·e − (1−p).
        root = np.sqrt(step * step + 4 * (1 - p))
        # Each form of the root loses no digits on its own side of t = 0.
        error = np.where(step > 0, 2 * (1 - p) / (root + abs(step)), (root - step) / 2)
        return p + step * error, 2 * error * error / root


@defines(Method.BETA)
class Beta(Definition):
    """p = T·q^β / Σq^β, with β measured from results (Lo and Bacon-Shone, 2008)."""

    parameter = "beta"
    option = "beta"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        beta = np.full_like(book.booksum, terms.beta)
        return terms.winners * self._shares(q, beta, book.present), beta

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        beta = np.full_like(booksum, terms.beta)
        return booksum * self._shares(p, 1 / beta), beta

    @staticmethod
    def _shares(values: Floats, exponent: Floats, present: Mask | bool = True) -> Floats:
        # Dividing by the largest first keeps a large exponent from underflowing them all.
        weights = (values / values.max(axis=0)) ** exponent
        shares: Floats = weights / total(weights, where=present)
        return shares
