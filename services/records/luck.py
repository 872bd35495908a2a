"""The chance that fair bets would have returned at least as much.

The return is a sum over independent events. A short record, or one with few different prices, is
enumerated. Any other is found from its characteristic function, since a normal curve is wrong for
longshots and a simulation too coarse for small chances.
"""

from typing import NamedTuple

import numpy as np

from services.arrays import Floats, Ints, starts_of

# The inversion cannot tell a chance under this from 0, so it reports this.
SMALLEST_P_VALUE = 1e-7
_MOST_ENUMERATED, _FEW_SUMS = 500_000, 64
_FEWEST_FREQUENCIES, _MOST_FREQUENCIES, _MOST_TERMS = 200, 16_384, 8_000_000
_BLOCK = 100_000
# Returns are cut off where the chance of more is under e to the minus this.
_TAIL = 20
# Two sums of the same returns differ by less than this share.
_TIE = 1e-11


class _Events(NamedTuple):
    """What each event may return besides 0, and the chances, end to end."""

    returns: Floats
    chances: Floats
    starts: Ints


class _Progress(NamedTuple):
    # The chance of enough already; the sums that may yet be enough, and their chances.
    reached: float
    sums: Floats
    chances: Floats
    events_left: Ints


def luck_p_value(payouts: Floats, chances: Floats, events: Ints, observed: float) -> float:
    """P(the payouts that win sum to at least `observed`), where each wins with its chance.

    The bets of one event win together as far as their chances allow.

    >>> luck_p_value(np.full(3, 2.0), np.full(3, 0.5), np.arange(3), 4.0)
    0.5
    """
    if observed <= 0:
        return 1.0
    found = _combine(payouts / observed, chances, events)
    reached, sums, shares, left = _enumerate(found)
    if len(left):
        tails = _invert(*_count_alike(found, left), 1 - sums)
        reached = max(reached + float(shares @ tails), SMALLEST_P_VALUE)
    return min(float(reached), 1.0)


def _combine(payouts: Floats, chances: Floats, events: Ints) -> _Events:
    """When a bet wins, so does every likelier bet of its event. The observed return is now 1."""
    order = np.lexsort([payouts, -chances, events])
    # Any return over 1 is as good as another, and a long one would swamp the rest.
    payouts, chances = np.minimum(payouts[order], 2), chances[order]
    lengths = np.unique(events, return_counts=True)[1]
    starts, sums = starts_of(lengths), payouts.cumsum(dtype=np.longdouble)
    returns = (sums - np.repeat(sums[starts] - payouts[starts], lengths)).astype(float)
    following = np.append(chances[1:], 0)
    following[starts + lengths - 1] = 0
    return _Events(np.minimum(returns, 2), chances - following, starts)


def _enumerate(events: _Events) -> _Progress:
    """Largest event first, following only the sums that are undecided.

    If too many are, return the last stage at which there were few. That has at least taken out
    any huge bets, beside which the inversion could not tell the others apart.
    """
    ends = np.append(events.starts[1:], len(events.returns))
    largest = events.returns[ends - 1]
    order = np.argsort(-largest, kind="stable")
    # The most that the events after each can return.
    to_come = np.append(largest[order][::-1].cumsum()[-2::-1], 0)
    sums, chances, reached, work = np.zeros(1), np.ones(1), 0.0, 0
    for done, (event, rest) in enumerate(zip(order, to_come, strict=True)):
        if len(sums) <= _FEW_SUMS:
            stage = _Progress(reached, sums, chances, order[done:])
        part = slice(events.starts[event], ends[event])
        # Each step also costs as much as a few hundred sums.
        work += len(sums) * (len(events.returns[part]) + 1) + 500
        if work > _MOST_ENUMERATED:
            return stage
        own = np.append(max(1 - events.chances[part].sum(), 0), events.chances[part])
        sums = np.add.outer(np.append(0, events.returns[part]), sums).ravel()
        chances = np.outer(own, chances).ravel()
        enough = sums >= 1 - _TIE
        reached += float(chances[enough].sum())
        undecided = np.flatnonzero(~enough & (sums + rest >= 1 - _TIE) & (chances > 0))
        if not len(undecided):
            break
        undecided = undecided[np.argsort(sums[undecided], kind="stable")]
        sums, chances = sums[undecided], chances[undecided]
        distinct = np.flatnonzero(np.diff(sums, prepend=-1) > _TIE / 1000)
        sums, chances = sums[distinct], np.add.reduceat(chances, distinct)
    return _Progress(reached, sums[:0], chances[:0], order[:0])


def _count_alike(events: _Events, among: Ints) -> tuple[_Events, Ints]:
    """Those events, with equal single bets given once, and how many copies each stands for."""
    lengths = np.diff(events.starts, append=len(events.returns))
    copies, singles = np.bincount(among, minlength=len(lengths)), among[lengths[among] == 1]
    # As complex numbers, pairs sort far faster than as rows.
    bets = (events.returns + 1j * events.chances)[events.starts[singles]]
    _, firsts, counts = np.unique(bets, return_index=True, return_counts=True)
    copies[singles], copies[singles[firsts]] = 0, counts
    kept, cells = copies > 0, np.repeat(copies > 0, lengths)
    distinct = _Events(events.returns[cells], events.chances[cells], starts_of(lengths[kept]))
    return distinct, copies[kept]


def _invert(events: _Events, copies: Ints, needed: Floats) -> Floats:
    """The chance of at least each `needed` return, by Gil-Pelaez's formula and the midpoint rule.

    The integral is tapered, which blurs the return by a width σ, and it counts half the chance of
    a tie, as when every bet is at one price. The chance of a tie is the mean of the
    characteristic function at high frequencies, where a smooth distribution has nothing.
    """
    returns, chances, starts = events
    means = np.add.reduceat(chances * returns, starts)
    mean = copies @ means
    variance = max(copies @ (np.add.reduceat(chances * returns**2, starts) - means**2), 0)
    # Bernstein's inequality.
    reach = np.sqrt(2 * _TAIL * variance) + 2 / 3 * _TAIL * returns.max()
    most = copies @ np.maximum.reduceat(returns, starts) + _TIE
    lowest, highest = max(mean - reach, 0), min(mean + reach, most)
    tails = np.where(needed <= lowest, 1.0, 0.0)
    within = (needed > lowest) & (needed <= highest)
    if within.any():
        x = needed[within]
        count = np.clip(_MOST_TERMS // len(returns), _FEWEST_FREQUENCIES, _MOST_FREQUENCIES)
        step = np.pi / (1.1 * max(x.max() - lowest, highest - x.min()))
        t, width = (np.arange(count) + 0.5) * step, 7 / (count * step)
        square = (width * t) ** 2
        tapered = _characteristic(events, copies, t) * np.exp(-square / 2)
        # The second factor takes back the variance that the blur adds.
        above = -1j * tapered * (1 + square / 2) / (np.pi * t)
        half_tie = tapered * square**2 / 3 * width / np.sqrt(2 * np.pi)
        tails[within] = 0.5 + step * (np.exp(-1j * np.outer(x, t)) @ (above + half_tie)).real
    return tails


def _characteristic(events: _Events, copies: Ints, t: Floats) -> np.ndarray:
    """The product over events of E exp(it·return). It only shrinks, so most t are soon done."""
    product, alive = np.ones(len(t), complex), np.arange(len(t))
    bounds, done = np.append(events.starts, len(events.returns)), 0
    while done < len(events.starts) and len(alive):
        # Few enough events that their product does not underflow, which is slow.
        end = np.searchsorted(bounds, bounds[done] + min(_BLOCK // len(alive), 500), "right") - 1
        end = max(end, done + 1)
        part = slice(bounds[done], bounds[end])
        terms = np.exp(1j * np.outer(t[alive], events.returns[part])) - 1
        changes = np.add.reduceat(terms * events.chances[part], bounds[done:end] - part.start, 1)
        factors, repeated = 1 + changes, copies[done:end] > 1
        factors[:, repeated] **= copies[done:end][repeated]
        product[alive] *= factors.prod(axis=1)
        alive, done = alive[abs(product[alive]) > 1e-13], int(end)
    return product
