"""The best stakes on a quadratic model."""

import numpy as np
from scipy.linalg import LinAlgError, solve_triangular
from scipy.linalg.lapack import dposv, dpotrf
from scipy.optimize import nnls

from services.arrays import Floats, Mask
from services.job import spend

_MOST_SWAPS = 12
_MOST_ROUNDS = 100
_DAMPINGS = np.logspace(-12, 6, 13).tolist()


def maximise_quadratic(
    curvature: Floats, gradient: Floats, stakes: Floats, most: Floats, cap: float
) -> Floats:
    """The x from 0 to `most`, with Σx ≤ cap, that maximises g′d − d′Cd/2, where d = x − stakes.

    It searches for the bets to hold at their bound, and no round of that lowers the model.
    """
    curvature = _damped(curvature)
    if most.min() >= cap:
        return _maximise_under_cap(curvature, gradient, stakes, cap)

    def slope(x: Floats) -> Floats:
        return gradient - curvature @ (x - stakes)

    def holding(full: Mask) -> Floats:
        best, free = np.where(full, most, 0), ~full
        if free.any() and (room := cap - best.sum()) > 0:
            pull = slope(np.where(full, most, stakes))[free]
            best[free] = _maximise_under_cap(curvature[free][:, free], pull, stakes[free], room)
        return best

    point, full = stakes, stakes >= most
    for _ in range(_MOST_ROUNDS):
        best = guess = holding(held := full)
        while (guess > most).any():
            guess = holding(held := held | (guess > most))
        over = np.flatnonzero(best > most)
        if len(over) and slope((guess + point) / 2) @ (guess - point) <= 0:
            # Holding all at once gained nothing, so go only as far as the first bound.
            reach = (most - point)[over] / (best - point)[over]
            point = np.minimum(point + reach.min() * (best - point), most)
            full[over[reach == reach.min()]] = True
            continue
        point, slopes = guess, slope(guess)
        full = held & (slopes >= slopes[~held].max(initial=0) - 1e-12)
        if (full == held).all():
            break
    return point


def _damped(curvature: Floats) -> Floats:
    """Positive definite, by as little as it takes: bets can be redundant, pools not concave."""
    scale = np.diag(abs(curvature.diagonal()) + 1e-30)
    for damping in _DAMPINGS:
        spend(_factoring(len(scale)), calls=10)
        if dpotrf(damped := curvature + damping * scale)[1] == 0:
            return np.asarray(damped)
    raise LinAlgError


def _factoring(bets: int) -> float:
    return bets**3 / 1000 + bets**2 / 2


def _maximise_under_cap(curvature: Floats, gradient: Floats, stakes: Floats, cap: float) -> Floats:
    """Move every misplaced bet in or out at once. That settles unless bets are near redundant."""
    taken = (stakes > 0) | (gradient >= max(gradient[stakes > 0].max(initial=0), 0))
    for _ in range(_MOST_SWAPS):
        spend(_factoring(len(stakes)), calls=20)
        best, price = _best_of(taken, curvature, gradient, stakes, cap)
        belongs = np.where(taken, best > 0, gradient - curvature @ (best - stakes) > price)
        if (belongs == taken).all():
            return best * (cap / max(best.sum(), cap))
        taken = belongs
    spend(len(stakes) ** 3 / 5, calls=200)
    return cap * _fit_one_by_one(curvature * cap, gradient, stakes / cap)


def _best_of(
    taken: Mask, curvature: Floats, gradient: Floats, stakes: Floats, cap: float
) -> tuple[Floats, float]:
    """The best stakes, of either sign, on the bets taken; and what more room would be worth."""
    best = stakes * taken
    if not taken.any():
        return best, 0.0
    slope = (gradient + curvature @ (stakes - best))[taken]
    _, steps, failed = dposv(curvature[taken][:, taken], np.array([slope, np.ones(len(slope))]).T)
    if failed:
        raise LinAlgError
    step, retreat = steps.T
    price = max((best.sum() - cap + step.sum()) / retreat.sum(), 0.0)
    best[taken] += step - price * retreat
    return best, price


def _fit_one_by_one(curvature: Floats, gradient: Floats, stakes: Floats) -> Floats:
    """The same with a cap of 1, as non-negative least squares: slower, but sure to end."""
    best = _nonnegative_fit(*_as_least_squares(curvature, gradient, stakes))
    if best.sum() <= 1:
        return best
    # So Σx = 1. Taking (Σx − 1)²/2 off the model then changes nothing, but bounds an arbitrage.
    matrix, aim = _as_least_squares(curvature + 1, gradient + 1 - stakes.sum(), stakes)
    # With Σx = 1 the residual is homogeneous in x, so any multiple of the answer will do.
    residual = matrix - aim[:, None]
    weight = np.linalg.norm(residual @ (best / best.sum())) + 1e-12
    system = np.vstack([residual / weight, np.ones(len(stakes))])
    best = _nonnegative_fit(system, np.eye(1, len(system), len(stakes))[0])
    return np.asarray(best / best.sum())


def _as_least_squares(curvature: Floats, gradient: Floats, stakes: Floats) -> tuple[Floats, Floats]:
    """A and y such that the model is −|Ax − y|²/2, up to a constant."""
    root = dpotrf(_damped(curvature))[0]
    return root, root @ stakes + solve_triangular(root, gradient, trans="T")


def _nonnegative_fit(matrix: Floats, aim: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=0) + 1e-300
    return np.asarray(nnls(matrix / lengths, aim, maxiter=30 * len(lengths) + 100)[0] / lengths)
