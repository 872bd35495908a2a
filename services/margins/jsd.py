"""The margin as one Jensen–Shannon distance between every price and its probability."""

import numpy as np

from services.arrays import Floats, Mask
from services.margins.method import FAIR, Book, Definition, Method, Solution, Terms, defines, total
from services.margins.roots import solve_sum

_LARGEST_DISTANCE = float(np.sqrt(np.log(2)))
_BELOW_ONE = 1 - 2**-53


@defines(Method.JSD)
class JensenShannon(Definition):
    """Each p ≤ q lies at distance d from q, as two Bernoulli laws. Overrounds only."""

    parameter = "distance"

    def remove(self, q: Floats, book: Book, terms: Terms) -> Solution:
        return _lower_to(q, book.booksum - terms.winners, terms.winners, book.present)

    def add(self, p: Floats, booksum: Floats, terms: Terms) -> Solution:
        # The distance is the same between the complements, which move the other way.
        against, distance = _lower_to(1 - p, booksum - terms.winners, len(p) - booksum)
        return 1 - against, distance


def _lower_to(
    q: Floats, excess: Floats, target: float | Floats, present: Mask | bool = True
) -> Solution:
    """Lower q, whose sum is `excess` above `target`, by one distance until it is on target."""
    p, distance = q.copy(), np.where(excess < -FAIR, np.nan, 0.0)
    p[..., excess < -FAIR] = np.nan
    over = excess > FAIR
    if over.any():
        q, present = q[..., over], np.broadcast_to(present, q.shape)[..., over]
        # The root of the distance's expansion to second order, with its curvature at most 0.
        slope = total(np.sqrt(8 * q * (1 - q)), where=present)
        curvature = np.maximum(total(4 * q - 2, where=present), 0)
        start = 2 * excess[over] / (slope + np.sqrt(slope**2 + 4 * curvature * excess[over]))
        reach = _divergence(np.zeros_like(q), q)[0]
        p[..., over], distance[over] = solve_sum(
            _at_distance, (q, reach), target, start, (0, _LARGEST_DISTANCE), present
        )
    return p, distance


def _at_distance(distance: Floats, q: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """The p below each q at that distance, or 0 where even 0 is nearer, and dp/dd."""
    distance = np.broadcast_to(distance, q.shape)
    p, slope = np.where(distance == 0, q, 0.0), np.zeros_like(q)
    inside = (distance > 0) & (distance * distance < reach)
    if inside.any():
        q, distance = q[inside], distance[inside]
        # The distance is close to the gap in arcsin √p, divided by √2.
        angle = distance * 2**0.5
        start = (np.sqrt(q) - angle * np.sqrt(1 - q)) ** 2 / (1 + angle * angle) / q
        found = q * solve_sum(_miss, (q, distance * distance), 0.0, start, (0, 1))[1]
        p[inside], slope[inside] = found, 2 * distance / _divergence(found, q)[1]
    slope[p == 0] = 0
    return p, slope


def _miss(ratio: Floats, q: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    # The other root, above q, is not the method's.
    divergence, slope = _divergence(np.where(ratio <= 1, ratio * q, np.nan), q)
    return (divergence - wanted)[None], (slope * q)[None]


def _divergence(p: Floats, q: Floats) -> tuple[Floats, Floats]:
    """The squared distance, and its derivative in p, in a form that keeps its digits near q."""
    middle, half_gap = (p + q) / 2, (q - p) / 2
    rest = np.maximum(1 - middle, 1e-300)
    u = np.where(p >= 0, np.minimum(half_gap / middle, _BELOW_ONE), np.nan)
    v = np.minimum(half_gap / rest, _BELOW_ONE)
    below_u, above_v = np.log1p(-u), np.log1p(v)
    wins = (1 + u) * np.log1p(u) + (1 - u) * below_u
    loses = (1 + v) * above_v + (1 - v) * np.log1p(-v)
    return (middle * wins + rest * loses) / 2, (below_u - above_v) / 2
