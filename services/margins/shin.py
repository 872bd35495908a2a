"""Shin's model: the margin protects the bookmaker from a fraction z of insiders."""

import numpy as np

from services.arrays import Floats, all_true
from services.margins.method import Book, Definition, Method, Solution, Terms, defines
from services.margins.roots import solve_sum


@defines(Method.SHIN)
class Shin(Definition):
    """p solves (1−z)p² + zp = a, where a = (1−g)q²/B.

    With T winners, the answer is T times the one-winner answer for q/T.
    """

    parameter = "z"
    option = "gross_margin"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        winners, kept = terms.winners, 1 - terms.gross_margin
        twice_a = q * q * (2 * kept / (winners * book.booksum))
        start = (kept * book.booksum / winners - 1) / (book.outcomes - 1)
        p, z = solve_sum(_probabilities, (twice_a,), 1.0, start, (-1, 1), book.present)
        return (p if winners == 1 else winners * p), z

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        winners, kept = terms.winners, 1 - terms.gross_margin
        p, target = p / winners, np.sqrt(kept * booksum / winners)
        least = float(p.min())
        start = (target * target - 1) / (len(p) - 1)
        # Below this z the least likely outcome has no real price.
        lowest = -least / (1 - least) * (1 - 1e-14)
        y, z = solve_sum(_roots, (p,), target, start, (lowest, 1))
        return winners * y * target / kept, z


def _probabilities(z: Floats, twice_a: Floats) -> tuple[Floats, Floats]:
    root = np.sqrt(twice_a * (2 - 2 * z) + z * z)
    # Each form of the quadratic's root loses no digits on its own side of z = 0.
    p = twice_a / (root + z)
    if not all_true(z >= 0):
        p = np.where(z >= 0, p, (root - z) / (2 - 2 * z))
    return p, (p * p - p) / root


def _roots(z: Floats, p: Floats) -> tuple[Floats, Floats]:
    """y = √(zp + (1−z)p²), of which the inverse odds are a multiple."""
    y = np.sqrt(p * (p + z * (1 - p)))
    return y, p * (1 - p) / (2 * y)
