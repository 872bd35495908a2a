"""Newton's method for many one-parameter equations at once."""

from collections.abc import Callable

import numpy as np

from services.arrays import Floats, Mask, all_true
from services.job import spend
from services.margins.method import Solution, total

# summands(x, *data) gives terms of shape (n, ...) and their derivatives in x.
Summands = Callable[..., tuple[Floats, Floats]]

_PLAIN_STEPS = 6
_BRACKETED_STEPS = 200
# The last step is applied to the terms too, so the error left is about its square.
_LAST_STEP = 1e-9


def solve_sum(
    summands: Summands,
    data: tuple[Floats, ...],
    target: float | Floats,
    start: Floats,
    bounds: tuple[float, float],
    present: Mask | bool = True,
) -> Solution:
    """Find x at which the terms of a monotone `summands` sum to `target`; return the terms and x.

    Each array in `data` has the markets on its last axis. Ordinary books settle in three or four
    plain steps. The rest go on alone inside a bracket, and are NaN if it holds no root.
    """
    spend(_PLAIN_STEPS * data[0].size, calls=20 * _PLAIN_STEPS)
    x = start
    for _ in range(_PLAIN_STEPS):
        terms, slopes = summands(x, *data)
        step = (target - total(terms, where=present)) / total(slopes, where=present)
        x = x + step
        settled = abs(step) <= _LAST_STEP
        if all_true(settled):
            return terms + slopes * step, x
    terms, x, left = terms + slopes * step, np.array(x), ~settled
    rest = tuple(np.asarray(values)[..., left] for values in data)
    present = np.broadcast_to(present, terms.shape)[..., left]
    terms[..., left], x[left] = _solve_in_bracket(summands, rest, target, bounds, present)
    return terms, x


def _solve_in_bracket(
    summands: Summands,
    data: tuple[Floats, ...],
    target: float | Floats,
    bounds: tuple[float, float],
    present: Mask,
) -> Solution:
    """Take Newton's step when it stays in the bracket and shrinks fast; otherwise bisect."""
    count = data[0].shape[-1]
    lower, upper = np.full(count, float(bounds[0])), np.full(count, float(bounds[1]))
    at_lower = summands(lower, *data)[0]
    falling = total(at_lower, where=present) > total(summands(upper, *data)[0], where=present)
    answers, roots = np.full_like(at_lower, np.nan), np.full(count, np.nan)
    x, moved, active = (lower + upper) / 2, upper - lower, np.arange(count)
    for _ in range(_BRACKETED_STEPS):
        spend(data[0].size, calls=100)
        terms, slopes = summands(x, *(values[..., active] for values in data))
        gap = target - total(terms, where=present[..., active])
        step = gap / total(slopes, where=present[..., active])
        root_is_above = (gap < 0) == falling[active]
        lower, upper = np.where(root_is_above, x, lower), np.where(root_is_above, upper, x)
        precision = 1e-14 * (1 + abs(x))
        ended = (abs(step) <= precision) | (upper - lower <= precision) | (gap == 0)
        found = ended & (abs(gap) <= 1e-10)
        polish = np.where(abs(step) <= precision, step, 0.0)
        polished = terms + np.where(polish == 0, 0.0, slopes * polish)
        answers[..., active[found]], roots[active[found]] = (
            polished[..., found],
            (x + polish)[found],
        )
        if ended.all():
            break
        newton = (x + step > lower) & (x + step < upper) & (abs(step) < moved / 2)
        step = np.where(newton, step, (lower + upper) / 2 - x)
        x, moved, lower, upper, active = (
            values[~ended] for values in (x + step, abs(step), lower, upper, active)
        )
    return answers, roots
